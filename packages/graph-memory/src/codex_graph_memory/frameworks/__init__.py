"""What frameworks do with a project's code, which the code itself does not show.

Each module declares rules in one of the tables of `rules.py`. A rule sees one call, decorator or
file, and records links, wiring or a better type for it. None looks at another file.
"""

from __future__ import annotations

from functools import cache
from importlib import import_module

from . import rules

# For each family of languages: its table, and the modules that fill it.
_FAMILIES = {
    "python": (rules.PYTHON, "clients django django_orm fastapi flask sqlalchemy tasks python"),
    "typescript": (rules.JAVASCRIPT, "clients express file_routes nextjs react vue javascript"),
    "java": (rules.JAVA, "clients lombok spring"),
}


@cache
def rules_for(family: str) -> rules.Rules:
    table, modules = _FAMILIES.get(family) or (rules.Rules(), "")
    for module in modules.split():
        import_module(f"{__name__}.{module}")
    return table
