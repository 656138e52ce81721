"""Codex's system folder, /etc/codex, for one test alone: an overlay in a mount namespace."""

import functools
import subprocess
import tempfile
from pathlib import Path

from . import hosts

NEEDS = "a mount namespace (`unshare -rm`), in which to give Codex an /etc/codex"
_MOUNT = 'mount -t overlay overlay -o "lowerdir=$0:/etc" /etc && exec "$@"'


def lend(codex):
    bin_folder = codex.executable.parent
    etc = bin_folder.with_name("etc")
    (etc / "codex").mkdir(parents=True)
    plain = codex.executable.rename(bin_folder / "plain-codex")
    hosts.write_launcher(bin_folder, [*_overlaid(etc), str(plain)])
    return etc / "codex"


@functools.cache
def can_mount():
    with tempfile.TemporaryDirectory() as etc:
        Path(etc, "probe").touch()
        try:
            done = subprocess.run([*_overlaid(etc), "cat", "/etc/probe"], capture_output=True)
        except OSError:
            return False
    return done.returncode == 0


def _overlaid(etc):
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", _MOUNT, str(etc)]
