"""The cautious check, for a command that does not parse or is too long to parse in time.

It is cut into statements, and each one is judged alone. Where even a statement does not
parse, quotes and brackets count for nothing and every run of words is taken for a command.
"""

from __future__ import annotations

import re

from .._hookline.core.shell import Command, Pipeline, ShellError, Word, parse
from .registry import is_worth_checking

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .._hookline.core.shell import Script
    from .state import Trace

# A quote that stays open to the end of its line hides nothing.
_STATEMENT = re.compile(r"""(?:[^;&|\n'"\\]+|'[^'\n]*'|"[^"\n]*"|\\.|[<>]&|\|(?!\|)|['"])+""", re.S)
_KEYWORD = re.compile(r"(?:(?:if|then|elif|else|while|until|do|[!{])\s+)+")
_MAY_RUN_MORE = re.compile(r"""[$<>]\(|[`|]|^[($]|^\S*[=(]""")
_QUOTED_PROSE = re.compile(r"""(?<![<>] )(?<![<>])(?:'[^']*'|"[^"]*")""")
_NO_DIGITS = str.maketrans("", "", "0123456789")
_BUDGET = 2_000
_MAX_ALIKE = 20


def pieces(text: str, trace: Trace) -> Iterator[Script]:
    statements = _STATEMENT.findall(text)
    if len(statements) > _BUDGET:
        statements = _without_repeats(statements)
    seen = set()
    for statement in statements:
        trace.check_time()
        statement = statement.strip()
        if keyword := _KEYWORD.match(statement):
            statement = statement[keyword.end() :]
        if not _matters(statement.partition(" ")[0], trace) and not _MAY_RUN_MORE.search(statement):
            # All that is left to judge is where its output goes.
            bare = _QUOTED_PROSE.sub("", statement) if ">" in statement else ""
            statement = "echo text " + "".join(bare.partition(">")[1:])
            if statement in seen:
                continue
            seen.add(statement)
        try:
            yield parse(statement, budget=_BUDGET)
        except ShellError:
            yield from _bare_words(statement, trace)


def _without_repeats(statements: list[str]) -> list[str]:
    """A generated script says one thing many times, with only its numbers changing."""
    counts: dict[str, int] = {}
    kept = []
    for statement in dict.fromkeys(statements):
        shape = statement.translate(_NO_DIGITS)
        counts[shape] = counts.get(shape, 0) + 1
        if counts[shape] <= _MAX_ALIKE:
            kept.append(statement)
    return kept


def _matters(word: str, trace: Trace) -> bool:
    return word in trace.watched_programs or is_worth_checking(word)


def _bare_words(statement: str, trace: Trace) -> Iterator[Script]:
    bare = re.sub(r"""['"\\]|\$(?=\()""", "", statement)
    for part in _without_repeats(re.split(r"[()`;&\n]", bare)):
        trace.check_time()
        try:
            yield parse(part, budget=_BUDGET)
        except ShellError:
            stages = _without_repeats(part.split("|"))[:_BUDGET]
            yield [Pipeline([_command(stage.split()) for stage in stages], "", False)]
        words = part.split(None, _BUDGET)
        # The command may begin anywhere, as in `sh -c rm -rf x` once its quotes are gone.
        for index, word in enumerate(words[1:_BUDGET], 1):
            if _matters(word, trace):
                yield [Pipeline([_command(words[index:])], "", False)]


def _command(words: list[str]) -> Command:
    command = Command()
    command.words = [Word(word) for word in words]
    return command
