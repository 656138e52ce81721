"""Stand-ins for text that is known only once the command runs.

They are Unicode noncharacters, so they travel through variables, pipes and nested shells
like any other text.
"""

UNKNOWN = "\ufdd0"
CHECKED = "\ufdd1"  # Unknown, but the command makes sure that it is not empty.
DOWNLOAD = "\ufdd2"  # Whatever a server sent.
EVERYTHING = "\ufdd3"  # The names of all containers, or the like.
COMMITTED = "\ufdd4"  # A file as it was committed.
CHANGES = "\ufdd5"  # A diff of the uncommitted work.
LISTING = "\ufdd6"  # Stands on both sides of an index into `Trace.listings`.
HELD = "\ufdd7"  # Stands on both sides of an index into `Trace.held`.

_ALL = HELD + UNKNOWN + CHECKED + DOWNLOAD + EVERYTHING + COMMITTED + CHANGES + LISTING


def is_known(text: str) -> bool:
    return text.isascii() or not any(marker in text for marker in _ALL)


def starts_unknown(text: str) -> bool:
    return text != "" and text[0] in _ALL


def is_download(code: str) -> bool:
    """Whether a download is the code itself, and not just a value inside it."""
    return DOWNLOAD in code and any(line.lstrip()[:1] == DOWNLOAD for line in code.split("\n"))


def derived(text: str | None) -> str:
    """What can be said of the output of some program that was given `text`."""
    return DOWNLOAD if text and DOWNLOAD in text else UNKNOWN


def readable(text: str) -> str:
    return "".join(text.split(HELD)[::2]).translate(dict.fromkeys(map(ord, _ALL), "…"))
