"""What PowerShell and cmd have in common: paths, variables, and lists of files."""

from __future__ import annotations

import os
import re

from ..effects import Builtin, Selection, Target
from ..markers import CHECKED, LISTING
from ..paths import has_glob, matches, relpath, resolve
from ..registry import run_program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..state import Shell

ANY_DEPTH = 4096
_IN_HOME = {"USERPROFILE": "", "HOMEPATH": "", "APPDATA": "/AppData/Roaming"}
_IN_HOME |= {"LOCALAPPDATA": "/AppData/Local", "ONEDRIVE": "/OneDrive"}
_USUAL = {"SYSTEMDRIVE": "C:", "SYSTEMROOT": "C:/Windows", "WINDIR": "C:/Windows", "HOMEDRIVE": ""}
_USUAL |= {"PROGRAMFILES": "C:/Program Files", "PROGRAMFILES(X86)": "C:/Program Files (x86)"}
_USUAL |= {"PROGRAMDATA": "C:/ProgramData", "PUBLIC": "C:/Users/Public", "COMSPEC": "cmd"}
_USUAL |= dict.fromkeys(["USERNAME", "COMPUTERNAME", "RANDOM", "DATE", "TIME"], CHECKED)
# Their arguments are code or patterns, in which a backslash is no separator.
_TAKE_CODE = ("pwsh", "powershell", "cmd", "bash", "sh", "zsh", "wsl", "ssh", "findstr")


def variable(shell: Shell, name: str) -> str | None:
    """An environment variable. Those that Windows always has count as set on any system."""
    upper = name.upper()
    for spelling in (upper, name):
        if (value := shell.lookup(spelling)) is not None:
            return " ".join(value)
    if upper in ("TEMP", "TMP"):
        return shell.value("TMPDIR")
    return shell.home + _IN_HOME[upper] if upper in _IN_HOME else _USUAL.get(upper)


def path_of(shell: Shell, word: str) -> str:
    """A path as the policy takes it. PowerShell reads a backslash as a separator everywhere."""
    path = word.replace("\\", "/")
    if path.lower() in ("nul", "nul:"):
        return os.devnull
    if os.name != "nt" and path[1:3] in (":", ":/") and path[0].isalpha():
        path = _off_windows(shell, path)
    if word in shell.trace.widened:
        shell.trace.widened[path] = shell.trace.widened[word]
    return path


def _off_windows(shell: Shell, path: str) -> str:
    """A drive lies where WSL mounts it. With no such mount, a profile is judged as our home."""
    drive = f"/mnt/{path[0].lower()}"
    if temp := re.match(r"(?i).:/(?:windows/|users/[^/]+/appdata/local/)?te?mp(?=/|$)", path):
        return "/tmp" + path[temp.end() :]
    profile = re.match(r"(?i).:/users/(?!public\b)[^/*]+", path)
    if profile and not os.path.isdir(drive):
        return shell.home + path[profile.end() :]
    return drive + path[2:]


def native_argv(shell: Shell, words: list[str]) -> list[str]:
    """A program's arguments, with those that look like paths respelled."""
    program = path_of(shell, words[0])
    if program.lower().endswith((".bat", ".cmd")) and "/" not in program:
        program = f"./{program}" if os.path.isfile(shell.path(program)) else program
    if program.rpartition("/")[2].lower().removesuffix(".exe") in _TAKE_CODE:
        return [program, *words[1:]]
    return [program, *(path_of(shell, one) if _is_path(one) else one for one in words[1:])]


def _is_path(word: str) -> bool:
    return "\\" in word and word[0] != "\\" and set(word).isdisjoint("'\"\n|^;{")


def act_as(shell: Shell, argv: list[str], stdin: str | None, start: int | None = None) -> str:
    """Have the effects of the POSIX program that does the same job, without starting it."""
    position = len(shell.trace.effects)
    output = run_program(shell, argv, stdin, start)
    del shell.trace.effects[position]
    return output


def note_builtin(shell: Shell, argv: list[str]) -> None:
    shell.trace.step()
    shell.trace.effects.append(Builtin(argv, shell.cwd, is_opaque=False))


def is_like(name: str, patterns: Sequence[str]) -> bool:
    return any(one == "*.*" or matches(name.lower(), one.lower()) for one in patterns)


class Query:
    """Which entries of a folder a command picks. `kind` is file, folder, or empty for both."""

    def __init__(self, *, depth: int = 1, kind: str = "", shows_hidden: bool = False) -> None:
        self.depth = depth
        self.kind = kind
        self.shows_hidden = shows_hidden
        self.required: list[Sequence[str]] = []  # A name must be like one pattern of each.
        self.excluded: Sequence[str] = ()

    def listing(self, shell: Shell, paths: list[str]) -> str:
        """One word for all that it picks. A wildcard at the end of a path limits the names."""
        targets = []
        for path in paths:
            folder, name = os.path.split(path)
            is_name = LISTING not in path and not os.path.isdir(shell.path(path))
            is_name = is_name and (has_glob(name) or (self.depth > 1 and "." in name.strip(".")))
            if path in shell.trace.widened:
                shell.trace.widened[folder] = shell.trace.widened[path]
            for root in resolve(shell, folder or "." if is_name else path):
                required = [*filter(None, self.required), *[[name]] * is_name]
                if not os.path.isfile(root.path):
                    targets.append(Target(root.path, self._below(root, required), root.widened))
                elif self._has_name(root.path, required):
                    targets.append(root)
        return shell.trace.listing(targets)

    def _has_name(self, path: str, required: list[Sequence[str]]) -> bool:
        name = os.path.basename(path)
        return all(is_like(name, one) for one in required) and not is_like(name, self.excluded)

    def _below(self, root: Target, required: list[Sequence[str]]) -> Selection:
        def accepts(path: str, state: str) -> bool:
            parts = relpath(path, root.path).split(os.sep)
            if parts == ["."] or (".git" in parts and not self.shows_hidden):
                return False
            if root.selection:
                folders = (os.path.join(root.path, *parts[: n + 1]) for n in range(len(parts)))
                if not any(root.selection.accepts(one, state) for one in folders):
                    return False
            elif len(parts) > self.depth:
                return False
            is_kind = not self.kind or os.path.isdir(path) == (self.kind == "folder")
            return is_kind and self._has_name(path, required)

        names = [one for patterns in required for one in patterns if one not in ("*", "*.*")]
        return Selection(accepts, names or (root.selection.names if root.selection else ()))
