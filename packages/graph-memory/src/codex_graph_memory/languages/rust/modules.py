"""Which file a `mod`, `super`, `crate` or crate name stands for."""

from __future__ import annotations

import posixpath
import tomllib

from ... import expressions as ex
from ...expressions import OUTSIDE, UNKNOWN, Expr
from ..base import Project

_ROOTS = ("lib.rs", "main.rs")
_FOLDERS_OF_ROOTS = ("bin", "tests", "examples", "benches")


def find_module(project: Project, importer: str, spec: str) -> str | Expr:
    kind, _, name = spec.partition(" ")
    if kind == "file":
        return name
    if kind == "extern":
        return project.cached(_libraries).get(name, OUTSIDE)
    if kind == "path":
        found = [posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))]
    elif kind == "mod":
        found = _children(project, importer, name)
    elif kind == "super":
        found = _parents(project, importer)
    else:
        found = _crate_roots(project, importer)
    found = [path for path in found if project.has_file(path)]
    if len(found) > 1:  # a library and a program side by side: either may declare the importer
        return ex.intersection(ex.module(f"file {path}") for path in found)
    return found[0] if found else UNKNOWN


def _children(project: Project, importer: str, name: str) -> list[str]:
    # Only Cargo knows for sure whether a file is a crate's root, with its children beside it.
    for folder in (importer.removesuffix(".rs"), posixpath.dirname(importer)):
        for file in (f"{name}.rs", f"{name}/mod.rs"):
            if project.has_file(path := posixpath.join(folder, file)):
                return [path]
    return []


def _parents(project: Project, importer: str) -> list[str]:
    folder = posixpath.dirname(importer.removesuffix("/mod.rs"))
    for path in (posixpath.join(folder, "mod.rs"), f"{folder}.rs"):
        if project.has_file(path):
            return [path]
    return [posixpath.join(folder, root) for root in _ROOTS]


def _crate_roots(project: Project, importer: str) -> list[str]:
    folder, name = posixpath.split(importer)
    if name in _ROOTS or _holds_roots(project, folder):
        return [importer]
    while True:
        roots = [posixpath.join(folder, root) for root in _ROOTS]
        if any(map(project.has_file, roots)):
            return roots
        if not folder or project.has_file(posixpath.join(folder, "Cargo.toml")):
            libraries = project.cached(_libraries).values()
            return [path for path in libraries if importer.startswith(posixpath.dirname(path))][:1]
        folder = posixpath.dirname(folder)


def _holds_roots(project: Project, folder: str) -> bool:
    above, name = posixpath.split(folder)
    has_manifest = project.has_file(posixpath.join(above, "Cargo.toml"))
    return name in _FOLDERS_OF_ROOTS and (has_manifest or name == "bin")


def _libraries(project: Project) -> dict[str, str]:
    """The root file of each library in the workspace, by the name that code uses for it."""
    found: dict[str, str] = {}
    for path in project.files_named("Cargo.toml"):
        try:
            manifest = tomllib.loads(project.config(path) or "")
            settings = {"name": manifest["package"]["name"]} | manifest.get("lib", {})
            root = posixpath.join(posixpath.dirname(path), settings.get("path", "src/lib.rs"))
            if project.has_file(root := posixpath.normpath(root)):
                found.setdefault(settings["name"].replace("-", "_"), root)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            continue  # a workspace's own manifest, or one that Cargo would refuse too
    return found
