"""Cuts text into the words that are indexed and searched for. SQLite only stems them."""

from __future__ import annotations

import re

from ..model import TOOL
from .english import BASE_FORMS, COMMON_WORDS, MONTHS, announces_change

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..model import Record

# Scripts that are written without spaces, or with endings attached: Thai, kana, Han, Hangul.
_UNSPACED = (("\u0e00", "\u0eff"), ("\u3040", "\u9fff"), ("\uac00", "\ud7af"))
# Particles and pronouns, which end a word in Chinese and Japanese.
_PARTICLES = frozenset("的了是在吗呢吧啊和与我你们这那个请把被什么怎哪はがをにのでとへもかてすま")
_NAME = r"[^\W_]+(?:[_.-]+[^\W_]+)*"
_HUMP = r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[_.-]+"
# Every task touches such files, so naming one says little.
_PROJECT_FILES = (".toml", ".md", ".txt", ".lock", "package.json", "config.json")
_LONGEST_WORD = 64
# Snowball would be too slow for every word of every candidate.
_ENDINGS = ("s", "es", "ed", "ing", "ly", "ion", "ions", "ation", "ations")
# Indexed with each record that announces a change. No text is split into this word.
CHANGE_MARK = "§"


def split_words(text: str, *, characters: bool = False, wholes: bool = True) -> list[str]:
    """Lower-case words, in order. `parseChunk` gives `parse`, `chunk` and `parsechunk`.

    Unspaced scripts give each pair of characters, and with `characters` each single one too.
    """
    words = []
    for name in re.findall(_NAME, text if text.isascii() else _spaced(text)):
        if name.isascii() and name.isalnum() and (name.islower() or name.istitle()):
            word = name.lower()
            words.append(BASE_FORMS.get(word) or word[:_LONGEST_WORD])
        elif is_unspaced(name):
            words += _pairs(name)
            words += name if characters and len(name) > 1 else ""
        else:
            parts = [part.lower() for part in re.split(_HUMP, name) if part]
            words += [BASE_FORMS.get(part) or part[:_LONGEST_WORD] for part in parts]
            words += ["".join(parts)[:_LONGEST_WORD]] if wholes and len(parts) > 1 else []
    return words


def names_in(text: str) -> set[str]:
    """The words that stand for a whole identifier, file name or error code."""
    return {
        split_words(name)[-1]
        for name in re.findall(_NAME, text)
        if len(name) >= 6 and name.isascii() and _is_identifier(name)
    }


def indexed_words(record: Record) -> list[str]:
    """The record's distinct words, with its month and year for questions about a date."""
    words = split_words(record.text, characters=True)
    for label in ("concepts", "files"):
        words += split_words(str(record.details.get(label, "")))
    if day := record.day:
        words += [str(day.year), MONTHS[day.month - 1]]
    if record.role != TOOL and announces_change(record.text):
        words.append(CHANGE_MARK)
    return list(dict.fromkeys(words))


def fold(text: str) -> str:
    """Without accents and other marks."""
    if text.isascii():
        return text
    import unicodedata

    decomposed = unicodedata.normalize("NFKD", text)
    marks = {ord(c): None for c in set(decomposed) if unicodedata.category(c).startswith("M")}
    return unicodedata.normalize("NFC", decomposed.translate(marks))


def is_unspaced(word: str) -> bool:
    return word[0] >= "\u0e00" and any(first <= word[0] <= last for first, last in _UNSPACED)


def _is_identifier(name: str) -> bool:
    if name.endswith(_PROJECT_FILES):
        return False
    if name.isalpha():
        return not (name.islower() or name.istitle() or name.isupper())
    return not name.replace("-", "").isalpha() and not name.replace(".", "").isdigit()


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]


def _spaced(text: str) -> str:
    """Drop accents and other marks, and put spaces around each run of an unspaced script."""
    text = fold(text)
    # A pattern with these ranges would take longer to compile than a hook may run.
    fenced = {ord(c): " " if c in _PARTICLES else f"\0{c}\0" for c in set(text) if is_unspaced(c)}
    return text.translate(fenced).replace("\0\0", "").replace("\0", " ")


def is_common(word: str) -> bool:
    """Whether it is an ordinary word of English or of programming, or a regular form of one."""
    if word in COMMON_WORDS:
        return True
    bases = [word.removesuffix(ending) for ending in _ENDINGS if word.endswith(ending)]
    spellings = ((b, f"{b}e", f"{b[:-1]}y", b[:-1] if b[-1:] == b[-2:-1] else b) for b in bases)
    return not all(map(COMMON_WORDS.isdisjoint, spellings))
