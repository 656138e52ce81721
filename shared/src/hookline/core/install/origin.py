"""Where this copy of an integration came from, and where the programs that it runs are."""

import json
import os
from collections.abc import Mapping
from importlib import metadata
from urllib.parse import urlsplit
from urllib.request import url2pathname

from .. import git, processes
from ..integration import Integration

# npm's `codex` is a script that needs node.
_ALWAYS_NEEDED = ("git", "codex", "node")


def commit(integration: Integration) -> str | None:
    """Known for an install from a git URL or from a clone; a wheel file does not say."""
    try:
        recorded = metadata.distribution(integration.package).read_text("direct_url.json")
    except metadata.PackageNotFoundError:
        recorded = None
    source = json.loads(recorded or "{}")
    if "vcs_info" in source:
        return str(source["vcs_info"]["commit_id"])
    folder = url2pathname(urlsplit(source["url"]).path) if "dir_info" in source else None
    clone = os.environ.get("HOOKLINE_SOURCE") or folder
    if not clone:
        return None
    return (git.ask(clone, "rev-parse", "--verify", "HEAD", timeout=10) or "").strip() or None


def programs(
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
