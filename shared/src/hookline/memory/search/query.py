"""A query's terms, and the records of one project that hold each of them."""

from __future__ import annotations

import re
from collections import Counter
from math import log

from ..store.index import Index
from ..text import both_ends
from ..text.english import STOP_WORDS
from ..text.languages import Language
from ..text.words import CHANGE_MARK, names_in, split_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..store import Store

# These bound the work for a query, whatever its length and the size of the project.
_ENDS = 5000  # characters read at each end of a query
_LOOKUPS = 200
_PREFIX_LOOKUPS = 40
_RARE = 100  # postings fetched at first, which is all of them for a rare word
_TERMS = 24
_MAX_POSTINGS = 20_000
_COMPLETED = 3
_MAX_REPEATS = 8
_LONG = 24  # words, past which a text is more than one request


class Term:
    __slots__ = ("postings", "weight", "word")

    def __init__(self, word: str, postings: set[int], weight: float) -> None:
        self.word = word
        self.postings = postings
        self.weight = weight


class Query:
    """`terms` are the ones to rank by. `counts` has how many records hold each word looked up."""

    def __init__(self, store: Store, project: str, text: str) -> None:
        self.text = searched_part(text)
        self.names = names_in(self.text)
        self.language = Language(self.text)
        self.project = project
        self._repeats: Counter[str] = Counter()
        self._expressions: dict[str, str] = {}
        self.index = Index(store, project)
        self.counts: dict[str, int] = {}
        self.terms = self._find_terms()

    @property
    def is_long(self) -> bool:
        return len(self.counts) > _LONG or len(self.text) > 20 * _LONG

    def stress(self, word: str) -> float:
        """What a long prompt repeats is its subject."""
        return 1 + log(min(self._repeats[word] or 1, _MAX_REPEATS)) if self.is_long else 1

    def closing_terms(self) -> list[Term]:
        """The terms of the last request, each worth less than the one after it."""
        terms = {term.word: term for term in self.terms}
        words = [word for word in content_words(requests_in(self.text)[-1]) if word in terms]
        return [
            Term(word, terms[word].postings, terms[word].weight * max(0.55**place, 0.3))
            for place, word in enumerate(reversed(words))
        ]

    def changes_with(self, word: str) -> set[int]:
        """The records that hold the word and announce a change."""
        return self.index.postings(f'"{CHANGE_MARK}" "{word}"', 10 * _RARE)

    def _find_terms(self) -> list[Term]:
        words = self.language.content_words(self.text) or split_words(self.text)
        self._repeats.update(words)
        found = {}
        for place, word in enumerate(_search_words(words, self._repeats, self.names)):
            self._expressions[word] = f'"{word}"'
            found[word] = self.index.postings(f'"{word}"', _RARE)
            # A prefix is slow to look up, and the other forms of a common word add little.
            is_worth_it = place < _PREFIX_LOOKUPS and len(found[word]) < _RARE
            if is_worth_it and (prefix := self.language.prefix(word)):
                self._expressions[word] = f'("{word}" OR "{prefix}"*)'
                found[word] = self.index.postings(self._expressions[word], _RARE)
        self.counts = {word: len(postings) for word, postings in found.items()}

        def weight(word: str) -> float:
            return idf(self.counts[word], self.index.records) * self.stress(word)

        rarest = sorted((word for word in found if found[word]), key=weight, reverse=True)
        # The request itself stands at one end of a long prompt, in whatever words.
        at_the_ends = [word for word in list(found)[: _TERMS // 2] if found[word]]
        chosen = list(dict.fromkeys([*at_the_ends, *rarest]))[:_TERMS]
        common = [word for word in chosen if self.counts[word] == _RARE]
        share = min(_MAX_POSTINGS // (len(common) or 1), max(self.index.records // 20, 5 * _RARE))
        for word in common:
            newest = found[word] = self.index.postings(self._expressions[word], share, "DESC")
            self.counts[word] = (
                len(newest) if len(newest) < share else self.index.estimate_count(newest)
            )
        self._add_older_postings({word: found[word] for word in chosen}, share)
        return [Term(word, found[word], weight(word)) for word in chosen]

    def _add_older_postings(self, found: dict[str, set[int]], share: int) -> None:
        """A common word has only its newest postings. Add those that hold more of the query."""
        cut = [word for word in found if len(found[word]) == share][:_COMPLETED]
        rarest = sorted(found.keys() - cut, key=lambda word: (len(found[word]), word))[:3]
        either = " OR ".join(self._expressions[word] for word in rarest)
        every = " AND ".join(self._expressions[word] for word in cut)
        holding_all = self.index.postings(every, _RARE) if cut[1:] else set()
        for word in cut:
            found[word] |= holding_all
            if either:
                with_rare = f"{self._expressions[word]} AND ({either})"
                found[word] |= self.index.postings(with_rare, _RARE)


def idf(postings: int, total: int) -> float:
    """BM25's inverse document frequency."""
    return log(1 + (max(total - postings, 0) + 0.5) / (postings + 0.5))


def searched_part(text: str) -> str:
    return both_ends(text, _ENDS)


def requests_in(prompt: str) -> list[str]:
    """The parts of a prompt that may each ask for something, with its closing part last."""
    parts = re.split(r"(?<=[.?!])\s+|[\n。？！]", prompt)
    sentences = [part for part in parts[:4] + parts[4:][-6:] if content_words(part[-2000:])]
    requests = [prompt] if len(prompt) <= 20 * _LONG else []
    for sentence in sentences[:2] + sentences[2:][-3:]:
        words = sentence.split()
        if len(words) > _LONG:
            requests += [
                " ".join(part) for part in (words[:12], words[-12:], words[-1:], words[-3:])
            ]
        else:
            requests.append(sentence[-1000:])
    return requests or [prompt[-1000:]]


def content_words(text: str) -> list[str]:
    return [word for word in dict.fromkeys(split_words(text)) if word not in STOP_WORDS]


def _search_words(words: list[str], repeats: Counter[str], names: set[str]) -> list[str]:
    """The words to look up, from both ends inwards. Names and repeated words are left out last."""
    inwards = list(dict.fromkeys(w for pair in zip(words[::-1], words, strict=True) for w in pair))
    if len(inwards) > _LOOKUPS:
        inwards[_LOOKUPS // 2 :] = sorted(
            inwards[_LOOKUPS // 2 :], key=lambda word: -repeats[word] - 2 * (word in names)
        )
    return inwards[:_LOOKUPS]
