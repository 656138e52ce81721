import pytest
import snowballstemmer

from hookline.core.stemming import stem


@pytest.mark.parametrize(
    ("word", "language"), [("statuses", "english"), ("копию", "russian"), ("häuser", "german")]
)
def test_stems_are_snowballs(word, language):
    assert stem(word, language) == snowballstemmer.stemmer(language).stemWord(word) != word


def test_a_language_without_a_stemmer_keeps_its_words():
    assert stem("tables", "klingon") == "tables"
