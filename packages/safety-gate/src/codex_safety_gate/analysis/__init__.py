"""Works out what a call would do. Nothing here decides whether it may, or runs it."""


def word_set(text: str) -> frozenset[str]:
    """Long lists of names read better as text than with one name on each line."""
    return frozenset(text.split())
