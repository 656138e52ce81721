"""The tools that an integration offers to the model."""

from __future__ import annotations

from ..errors import HooklineError
from ..project import Project, find_project

TYPE_CHECKING = False
if TYPE_CHECKING:
    import threading
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
}


class Call:
    """One call of a tool. Calls overlap, each in a thread of its own.

    `cancelled` is set when Codex gives up on the call or goes away. The server then waits a
    second and a half for the tool to clean up.
    """

    __slots__ = ("arguments", "cancelled", "meta")

    def __init__(
        self, arguments: Mapping[str, Any], meta: Mapping[str, Any], cancelled: threading.Event
    ) -> None:
        self.arguments = arguments
        self.meta = meta
        self.cancelled = cancelled

    @property
    def thread_id(self) -> str:
        return str(self.meta.get("threadId") or "")

    @property
    def session_id(self) -> str:
        return str(self.meta.get("sessionId") or self.thread_id)

    @property
    def project(self) -> Project:
        return find_project()


class Tool:
    """`run` returns the result's text; a HooklineError becomes an error result.

    `parameters` holds a JSON Schema for each argument. Arguments are checked against `type`,
    `enum`, `minimum`, `maximum` and `items`, and get their `default`, before `run` sees them.
    `codex exec` runs a tool without approval if it is read-only, or neither destructive nor
    open to the world.
    """

    def __init__(
        self,
        name: str,
        description: str,
        run: Callable[[Call], str],
        *,
        parameters: Mapping[str, Mapping[str, Any]] | None = None,
        required: Sequence[str] = (),
        read_only: bool = False,
        destructive: bool = False,
        open_world: bool = False,
    ) -> None:
        self.name = name
        self.description = description
        self.run = run
        self.parameters = parameters or {}
        self.required = required
        self.annotations = {
            "readOnlyHint": read_only,
            "destructiveHint": destructive,
            "openWorldHint": open_world,
        }

    def listing(self) -> dict[str, object]:
        return {
            "name": self.name,
            "description": self.description,
            "inputSchema": {
                "type": "object",
                "properties": self.parameters,
                "required": list(self.required),
                "additionalProperties": False,
            },
            "annotations": self.annotations,
        }

    def checked(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments with their defaults. Models often send null for one that they omit."""
        given = {name: value for name, value in arguments.items() if value is not None}
        for name, value in given.items():
            if name not in self.parameters:
                known = ", ".join(self.parameters) or "none"
                raise HooklineError(f"{self.name} has no argument {name!r}; it takes {known}.")
            _check(name, value, self.parameters[name])
        if missing := [name for name in self.required if name not in given]:
            raise HooklineError(f"{self.name} needs {', '.join(missing)}.")
        schemas = self.parameters.items()
        return {name: schema["default"] for name, schema in schemas if "default" in schema} | given


def _check(name: str, value: Any, schema: Mapping[str, Any]) -> None:
    if "type" in schema and type(value) not in _TYPES[schema["type"]]:
        raise HooklineError(f"{name} must be of type {schema['type']}.")
    if "enum" in schema and value not in schema["enum"]:
        raise HooklineError(f"{name} must be one of {', '.join(map(repr, schema['enum']))}.")
    if "minimum" in schema and value < schema["minimum"]:
        raise HooklineError(f"{name} must be at least {schema['minimum']}.")
    if "maximum" in schema and value > schema["maximum"]:
        raise HooklineError(f"{name} must be at most {schema['maximum']}.")
    if "items" in schema:
        for item in value:
            _check(f"Each of {name}", item, schema["items"])
