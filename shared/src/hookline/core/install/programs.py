"""Finding the programs that an integration runs, and asking Codex."""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from .. import processes, rpc
from ..errors import HooklineError
from ..integration import Integration
from ..processes import ProgramError

# npm's `codex` is a script that needs node.
_ALWAYS_NEEDED = ("git", "codex", "node")
# Before this, nothing tells the model's shell from the user's, so its scripts could lift a guard.
OLDEST = (0, 163, 0)
# Before this, Codex skips an `mcp_tool` hook whose server is still starting.
WAITS_FOR_SERVER = (0, 169)
# Before this, Codex ignores `onFailure`, so a call runs when its hook crashes or times out.
BLOCKS_ON_FAILURE = (0, 173)

_TIMEOUT = 20
# Our questions need nothing from the network.
_OFFLINE = (
    "check_for_update_on_startup=false",
    "analytics.enabled=false",
    "features.remote_plugin=false",
    "features.apps=false",
)


def find_programs(
    integration: Integration, known: Mapping[str, str], codex: str | None = None
) -> dict[str, str]:
    """Each program's path: on PATH, else where an earlier install found it. `codex` overrides."""
    found = {}
    for name in (*_ALWAYS_NEEDED, *integration.programs):
        if path := processes.which(name) or processes.which(known.get(name, name)):
            found[name] = path
    if codex:
        found.pop("codex", None)
        if path := processes.which(codex):
            found["codex"] = path
    return found


class Codex:
    """`programs` maps names to paths, as `find_programs` finds them."""

    def __init__(self, programs: Mapping[str, str]) -> None:
        self.path = programs.get("codex")
        folders = [os.environ.get("PATH", os.defpath), *map(os.path.dirname, programs.values())]
        self._env = {**os.environ, "PATH": os.pathsep.join(folders)}

    def version(self) -> tuple[int, ...] | None:
        """None if Codex is missing or does not say."""
        # Even --version writes into the Codex home, which a dry run must not.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            env = self._env | {"CODEX_HOME": home}
            try:
                result = processes.run([self.path or "codex", "--version"], timeout=5, env=env)
            except ProgramError:
                return None
        found = re.search(r"(\d+)\.(\d+)\.(\d+)", result.stdout)
        # A Codex built from source calls itself 0.0.0.
        return tuple(map(int, found.groups())) if found and found[0] != "0.0.0" else None

    def supported_version(self) -> tuple[int, ...] | None:
        """As `version`, but one below OLDEST raises HooklineError."""
        version = self.version()
        if problem := too_old(version):
            raise HooklineError(f"{problem} Nothing was changed.")
        return version

    def run(self, *arguments: str, cwd: Path | None = None) -> str:
        command = [self.path or "codex", *arguments, *_overrides(_OFFLINE)]
        result = processes.run(command, timeout=_TIMEOUT, cwd=cwd, env=self._env)
        if result.returncode != 0:
            complaint = (result.stderr or result.stdout).partition("Stack backtrace:")[0]
            lines = complaint.strip().splitlines()
            raise ProgramError(lines[-1] if lines else f"exit status {result.returncode}")
        return result.stdout

    @contextlib.contextmanager
    def app_server(self, folder: Path, settings: Sequence[str]) -> Iterator[rpc.Client]:
        """`settings` are as Codex's `-c` takes them."""
        flags = _overrides([*settings, *_OFFLINE, "features.plugins=false"])
        command = [self.path or "codex", "app-server", *flags]
        with rpc.connect(command, cwd=folder, env=self._env, timeout=_TIMEOUT) as client:
            client.request("initialize", {"clientInfo": {"name": "hookline", "version": "1"}})
            client.notify("initialized")
            yield client


def too_old(version: tuple[int, ...] | None) -> str | None:
    """What to tell the user of a Codex that we do not support."""
    if version is None or version >= OLDEST:
        return None
    return (
        f"Codex {dotted(version)} is too old; Hookline needs {dotted(OLDEST)} or newer. Update it "
        "with `npm install -g @openai/codex@latest`, or the way that you installed it."
    )


def dotted(version: Sequence[int]) -> str:
    return ".".join(map(str, version))


def _overrides(settings: Sequence[str]) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]
