"""The paths of routes in one notation, and how well a URL fits one."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..expressions import HOLE
from ..wiring import PATTERN

_GROUP = re.compile(r"\((?:\?P?<(\w+)>|(\?:))?((?:[^()\[\\]|\\.|\[(?:[^\]\\]|\\.)*\])*)\)[?*+]?")
_CHARACTERS = re.compile(r"(?:\[(?:[^\]\\]|\\.)*\]|\\[dwS]|(?<!\\)\.(?=[*+]))(?:[*+?]|\{[\d,]+\})*")
# Django's and Flask's, then FastAPI's and Spring's, then Express's.
_PARAMETER = re.compile(
    r"<(?:(?P<type>\w+)(?:\([^>]*\))?:)?(?P<angled>\w+)>"
    r"|\{(?P<star>\*)?(?P<braced>\w*)(?P<suffix>\*|:(?:[^{}]|\{[^{}]*\})*)?\}"
    r"|(?<!\w):(?P<colon>[A-Za-z_]\w*)(?:\([^)]*\))?(?P<repeat>[*+?])?"
    r"|\*+(?P<rest>\w*)"
)
_PLACEHOLDER = re.compile(r"\$?\{[^{}]*\}|%(?:\(\w+\))?[sdr]")
_ORIGIN = re.compile(rf"^\w+://([^/:{HOLE}]*)[^/]*")
_LOCAL_HOST = re.compile(r"|localhost|127\.0\.0\.1|test\w*|.*\.(test|local|localhost)|example\.\w+")
_VARIABLE = re.compile(rf"\{{\w*\*?\}}|{HOLE}+")


def join(*parts: str) -> str:
    """One path from its parts. A parameter becomes `{name}`, or `{name*}` if it spans slashes."""
    path = "/".join(_normalized(part) for part in parts if part)
    return re.sub("/+", "/", "/" + path) if path else ""


def shown(path: str) -> str:
    return re.sub(f"{HOLE}+", "{?}", path)


def _normalized(path: str) -> str:
    if not path.startswith(PATTERN):
        return _PARAMETER.sub(_parameter, path)
    path, count = path.lstrip(PATTERN).removesuffix("$").removesuffix(r"\Z"), 1
    while count:  # from the innermost group outwards
        path, count = _GROUP.subn(_group, path)
    path = _CHARACTERS.sub(lambda found: "{*}" if found[0][0] == "." else "{}", path)
    return path.replace("/?", "/").replace("\\", "")


def _group(found: re.Match[str]) -> str:
    name, is_plain, inside = found.groups()
    if is_plain and not re.search(r"[|]", inside):
        return "" if found[0].endswith("?") else inside
    spans = re.search(r"(?<!\\)\.[*+]|\*\}", inside) or "/" in re.sub(r"\[\^.*?\]", "", inside)
    return f"{{{name or ''}{'*' if spans else ''}}}"


def _parameter(found: re.Match[str]) -> str:
    name = found["angled"] or found["braced"] or found["colon"] or found["rest"] or ""
    spans = found["type"] == "path" or found["suffix"] in ("*", ":path") or found["star"]
    return f"{{{name}{'*' if spans or found['repeat'] or found['rest'] is not None else ''}}}"


class Address(NamedTuple):
    """The path of a request."""

    segments: tuple[str, ...]
    has_unknown_start: bool
    has_final_slash: bool


def address_of(url: str) -> Address | None:
    """None for a URL on another site, or one that is relative to the page."""
    url = re.split("[?#]", _PLACEHOLDER.sub(HOLE, url))[0]
    if origin := _ORIGIN.match(url):
        if not _LOCAL_HOST.fullmatch(origin[1]):
            return None
        url = url[origin.end() :] or "/"
    if not url.startswith(("/", HOLE)):
        return None
    segments = tuple(filter(None, url.lstrip(HOLE).split("/")))
    return Address(segments, url[0] == HOLE, url.endswith("/"))


class Fit(NamedTuple):
    """The greater, the better."""

    words: int  # segments whose fixed text the two share
    is_sure: bool
    is_whole: bool
    closeness: int


class Pattern:
    def __init__(self, path: str, is_root: bool) -> None:
        self.path = path
        # What a router's unknown prefix hides may be any number of segments.
        _, hole, known = path.rpartition(f"/{HOLE}/")
        self._has_unknown_start = bool(hole) or path == f"/{HOLE}"
        self._is_root = is_root and not self._has_unknown_start
        self._segments = [each for each in known.split("/") if each and each != HOLE]
        words = [each for each in self._segments if not _VARIABLE.search(each)]
        # Every URL that fits has this segment, which spares most comparisons.
        self.word = words[-1] if words else ""

    def fit(self, address: Address) -> Fit | None:
        ours, theirs = self._segments, address.segments
        slash = self.path.endswith("/") == address.has_final_slash
        fits = []
        if (score := _score(ours, theirs)) and (
            score[0] or not (self._has_unknown_start or address.has_unknown_start)
        ):
            fits.append(Fit(score[0], True, True, 2 * score[1] + slash))
        extra = len(theirs) - len(ours)
        if extra > 0 and not self._is_root:
            score, is_sure = _score(ours, theirs[extra:]), self._has_unknown_start
        elif extra < 0:  # the client may have a base URL
            score, is_sure = _score(ours[-extra:], theirs), address.has_unknown_start
        else:
            score, is_sure = None, False
        if score and score[0]:
            # A guess counts for less than a route that takes the whole URL as parameters.
            fits.append(Fit(score[0] - (not is_sure), is_sure, False, 2 * score[1] + slash))
        return max(fits, default=None)


def _score(ours: list[str], theirs: tuple[str, ...]) -> tuple[int, int] | None:
    """How many segments have the same text, and how closely the others match."""
    words = closeness = 0
    for position, mine in enumerate(ours):
        if "*}" in mine:
            after = ours[position + 1 :]
            if len(theirs) < position + len(after):
                return None
            rest = _score(after, theirs[len(theirs) - len(after) :])
            return rest and (words + rest[0], closeness + rest[1] - 1)
        if position >= len(theirs):
            return None
        given = theirs[position]
        if mine == given:
            words += 1
        elif _VARIABLE.fullmatch(mine):
            closeness += 1
        elif _VARIABLE.search(mine) and _covers(mine, given):
            words += 1
        elif HOLE not in given or not _covers(given, mine):
            return None
    return (words, closeness) if len(ours) == len(theirs) else None


def _covers(pattern: str, text: str) -> bool:
    """Whether `text` has the fixed parts of `pattern`, in their order."""
    first, *middle, last = _VARIABLE.split(pattern)
    position = len(first)
    for part in middle:
        position = (
            text.find(part, position) + len(part) if part in text[position:] else len(text) + 1
        )
    return text.startswith(first) and text.endswith(last) and position <= len(text) - len(last)
