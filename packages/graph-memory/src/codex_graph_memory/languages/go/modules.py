"""Which folder an import path stands for."""

from __future__ import annotations

import posixpath
import re

from ... import expressions as ex
from ...expressions import OUTSIDE, Expr
from ..base import Project

# A package's name need not be its folder's. So its files also publish that name, in a space that
# importers open. Tests stay out of it, which keeps them from counting as imported.
NAME_OF = "name of "

_MODULE_LINE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)


def find_module(project: Project, importer: str, spec: str) -> Expr:
    path = spec.removeprefix(NAME_OF)
    folder = _folder_of(project, importer, path)
    if path != spec:
        return ex.space(NAME_OF + (path + " outside" if folder is None else folder))
    return OUTSIDE if folder is None else ex.space(folder)


def _folder_of(project: Project, importer: str, path: str) -> str | None:
    """The folder of an import path: in the module with the longest name, the importer's first."""
    found = []
    for config in project.files_named("go.mod"):
        root = posixpath.dirname(config)
        module = _MODULE_LINE.search(project.config(config) or "")
        if module and f"{path}/".startswith(f"{module[1]}/"):
            folder = (root + path[len(module[1]) :]).lstrip("/")
            found.append((len(module[1]), importer.startswith(f"{root}/"), folder))
    return max(found)[2] if found else None
