"""Commands, prompts and file names, made fit for one line of a message."""

from __future__ import annotations

from ._hookline.core import text as core_text
from ._hookline.core.terminal import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

# Far more is masked than is kept, so the cut cannot part a secret from what gives it away.
_MASKED_CHARACTERS = 20_000


def excerpt(text: str, limit: int) -> str:
    """The start of a text, with secrets masked."""
    from ._hookline.core.redaction import redact

    return core_text.one_line(redact(text[:_MASKED_CHARACTERS]), limit)


def escaped(name: str) -> str:
    """Unlike `one_line` it drops nothing, so two files never look the same."""
    return printable(name).replace("\n", "\\n")


def listed(names: Iterable[str], most: int = 4, spell: Callable[[str], str] = str) -> str:
    unique = [*dict.fromkeys(names)]
    # The rest are only counted, and there may be a hundred thousand.
    return escaped(core_text.listed([*map(spell, unique[:most]), *unique[most:]], most))
