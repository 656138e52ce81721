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
_KEYWORDS = re.compile(r"(?:\s*(?:if|then|elif|else|while|until|do|[!{])\s)*\s*")
_SIGNS = re.compile(r"[<>`(|=]")
_BUDGET = 2_000


def pieces(text: str, trace: Trace) -> Iterator[Script]:
    statements = _STATEMENT.findall(text)
    # Saying a thing twice changes nothing, unless the folder has changed in between.
    if not re.search(r"cd |pushd |popd", text) or len(statements) > _BUDGET:
        statements = list(dict.fromkeys(statements))
    for statement in statements:
        trace.check_time()
        statement = _KEYWORDS.sub("", statement, count=1)
        if not _SIGNS.search(statement) and not is_worth_checking(statement.partition(" ")[0]):
            continue
        try:
            yield parse(statement, budget=_BUDGET)
        except ShellError:
            yield from _bare_words(statement, trace)


def _bare_words(statement: str, trace: Trace) -> Iterator[Script]:
    for part in dict.fromkeys(
        re.split(r"[()`;&\n]", re.sub(r"""['"\\]|\$(?=\()""", "", statement))
    ):
        trace.check_time()
        try:
            yield parse(part, budget=_BUDGET)
        except ShellError:
            stages = [stage.split() for stage in part.split("|")]
            yield [Pipeline([_command(words) for words in stages], "", False)]
        words = part.split()
        # The command may begin anywhere, as in `sh -c rm -rf x` once its quotes are gone.
        for index, word in enumerate(words[1:_BUDGET], 1):
            if is_worth_checking(word):
                yield [Pipeline([_command(words[index : index + _BUDGET])], "", False)]


def _command(words: list[str]) -> Command:
    command = Command()
    command.words = [Word(word) for word in words]
    return command
