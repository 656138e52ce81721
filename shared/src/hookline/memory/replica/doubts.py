"""Other settings fall back to a default when they cannot be read. Where memories go must not."""

from collections.abc import Collection
from pathlib import Path

from ...core import files
from ...core.errors import HooklineError
from ...core.settings import Values
from .faults import Blocked


def refuse_if_unreadable(path: str, keys: Collection[str]) -> None:
    """Raise if a JSON file is broken, and may have set one of these keys."""
    try:
        files.read_json(path)
    except HooklineError as error:
        try:
            content = Path(path).read_bytes().replace(b"\0", b"")  # UTF-16 has one in each letter.
        except OSError:
            raise Blocked(str(error)) from error
        if any(key.encode() in content for key in keys):
            raise Blocked(str(error)) from error


def refuse_if_in_doubt(settings: Values, path: str, keys: Collection[str]) -> None:
    """Raise if one of these keys has its default only because the user's value was ignored."""
    unset = [key for key in keys if settings.sources[key] == "default"]
    if unset:
        refuse_if_unreadable(path, unset)
    for problem in settings.problems:
        if problem.partition(" ")[0] in unset:
            raise Blocked(problem)
