"""The one way to run git, and readers of its files for hooks that have no time to run it.

A repository's config can name programs: a file system monitor, hooks, filters, diff drivers. The
model can write such a config from inside Codex's sandbox, and we run outside it, so none of them
is run. Filters from the user's own config, such as Git LFS, still are.
"""

from __future__ import annotations

import os
import time

from .errors import HooklineError
from .spelling import real_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from subprocess import CompletedProcess

TIMEOUT = 3.0

_CONFIG = {
    "core.fsmonitor": "",  # Before git 2.36, "false" would be the name of a program.
    "core.hooksPath": os.devnull,
    "core.alternateRefsCommand": "exit",
    "core.quotePath": "false",
    "diff.submodule": "short",
    "log.showSignature": "false",
    "gpg.program": "",
    "gpg.ssh.program": "",
    "gpg.x509.program": "",
    "gc.auto": "0",
    "maintenance.auto": "false",
}
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",  # The user's own git could meet such a lock.
    "GIT_ALLOW_PROTOCOL": "",  # A partial clone would fetch, with the config's ssh command.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
}
# These would turn a question to another repository, or change what its arguments mean.
_DROPPED_VARIABLES = """GIT_DIR GIT_WORK_TREE GIT_IMPLICIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE
    GIT_PREFIX GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_QUARANTINE_PATH
    GIT_NAMESPACE GIT_GRAFT_FILE GIT_SHALLOW_FILE GIT_REPLACE_REF_BASE GIT_CONFIG GIT_DIFF_OPTS
    GIT_EXTERNAL_DIFF GIT_LITERAL_PATHSPECS GIT_GLOB_PATHSPECS GIT_NOGLOB_PATHSPECS
    GIT_ICASE_PATHSPECS"""
_NO_DRIVERS = ("--no-ext-diff", "--no-textconv")
_DRIVER_OPTIONS = {
    "diff": _NO_DRIVERS,
    "log": _NO_DRIVERS,
    "show": _NO_DRIVERS,
    "blame": ("--no-textconv",),
}
# Looking for filters costs a process, which these commands are spared: they convert no content.
_NEVER_FILTER = """branch cat-file check-attr check-ignore commit-tree config count-objects
    diff-tree for-each-ref init log ls-files ls-tree merge-base mktree rev-list rev-parse show
    show-ref symbolic-ref update-ref var version"""
_FILTERING_OPTIONS = frozenset({"-m", "--modified", "-d", "--deleted", "--filters"})
_ENTER_SUBMODULES = {"add", "describe", "diff", "diff-files", "diff-index", "stash", "status"}
_SUBMODULE_MODE = "160000 "
_FILTER_KEYS = r"^(filter|lfs\.extension)\..*\.(clean|smudge|process|required)$"


class GitError(HooklineError):
    """Git is missing, ran out of time, or failed."""


def run(
    folder: str | os.PathLike[str],
    *arguments: str,
    timeout: float = TIMEOUT,
    input: bytes = b"",
    env: Mapping[str, str] | None = None,
    config: Mapping[str, str] | None = None,
) -> CompletedProcess[bytes]:
    """Run `git ARGUMENTS` in a folder. Its exit status is for the caller to judge.

    `arguments` begin with the subcommand. `config` stands for `-c`, and `env` adds variables, such
    as a GIT_INDEX_FILE of the caller's own. `timeout` covers all the processes that this takes.
    """
    command, *rest = arguments
    runner = _Runner(os.fspath(folder), env or {}, time.monotonic() + timeout, command)
    settings = dict(_CONFIG)
    if command not in _NEVER_FILTER.split() or not _FILTERING_OPTIONS.isdisjoint(rest):
        skips_submodules = {"--ignore-submodules", "--ignore-submodules=dirty"}.intersection(rest)
        settings |= runner.filter_overrides(command in _ENTER_SUBMODULES and not skips_submodules)
    settings |= config or {}
    return runner.run([command, *_DRIVER_OPTIONS.get(command, ()), *rest], settings, input)


def output(
    folder: str | os.PathLike[str],
    *arguments: str,
    timeout: float = TIMEOUT,
    input: bytes = b"",
    env: Mapping[str, str] | None = None,
    config: Mapping[str, str] | None = None,
    errors: str = "surrogateescape",
) -> str:
    """What git prints, or a GitError with its complaint.

    By default a file name that is not UTF-8 can still be opened. Text to be shown or stored wants
    `errors="replace"`.
    """
    done = run(folder, *arguments, timeout=timeout, input=input, env=env, config=config)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitError(f"`git {arguments[0]}` failed: {cause}")
    return done.stdout.decode(errors=errors)


def ask(folder: str | os.PathLike[str], *arguments: str, timeout: float = TIMEOUT) -> str | None:
    """Like `output`, but None when git has no answer, whatever the reason."""
    try:
        return output(folder, *arguments, timeout=timeout)
    except GitError:
        return None


def find_git_dir(folder: str) -> str | None:
    """The real path of the git folder, if `folder` is the top of a worktree."""
    dot_git = os.path.join(folder, ".git")
    if os.path.isfile(dot_git):
        return read_pointer(folder, ".git")
    # Codex's sandbox leaves empty `.git` folders behind, and they are no repositories.
    return real_path(dot_git) if os.path.lexists(os.path.join(dot_git, "HEAD")) else None


def read_pointer(folder: str, name: str) -> str | None:
    """The real path that a file such as `.git`, `commondir` or `gitdir` holds."""
    target = _read(os.path.join(folder, name)).removeprefix("gitdir: ")
    return real_path(os.path.join(folder, target)) if target else None


def read_branch(root: str, git_dir: str) -> str | None:
    branch = _read(os.path.join(git_dir, "HEAD")).partition("ref: refs/heads/")[2]
    if branch == ".invalid":  # Refs are kept in a reftable, which only git can read.
        branch = (ask(root, "branch", "--show-current", timeout=2) or "").strip()
    return branch or None


def read_remote(common_dir: str) -> str | None:
    """The address of `origin`, else of the first remote."""
    entries = _read_config(os.path.join(common_dir, "config"), includes=0)
    urls = [(key, url) for key, url in entries if key.startswith("remote.") and key[-4:] == ".url"]
    origins = [url for key, url in urls if key == "remote.origin.url"]
    return next(filter(None, [*origins, *(url for _, url in urls)]), None)


def read_setting(common_dir: str | None, name: str) -> str:
    """A value such as `user.name`, from the repository's config or the user's."""
    xdg = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    paths = [os.path.join(xdg, "git", "config"), "~/.gitconfig"]
    paths += [os.path.join(common_dir, "config")] if common_dir else []
    entries = (entry for path in paths for entry in _read_config(os.path.expanduser(path)))
    return dict(entries).get(name, "")


def _read_config(path: str, includes: int = 3) -> list[tuple[str, str]]:
    """The keys and values of a config file, with `[include]` followed that many levels deep."""
    entries, section = [], ""
    for line in map(str.strip, _read(path).removeprefix("\ufeff").splitlines()):
        if line.startswith("["):
            name, _, subsection = line[1:].partition("]")[0].partition(" ")
            section = ".".join(filter(None, [name.lower(), subsection.strip(' "')]))
            continue
        name, _, written = line.partition("=")
        key = f"{section}.{name.strip().lower()}"
        value = written.partition(" #")[0].strip().strip('"')
        entries.append((key, value))
        if key == "include.path" and includes:
            included = os.path.join(os.path.dirname(path), os.path.expanduser(value))
            entries += _read_config(included, includes - 1)
    return entries


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return file.read().decode(errors="surrogateescape").strip()
    except OSError:
        return ""


class _Runner:
    """The processes of one question, which share a deadline."""

    def __init__(self, folder: str, env: Mapping[str, str], deadline: float, name: str) -> None:
        self.folder = folder
        self.env = env
        self.deadline = deadline
        self.name = name

    def run(
        self, arguments: Sequence[str], config: Mapping[str, str] = _CONFIG, input: bytes = b""
    ) -> CompletedProcess[bytes]:
        from . import processes  # Most hooks run no program, and subprocess is slow to import.

        dropped = _DROPPED_VARIABLES.split()
        inherited = {key: value for key, value in os.environ.items() if key not in dropped}
        options = [word for key, value in config.items() for word in ("-c", f"{key}={value}")]
        try:
            return processes.run_bytes(
                ["git", *options, *arguments],
                timeout=self.deadline - time.monotonic(),
                cwd=self.folder,
                env={**inherited, **_ENVIRONMENT, **self.env},
                input=input,
            )
        except processes.ProgramTimeout as error:
            raise GitError(f"`git {self.name}` did not finish in time.") from error
        except processes.ProgramError as error:
            raise GitError(str(error)) from error

    def filter_overrides(self, with_submodules: bool) -> dict[str, str]:
        """Settings that undo each filter which the repository's own config defines."""
        listed = self.run(["config", "-z", "--show-scope", "--get-regexp", _FILTER_KEYS])
        if listed.returncode == 129:
            raise GitError("git 2.26 or newer is needed; upgrade it.")
        fields = os.fsdecode(listed.stdout).split("\0")
        users, overrides = {}, {}
        for scope, entry in zip(fields[::2], fields[1::2], strict=False):
            key, _, value = entry.partition("\n")
            if scope in ("system", "global"):
                users[key] = value
            elif "=" in key:  # `-c` cannot name it
                raise GitError(f"The git config of {self.folder} has a filter with = in its name.")
            else:
                overrides[key] = users.get(key, "")
        for folder in self._submodules() if with_submodules else ():
            submodule = _Runner(folder, {"GIT_DIR": ".git"}, self.deadline, self.name)
            overrides |= submodule.filter_overrides(True)
        return overrides

    def _submodules(self) -> list[str]:
        """From the index, since git enters a submodule that .gitmodules does not name, too."""
        listed = os.fsdecode(self.run(["ls-files", "-z", "--stage", ":/"]).stdout)
        entries = f"\0{listed}".split("\0" + _SUBMODULE_MODE)[1:]
        names = (entry.partition("\0")[0].partition("\t")[2] for entry in entries)
        folders = (os.path.join(self.folder, name) for name in names)
        return [folder for folder in folders if os.path.exists(os.path.join(folder, ".git"))]
