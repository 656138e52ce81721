"""A query's terms, and the records of one project that hold each of them."""

from __future__ import annotations

import json
import re
from math import log

from . import slots
from .vocabulary import STOP_WORDS
from .words import CHANGE_MARK, names_in, split_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .store import Store

# These bound the work for a query, whatever its length and the size of the project.
_ENDS = 5000  # characters read at each end of a query
_LOOKUPS = 200
_RARE = 100  # holders fetched at first, which is all of them for a rare word
_TERMS = 24
_HOLDERS = 20_000
_COMPLETED = 3
_LONG = 24  # words, past which a text is more than one request


class Term:
    __slots__ = ("holders", "weight", "word")

    def __init__(self, word: str, holders: set[int], weight: float) -> None:
        self.word = word
        self.holders = holders
        self.weight = weight


class Query:
    """`terms` are the ones to rank by. `counts` has how many records hold each word looked up."""

    def __init__(self, store: Store, project: str, text: str) -> None:
        self.text = both_ends(text)
        self.names = names_in(self.text)
        self.project = project
        self._store = store
        number = store.project_number(project)
        self._range = slots.project_range(number)
        self.records = self.blocks = 0
        self.mean_lengths: dict[int, float] = {}
        for lane in slots.LANES:
            blocks, records, characters = store.db.execute(
                "SELECT count(*), total(records), total(characters) FROM sizes"
                " WHERE block BETWEEN ? AND ? AND records",
                [slots.block_of(end) for end in slots.lane_range(number, lane)],
            ).fetchone()
            self.blocks += blocks
            self.records += int(records)
            self.mean_lengths[lane] = (max(characters, 0) + 1) / (records + 1)
        self.counts: dict[str, int] = {}
        self.terms = self._find_terms() if self.records else []

    @property
    def is_long(self) -> bool:
        return len(self.counts) > _LONG or len(self.text) > 20 * _LONG

    def closing_terms(self) -> list[Term]:
        """The terms of the last request, each worth less than the one after it."""
        terms = {term.word: term for term in self.terms}
        words = [word for word in content_words(requests_in(self.text)[-1]) if word in terms]
        return [
            Term(word, terms[word].holders, terms[word].weight * max(0.55**place, 0.3))
            for place, word in enumerate(reversed(words))
        ]

    def sizes_of(self, blocks: list[int]) -> dict[int, int]:
        query = "SELECT block, records FROM sizes WHERE block IN (SELECT value FROM json_each(?))"
        return dict(self._store.db.execute(query, (json.dumps(blocks),)))

    def changes_holding(self, word: str) -> set[int]:
        """The records that hold the word and announce a change."""
        return self.holders(f'"{CHANGE_MARK}" "{word}"', 10 * _RARE)

    def holders(self, expression: str, limit: int, order: str = "ASC") -> set[int]:
        """The slots that match an FTS5 expression. `DESC` is slower, and prefers the newest."""
        query = (
            "SELECT json_group_array(rowid) FROM (SELECT rowid FROM search"
            f" WHERE search MATCH ? AND rowid BETWEEN ? AND ? ORDER BY rowid {order} LIMIT ?)"
        )
        (found,) = self._store.db.execute(query, (expression, *self._range, limit)).fetchone()
        return set(json.loads(found))

    def _find_terms(self) -> list[Term]:
        found = {
            word: self.holders(f'"{word}"', _RARE) for word in _search_words(self.text, self.names)
        }
        self.counts = {word: len(holders) for word, holders in found.items()}
        rarest = sorted((word for word in found if found[word]), key=self.counts.__getitem__)
        # The request itself stands at one end of a long prompt, in whatever words.
        at_the_ends = [word for word in list(found)[: _TERMS // 2] if found[word]]
        chosen = list(dict.fromkeys([*at_the_ends, *rarest]))[:_TERMS]
        common = [word for word in chosen if self.counts[word] == _RARE]
        share = min(_HOLDERS // (len(common) or 1), max(self.records // 20, 5 * _RARE))
        for word in common:
            newest = found[word] = self.holders(f'"{word}"', share, "DESC")
            self.counts[word] = len(newest) if len(newest) < share else self._estimate(newest)
        self._add_older_holders({word: found[word] for word in chosen}, share)
        return [Term(word, found[word], rarity(self.counts[word], self.records)) for word in chosen]

    def _estimate(self, newest: set[int]) -> int:
        """How many records hold a word, going by how far back its newest holders reach."""
        reach = slots.block_of(min(newest)), slots.block_of(self._range[1])
        among = self._store.number(
            "SELECT sum(records) FROM sizes WHERE block BETWEEN ? AND ?", *reach
        )
        return len(newest) * self.records // max(among, len(newest))

    def _add_older_holders(self, found: dict[str, set[int]], share: int) -> None:
        """A common word has only its newest holders. Add those that hold more of the query."""
        cut = [word for word in found if len(found[word]) == share][:_COMPLETED]
        rarest = sorted(found.keys() - cut, key=lambda word: (len(found[word]), word))[:3]
        either = " OR ".join(f'"{word}"' for word in rarest)
        holding_all = self.holders(" ".join(f'"{w}"' for w in cut), _RARE) if cut[1:] else set()
        for word in cut:
            found[word] |= holding_all
            if either:
                found[word] |= self.holders(f'"{word}" AND ({either})', _RARE)


def rarity(holders: int, total: int) -> float:
    """BM25's inverse document frequency."""
    return log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))


def both_ends(text: str) -> str:
    return text if len(text) <= 2 * _ENDS else f"{text[:_ENDS]}\n{text[-_ENDS:]}"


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


def _search_words(text: str, names: set[str]) -> list[str]:
    """The words to look up, from both ends inwards. Identifiers are the last to be left out."""
    words = [word for word in split_words(text) if word not in STOP_WORDS] or split_words(text)
    inwards = list(dict.fromkeys(w for pair in zip(words[::-1], words, strict=True) for w in pair))
    if len(inwards) > _LOOKUPS:
        inwards[_LOOKUPS // 2 :] = sorted(inwards[_LOOKUPS // 2 :], key=lambda w: w not in names)
    return inwards[:_LOOKUPS]
