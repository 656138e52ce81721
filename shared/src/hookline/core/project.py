"""Which project a folder belongs to."""

from __future__ import annotations

import os

from . import git
from .checkouts import Checkouts
from .spelling import real_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .checkouts import Checkout


class Project:
    """A repository with its linked worktrees, or a plain folder.

    `root` is the top of the worktree that the project was found from. All paths are real paths.
    """

    __slots__ = ("_checkout", "common_dir", "git_dir", "root")

    def __init__(self, root: str, git_dir: str | None = None) -> None:
        self.root = root
        self.git_dir = git_dir
        self.common_dir = git_dir and (git.read_pointer(git_dir, "commondir") or git_dir)
        self._checkout: Checkout | None = None

    @property
    def id(self) -> str:
        """The same in every worktree and clone: the normalised remote, else the main path.

        It changes with them. A later repository in the same folder gets `#2` after the path.
        """
        return str(self._entry["id"])

    @property
    def key(self) -> str:
        """Names this checkout and its worktrees for life, wherever it moves. Clones differ."""
        return str(self._entry["key"])

    @property
    def former_ids(self) -> dict[str, float]:
        """This checkout's earlier ids, each with the Unix time at which its end was noticed."""
        return dict(self._entry["former_ids"])

    @property
    def former_roots(self) -> dict[str, float]:
        """Its earlier values of `main_root`, likewise."""
        return dict(self._entry["former_roots"])

    @property
    def name(self) -> str:
        return os.path.basename(self._remote_id or self.main_root) or self.root

    @property
    def main_root(self) -> str:
        """The main worktree, or the repository itself when that is bare."""
        if not self.common_dir or self.common_dir == self.git_dir:
            return self.root
        parent, name = os.path.split(self.common_dir)
        return parent if name == ".git" else self.common_dir

    @property
    def remote(self) -> str | None:
        """The address of `origin`, else of the first remote. It may hold a password."""
        return git.read_remote(self.common_dir) if self.common_dir else None

    @property
    def branch(self) -> str | None:
        """None when HEAD is detached."""
        return git.read_branch(self.root, self.git_dir) if self.git_dir else None

    def worktrees(self) -> list[str]:
        """The roots of all worktrees, this one first."""
        roots = [self.root, self.main_root]
        if self.common_dir and os.path.isdir(folder := os.path.join(self.common_dir, "worktrees")):
            links = (git.read_pointer(entry.path, "gitdir") for entry in os.scandir(folder))
            roots += sorted(os.path.dirname(link) for link in links if link)
        return list(dict.fromkeys(roots))

    def worktree_of(self, path: str) -> str | None:
        """The innermost of this project's worktrees that holds a real path."""
        holders = [root for root in self.worktrees() if is_within(path, root)]
        return max(holders, key=len, default=None)

    def enclosing(self) -> list[Project]:
        """The folders without git above this project that have been projects themselves."""
        known, found, folder = Checkouts(), [], self.main_root
        while (parent := os.path.dirname(folder)) != folder:
            folder = parent
            if known.has_plain_folder(folder):
                found.append(Project(folder, git.find_git_dir(folder)))
        return found

    @property
    def _remote_id(self) -> str:
        return normalise_remote(remote, self.main_root) if (remote := self.remote) else ""

    @property
    def _entry(self) -> Checkout:
        if self._checkout is None:
            self._checkout = Checkouts().identify(self.main_root, self.common_dir, self._remote_id)
        return self._checkout


def find_project(folder: str | os.PathLike[str] = ".") -> Project:
    """The repository that holds `folder`, else that folder as a project of its own."""
    start = here = real_path(folder)
    while True:
        if git_dir := git.find_git_dir(here):
            return Project(here, git_dir)
        if (parent := os.path.dirname(here)) == here:
            return Project(start)
        here = parent


def known_projects() -> list[Project]:
    """Every checkout that has been seen on this machine and is still where it was last seen."""
    entries = [entry for entry in Checkouts().current() if os.path.isdir(entry["root"])]
    found = ((find_project(entry["root"]), entry["key"]) for entry in entries)
    return [project for project, key in found if project.key == key]


def recorded_project(id: str, root: str) -> Project:
    """The project that had this id and folder, even if it has moved or gone since."""
    if os.path.isdir(root):
        there = find_project(root)
        # A first checkout in a folder inherits what was recorded before checkouts were.
        if id == there.id or id in there.former_ids or not Checkouts().has_seen(id):
            return there
    for entry in Checkouts().current():
        if root in entry["former_roots"] and id in (entry["id"], *entry["former_ids"]):
            moved = find_project(entry["root"])
            if moved.key == entry["key"]:
                return moved
    absent = Project(root)
    absent._checkout = {"id": id, "key": "", "former_ids": {}, "former_roots": {}}
    return absent


def is_within(path: str, folder: str) -> bool:
    """Whether a normalised absolute path is `folder` or lies below it."""
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def normalise_remote(url: str, base: str = ".") -> str:
    """One spelling, `host/owner/name`, for the HTTPS, SSH and scp forms, without any login."""
    scheme, has_scheme, rest = url.partition("://")
    if has_scheme and scheme != "file":
        host, _, path = rest.rpartition("@")[2].partition("/")
        host = host.partition(":")[0]
    elif not has_scheme and _is_scp_form(url):
        host, _, path = url.partition(":")
        host = host.rpartition("@")[2]
    else:
        local = real_path(os.path.join(base, rest or url))
        return local.removesuffix(".git").rstrip(os.sep)
    path = path.partition("?")[0].strip("/").removesuffix(".git")
    return f"{host}/{path}".lower()


def _is_scp_form(url: str) -> bool:
    host, colon, _ = url.partition(":")
    return bool(colon) and "/" not in host and len(host) > 1  # One letter is a Windows drive.
