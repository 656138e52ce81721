"""Our MCP server's entry in config.toml."""

from collections.abc import Mapping
from typing import Any

from ..entries import owner
from ..integration import Integration
from . import tomltext

Table = Mapping[str, Any]

_ALWAYS_OURS = ("command", "args")


def server(text: str, integration: Integration) -> Any:
    return tomltext.get(text, ("mcp_servers", integration.name))


def is_ours(entry: object, integration: Integration, written: Table | None) -> bool:
    """`written` is what the last install wrote, which an extension may have pointed elsewhere."""
    if not isinstance(entry, dict) or not isinstance(entry.get("args", []), list):
        return False
    if written and all(entry.get(key) == written.get(key) for key in _ALWAYS_OURS):
        return True
    words = [str(word) for word in (entry.get("command"), *entry.get("args", []))]
    return owner(words, "serve") == integration.command


def register(
    text: str, integration: Integration, wanted: Table | None, written: Table | None
) -> str:
    """Set our entry, or remove it with None. Another's entry is replaced, but never removed."""
    current = server(text, integration)
    if is_ours(current, integration, written):
        wanted = wanted and _merged(current, wanted, written or {})
    elif wanted is None:
        return text
    return tomltext.put(text, ("mcp_servers", integration.name), wanted)


def _merged(current: Table, wanted: Table, written: Table) -> Table:
    """What the user has added or changed since the last install stays."""
    users = {k: v for k, v in current.items() if k not in _ALWAYS_OURS and v != written.get(k)}
    merged = {**wanted, **users}
    if isinstance(users.get("env_vars"), list):
        ours = wanted.get("env_vars", [])
        dropped = [name for name in written.get("env_vars", []) if name not in ours]
        kept = [name for name in users["env_vars"] if name not in dropped]
        merged["env_vars"] = kept + [name for name in ours if name not in kept]
    return merged
