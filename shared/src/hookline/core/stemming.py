"""Snowball's stemmers. An integration that uses this module requires `snowballstemmer`."""

from __future__ import annotations

import os
import sys
from functools import lru_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PACKAGE = "_hookline_snowball"
_LONGEST_WORD = 64


@lru_cache(maxsize=8192)
def stem(word: str, language: str = "english") -> str:
    """For a word in lower case. It stays whole in a language that Snowball does not cover."""
    if len(word) < 3 or len(word) > _LONGEST_WORD or not word.isalpha():
        return word
    stemmer = _stemmer_class(language)
    # A stemmer has state, so threads cannot share one.
    return str(stemmer().stemWord(word)) if stemmer else word


def package_folder(name: str) -> str | None:
    """Where a package is installed, without the cost of importing it."""
    return next(filter(os.path.isdir, (os.path.join(entry, name) for entry in sys.path)), None)


@lru_cache
def _stemmer_class(language: str) -> Any:
    """Importing the package loads all its stemmers, which would cost a hook a fifth of its time."""
    if _PACKAGE not in sys.modules:
        if not (folder := package_folder("snowballstemmer")):
            raise ModuleNotFoundError("No module named 'snowballstemmer'")
        package = type(sys)(_PACKAGE)
        package.__path__ = [folder]
        sys.modules.setdefault(_PACKAGE, package)
    try:
        module = __import__(f"{_PACKAGE}.{language}_stemmer", fromlist=["*"])
    except ModuleNotFoundError:
        return None
    return getattr(module, f"{language.title()}Stemmer")
