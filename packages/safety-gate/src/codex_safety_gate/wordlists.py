"""Long lists of names read better as text than with one name on each line."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())
