"""Which file a Python import names."""

import re
import sys
from posixpath import basename, dirname, join, normpath

from ...expressions import OUTSIDE, UNKNOWN, Expr
from ..base import Project

PRELUDE = "/python.pyi"
# With a number after it: the conftest.py above the importer, counting from the nearest.
CONFTEST = ":conftest "
# The prelude that describes the managers and queries of Django and SQLAlchemy.
ORM = ":orm"
# The modules whose containers and wrappers the prelude describes.
_IN_PRELUDE = frozenset(
    {"typing", "typing_extensions", "collections", "collections.abc", "builtins", "contextlib"}
    | {"copy", "dataclasses", "functools", "itertools", "queue", "weakref", "contextvars"}
)
# A package without an `__init__.py` is the module at this path within its folder.
_NO_INIT = "__init__.py"
_SOURCE_FOLDERS = ("src", "lib", "python")
# Where a pyproject.toml tells pytest, setuptools, Poetry, maturin or uv to find its packages.
_NAMED_FOLDERS = re.compile(
    r"""(?:\b(?:pythonpath|where|from|python-source|module-root|sources)|"")\s*="""
    r"""\s*(\[[^\]]*\]|"[^"]*"|'[^']*')"""
)


def find_module(project: Project, importer: str, spec: str) -> str | Expr:
    if spec in _IN_PRELUDE:
        return PRELUDE
    if spec == ORM:  # Django's own repository has the real thing
        return UNKNOWN if _absolute(project, importer, ["django", "db"]) else "/orm.pyi"
    if spec.startswith(CONFTEST):
        above = [path for path in project.cached(_conftests, dirname(importer)) if path != importer]
        return next(iter(above[int(spec.removeprefix(CONFTEST)) :]), UNKNOWN)
    name = spec.lstrip(".")
    if name != spec:
        folder = importer
        for _ in range(len(spec) - len(name)):
            folder = dirname(folder)
        found = _module_at(project, join(folder, *name.split(".")).rstrip("/"))
        return found or (_NO_INIT if not folder and not name else OUTSIDE)
    if spec.partition(".")[0] in sys.stdlib_module_names and "." in spec:
        return OUTSIDE
    return _absolute(project, importer, spec.split(".")) or OUTSIDE


def find_submodule(project: Project, path: str, name: str) -> str | None:
    if basename(path) not in ("__init__.py", "__init__.pyi"):
        return None
    found = _module_at(project, join(dirname(path), name))
    if found or project.has_file(path):
        return found
    # A namespace package, to which other members of the workspace may add.
    roots = [root for root in project.cached(_member_roots) if path.startswith(join(root, ""))]
    package = dirname(path).removeprefix(max(roots, key=len, default="")).lstrip("/")
    return project.cached(_in_members, join(package, name))


def _conftests(project: Project, folder: str) -> list[str]:
    own = join(folder, "conftest.py")
    further = project.cached(_conftests, dirname(folder)) if folder else []
    return [own, *further] if project.has_file(own) else further


def _absolute(project: Project, importer: str, parts: list[str]) -> str | None:
    is_standard = parts[0] in sys.stdlib_module_names
    roots = project.cached(_roots, dirname(importer))
    for root in roots[:1] if is_standard else roots:
        found = project.cached(_module_at, join(root, *parts))
        # A bare folder named like a library is more often data or a build than a package.
        is_bare = found is not None and not project.has_file(found)
        if found and found != importer and not (is_bare and len(parts) == 1):
            return found
    if is_standard:
        return None
    for root in project.cached(_package_roots, parts[0]):
        if found := _module_at(project, join(root, *parts)):
            return found
    if found := project.cached(_in_members, join(*parts)):
        return found
    bare = (join(root, *parts) for root in ("", "src"))
    return next((join(path, _NO_INIT) for path in bare if project.has_folder(path)), None)


def _roots(project: Project, folder: str) -> list[str]:
    """The folders that may be on `sys.path` when a file in `folder` runs, nearest first."""
    further = project.cached(_roots, dirname(folder)) if folder else []
    if folder and project.has_file(join(folder, "__init__.py")):
        return further
    sources = filter(project.has_folder, (join(folder, name) for name in _SOURCE_FOLDERS))
    return [folder, *sources, *further]


def _package_roots(project: Project, name: str) -> list[str]:
    """Where a top-level package of this name lies elsewhere, as in a monorepo. None if several."""
    roots = [
        dirname(dirname(path))
        for path in project.files_named("__init__.py")
        if path.endswith(f"/{name}/__init__.py")
    ]
    roots = [root for root in roots if _is_source_root(project, root)]
    return roots if len(roots) == 1 else []


def _member_roots(project: Project) -> dict[str, bool]:
    """Where a workspace's members may have packages, and whether that folder is only for those."""
    roots: dict[str, bool] = {}
    for manifest in (*project.files_named("setup.py"), *project.files_named("pyproject.toml")):
        member = dirname(manifest)
        if project.has_file(join(member, "__init__.py")):
            continue
        named = " ".join(_NAMED_FOLDERS.findall(project.config(manifest) or ""))
        folders = [*_SOURCE_FOLDERS, *re.findall(r"""["']([\w./-]+)["']""", named)]
        paths = (normpath(join(member, folder)) for folder in folders)
        roots |= dict.fromkeys(filter(project.has_folder, paths), True) | {member: False}
    return roots


def _in_members(project: Project, path: str) -> str | None:
    """The one member's module at this path, or a portion of a namespace package."""
    found = [
        module
        for root, is_for_packages in project.cached(_member_roots).items()
        if (module := _module_at(project, join(root, path)))
        # A member's `celery.py` is not what the others mean by `import celery`.
        and (is_for_packages or "/" in path or not project.has_file(module))
    ]
    files = [module for module in found if project.has_file(module)]
    return next(iter(files or found), None) if len(files) < 2 else None


def _is_source_root(project: Project, folder: str) -> bool:
    if project.has_file(join(folder, "__init__.py")):
        return False
    return basename(folder) in _SOURCE_FOLDERS or any(
        project.has_file(join(folder, name)) for name in ("pyproject.toml", "setup.py")
    )


def _module_at(project: Project, path: str) -> str | None:
    package = join(path, "__init__")
    for candidate in (f"{package}.py", f"{path}.py", f"{package}.pyi", f"{path}.pyi"):
        if project.has_file(candidate):
            return candidate
    return join(path, _NO_INIT) if project.has_folder(path) else None
