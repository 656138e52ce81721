"""Updating in a process of its own, for callers that must stay small or must not wait."""

from __future__ import annotations

import os
import subprocess
import sys

from .._hookline.core.errors import HooklineError
from . import Index

_LOCK_WAIT = 600

_running: dict[str, subprocess.Popen[bytes]] = {}


def python_command(module: str) -> list[str]:
    """Runs `main` of a module in this folder, with our imports and none from the project."""
    libraries = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    paths = [path for path in sys.path if os.path.isabs(path) and path != os.getcwd()]
    code = (
        f"import sys; sys.path[:] = {[*paths, libraries]!a}; "
        f"from {__package__}.{module} import main; sys.exit(main())"
    )
    return [sys.executable, "-I", "-S", "-c", code]


def run_update(index: Index, timeout: float) -> bool:
    """Whether a child brought the index up to date in time. There is one child at most."""
    earlier = _running.get(index.root)
    if earlier is not None and earlier.poll() is None:
        return False
    null = subprocess.DEVNULL
    child = _running[index.root] = subprocess.Popen(
        index.update_command(), stdin=null, stdout=null, stderr=null, start_new_session=True
    )
    try:
        return child.wait(timeout) == 0
    except subprocess.TimeoutExpired:
        return False


def main() -> int:
    root, *limit = sys.argv[1:]
    try:
        Index(root).update(wait=_LOCK_WAIT, max_files=int(limit[0]) if limit else None)
    except HooklineError as error:
        print(error, file=sys.stderr)
        return 1
    return 0
