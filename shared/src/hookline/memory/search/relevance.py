"""The relevance test, applied after ranking: whether a text is about what the prompt asks.

A text's score is a weighted sum of a few measures, for the whole prompt or for one sentence of
it. The weights come from a logistic regression; docs/benchmarks/memory.md has the data.
"""

from __future__ import annotations

from collections import Counter
from itertools import pairwise
from math import log, log1p

from ..text.english import (
    CONVERSATIONAL_WORDS,
    EVERYDAY_WORDS,
    QUESTION_WORDS,
    STOP_WORDS,
    refers_to_past,
)
from ..text.languages import start_of
from ..text.words import is_common, is_unspaced, split_words
from .query import requests_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .query import Query

# What a word counts for, besides its rarity in the project.
_EVERYDAY = 0.25
_COMMON = 0.5
_PAIR = 0.5  # Pairs of characters overlap, and many of them straddle two words.
_SHORT_WORD = 6  # letters. In other languages than English, such a word counts as common.
_UNKNOWN = 0.8
_LEAST_RARITY = 0.15
# These added records keep a young store, where every word is in most records, in scale.
_PRIOR_RECORDS = 50
# Past some 1,600 records, a growing store does most of the work itself by making words less rare.
_GROWN = 3.5
_LATER_GROWTH = 0.2
_LONG_PROMPT = 600
_LONG_TEXT = 55  # distinct words

_WEIGHTS = {
    "shared": 3.3,
    "asked": -0.95,
    "covered": 3.9,
    "phrases": 3.8,
    "repeated": 1.55,
    "name": 1.4,
    "subject": 4.45,
    "length": -2.2,
    "store": -0.55,
    "unknown": -1.15,
    "place": -0.75,
    # The rest is not from the regression.
    "thin": -4.0,
    "aside": -2.0,
    "question": 2.1,
    "about us": 3.1,
    "bias": 5.15,
}
_SPECIFIC = 0.4
_RARE_NAME = 0.5
_LEAST_EVIDENCE = 0.55
_NEARLY_ALL = 0.7
_SCORE_FOR_ONE_FIT = 5


class _Request:
    """The whole prompt or a sentence: its stems and pairs of neighbouring stems, with weights."""

    __slots__ = ("is_question", "phrases", "total", "unknown", "weights")

    def __init__(self, words: list[tuple[str, float, bool]], *, is_question: bool) -> None:
        self.is_question = is_question
        self.weights = {root: weight for root, weight, _ in words}
        self.total = sum(self.weights.values())
        self.unknown = {root: weight for root, weight, is_unknown in words if is_unknown}
        self.phrases = {
            frozenset((first, second)): min(weight, other)
            for (first, weight, _), (second, other, _) in pairwise(words)
            if first != second
        }


class Relevance:
    """`weights` has the start of each of the prompt's stems, each worth up to 1."""

    def __init__(self, query: Query) -> None:
        self._query = query
        self._language = query.language
        self._records = query.index.records + _PRIOR_RECORDS
        growth = log(self._records / _PRIOR_RECORDS)
        self._size = min(growth, _GROWN + _LATER_GROWTH * (growth - _GROWN))
        is_short = len(query.text) <= _LONG_PROMPT
        self._is_about_us = is_short and (
            refers_to_past(query.text) or bool({"we", "our"} & {*split_words(query.text)})
        )
        self._words: dict[str, tuple[str, float, bool]] = {}
        self._whole = self._request(query.text)
        self._sentences = [self._request(t) for t in requests_in(query.text) if t != query.text]
        self._names = {
            self._language.stem(name): self._rarity(name)
            for name in query.names
            if query.counts.get(name)
        }
        self._stems = {*self._whole.weights, *self._names}
        self.weights = {start_of(root): weight for root, weight in self._whole.weights.items()}

    def fit(self, texts: list[str], place: int = 0, similarity: float | None = None) -> float:
        """From 0 up; 1 and more is relevant. The first text is the subject of the others."""
        measures = self._measures(texts, place)
        score = max(sum(_WEIGHTS[key] * each[key] for key in _WEIGHTS) for each in measures)
        if similarity is not None:
            score = _with_meaning(score, similarity, self._size)
        if score < 0 and measures[0]["name"] >= _RARE_NAME:
            score = 1 / (1 - score) / _SCORE_FOR_ONE_FIT  # A rare identifier is enough by itself.
        return max(1 + score / _SCORE_FOR_ONE_FIT, 0)

    def _measures(self, texts: list[str], place: int) -> list[dict[str, float]]:
        """For the whole prompt, then for each sentence. `place` is the text's in the ranking."""
        subject, *rest = (_content_words(text) for text in texts)
        words = subject + [word for part in rest for word in ("", *part)]
        stems = self._language.matches(words, self._stems)
        found = [stems.get(word) for word in words]
        held = Counter(found)
        phrases = {frozenset(pair) for pair in pairwise(found) if all(pair)}
        worths = {word: self._worth(word) for word in subject[:40]}

        def shared(request: _Request) -> float:
            return sum(weight for root, weight in request.weights.items() if root in held)

        def covered(request: _Request) -> float:
            return shared(request) / (0.7 + request.total)

        def measure(request: _Request, cover: float) -> dict[str, float]:
            weights = request.weights
            asked_for = (worth for word, worth in worths.items() if stems.get(word) in weights)
            names = (rarity for root, rarity in self._names.items() if root in held)
            lacking = sum(weight for root, weight in request.unknown.items() if root not in held)
            best = max((weight for root, weight in weights.items() if root in held), default=0)
            return {
                "shared": log(0.3 + shared(request)),
                "asked": log(0.5 + request.total),
                "covered": cover,
                "phrases": log1p(sum(w for pair, w in request.phrases.items() if pair in phrases)),
                # A word that the text repeats is its subject. Another may be there in passing.
                "repeated": log1p(sum(w for root, w in weights.items() if held.get(root, 0) > 1)),
                # A whole identifier, file name or error code.
                "name": max(names, default=0),
                # How much of the text's own request the prompt asks for again.
                "subject": sum(asked_for) / (0.5 + sum(worths.values())),
                "length": log(5 + min(len(set(words)), _LONG_TEXT)),
                # Chance matches grow with the store, and so does the weight of a word it lacks.
                "store": self._size,
                "unknown": lacking / (request.total or 1) * self._size,
                "place": log1p(place),
                # Little evidence is enough only when it is nearly all that the request is about.
                "thin": shared(request) < min(_LEAST_EVIDENCE, _NEARLY_ALL * request.total),
                # A question, or talk of what "we" do or did, is asking for memory.
                "question": request.is_question,
                # A sentence has to show more, or any "Keep it simple." would recall something.
                "aside": request is not self._whole and not request.is_question,
                "about us": self._is_about_us and best >= _SPECIFIC,
                "bias": 1,
            }

        best_cover = max(map(covered, [self._whole, *self._sentences]))
        sentences = (measure(each, covered(each)) for each in self._sentences if shared(each))
        return [measure(self._whole, best_cover), *sentences]

    def _request(self, text: str) -> _Request:
        # An identifier counts through its parts, or one mention would count three times.
        words = self._language.content_words(text, wholes=False)
        # Of a very long prompt, only some words have been looked up.
        known = (w for w in words if w in self._query.counts and w not in CONVERSATIONAL_WORDS)
        is_question = len(text) <= _LONG_PROMPT and _is_open_question(text)
        return _Request([*map(self._weigh, known)], is_question=is_question)

    def _weigh(self, word: str) -> tuple[str, float, bool]:
        if word not in self._words:
            is_unknown = not self._query.counts[word]
            rarity = (
                _UNKNOWN / (2 if is_unspaced(word) else 1) if is_unknown else self._rarity(word)
            )
            if len(self._query.text) > _LONG_PROMPT:
                # Two long texts share many words anyway. Only rare and repeated ones set one apart.
                rarity *= rarity * self._query.stress(word)
            self._words[word] = self._language.stem(word), rarity * self._worth(word), is_unknown
        return self._words[word]

    def _worth(self, word: str) -> float:
        if is_unspaced(word):
            return _PAIR
        if word in EVERYDAY_WORDS or len(word) == 1 or (word.isdigit() and len(word) < 3):
            return _EVERYDAY
        is_short = word.isalpha() and len(word) <= _SHORT_WORD and not self._language.is_english
        return _COMMON if is_short or is_common(word) else 1

    def _rarity(self, word: str) -> float:
        """The inverse document frequency, from 0 to 1."""
        share = self._query.counts[word] / self._records
        return max(-log(share) / log(self._records), _LEAST_RARITY)


def _with_meaning(score: float, similarity: float, size: float) -> float:
    """Words and the model's cosine vouch for each other. A high cosine is enough by itself."""
    together = 0.68 * max(score, -8) + 7.5 * similarity - 0.36 * size - 2.1
    return max(together, 7.5 * (similarity - 0.5 - 0.05 * size))


def _is_open_question(text: str) -> bool:
    """One that cannot be answered with yes or no."""
    sentences = text.lower().translate(str.maketrans(".!,:;", "\n" * 5)).split("\n")
    return "?" in text and any(each.lstrip().startswith(QUESTION_WORDS) for each in sentences)


def _content_words(text: str) -> list[str]:
    return [word for word in split_words(text) if word not in STOP_WORDS]
