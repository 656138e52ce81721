"""Reading and writing our own state files."""

from __future__ import annotations

import json
import os
import time

# hashlib's own BLAKE2, without the load of OpenSSL that would cost a hook a fifth of its time.
from _blake2 import blake2b

from . import dirs
from .errors import HooklineError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager
    from typing import Any

_REPLACE_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.3)


class Busy(HooklineError):
    """Another process held a lock for longer than we would wait."""


def read_json(path: str) -> dict[str, Any]:
    """The object in a JSON file. A missing or blank file counts as an empty object."""
    try:
        with open(path, "rb") as file:
            content = file.read()
        value = json.loads(content) if content.strip() else {}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise HooklineError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise HooklineError(f"{path} is not valid JSON ({error}); fix or delete it.") from error
    if not isinstance(value, dict):
        raise HooklineError(f"{path} must hold one JSON object; fix or delete it.")
    return value


def write_json(path: str, value: object) -> None:
    write(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def write(path: str, text: str, mode: int = 0o600) -> None:
    """Replace a file in one step, so that a reader or a crash never meets half of it."""
    path = os.path.realpath(path)
    dirs.make_private(os.path.dirname(path))
    draft = f"{path}.{os.urandom(6).hex()}.tmp"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(text.encode(errors="backslashreplace"))
            file.flush()
            os.fsync(file.fileno())
        replace(draft, path)
    finally:
        remove(draft)


def replace(source: str | os.PathLike[str], destination: str | os.PathLike[str]) -> None:
    """`os.replace`, which Windows refuses while a reader or a virus scanner has the file open."""
    for pause in _REPLACE_PAUSES if os.name == "nt" else ():
        try:
            return os.replace(source, destination)
        except PermissionError:
            time.sleep(pause)
    return os.replace(source, destination)


def append_line(path: str, line: str, cap: int) -> None:
    """Add to a log. A log that has reached `cap` bytes becomes `<path>.1` first."""
    dirs.make_private(os.path.dirname(path))
    try:
        if os.path.getsize(path) >= cap:
            os.replace(path, f"{path}.1")
    except (FileNotFoundError, PermissionError):
        pass  # Windows cannot move a log that another hook has open. The next line will.
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(line.encode(errors="backslashreplace") + b"\n")


def read_json_lines(path: str) -> list[dict[str, Any]]:
    """The entries of a log that `append_line` keeps, oldest first, without any torn line."""
    entries = []
    for part in filter(os.path.isfile, (f"{path}.1", path)):
        with open(part, "rb") as file:
            for line in file:
                try:
                    entries.append(json.loads(line))
                except ValueError:
                    continue
    return [entry for entry in entries if isinstance(entry, dict)]


def remove(path: str) -> None:
    """Delete a file that may already be gone."""
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass


def locked(
    path: str | os.PathLike[str], timeout: float, message: str = ""
) -> AbstractContextManager[object]:
    """Take a lock between processes, for the length of a `with` block.

    Waits `timeout` seconds, without limit if that is negative, and then raises Busy.
    """
    from contextlib import ExitStack

    from filelock import FileLock, Timeout

    dirs.make_private(os.path.dirname(path))
    held = ExitStack()
    try:
        held.enter_context(FileLock(path).acquire(timeout, poll_interval=0.02))
    except Timeout:
        raise Busy(message or f"Another process holds {path}; try again shortly.") from None
    return held


def timestamp(seconds: float | None = None) -> str:
    """A Unix time, by default now, as our files and JSON output spell it."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def fingerprint(text: str) -> str:
    """32 hex digits that stand for any text, as a file name or a key."""
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).hexdigest()


def keyed_path(folder: str, key: str, suffix: str = "") -> str:
    """The place in `folder` for what belongs to `key`, under the name that it was stored with."""
    number = int.from_bytes(b"\1" + key.encode(errors="surrogatepass") + bytes(16))
    in_version_1 = os.path.join(folder, f"{number % (2**128 - 159):032x}{suffix}")
    if os.path.lexists(in_version_1):
        return in_version_1
    return os.path.join(folder, fingerprint(key) + suffix)
