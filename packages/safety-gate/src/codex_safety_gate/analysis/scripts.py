"""Code on disk: which files are read, and the bounds on following what they do."""

from __future__ import annotations

import os

from .._hookline.core.shell import ShellLimitError
from .._hookline.core.text import decode, is_utf16, word_set
from .markers import UNKNOWN, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .state import Trace

_MAX_BYTES = 800_000
_MAX_SKIPPED_BYTES = 32 * 1024 * 1024
_MAX_SKIPPED_LINES = 200_000
_MAX_NESTING = 16
_STEPS_PER_SCRIPT = 30_000
_STEPS_PER_CALL = 60_000
# Installed programs are known by their names, and their insides are nobody's accident.
_INSTALLED = word_set("""
    node_modules site-packages dist-packages .venv .tox .nvm .cargo .rustup .pyenv .rbenv .asdf
    .sdkman .oh-my-zsh .volta .yarn .gem miniconda3 anaconda3 miniforge3 google-cloud-sdk
""")
_SYSTEM = (
    *("/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/lib", "/usr/share/", "/usr/local/lib"),
    *("/usr/local/Cellar/", "/opt/homebrew/", "/nix/", "/snap/", "/etc/", "/proc/", "/sys/"),
)


def read_script(path: str, notes: list[str]) -> str:
    """UNKNOWN for what is installed, binary or unreadable. Of a huge file, both ends are read."""
    if not (is_known(path) and os.path.isfile(path)) or _is_installed(os.path.realpath(path)):
        return UNKNOWN
    try:
        with open(path, "rb") as file:
            data = file.read(_MAX_BYTES + 1)
            is_wide = is_utf16(data)
            if b"\0" in data[:1024] and not is_wide:
                return UNKNOWN
            if len(data) > _MAX_BYTES:
                notes.append(f"Only a part of {path} was checked: it is too long.")
                is_bounded = os.path.getsize(path) < _MAX_SKIPPED_BYTES and not is_wide
                data = _both_ends(data + file.read()) if is_bounded else data[:_MAX_BYTES]
    except OSError as error:
        notes.append(f"{path} was not checked: {error.strerror}.")
        return UNKNOWN
    text = decode(data, "ignore")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")


def _both_ends(data: bytes) -> bytes:
    """Empty lines stand for the middle, so that the later ones keep their numbers."""
    start = data.rfind(b"\n", 0, _MAX_BYTES // 8) + 1
    end = data.find(b"\n", len(data) - _MAX_BYTES // 8) + 1 or len(data)
    skipped = min(data.count(b"\n", start, end), _MAX_SKIPPED_LINES)
    return data[:start] + b"\n" * skipped + data[end:]


def _is_installed(path: str) -> bool:
    folder, name = os.path.split(path)
    if name.startswith(".") and folder == os.path.realpath(os.path.expanduser("~")):
        return True  # A shell's start-up file, which has run already.
    if os.path.exists(os.path.join(folder, os.pardir, "pyvenv.cfg")):
        return True
    return path.startswith(_SYSTEM) or not _INSTALLED.isdisjoint(folder.split(os.sep))


def follow(trace: Trace, key: object, origin: str, run: Callable[[], str | None]) -> str:
    """Call `run` to read a script or task, unless `key` shows that it is calling itself.

    One that is too much to follow counts, from there on, as a program that we cannot see into.
    """
    if key in trace.running or len(trace.running) >= _MAX_NESTING:
        return UNKNOWN
    if not trace.running:
        trace.step_limit = min(trace.steps + _STEPS_PER_SCRIPT, _STEPS_PER_CALL)
    outer = trace.effects.origin, trace.depth
    trace.running.append(key)
    trace.effects.origin = origin
    try:
        output = run()
    except (ShellLimitError, RecursionError) as limit:
        if len(trace.running) > 1:
            raise
        cause = limit if isinstance(limit, ShellLimitError) else "it is nested too deeply"
        trace.notes.append(f"Only a part of {origin} was checked: {cause}.")
        output = None
    finally:
        trace.running.pop()
        trace.effects.origin, trace.depth = outer
    return UNKNOWN if output is None else output
