"""The files that are wholly ours: skills, agents and the plugin's marketplace."""

from collections.abc import Mapping
from pathlib import Path

from ..errors import HooklineError
from . import nodes
from .nodes import Node
from .plan import Plan


def place(
    plan: Plan, folder: Path, wanted: Mapping[str, Node], written: Mapping[str, str], *, force: bool
) -> dict[str, str]:
    """Make our files under `folder` those of `wanted`, and return their digests for the receipt.

    Both mappings are keyed by relative path; `written` has the digests of the last install.
    """
    digests = {name: nodes.digest(node) for name, node in wanted.items()}
    for name in {**written, **wanted}:
        path = folder / name
        found = nodes.digest(plan.read(path))
        if found in ("", written.get(name), digests.get(name)) or (force and name in wanted):
            plan.put(path, wanted.get(name))
        elif name not in written:
            raise HooklineError(
                f"{path} exists and is not ours; move it, or replace it with --force."
            )
        elif name in wanted:
            plan.notes.append(f"Kept {path}, which you have changed. --force replaces it.")
            digests[name] = written[name]
        else:
            plan.notes.append(f"Left {path}, which you have changed.")
    return digests
