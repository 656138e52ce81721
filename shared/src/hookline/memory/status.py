"""The engine's rows in `status`."""

import os

from ..core.errors import HooklineError
from ..core.project import Project
from . import slots
from .exclusion import Rules
from .store import Store, open_for_reading, store_path


def rows(project: Project) -> dict[str, object]:
    """Works with a damaged store too, and never creates one."""
    found: dict[str, object] = {"store": store_path(), "project": project.id}
    try:
        rules = Rules()
        found |= {"excluded": rules.exclude(project), "allowlist": rules.current["allowlist"]}
        if not os.path.exists(store_path()):
            return found | {"records": 0, "records_in_project": 0, "store_bytes": 0}
        with open_for_reading() as store:
            return found | _sizes(store, project)
    except HooklineError as error:
        return found | {"memory_error": str(error)}


def _sizes(store: Store, project: Project) -> dict[str, object]:
    blocks = map(slots.block_of, slots.project_range(store.project_number(project.id)))
    total = "SELECT sum(records) FROM sizes"
    return {
        "records": store.number(total),
        "records_in_project": store.number(f"{total} WHERE block BETWEEN ? AND ?", *blocks),
        "store_bytes": store.number("PRAGMA page_count") * store.number("PRAGMA page_size"),
    }
