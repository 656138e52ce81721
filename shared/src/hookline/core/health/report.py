"""Everything that `status` shows. Its keys are the JSON output, so they are only ever added to."""

import functools
import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .. import log
from ..errors import HooklineError
from ..extension import extension_of
from ..install import programs
from ..install.programs import BLOCKS_ON_FAILURE, OLDEST, WAITS_FOR_SERVER, Codex, dotted
from ..install.scope import Scope
from ..install.uninstaller import folders_of
from ..integration import Integration
from ..pause import Pauses
from ..project import Project
from ..receipt import Receipt
from ..redaction import redact
from ..text import one_line
from . import duplicates, installs, session
from .installs import Install, Verdict
from .session import Profile, Session


class Inspection:
    """The state of an integration's installs, seen from a session in the current folder.

    With `elsewhere`, those that such a session does not load are inspected too. Without it, they
    are only if there are no others.
    """

    def __init__(
        self,
        integration: Integration,
        project: Project,
        profile: str | None = None,
        *,
        elsewhere: bool = True,
    ) -> None:
        self.integration = integration
        self.project = project
        self.profile = None if profile is None else Profile.named(profile)
        self.extension = extension_of(integration)
        self.receipt = Receipt(integration.name)
        known = self.receipt.stored.get("programs", {})
        self.programs = programs.find_programs(integration, known, self.extension.codex_program())
        self.codex = Codex(self.programs)
        self.codex_version = self.codex.version()
        self._sessions: dict[tuple[Path, Profile | None], Session | Verdict] = {}
        self._scopes_here = _loaded_scopes(integration, project)
        self.here = self._inspect(self._scopes_here, self.profile)
        others = [scope for scope in Scope.recorded(integration) if not self._is_here(scope)]
        self.installs = list(self.here)
        if elsewhere or not self.here:
            self.installs += self._inspect(others, self.profile)

    def duplicates(self) -> list[str]:
        return duplicates.find(self.integration, self._scopes_here, self.extension.conflicts)

    def problems(self) -> list[str]:
        """Errors outside the hooks' own verdicts, each with its fix."""
        found = [problem for install in self.installs for problem in install.problems]
        if self.integration.settings:
            found += self.integration.settings.load().problems
        found += filter(None, [Pauses(self.integration.name, recover=True).problem])
        if self.receipt.problem:
            found.append(
                f"{self.receipt.problem}; run `{self.integration.command} install` in each place."
            )
        version = self.receipt.stored.get("version")
        if self.installs and version and version != self.integration.version:
            found.append(
                f"Codex's files are from version {version}; "
                f"run `{self.integration.command} install` to bring them up to date."
            )
        return list(dict.fromkeys(found))

    def limits(self) -> list[str]:
        """What works less well than the user may think."""
        found = [limit for install in self.installs for limit in install.limits]
        return list(dict.fromkeys([*self._version_limits(), *found, *self._profile_limits()]))

    def report(self) -> dict[str, Any]:
        name, stored = self.integration.name, self.receipt.stored
        problems = self.problems()
        try:
            own = self.extension.status(self.project)
        except HooklineError as error:
            own = {"backend": None, "backlog": None}
            problems.append(str(error))
        pauses = Pauses(name, recover=True)
        return {
            "name": name,
            "version": self.integration.version,
            "installed": bool(self.installs),
            "installed_at": stored.get("installed_at"),
            "commit": stored.get("commit"),
            "codex": self.codex_version and dotted(self.codex_version),
            "profile": self.profile and self.profile.name,
            "programs": {p: self.programs.get(p) for p in ("codex", *self.integration.programs)},
            "paused": pauses.covers(self.project),
            "pauses": pauses.in_force(),
            "installs": [_describe(install) for install in self.installs],
            "backend": "local",
            "backlog": 0,
            **own,
            "disk_bytes": sum(map(_size, folders_of([name, *self.integration.shares]))),
            "duplicates": self.duplicates(),
            "problems": problems,
            "limits": self.limits(),
            "errors": log.recent(name, 5),
        }

    def _is_here(self, scope: Scope) -> bool:
        return any(scope.key == loaded.key for loaded in self._scopes_here)

    def _inspect(self, scopes: list[Scope], profile: Profile | None) -> list[Install]:
        ask = functools.partial(self._ask, profile=profile)
        found = (installs.inspect(self.extension, scope, ask) for scope in scopes)
        return [install for install in found if install.exists]

    def _ask(self, scope: Scope, profile: Profile | None) -> Session | Verdict:
        if not self.codex.path:
            return Verdict(None, "Codex was not found; install it, then approve with /hooks", True)
        if problem := programs.too_old(self.codex_version):
            return Verdict(None, problem)
        if not scope.repo and scope.key != Scope.home().key:
            return Verdict(None, f"set CODEX_HOME={scope.codex_dir} to ask Codex", pending=True)
        if not Scope.home().codex_dir.is_dir():
            return Verdict(
                False, "Codex has never run here; start it and approve with /hooks", True
            )
        # The config of the session's project can switch off what is installed in the home.
        folder = Path.cwd() if self._is_here(scope) else scope.repo or scope.codex_dir
        if (folder, profile) not in self._sessions:
            answer: Session | Verdict
            try:
                answer = session.ask(self.codex, folder, self.integration.name, profile)
            except HooklineError as error:
                cause = one_line(redact(str(error))).rstrip(".")
                answer = Verdict(
                    None, f"Codex could not be asked ({cause}); see that it starts here"
                )
            self._sessions[folder, profile] = answer
        return self._sessions[folder, profile]

    def _version_limits(self) -> Iterator[str]:
        if (version := self.codex_version) is None:
            if self.codex.path:
                yield f"Codex does not say its version, which must be {dotted(OLDEST)} or newer."
            return
        for install in self.installs:
            if version < BLOCKS_ON_FAILURE and install.record.get("strict"):
                yield (
                    "Despite --strict, this Codex lets a call run when a hook crashes or times "
                    f"out. Codex {dotted(BLOCKS_ON_FAILURE)} blocks it."
                )
            is_served = any(entry.handler["type"] == "mcp_tool" for entry in install.entries)
            if version < WAITS_FOR_SERVER and is_served:
                yield (
                    "This Codex skips an mcp_tool hook while its server starts. "
                    f"Codex {dotted(WAITS_FOR_SERVER)} waits for it."
                )

    def _profile_limits(self) -> Iterator[str]:
        """What each profile takes away from a session here."""
        if self.profile:
            return
        known = {fault for install in self.here for fault in install.faults()}
        for profile in filter(self._may_matter, Profile.all()):
            under = self._inspect([install.scope for install in self.here], profile)
            if new := [fault for each in under for fault in each.faults() if fault not in known]:
                flag = f"--profile {shlex.quote(profile.name)}"
                yield (
                    f"With `codex {flag}`: {new[0].rstrip('.')}. "
                    f"`{self.integration.command} doctor {flag}` has the details."
                )

    def _may_matter(self, profile: Profile) -> bool:
        try:
            return bool(profile.settings(self.integration.name))
        except HooklineError:
            return False  # Codex does not start with it, and says why.


def _loaded_scopes(integration: Integration, project: Project) -> list[Scope]:
    """Codex loads the home, and each `.codex` from the project's top down to the session."""
    top, session = Path(project.root), Path.cwd()
    below = [
        scope
        for scope in Scope.recorded(integration)
        if scope.repo and top in scope.repo.parents and session.is_relative_to(scope.repo)
    ]
    scopes: dict[str, Scope] = {}
    for scope in (Scope.home(), Scope.of_project(project), *below):
        scopes.setdefault(scope.key, scope)
    return list(scopes.values())


def _describe(install: Install) -> dict[str, Any]:
    transports = {entry.key: entry.handler["type"] for entry in install.entries}
    return {
        "scope": "repo" if install.scope.repo else "home",
        "path": str(install.scope.codex_dir),
        "parts": install.record.get("parts", []),
        "portable": bool(install.record.get("portable")),
        "strict": bool(install.record.get("strict")),
        "server": install.server is not None and not install.server_problem,
        "hooks": [
            {
                "event": key.partition(":")[0],
                "name": key.partition(":")[2] or None,
                "transport": transports.get(key),
                "will_run": verdict.will_run,
                "reason": verdict.reason,
            }
            for key, verdict in install.verdicts.items()
        ],
    }


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            try:
                total += os.lstat(os.path.join(parent, name)).st_size
            except FileNotFoundError:
                continue  # A running session has just removed it.
    return total
