"""The relevance threshold, applied after ranking: is a text about what the prompt asks?

A text is relevant when it covers enough of one of the prompt's requests. Words count by how
rare they are in the project, so its everyday vocabulary is not enough, and words that no
memory holds count against every text.
"""

from __future__ import annotations

from collections import Counter
from itertools import pairwise
from math import log

from ..text.english import EVERYDAY_WORDS, STOP_WORDS
from ..text.words import is_common, is_unspaced, split_words, stem, stems_of
from .query import requests_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .query import Query

_EVERYDAY = 0.25
_COMMON = 0.5
_UNKNOWN = 0.8
# Pairs of characters overlap, and many of them straddle two words.
_PAIR = 0.5
_PHRASE = 0.5
_REPEATED = 1.4
_BASE = 0.72
_SHARE = 0.14
_NEARLY_ALL = 0.7
_LEAST_EVIDENCE = 0.45
_LEAST_IN_A_PART = 0.8
_PART = 0.9
_LEAST_RARITY = 0.3
_RARE_NAME = 0.5


class Relevance:
    """`weights` has the prompt's stems, each worth up to 1."""

    def __init__(self, query: Query) -> None:
        self._query = query
        self._requests = [
            (self._weigh(request), request != query.text) for request in requests_in(query.text)
        ]
        self.weights = {key: weight for each, _ in self._requests for key, weight in each.items()}
        self._names = {
            stem(name)
            for name in query.names
            if query.counts.get(name) and self._rarity(name) >= _RARE_NAME
        }

    def of(self, text: str) -> float:
        """From 0 up. 1 and more is relevant."""
        stems = stems_of(text)
        held, phrases = Counter(stems), set(map(frozenset, pairwise(stems)))
        best = max(
            _fit(_shared(request, held, phrases), sum(request.values()), is_part=is_part)
            for request, is_part in self._requests
        )
        return max(best, 1) if self._names & held.keys() else best

    def _weigh(self, request: str) -> dict[str, float]:
        # An identifier counts through its parts, or one mention would count three times.
        words = [word for word in split_words(request, wholes=False) if word not in STOP_WORDS]
        return {stem(word): self._weight(word) for word in words}

    def _weight(self, word: str) -> float:
        is_known = self._query.counts.get(word, 0) > 0
        weight = self._rarity(word) if is_known else _UNKNOWN
        if is_unspaced(word):
            return weight * (_PAIR if is_known else _PAIR / 2)
        if word in EVERYDAY_WORDS or len(word) == 1 or (word.isdigit() and len(word) < 3):
            return weight * _EVERYDAY
        return weight * _COMMON if is_common(word) else weight

    def _rarity(self, word: str) -> float:
        # The added records keep a young store, where every word is in most records, in scale.
        records = self._query.index.records + 50
        return max(log(records / self._query.counts[word]) / log(records), _LEAST_RARITY)


def _shared(request: dict[str, float], held: Counter[str], phrases: set[frozenset[str]]) -> float:
    # A word that the text repeats is its subject. Another may be there in passing.
    words = sum(
        weight * (_REPEATED if held[key] > 1 else 1) for key, weight in request.items() if held[key]
    )
    return words + _PHRASE * sum(
        min(request[first], request[second])
        for first, second in pairwise(request)
        if frozenset((first, second)) in phrases
    )


def _fit(shared: float, total: float, *, is_part: bool) -> float:
    """A part of a prompt has to show more, or any "Keep it simple." would recall something."""
    fit = shared / (_BASE + _SHARE * total)
    # Little evidence is enough only when it is nearly all that the request is about.
    is_all = shared >= max(_NEARLY_ALL * total, _LEAST_IN_A_PART if is_part else _LEAST_EVIDENCE)
    return max(fit * _PART if is_part else fit, float(is_all))
