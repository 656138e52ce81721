"""What an install says last. `install.py` gathers it from several installs, and says it once."""

import os
from collections.abc import Iterable, Iterator

# Names a file to which an install appends its closing lines, in place of printing them.
FILE_VARIABLE = "HOOKLINE_CLOSING_FILE"
NEXT = "Next: "
APPROVE = f"{NEXT}start Codex and approve the new hooks in /hooks, or it skips them."


def say(lines: Iterable[str]) -> Iterator[str]:
    if path := os.environ.get(FILE_VARIABLE):
        with open(path, "a", encoding="utf-8", errors="replace") as file:
            file.writelines(f"{line}\n" for line in lines)
    else:
        yield from arranged(lines)


def arranged(lines: Iterable[str]) -> Iterator[str]:
    """Each line once: remarks, then the steps, of which starting Codex is the last."""
    unique = sorted(dict.fromkeys(lines), key=lambda line: line == APPROVE)
    yield from (line for line in unique if not line.startswith(NEXT))
    steps = [line.removeprefix(NEXT) for line in unique if line.startswith(NEXT)]
    for number, step in enumerate(steps):
        yield f"Then: {step}" if number else f"{NEXT}{step}"
