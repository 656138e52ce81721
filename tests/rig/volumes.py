"""A volume that ignores letter case, as those of macOS and Windows do. On Linux it is simulated."""

import contextlib
import functools
import subprocess
import sys
import tempfile
from pathlib import Path

NEEDS = "a FUSE mount, so NOTHING RAN ON A VOLUME THAT IGNORES CASE"
FUSEPY = Path("/usr/lib/python3/dist-packages/fusepy.py")


@contextlib.contextmanager
def mounted(folder):
    folder.mkdir()
    if sys.platform != "linux":
        yield folder
        return
    with tempfile.TemporaryDirectory() as backing:
        _run("/usr/bin/python3", "-I", Path(__file__).with_name("caseless_fs.py"), backing, folder)
        try:
            yield folder
        finally:
            _run("fusermount", "-uz", folder)


@functools.cache
def can_mount():
    try:
        with tempfile.TemporaryDirectory() as scratch, mounted(Path(scratch, "volume")) as folder:
            (folder / "Probe").touch()
            return (folder / "PROBE").exists()
    except (OSError, subprocess.CalledProcessError):
        return False


def _run(*argv):
    subprocess.run(argv, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
