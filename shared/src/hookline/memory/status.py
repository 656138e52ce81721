"""The engine's rows in `status`."""

import os

from ..core.errors import HooklineError
from ..core.exclusion import Rules
from ..core.project import Project
from .projects import stored_id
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
            store.verify()
            return found | _sizes(store, project)
    except HooklineError as error:
        return found | {"memory_error": str(error)}


def _sizes(store: Store, project: Project) -> dict[str, object]:
    return {
        "records": store.count(),
        "records_in_project": store.count(stored_id(store, project)),
        "store_bytes": store.number("PRAGMA page_count") * store.number("PRAGMA page_size"),
    }
