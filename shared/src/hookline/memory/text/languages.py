"""A query's language, with Snowball's stems and the stop words of the `stopwordsiso` package.

The index holds whole words, and a stem is looked up as a prefix. So records need no language.
"""

from __future__ import annotations

import json
import os
import re
from functools import cache

from ...core.stemming import package_folder, stem
from .english import COMMON_WORDS, EVERYDAY_WORDS, STOP_WORDS
from .words import fold, split_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

# Of two that fit a text equally well, the earlier one is taken.
_NAMES = """de:german fr:french es:spanish pt:portuguese it:italian ru:russian nl:dutch pl:polish
    tr:turkish uk:ukrainian sv:swedish da:danish no:norwegian fi:finnish cs:czech hu:hungarian
    ro:romanian el:greek ar:arabic fa:persian he:hebrew hi:hindi id:indonesian vi:vietnamese
    bg:bulgarian ca:catalan et:estonian lt:lithuanian sk:slovak hr:serbian"""
_SURELY_ENGLISH = frozenset({"the", "and", "with", "this", "that", "what", "which", "how", "you"})
_SCRIPTS = {"ru": ("\u0400", "\u04ff"), "el": ("\u0370", "\u03ff"), "ar": ("\u0600", "\u06ff")}
_SHORTEST_PREFIX = 3
_SURE_PREFIX = 5
_LONGEST_ENDING = 5


class Language:
    """That of one text. Words are as `split_words` gives them: lower case, with no accents."""

    def __init__(self, text: str) -> None:
        words = set(re.findall(r"[^\W\d_]+", text.lower()))
        code = _detect(words)
        self.is_english = code == "en"
        self._name = dict(pair.split(":") for pair in _NAMES.split()).get(code, "english")
        # The package's English list has words such as "empty", "index" and "copy".
        self._stop_words = STOP_WORDS
        self._accented: dict[str, str] = {}
        if not self.is_english:
            self._stop_words |= {*fold(" ".join(_stop_lists()[code])).split()}
            self._accented = {fold(word): word for word in words}

    def content_words(self, text: str, *, wholes: bool = True) -> list[str]:
        return [word for word in split_words(text, wholes=wholes) if word not in self._stop_words]

    def stem(self, word: str) -> str:
        return fold(stem(self._accented.get(word, word), self._name))

    def prefix(self, word: str) -> str:
        """What to look up for the word's other forms. SQLite does that itself for English."""
        if self.is_english or not word.isalpha():
            return ""
        return root if len(root := self.stem(word)) >= _SHORTEST_PREFIX else ""

    def matches(self, words: Iterable[str], stems: Collection[str]) -> dict[str, str]:
        """Those of the words that have one of these stems. Few need stemming, which is slow."""
        starts = tuple(map(start_of, stems))
        likely = (word for word in set(words) if word.startswith(starts))
        found = {word: word if word in stems else self._match(word, stems) for word in likely}
        return {word: root for word, root in found.items() if root in stems}

    def _match(self, word: str, stems: Collection[str]) -> str:
        if not self.is_english:  # Its accents are gone, and the stemmer may depend on them.
            for length in range(len(word), max(len(word) - _LONGEST_ENDING, _SURE_PREFIX) - 1, -1):
                if word[:length] in stems:
                    return word[:length]
        return self.stem(word)


def start_of(root: str) -> str:
    """How all words with a stem begin: "stage" stands for "staging", and "queri" for "query"."""
    return root[:-1] if len(root) > 2 and root[-1] in "ei" else root


def excerpt_weights(query: str) -> dict[str, float]:
    language = Language(query)
    return {start_of(language.stem(word)): 1.0 for word in language.content_words(query)[-50:]}


def _detect(words: set[str]) -> str:
    english = len(words & STOP_WORDS)
    is_ascii = all(map(str.isascii, words))
    if is_ascii and english * 5 > len(words) and words & _SURELY_ENGLISH:
        return "en"
    others = {word for word in words if len(word) > 1 or not word.isascii()}
    others -= STOP_WORDS | EVERYDAY_WORDS | COMMON_WORDS
    if not others:
        return "en"
    lists = _stop_lists()
    hits = {pair[:2]: len(others.intersection(lists[pair[:2]])) for pair in _NAMES.split()}
    best = max(hits, key=hits.__getitem__)
    # A request in one language often quotes an error or code in English.
    if hits[best] > max(english, is_ascii) or hits[best] >= max(4, english / 2):
        return best
    scripts = (code for code, (a, z) in _SCRIPTS.items() if any(a <= w[0] <= z for w in others))
    return next(scripts, "en")


@cache
def _stop_lists() -> dict[str, list[str]]:
    """Read from the package's file, since importing it would cost a hook a fifth of its time."""
    if not (folder := package_folder("stopwordsiso")):
        raise ModuleNotFoundError("No module named 'stopwordsiso'")
    with open(os.path.join(folder, "stopwords-iso.json"), "rb") as file:
        lists: dict[str, list[str]] = json.load(file)
    return lists
