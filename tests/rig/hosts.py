"""The Codex executables that a scenario runs on."""

import os
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from . import npm

STUB = "stub"
OLDEST = "0.163.0"
NEWEST = npm.VERSIONS["@openai/codex"]
HOSTS = (STUB, OLDEST, NEWEST)


def command_for(host):
    if host == STUB:
        return [sys.executable, "-I", "-S", str(Path(__file__).parent / "stub" / "launch.py")]
    name = "codex.exe" if os.name == "nt" else "codex"
    if host == OLDEST:
        return [str(Path(find_spec("codex_cli_bin").origin).parent / "bin" / name)]
    # The native binary, which the package's Node wrapper would only start.
    return [str(next(npm.node_modules("@openai/codex").glob(f"@openai/*/vendor/*/bin/{name}")))]


def write_launcher(folder, argv):
    """Put a `codex` in this folder that runs `argv` with the caller's arguments."""
    folder.mkdir(parents=True, exist_ok=True)
    if os.name == "nt":
        path = folder / "codex.cmd"
        path.write_text(f"@{subprocess.list2cmdline(argv)} %*\n", encoding="utf-8")
    else:
        path = folder / "codex"
        path.write_text(f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n', encoding="utf-8")
        path.chmod(0o755)
    return path
