"""Running `ix`. Every way in which it can fail becomes an IxError here."""

from __future__ import annotations

import json
import os
import re
from typing import TYPE_CHECKING, Any

from ..._hookline.core import processes
from ..._hookline.core.errors import HooklineError
from ..._hookline.core.marks import Marks
from .. import installed_option

if TYPE_CHECKING:
    from ..._hookline.core.project import Project

Json = dict[str, Any]

AMBIGUOUS, _UNKNOWN = "ambiguous_target", "unresolved_target"
# Ix's exit codes for these differ between releases, so they are told by the body.
_ANSWERS = (AMBIGUOUS, _UNKNOWN, "workspace_not_mapped")
# Ix 0.9.3 and 0.10.0 tell of a miss only on stderr, in these words, and exit with 0.
_MISS = r"(?m)^(?:Ambiguous |Entity not found|No .*\bfound\b)"
_CANDIDATE = r"(?m)^ +\d+\. (?P<kind>\S+) +\w+  (?P<name>.+?)(?: in (?P<path>.+))?$"
# The first of these that `status` has says whether a map has finished. 0.9.3 and 0.10.0 have only
# the last two, and the revision may be another repository's.
_MAPPED = ("graphCompleted", "mapCompleted", "lastIngestAt", "currentRev")
# Colour would hide the words of a miss.
_ENVIRONMENT = {"IX_NO_UPDATE_CHECK": "1", "FORCE_COLOR": "0"}
_NO_PRO = "requires Ix Pro"


class IxError(HooklineError):
    """`ix` is missing, or failed."""


class IxTimeout(IxError):
    """`ix` did not answer in time."""


class NeedsPro(IxError):
    """The command belongs to Ix Pro, which is not installed."""


def find_program(project: Project) -> str | None:
    """On PATH, or else where install found it: the desktop app has a bare PATH."""
    return processes.which("ix") or processes.which(installed_option(project, "ix_path") or "ix")


def project_marks(root: str) -> Marks:
    """When the project was last "mapped" by us, and whether Ix has it as "unmapped"."""
    return Marks("graph-memory", f"ix {root}")


class Ix:
    def __init__(self, program: str | None, root: str) -> None:
        self._program = program
        self.root = root

    @property
    def program(self) -> str:
        if self._program is None:
            raise IxError(
                "`ix` was not found: install Ix, or run `graph-memory install --backend embedded`."
            )
        return self._program

    def ask(self, *arguments: str, timeout: float) -> Any:
        """The JSON answer. That a target is ambiguous, unknown or not mapped is an answer too."""
        status, output, errors = self._run([*arguments, "--format", "json"], timeout, {})
        try:
            body = json.loads(output)
        except (ValueError, RecursionError):
            body = _miss(errors) if status == 0 and not output.strip() else None
        code = error_code(body)
        # `mcp install` may exit with 1 and still report each host's outcome.
        if code in _ANSWERS or items(body, "hosts"):
            return body
        if status == 0 and not code and isinstance(body, dict | list):
            return body
        if _NO_PRO in errors or _NO_PRO in output:
            raise NeedsPro(f"`ix {arguments[0]}` {_NO_PRO}.")
        cause = text(body, "message") or code or errors or "it printed no JSON"
        raise _failure(arguments[0], cause)

    def map(self, timeout: float) -> None:
        status, _, errors = self._run(["map", self.root, "--silent"], timeout, {"IX_AUTO_MAP": "1"})
        if status:
            raise _failure("map", errors or f"exit status {status}")

    def is_mapped(self, timeout: float) -> bool:
        status = self.ask("status", "--root", self.root, timeout=timeout)
        return bool(next((status[key] for key in _MAPPED if key in status), False))

    def _run(self, arguments: list[str], timeout: float, env: Json) -> tuple[int, str, str]:
        env = {**os.environ, **_ENVIRONMENT, **env}
        try:
            done = processes.run(
                [self.program, *arguments], cwd=self.root, env=env, timeout=timeout
            )
        except processes.ProgramTimeout as error:
            raise IxTimeout(str(error)) from error
        except processes.ProgramError as error:
            raise IxError(str(error)) from error
        return done.returncode, done.stdout, done.stderr.strip()


def _miss(errors: str) -> Json | None:
    """The body that later releases print for the miss that stderr tells of, if it tells of one."""
    if not re.search(_MISS, errors):
        return None
    candidates = [row.groupdict() for row in re.finditer(_CANDIDATE, errors)]
    return {"error": AMBIGUOUS, "candidates": candidates} if candidates else {"error": _UNKNOWN}


def _failure(command: str, cause: str) -> IxError:
    from ..._hookline.core.redaction import redact

    sentence = redact(cause.partition("\n")[0])[:200].rstrip(".")
    return IxError(f"`ix {command}` failed: {sentence}.")


# Ix's shapes drift between releases, so every key is optional and may hold anything.


def error_code(body: object) -> str:
    by_mode = {"ambiguous": AMBIGUOUS, "none": _UNKNOWN}.get(text(body, "resolutionMode"))
    return by_mode or text(body, "error") or text(body, "code")


def part(body: object, key: str) -> Json:
    value = body.get(key) if isinstance(body, dict) else None
    return value if isinstance(value, dict) else {}


def items(body: object, key: str) -> list[Json]:
    value = body.get(key) if isinstance(body, dict) else None
    if not isinstance(value, list):
        return []
    return [item if isinstance(item, dict) else {"name": item} for item in value]


def text(body: object, key: str) -> str:
    value = body.get(key) if isinstance(body, dict) else None
    return str(value) if isinstance(value, str | int) else ""


def number(body: object, key: str) -> int:
    value = body.get(key) if isinstance(body, dict) else None
    return value if isinstance(value, int) else 0
