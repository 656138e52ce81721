"""The configuration and the environment that leave a reviewer nothing but its prompt."""

from __future__ import annotations

import os
from typing import Any

from .._hookline.core import network, processes
from .._hookline.core.rollout.fields import table
from ..failures import Code, Failure
from .provider import Provider, UserCodex
from .scratch import Scratch

DEPTH_VARIABLE = "CODEX_ADVISOR_DEPTH"
DEVELOPER_INSTRUCTIONS = "Review only. Use no tools, web search, files or outside actions."
NETWORK_VARIABLES = (*network.VARIABLES, "CODEX_CA_CERTIFICATE")
_SYSTEM_VARIABLES = ("PATH", "LANG", "LC_ALL", "TZ", "SYSTEMROOT", "COMSPEC", "PATHEXT")

_FEATURES_OFF = (
    # These add tools or context.
    *("apps", "goals", "hooks", "image_generation", "plugins", "shell_tool", "sleep_tool"),
    *("tool_suggest", "view_image"),
    # These would start processes or make requests beside the review, or never give up.
    *("daemon_auto_start", "remote_plugin", "shell_snapshot", "unbounded_connection_retries"),
)
_ISOLATED: dict[str, Any] = {
    "approval_policy": "never",
    "check_for_update_on_startup": False,
    "cli_auth_credentials_store": "file",
    "developer_instructions": DEVELOPER_INSTRUCTIONS,
    "include_collaboration_mode_instructions": False,
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "notify": [],
    "project_doc_max_bytes": 0,
    "project_root_markers": [],  # the temporary folder may lie inside somebody's repository
    "web_search": "disabled",
    "agents": {"enabled": False},
    "analytics": {"enabled": False},
    "features": dict.fromkeys(_FEATURES_OFF, False),
    "feedback": {"enabled": False},
    # A `$skill-creator` in the transcript would otherwise pull that skill in.
    "skills": {"include_instructions": False, "bundled": {"enabled": False}},
    "tools": {
        "experimental_request_user_input": {"enabled": False},
        "update_plan": {"enabled": False},
    },
}


def find_codex(configured: str | None) -> str:
    wanted = os.path.expanduser(configured or "codex")
    if found := processes.which(wanted):
        return found
    raise Failure(
        Code.CODEX_MISSING,
        f"Cannot run {wanted}. Install Codex, or set codexBin in advisor.json to its full path.",
    )


def codex_config(user: UserCodex, provider: Provider) -> dict[str, Any]:
    config = {**_ISOLATED, "model_provider": provider.name}
    if provider.table:
        config["model_providers"] = {provider.name: _with_real_home(provider.table)}
    # The system's config reaches the reviewer whatever its home is.
    if servers := [*table(user.system.get("mcp_servers")), *table(user.managed.get("mcp_servers"))]:
        config["mcp_servers"] = {name: {"enabled": False} for name in servers}
    return config | provider.addresses


def environment(scratch: Scratch) -> dict[str, str]:
    inherited = (*_SYSTEM_VARIABLES, *NETWORK_VARIABLES)
    return {
        **processes.environment(
            {name: os.environ[name] for name in inherited if name in os.environ}
        ),
        **dict.fromkeys(("HOME", "USERPROFILE"), str(scratch.home)),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch.temp)),
        "CODEX_HOME": str(scratch.codex_home),
        DEPTH_VARIABLE: "1",
    }


def _with_real_home(provider: dict[str, Any]) -> dict[str, Any]:
    """A command that prints a token, such as `gcloud`, keeps its own login in the real home."""
    auth = table(provider.get("auth"))
    if "command" not in auth or os.name != "posix":
        return provider
    arguments = [f"HOME={os.path.expanduser('~')}", auth["command"], *auth.get("args", [])]
    return {**provider, "auth": {**auth, "command": "env", "args": arguments}}
