"""Questions to git. None of them changes a repository."""

import os

from ._hookline.core.project import QUIET_GIT

_SECONDS = 3
_REDIRECTING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


def ask(folder: str, *arguments: str) -> str | None:
    """Git's answer, or None if it has none or takes too long."""
    import subprocess

    # Variables such as GIT_DIR would turn the question to another repository.
    env = {key: value for key, value in os.environ.items() if key not in _REDIRECTING}
    command = [*QUIET_GIT, *arguments]
    try:
        done = subprocess.run(
            command, cwd=folder, env=env, capture_output=True, timeout=_SECONDS, check=True
        )
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    return os.fsdecode(done.stdout)
