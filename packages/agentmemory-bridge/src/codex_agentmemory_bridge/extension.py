"""What the bridge adds to `install` and `status`."""

from collections.abc import Iterable

import click

from . import server
from ._hookline.core import files
from ._hookline.core.errors import HooklineError
from ._hookline.core.extension import Layout, Request
from ._hookline.core.project import Project
from ._hookline.memory.extension import MemoryExtension
from ._hookline.memory.replica.addresses import base_of, problem_with
from .profile import PROFILE
from .settings import SETTINGS

_UPSTREAM_WARNING = (
    "Warning: the memory tools now come from agentmemory's own MCP server. What the model saves"
    " or searches for through them bypasses redaction, exclusions and the local store."
)


class BridgeExtension(MemoryExtension):
    remembered = ("upstream_mcp",)
    conflicts = ("agentmemory-codex-hook", "@agentmemory/agentmemory", "agentmemory/plugin/scripts")
    _found: str | None = None

    def install_options(self) -> list[click.Option]:
        return [
            *super().install_options(),
            click.Option(["--url"], metavar="URL", help="Also keep memories on this server."),
            click.Option(
                ["--upstream-mcp/--no-upstream-mcp"],
                default=None,
                help="Register agentmemory's own MCP server in place of ours.",
            ),
        ]

    def before_install(self, request: Request) -> None:
        super().before_install(request)
        if (url := request.options.get("url")) and (problem := problem_with(url.strip())):
            raise HooklineError(problem)
        settings = SETTINGS.load()
        is_chosen = any(settings.sources[key] != "default" for key in ("url", "useBackend"))
        if url is None and not (is_chosen or settings.in_doubt) and server.is_on_this_machine():
            address = server.address(settings)
            question = f"Found {server.FOLDER}/. Also send memories to {address}?"
            self._found = (
                address if not request.interactive or click.confirm(question, True) else ""
            )

    def status(self, project: Project) -> dict[str, object]:
        rows = super().status(project)
        if server.is_on_this_machine() and not PROFILE.doubt() and not PROFILE.backend():
            rows["backend_found"] = f"{server.FOLDER}/, which is not in use"
        return rows

    def customize_layout(self, request: Request, layout: Layout) -> None:
        if layout.server is None and not request.options.get("upstream_mcp"):
            layout.guidance = None  # It is about a tool.
        if not request.options.get("upstream_mcp"):
            return
        variables = {"AGENTMEMORY_TOOLS": "all"}
        if url := request.options.get("url") or files.read_json(SETTINGS.path).get("url"):
            variables["AGENTMEMORY_URL"] = base_of(str(url), "/agentmemory")
        layout.server = {
            "command": "npx",
            "args": ["-y", "@agentmemory/mcp"],
            "env": variables,
            "env_vars": ["AGENTMEMORY_SECRET", "AGENTMEMORY_URL"],
            "startup_timeout_sec": 30,
            "tool_timeout_sec": 60,
        }

    def after_install(self, request: Request) -> Iterable[str]:
        if (url := request.options.get("url")) is not None:
            SETTINGS.save("url", url)
        elif self._found is not None:
            SETTINGS.save("url", self._found)  # An empty one keeps the next install from asking.
            if self._found:
                yield (
                    f"Found {server.FOLDER}/, and chose its server;"
                    " `agentmemory-bridge settings useBackend false` undoes that."
                )
        yield from super().after_install(request)
        if request.options.get("upstream_mcp"):
            yield _UPSTREAM_WARNING
