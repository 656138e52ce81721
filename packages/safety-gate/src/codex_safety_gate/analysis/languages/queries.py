"""What SQL, MongoDB and Redis statements would destroy."""

from __future__ import annotations

import os
import re

from ..._hookline.core import deadline
from ..effects import Operation
from ..markers import EVERYTHING
from ..scripts import follow
from ..state import Shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Comments, strings and function bodies: the places where a keyword is only text.
_SQL_TEXT = (
    r"(?s)(?:--|(?<![^\s;])#(?=\s))[^\n]*|/\*.*?(?:\*/|$)"
    r"""|'[^']*(?:'|$)|"[^"]*"|(?i:\bDO\s*(\$\w*\$)(.*?)(?:\1|$))|(\$\w*\$).*?(?:\3|$)"""
)
_INCLUDE = r"""(?mi)^[ \t]*(\\ir?|\\include|\.read|source|\\\.|:r)[ \t]+["']?([^\s;"']+)"""
_COPY_DATA = r"(?ms)^COPY [^\n]* FROM stdin;.*?(?:^\\\.$|\Z)"
_DEFINITIONS = ("INDEX", "TRIGGER", "POLICY", "FUNCTION", "PROCEDURE", "VIEW", "MATERIALIZED")
MAY_EMPTY = "drop|delete|destroy|remove|truncate|force"
_VERBS = ("DROP", "TRUNCATE", "DELETE", "UPDATE")
_BLOCK_WORDS = ("BEGIN", "THEN", "ELSE", "LOOP", "GO")
_SHORT_LIVED = ("TEMPORARY", "TEMP", "PREPARE")
_NOT_COLUMNS = ("CONSTRAINT", "DEFAULT", "NOT", "INDEX", "KEY", "FOREIGN", "PRIMARY", "CHECK")
_EMPTYING_CALL = (
    r"\b[A-Z]\w{0,99}(\.all)?\.(delete_all|destroy_all)\b|\.objects\.all\(\)\.delete\(\)"
    r"|(::|->)truncate\(\)|\.deleteMany\((\{\s?\})?\)"
    r"|\.sync\(\{\s?force:\s?true"
)
_JS_TEXT = r"""//[^\n]*|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?"""


def judge_sql(shell: Shell, sql: str, database_file: str = "") -> None:
    """Statements as typed, or as `Shell.code_in` has read them from a file."""
    if file := shell.trace.file_names.get(sql):
        follow(shell.trace, file, file, lambda: _judge_sql(shell, sql, database_file, file))
    else:
        _judge_sql(shell, sql, database_file, "")


def _judge_sql(shell: Shell, sql: str, database_file: str, file: str) -> None:
    for verb, name in re.findall(_INCLUDE, sql):
        folder = os.path.dirname(file) if verb == "\\ir" else ""
        judge_sql(shell, shell.code_in(os.path.join(folder, name)), database_file)
    sql = re.sub(_COPY_DATA, lambda match: ";" + "\n" * match[0].count("\n"), sql)
    code = re.sub(_SQL_TEXT, _in_its_lines, sql)
    # psql's and SQLite's own commands end with their line, as a batch does at GO.
    code = re.sub(r"(?m)^[ \t]*(?:[\\.][a-z].*|(?i:GO)[ \t]*$)", ";", code)
    found: list[Operation] = []
    own_tables, new_columns = shell.trace.new_tables, set()
    transaction_start, line = None, 1
    for statement in code.split(";"):
        deadline.check()
        first_line = line + statement.count("\n", 0, len(statement) - len(statement.lstrip()))
        line += statement.count("\n")
        words = re.findall(r"[\w.\ufdd0-\ufddf]+|[()=]", statement.upper())
        if words[:1] in (["BEGIN"], ["START"]):
            transaction_start = len(found)
        elif words == ["ROLLBACK"] and transaction_start is not None:
            del found[transaction_start:]
        elif words[:1] in (["COMMIT"], ["END"]):
            transaction_start = None
        elif words[:1] == ["CREATE"] and words[1:2] in (["TEMP"], ["TEMPORARY"]):
            own_tables.update(words[3:4])
        elif file and words[:2] == ["CREATE", "TABLE"] and words[2:3] != ["IF"]:
            own_tables.update(words[2:3])
        elif words[:1] == ["ALTER"] and "ADD" in words[:-2] and "EXISTS" not in words:
            new_columns.update(words[words.index("ADD") + 1 :][:2])
        fills_new_column = words[:1] == ["UPDATE"] and not new_columns.isdisjoint(words[3:4])
        if shell.trace.running and (_is_routine(words) or fills_new_column):
            continue
        if (rule := _sql_rule(shell, words)) and words[-1] not in own_tables:
            found.append(Operation(rule, " ".join(statement.split()[:12]), database_file))
            found[-1].origin = file and f"{file}:{first_line}"
    shell.trace.effects.extend(found)


def _is_routine(words: list[str]) -> bool:
    """A migration replaces definitions that hold no data."""
    return words[:1] == ["DROP"] and "".join(words[1:2]) in _DEFINITIONS


def _in_its_lines(match: re.Match[str]) -> str:
    text = _without_text(match)
    return text + "\n" * (match[0].count("\n") - text.count("\n"))


def _without_text(match: re.Match[str]) -> str:
    """A comment becomes a space, and whatever is quoted a name that is no keyword."""
    text = match[0]
    if match[2]:  # A DO block runs at once, and so does the text that it executes.
        block = re.sub(r"(?i)\bEXECUTE\s+(?:format\s*\(\s*)?'([^']*)'", r"; \1 _ ", match[2])
        return "; " + re.sub(_SQL_TEXT, _without_text, block)
    if text[0] not in "'\"":
        return " "
    return f" _{text[1:-1]} " if text[1:-1].isidentifier() else " _ "


def _sql_rule(shell: Shell, words: list[str]) -> str | None:
    if words[:1] == ["EXPLAIN"] and "ANALYZE" not in words[:5]:
        return None
    if words[:1] == ["ALTER"]:
        dropped = [words[i + 1] for i, word in enumerate(words[:-1]) if word == "DROP"]
        return "database-drop" if any(what not in _NOT_COLUMNS for what in dropped) else None
    if words[:1] in (["CREATE"], ["GRANT"], ["REVOKE"], ["INSERT"], ["MERGE"], ["SHOW"]):
        return None
    verbs = [(index, word) for index, word in enumerate(words[:-1]) if word in _VERBS]
    for index, word in verbs:
        deadline.check()
        before = words[index - 1] if index else "BEGIN"
        if before not in _BLOCK_WORDS and before not in ("(", ")", "ANALYZE"):
            continue
        if word == "DROP" and words[index + 1] not in _SHORT_LIVED:
            return "database-drop"
        if word == "TRUNCATE" and words[index + 1] != "(":
            return "database-delete-rows"
        if word in ("DELETE", "UPDATE") and not _is_limited(words[index:]):
            return "database-delete-rows"
    return None


def _is_limited(words: list[str]) -> bool:
    if "WHERE" not in words:
        return "LIMIT" in words or "JOIN" in words
    condition = words[words.index("WHERE") + 1 :]
    if words[0] == "DELETE" and "SELECT" in condition and "LIMIT" not in condition:
        return False  # Nobody has seen which rows the inner query picks.
    if condition[1:] == ["IS", "NOT", "NULL"]:  # It spares only the rows with nothing to lose.
        erased = f" {condition[0]} = NULL " in " ".join([*words, ""])
        return not (erased or (words[0] == "DELETE" and condition[0] == "ID"))
    return condition not in (["1", "=", "1"], ["TRUE"], ["1"])


def _by_line(shell: Shell, code: str, judge: Callable[[Shell, str], None]) -> None:
    file, outer = shell.trace.file_names[code], shell.trace.effects.origin
    for number, line in enumerate(code.split("\n"), 1):
        if re.search(MAY_EMPTY, line) and not line.lstrip().startswith("#"):
            shell.trace.effects.origin = f"{file}:{number}"
            judge(shell, line + " ")
    shell.trace.effects.origin = outer


def judge_mongo(shell: Shell, script: str) -> None:
    if script in shell.trace.file_names:
        _by_line(shell, script, judge_mongo)
        return
    code = "".join(re.sub(_JS_TEXT, "s", script).split())
    if match := re.search(r"\.(dropDatabase|drop|dropAllUsers)\(|\{(dropDatabase|drop):", code):
        shell.record("database-drop", match[1] or match[2])
    if match := re.search(r"\.(deleteMany|remove)\((\{\})?[,)]", code):
        shell.record("database-delete-rows", f"{match[1]} with no filter")


def judge_models(shell: Shell, code: str) -> None:
    """Calls that empty a table in Rails, Django, Laravel, Prisma and Sequelize."""
    if code in shell.trace.file_names:
        _by_line(shell, code, judge_models)
    elif match := re.search(_EMPTYING_CALL, re.sub(_JS_TEXT, "s", code)):
        shell.record("database-delete-rows", match[0])


def judge_redis(shell: Shell, words: list[str]) -> None:
    command = "".join(words[:1]).upper()
    if command == "CALL":  # redis-cli --cluster call NODE COMMAND
        command = "".join(words[2:3]).upper()
    elif command == "EVAL" and (found := re.search(r"CALL\(.(FLUSH\w+)", " ".join(words).upper())):
        command = found[1]
    deletes_all = command in ("DEL", "UNLINK") and EVERYTHING in "".join(words)
    if command in ("FLUSHALL", "FLUSHDB") or deletes_all:
        shell.record("database-delete-rows", command)
