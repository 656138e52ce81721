"""What the scripts share: the list of integrations, and the environment in .venv."""

import hashlib
import os
import subprocess
import sys
import venv
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
CONSTRAINTS = ROOT / "constraints.txt"
PACKAGES = {
    path.parent.name: path.parent for path in sorted(ROOT.glob("packages/*/pyproject.toml"))
}
PROJECTS = [folder / "pyproject.toml" for folder in (ROOT / "shared", *PACKAGES.values())]


def tool(name: str) -> Path:
    return VENV / "Scripts" / f"{name}.exe" if os.name == "nt" else VENV / "bin" / name


def run(argv: Sequence[str | Path], cwd: Path = ROOT) -> None:
    """Run a program, and exit with its code if it fails."""
    sys.stdout.flush()
    if code := subprocess.call(argv, cwd=cwd):
        sys.exit(code)


def prepare(*groups: str) -> None:
    """Bring .venv up to date with the workspace's members and these dependency groups."""
    if not tool("pip").exists():
        if not find_spec("ensurepip"):
            sys.exit("This Python cannot make virtual environments: install python3-venv.")
        venv.create(VENV, clear=True, symlinks=os.name != "nt", with_pip=True)
    members = [f"{ROOT / 'shared'}[memory]", *PACKAGES.values()]
    _install_once("pip", ["pip"])  # the one that comes with Python 3.11 has no --group
    _install_once("members", [f"--editable={member}" for member in members])
    for group in groups:
        _install_once(group, ["--group", group])


def _install_once(label: str, arguments: list[str]) -> None:
    inputs = [CONSTRAINTS, ROOT / "pyproject.toml", *PROJECTS]
    wanted = hashlib.sha256(b"".join(path.read_bytes() for path in inputs))
    stamp = VENV / f"installed-{label}"
    if not stamp.exists() or stamp.read_bytes() != wanted.digest():
        print(f"Installing {label} in {VENV.name}")
        pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        run([tool("python"), *pip, "--constraint", CONSTRAINTS, *arguments])
        stamp.write_bytes(wanted.digest())
