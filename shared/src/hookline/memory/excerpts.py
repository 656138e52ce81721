"""Picks the part of a long record that answers the query."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_OCCURRENCES = 6


def excerpt(text: str, weights: Mapping[str, float], size: int) -> str:
    """At most `size` characters, around the stretch that holds the weightiest stems."""
    if len(text) <= size:
        return text
    places = sorted(_places(text.lower(), weights))

    def worth(start: int) -> float:
        near = {stem for place, stem in places if start <= place < start + size * 0.6}
        return sum(weights[stem] for stem in near)

    best = max((place for place, _ in places), key=worth, default=0)
    start = _start_of_sentence(text, best, size // 4)
    start = min(start, len(text) - size)
    return ("…" if start else "") + text[start : start + size] + "…" * (start + size < len(text))


def _places(text: str, weights: Mapping[str, float]) -> list[tuple[int, str]]:
    places = []
    for stem in weights:
        place = text.find(stem)
        for _ in range(_OCCURRENCES):
            if place < 0:
                break
            places.append((place, stem))
            place = text.find(stem, place + 200)
        if place >= 0:
            places.append((text.rfind(stem), stem))
    return places


def _start_of_sentence(text: str, place: int, reach: int) -> int:
    earliest = max(place - reach, 0)
    if earliest == 0:
        return 0
    ends = [text.find(mark, earliest, place) for mark in ("\n", ". ", "。")]
    return min((end + 1 for end in ends if end >= 0), default=earliest)
