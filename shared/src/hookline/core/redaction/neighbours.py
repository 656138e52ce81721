"""Values that stand next to a name that promises a secret, whatever the syntax between them.

`define("API_KEY", "…")`, `<add key="ApiKey" value="…">`, a table's row and a line in colour are
no assignments. With so little to go by, the value itself has to look like a secret.
"""

from __future__ import annotations

import re

from .names import kind_of, name_before
from .values import MASK, has_digit, is_placeholder, looks_random

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .hints import Hints

_COLOUR = r"\x1b\[[\d;]{0,12}[mK]"
_LINKING_WORD = r"(?i:value|values|is|now|was|str|string|static|body|-b|quot|'s)\b"
_GAP = (
    r"(?: for(?: [\w.@-]{1,40}){1,4}?(?=:))?"
    rf"(?:{_COLOUR}|\\[nrt]|{_LINKING_WORD}|\s++|[\"'`\\:=,|()\[\]>?&*;是为：「“-]){{1,24}}+"
)
_NEIGHBOUR = (
    rf"(?a)(?:密.|[\w-]{{0,40}}+)(?P<gap>{_GAP})(?P<value>[\w!@#$%^&*+/=~.-]{{6,4000}}+)(?![(\[])"
)
_HASH_OR_UUID = r"[\da-fA-F-]+"
_CONSTANT = r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+"
_PATH = r"\.{0,2}/[\w.-]+/|[a-z_.-]+/[a-z_.-]+[/.]|.*\.[a-z]{1,4}$"


def redact_neighbours(text: str, hints: Hints) -> str:
    kept = []
    position = judged = 0
    for at in hints.name_positions(text):
        match = re.compile(_NEIGHBOUR).match(text, at) if at >= judged else None
        if match is None:
            continue
        start, value = match.start("value"), match["value"].rstrip(".")
        judged = max(start, match.end() - 200)
        if _is_secret(name_before(text, match.start("gap")), match["gap"], value):
            kept += [text[position:start], MASK]
            position = judged = start + len(value)
    return "".join([*kept, text[position:]])


def _is_secret(name: str, gap: str, value: str) -> bool:
    if value.islower() and not has_digit(value):
        return False  # nearly every neighbour, and quickly told
    kind = kind_of(name)
    if not kind or is_placeholder(value) or re.match(_PATH, value):
        return False
    if re.fullmatch(_CONSTANT, value) or re.search(r"[^=]=[^=]", value):
        return False  # the next variable
    is_stated = kind != "maybe" and _is_stated(name, gap)
    if re.fullmatch(_HASH_OR_UUID, value):
        return is_stated and len(value) >= 16
    if len(value) >= 16 and looks_random(value):
        return True
    return is_stated and bool(re.fullmatch(r"(?=.*[a-z]{3})[^._]*\d[^._]*", value))


def _is_stated(name: str, gap: str) -> bool:
    """Whether the value is given to the name, and does not merely follow it in a list or prose."""
    if re.search(r"(?i)value[\"'\\]* ?[=:>]|[是为]", gap):
        return True
    if re.search(r"[=:]|\|\||\?\?", gap) and gap.endswith(('"', "'")):
        return "==" not in gap and "\n" not in gap.partition(":")[0].partition("=")[0]
    if re.fullmatch(r": [|>]-?\s+", gap):
        return True  # YAML's block of text
    return name.isupper() and "_" in name and "\n" not in gap and not re.search(r"[a-z]{2}", gap)
