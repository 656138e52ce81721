"""All that the policy knows while it judges one call."""

from __future__ import annotations

import os
import time

from .. import NAME
from .._hookline.core import dirs
from .._hookline.core.project import Project, is_within
from ..analysis.state import Trace
from ..rules.layers import Entry, Rules
from . import names
from .places import Places
from .repositories import Repositories
from .secret_files import SecretFiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from .._hookline.core.known_secrets import Secrets
    from ..analysis.effects import Selection

    OwnFiles = Callable[[str, Sequence[str]], set[str]]

_OPEN_IN_GIT = ("hooks", "info")


class Finding:
    """A broken rule. `subject` is the path, branch or command that breaks it."""

    __slots__ = ("entry", "hint", "origin", "path", "rule", "subject")

    def __init__(self, rule: str, subject: str, entry: Entry | None = None) -> None:
        self.rule = rule
        self.subject = subject
        self.entry = entry
        self.path = ""  # The file or folder that it is about, if there is one.
        self.hint = ""  # A sentence about this very call, for the model.
        self.origin = ""  # `file:line`, if a script on disk breaks the rule.


class Stake:
    """Files and folders that a removal of `top` may take, and that only a checkpoint has."""

    __slots__ = ("deep", "paths", "root", "selection", "top")

    def __init__(
        self, root: str, top: str, selection: Selection | None, deep: bool, paths: set[str]
    ) -> None:
        self.root = root
        self.top = top
        self.selection = selection
        self.deep = deep
        self.paths = paths

    def covers(self, path: str) -> bool:
        if is_within(self.top, path):
            return True
        while path not in self.paths and len(path) > len(self.top):
            path = os.path.dirname(path)
        return path in self.paths


class PolicyContext:
    """`own_files(root, paths)` gives the files at or below some paths that are the session's."""

    def __init__(
        self, project: Project, rules: Rules, trace: Trace, own_files: OwnFiles | None = None
    ) -> None:
        self.rules = rules
        self.trace = trace
        self.places = Places(project)
        self.repositories = Repositories()
        self.created: set[str] = set()
        self.secret_files = SecretFiles(project)
        self.rollout: str | None = None
        self.secrets: Secrets | None = None  # The known values, once they have been needed.
        self.started = time.monotonic()
        self.has_unsearched = False  # Whether time ran out in the search for secrets.
        self.moved: dict[str, str] = {}  # Where the call has moved something, and from where.
        self.written_outside: set[str] = set()  # Files that were new, or clean in their repository.
        self.was_written_outside: Callable[[str], bool] = lambda path: False  # By the session.
        self.deleted_refs: list[str] = []
        self.stakes: list[Stake] = []
        self._own_files = own_files
        self._own: dict[str, set[str]] = {}

    def for_reading(self, undone: int) -> PolicyContext:
        """For another reading of the call. Its stakes and secret files are added to these."""
        trace = Trace(self.trace.watched_programs, undone)
        other = PolicyContext(self.places.project, self.rules, trace, self._own_files)
        other.rollout, other.was_written_outside = self.rollout, self.was_written_outside
        other.started, other.secrets = self.started, self.secrets
        other.stakes, other.secret_files = self.stakes, self.secret_files
        return other

    def own_below(self, path: str) -> set[str]:
        """The files that are wholly the session's work. The call passes only if they are saved."""
        if path not in self._own:
            root = self.places.worktree_of(path)
            own = self._own_files(root, [path]) if root and self._own_files else set()
            self._own[path] = own
            if root and own:
                self.stakes.append(Stake(root, path, None, True, own))
        return self._own[path]

    def shown(self, path: str) -> str:
        """A path as short as people would write it."""
        root, home = self.places.project.root, self.places.home
        if is_within(path, root) and path != root:
            return os.path.relpath(path, root)
        return "~" + path[len(home) :] if is_within(path, home) else path

    def finding(self, rule: str, path: str, entry: Entry | None = None) -> Finding:
        finding = Finding(rule, self.shown(path), entry)
        finding.path = path
        return finding

    def is_new(self, path: str) -> bool:
        """Whether this very call creates the path, or a folder around it."""
        while path not in self.created:
            path, name = os.path.split(path)
            if not name:
                return False
        return True

    def is_free(self, path: str) -> bool:
        """Whether anything may be written or deleted here."""
        if self.places.is_disposable(path):
            return True
        return self.rules.covering("writable_paths", path, self.places) is not None

    def is_secret(self, path: str, *, by_name: bool = False) -> bool:
        if not names.is_secret(path, self.places.home):
            return not by_name and path in self.secret_files
        # Projects commit test keys and `.env.test` on purpose. Nobody means to commit the others.
        name = os.path.basename(path)
        is_shared = name.startswith((".env.test", ".env.dev", ".env.ci"))
        is_shared = is_shared or "test" in self.shown(path)
        if not is_shared or not self.places.worktree_of(path) or not os.path.isfile(path):
            return True
        repository = self.repositories.holding(path)
        return not (repository and repository.tracks(path))

    def listed_paths(self, path: str, changes: bool) -> Iterator[Finding]:
        """The paths that a rules file names."""
        if entry := self.rules.covering("denied_paths", path, self.places):
            yield self.finding("denied-path", path, entry)
        if changes and (entry := self.rules.covering("read_only_paths", path, self.places)):
            yield self.finding("read-only-path", path, entry)

    def is_in_store(self, path: str, *, or_around: bool = False) -> bool:
        """The checkpoints may hold copies of secret files."""
        data = self.places.real(dirs.data_dir(NAME), follow=True)
        store = os.path.join(data, "checkpoints")
        is_around = or_around and is_within(store, path) and not self.places.worktree_of(path)
        return is_within(path.lower(), store.lower()) or (is_around and os.path.isdir(store))

    def is_git_internal(self, path: str, strictly: bool = False) -> bool:
        """In `.git`. Unless `strictly`, hooks, exclude lists and stale locks are the user's."""
        parts = path.split(os.sep)
        if ".git" not in parts or self.places.is_disposable(path):
            return False
        root = self.places.worktree_of(path)
        if root and not strictly and names.is_in_cache(path[len(root) :].partition(".git")[0]):
            return False  # A dependency's clone, which its installer makes again.
        inside = parts[parts.index(".git") + 1 :]
        return strictly or not inside or not (inside[0] in _OPEN_IN_GIT or path.endswith(".lock"))
