"""The cautious check, for a command that does not parse or is too long to parse in time.

It is cut into statements, and each one is judged alone. Where even a statement does not
parse, quotes and brackets count for nothing and every run of words is taken for a command.
No statement is passed over to save time: when time runs out, the call is denied.
"""

from __future__ import annotations

import re
from itertools import groupby

from .._hookline.core import deadline
from .._hookline.core.shell import Command, Pipeline, ShellError, Word, parse, pipeline_at
from .registry import is_worth_checking

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .._hookline.core.shell import Script
    from .state import Shell

# A statement with the separators after it. A quote that stays open on its line hides nothing.
_STATEMENT = re.compile(
    r"""(?:[^;&|\n'"\\]+|'[^'\n]*'|"[^"\n]*"|\\.|(?<=[<>|])&|&>|\|(?!\|)|['"])+[;&|\n]*""", re.S
)
_ONLY_PRINTS = re.compile(r"\s*(?:echo|printf) [^>|`(]*(?:\|\|)?")
_KEYWORD = re.compile(r"(?:(?:if|then|elif|else|while|until|do|[!{])\s+)+")
_MAY_RUN_MORE = re.compile(r"""[$<>]\(|[`|]|^[($]|^\S*[=(]""")
_QUOTED_PROSE = re.compile(r"""(?<![<>] )(?<![<>])(?:'[^']*'|"[^"]*")""")
_BUDGET = 2_000
_STRETCHES = range(100, 200)  # One of these is a multiple of any period up to 100.


def pieces(text: str, shell: Shell) -> Iterator[Script]:
    """The scripts to run in `shell`, each before the next is asked for."""
    statements = _without_repeats(_STATEMENT.findall(text))
    text, end = "".join(statements), 0
    outputs: set[str] = set()
    for number, raw in enumerate(statements):
        if number % 100 == 0:
            deadline.check()
        end += len(raw)
        if _ONLY_PRINTS.fullmatch(raw):
            continue
        statement = raw.lstrip()
        if keyword := _KEYWORD.match(statement):
            statement = statement[keyword.end() :]
        start, statement = end - len(statement), statement.rstrip(";&\n").removesuffix("||")
        program = statement.split(None, 1)[0] if statement.strip() else ""
        has_body = program in ("for", "function")
        if has_body or _matters(program, shell) or _MAY_RUN_MORE.search(statement):
            outputs.clear()  # The same name may now be another file.
            yield from _statement(statement, shell)
            if has_body or _goes_on(statement):
                yield _whole(text, start)
        elif ">" in statement:
            # All that is left to judge is where its output goes.
            output = "".join(_QUOTED_PROSE.sub("", statement).partition(">")[1:])
            if output not in outputs:
                outputs.add(output)
                yield from _statement(f"echo text {output}", shell)


def _goes_on(statement: str) -> bool:
    """Whether its meaning lies in the lines below, as that of a heredoc does."""
    has_open_quote = statement.count("'") % 2 == 1 or statement.count('"') % 2 == 1
    has_open_pipe = statement.rstrip().endswith("|")
    return has_open_quote or has_open_pipe or "<<" in statement or "()" in statement


def _whole(text: str, start: int) -> Script:
    try:
        return pipeline_at(text, start, _BUDGET)
    except ShellError:
        return []  # Its lines are still judged one by one.


def _statement(statement: str, shell: Shell) -> Iterator[Script]:
    try:
        yield parse(statement, budget=_BUDGET)
    except ShellError:
        yield from _bare_words(statement, shell)


def _without_repeats(items: list[str]) -> list[str]:
    """Leave out each long stretch that is an exact copy of the stretch just before it."""
    middle = len(items) // 2
    for size in _STRETCHES:
        if middle >= size and items[middle - size : middle] == items[middle : middle + size]:
            stretches = [items[start : start + size] for start in range(0, len(items), size)]
            return [item for stretch, _ in groupby(stretches) for item in stretch]
    return items


def _matters(word: str, shell: Shell) -> bool:
    is_named = word in shell.trace.watched_programs or word in shell.functions
    return is_named or is_worth_checking(word)


def _bare_words(statement: str, shell: Shell) -> Iterator[Script]:
    bare = re.sub(r"""['"\\]|\$(?=\()""", "", statement)
    for part in _without_repeats(re.split(r"[()`;&\n]", bare)):
        deadline.check()
        stages = [stage.split() for stage in _without_repeats(part.split("|"))]
        try:
            yield parse(part, budget=_BUDGET)
        except ShellError:
            yield [Pipeline([_command(words) for words in stages], "", False)]
        for words in stages:
            yield from _inner_commands(_without_repeats(words), shell)


def _inner_commands(words: list[str], shell: Shell) -> Iterator[Script]:
    """A command may begin anywhere, as in `sh -c rm -rf x` once its quotes are gone."""
    for index, word in enumerate(words):
        if index % 100 == 0:
            deadline.check()
        if index and _matters(word, shell):
            yield [Pipeline([_command(words[index:])], "", False)]


def _command(words: list[str]) -> Command:
    command = Command()
    command.words = [Word(word) for word in words]
    return command
