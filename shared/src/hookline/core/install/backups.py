"""Copies of what a run replaces, kept in our private data folder because they may hold keys."""

import shutil
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from .. import dirs
from . import nodes
from .plan import Change

_KEEP = 10


def back_up(integration: str, changes: Sequence[Change]) -> Path | None:
    """Return the new backup's folder, or None when nothing is replaced."""
    replaced = [(change.path, change.before) for change in changes if not change.own]
    if not any(node for _, node in replaced):
        return None
    root = Path(dirs.make_private(str(Path(dirs.data_dir(integration), "backups"))))
    # The oldest stays too: it has the files as they were before the first install.
    for stale in sorted(root.iterdir(), key=lambda path: path.stat().st_mtime)[1 : 2 - _KEEP]:
        shutil.rmtree(stale, ignore_errors=True)
    folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=root))
    for number, (path, node) in enumerate(replaced):
        if node:
            taken = (folder / path.name).exists()
            nodes.create(folder / (f"{number}-{path.name}" if taken else path.name), node, 0o600)
    return folder
