#!/usr/bin/env python3
"""Install Hookline integrations from this clone, each in a Python environment of its own.

usage: python3 install.py NAME... [flags for NAME's `install`]
       python3 install.py NAME... --uninstall [flags for NAME's `uninstall`]

Run it again after `git pull` to upgrade.
"""

from __future__ import annotations

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Hookline needs Python 3.11 or newer: run install.py with a newer python3.")

import argparse
import contextlib
import os
import shutil
import sqlite3
import subprocess
import tempfile
import tomllib
import venv
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

CLONE = Path(__file__).resolve().parent
LIBRARIES = CLONE / "shared" / "src"
sys.path.insert(0, str(LIBRARIES))

from hookline.core import dirs  # noqa: E402
from hookline.core.errors import HooklineError  # noqa: E402
from hookline.core.install import closing, programs, source  # noqa: E402
from hookline.core.terminal import echo_lines, short_path  # noqa: E402

WINDOWS = os.name == "nt"
INSTALL = ("install", "--constraint", str(CLONE / "constraints.txt"))
# Requirements that have no wheel for some platforms, and that their integration can do without.
OPTIONAL = "tree-sitter"
HELP = {"--help", "-h"}
LOOK_ONLY = {"--dry-run", *HELP}
NAMES = sorted(path.parent.name for path in CLONE.glob("packages/*/pyproject.toml"))


class Environment:
    """One integration's virtual environment."""

    def __init__(self, name: str, parent: str) -> None:
        self.name = name
        self.path = Path(parent, name)
        manifest = (CLONE / "packages" / name / "pyproject.toml").read_text(encoding="utf-8")
        project = tomllib.loads(manifest)["project"]
        self.commands = [self.program(key) for key in project["scripts"]]
        self.requirements: list[str] = project["dependencies"]

    def program(self, name: str) -> Path:
        return self.path / "Scripts" / f"{name}.exe" if WINDOWS else self.path / "bin" / name

    def build(self, *, semantic: bool = False) -> None:
        with progress(f"Building {self.name}..."), tempfile.TemporaryDirectory() as scratch:
            if not self._has_pip():
                self._create()
            package = copy_package(self.name, Path(scratch))
            done = self._pip(*INSTALL, f"{package}[semantic]" if semantic else str(package))
            if done.returncode and any(each.startswith(OPTIONAL) for each in self.requirements):
                done = self._build_in_part(package)
        if done.returncode:
            print(done.stdout, file=sys.stderr)
            raise HooklineError(f"pip could not install {self.name}; its reasons are above.")

    def _build_in_part(self, package: Path) -> subprocess.CompletedProcess[str]:
        optional = [each for each in self.requirements if each.startswith(OPTIONAL)]
        done = self._pip(*INSTALL, *(each for each in self.requirements if each not in optional))
        if done.returncode:
            return done
        for requirement in optional:
            if self._pip(*INSTALL, "--no-deps", requirement).returncode:
                print(f"Left out {requirement}: pip could neither fetch nor build it.", flush=True)
        return self._pip(*INSTALL, "--no-deps", "--force-reinstall", str(package))

    def repair(self) -> None:
        if not (self._has_pip() and self.commands[0].exists()):
            self.build()

    def run(self, *arguments: str, cwd: str | None = None) -> None:
        """Run the integration's own command, which explains its own failures."""
        variables = {**os.environ, source.CLONE_VARIABLE: str(CLONE)}
        sys.stdout.flush()
        if code := subprocess.call([self.commands[0], *arguments], env=variables, cwd=cwd):
            sys.exit(code)

    def _create(self) -> None:
        if not find_spec("ensurepip"):
            package = f"python{sys.version_info.major}.{sys.version_info.minor}-venv"
            raise HooklineError(
                "this Python cannot make virtual environments. "
                f"On Debian or Ubuntu, run `sudo apt install {package}` and try again."
            )
        venv.create(self.path, clear=True, symlinks=not WINDOWS, with_pip=True)

    def _has_pip(self) -> bool:
        """False too for an environment that is half made, or whose Python has been replaced."""
        return self.program("python").exists() and self._pip("--version").returncode == 0

    def _pip(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        # The user's pip settings choose the index, but not where the files go.
        variables = {**os.environ, "PIP_USER": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
        for name in ("PIP_PREFIX", "PIP_TARGET"):
            variables.pop(name, None)
        return subprocess.run(
            [self.program("python"), "-I", "-m", "pip", *arguments],
            env=variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )


@contextlib.contextmanager
def progress(text: str) -> Iterator[None]:
    """Show a line at a terminal for as long as a step takes."""
    is_shown = sys.stdout.isatty()
    print(f"{text}\r" * is_shown, end="", flush=True)
    try:
        yield
    finally:
        print(f"{' ' * len(text)}\r" * is_shown, end="", flush=True)


def copy_package(name: str, parent: Path) -> Path:
    """Copy a package, with real files in place of its links.

    Where git cannot make a link, it writes a text file that holds the link's target.
    """
    leftovers = shutil.ignore_patterns("__pycache__", "dist", "tests")
    copy = Path(shutil.copytree(CLONE / "packages" / name, parent / name, ignore=leftovers))
    for path in copy.glob("src/*/_hookline/[a-z]*"):
        if path.is_file():
            path.unlink()
            shutil.copytree(LIBRARIES / "hookline" / path.name, path, ignore=leftovers)
    return copy


def bin_folder() -> Path:
    return Path(os.environ.get("XDG_BIN_HOME") or Path.home() / ".local" / "bin")


def is_ours(link: Path, command: Path) -> bool:
    if WINDOWS:  # a copy of pip's launcher, which holds the path of its Python
        return link.is_file() and str(command.parent).encode() in link.read_bytes()
    return link.is_symlink() and link.readlink() == command


def link_commands(environment: Environment) -> None:
    folder = bin_folder()
    folder.mkdir(parents=True, exist_ok=True)
    for command in environment.commands:
        link = folder / command.name
        if is_ours(link, command):
            continue
        if os.path.lexists(link):
            print(f"{link} is another program and stays as it is. Ours is {command}.")
        elif WINDOWS:
            shutil.copy(command, link)
        else:
            link.symlink_to(command)


def environments_folder() -> str:
    return dirs.data_dir("envs")


@contextlib.contextmanager
def locked() -> Iterator[None]:
    """Wait for any other install.py. SQLite's is the standard library's one portable file lock."""
    path = Path(dirs.make_private(environments_folder()), "lock")
    with contextlib.closing(sqlite3.connect(path, timeout=3600)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        yield


def install(name: str, flags: list[str]) -> None:
    semantic = any(flag.partition("=")[0] == "--semantic" for flag in flags)
    if not LOOK_ONLY.isdisjoint(flags):
        with tempfile.TemporaryDirectory() as scratch:
            environment = Environment(name, scratch)
            environment.build(semantic=semantic)
            environment.run("install", *flags)
        return
    environment = Environment(name, environments_folder())
    with locked():
        environment.build(semantic=semantic)
        link_commands(environment)
    environment.run("install", *flags)
    environment.run("doctor", "--allow-pending", "--quiet", cwd=repo_of(flags))


def repo_of(flags: list[str]) -> str | None:
    """The project that `--repo` names, which is where `doctor` must look."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--repo", type=os.path.expanduser)
    repo: str | None = parser.parse_known_args(flags)[0].repo
    return repo


def install_all(names: list[str], flags: list[str]) -> None:
    """What the installs have in common, such as the next step, is said once at the end."""
    if HELP.isdisjoint(flags):  # Before pip has replaced a package that works.
        programs.Codex({}).supported_version()
    with tempfile.TemporaryDirectory() as scratch:
        gathered = Path(scratch, "closing")
        gathered.touch()
        os.environ[closing.FILE_VARIABLE] = str(gathered)
        own: list[str] = []
        try:
            for name in names:
                install(name, flags)
            if LOOK_ONLY.isdisjoint(flags):
                own += closing_remarks(names[0])
        finally:  # Those that are installed need their approval even if a later one fails.
            echo_lines(closing.arranged([*own, *gathered.read_text(encoding="utf-8").splitlines()]))


def closing_remarks(name: str) -> Iterator[str]:
    command = Environment(name, environments_folder()).commands[0].stem
    yield f"The self-checks passed; `{command} doctor` shows them."
    if bin_folder() not in map(Path, os.get_exec_path()):
        yield f"Add {short_path(bin_folder())} to your PATH to run `{command}` by name."


def uninstall(name: str, flags: list[str]) -> None:
    environment = Environment(name, environments_folder())
    receipt = Path(dirs.data_dir(name), "install.json")
    existed = environment.path.exists()
    # Only the package knows its entries and its data, so it is built again to remove them.
    if not (existed or receipt.exists() or "--purge" in flags):
        print(f"{name} is not installed; nothing to do.")
        return
    one_scope = any(flag.partition("=")[0] in ("--home", "--repo") for flag in flags)
    with locked():
        environment.repair()
        environment.run("uninstall", *([] if one_scope else ["--all"]), *flags)
        is_wanted = one_scope or not {"--keep-package", *LOOK_ONLY}.isdisjoint(flags)
        if receipt.exists() or (existed and is_wanted):
            return  # another scope's hooks, or the user, still need the environment
        for command in environment.commands:
            if is_ours(link := bin_folder() / command.name, command):
                link.unlink()
        shutil.rmtree(environment.path)
    print(f"Removed {short_path(environment.path)}")


def split_arguments(arguments: list[str]) -> tuple[list[str], list[str]]:
    """The integrations that are named, and everything else."""
    names, flags = [], []
    for previous, word in zip(["", *arguments], arguments, strict=False):
        if word in NAMES and previous != "--repo":
            names.append(word)
        elif word != "--uninstall":
            flags.append(word)
    return list(dict.fromkeys(names)), flags


def main(arguments: list[str]) -> int:
    names, flags = split_arguments(arguments)
    choices = f"The integrations are {', '.join(NAMES)}."
    if flags and not flags[0].startswith("-"):
        print(f"install.py: there is no integration named {flags[0]}. {choices}", file=sys.stderr)
        return 2
    if not names:
        asked = flags in (["-h"], ["--help"])
        print(f"{__doc__}{choices}", file=sys.stdout if asked else sys.stderr)
        return 0 if asked else 2
    try:
        if "--uninstall" in arguments:
            for name in names:
                uninstall(name, flags)
        else:
            install_all(names, flags)
    except (HooklineError, OSError, sqlite3.Error, subprocess.CalledProcessError) as error:
        print(f"install.py: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
