"""Which file an import names: relative paths, aliases, and a workspace's packages."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from posixpath import basename, dirname, join, normpath
from typing import Any

from ...expressions import OUTSIDE, Expr, space
from ..base import Project
from ..configs import parse_json
from .aliases import ALIASES

_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts")
# An import names the file that the compiler will write.
_SOURCES_OF = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_BUILD_FOLDERS = ("dist", "lib", "build", "out", "esm", "cjs", "es", "types", "src")
_BUILT_SUFFIX = re.compile(r"(?:\.d)?\.[cm]?[jt]s$")
# A config in one of these speaks for the folder above.
_CONFIG_FOLDERS = ("build", "config", "configs", "webpack", "scripts", ".storybook", ".vitepress")
# What SvelteKit, Nuxt and Vue CLI define unasked. No package can have such a name.
_BUILT_IN_ALIASES = {
    "$lib": "src/lib",
    "$lib/*": "src/lib/*",
    **{f"{sign}/*": ["src/*", "app/*", "*"] for sign in "@~"},
    **{f"{sign}/*": "*" for sign in ("@@", "~~")},
}
_MAX_EXTENDS = 10
_COMPONENTS = (".vue", ".svelte", ".astro")

# The space of the names that Nuxt imports unasked, and the module that it is in such a project.
AUTO_IMPORTS = "#imports"
# The module whose prelude also describes the macros of components.
REACTIVITY = ":reactivity"


def find_module(project: Project, importer: str, spec: str) -> str | Expr:
    if spec == AUTO_IMPORTS:
        manifests = map(project.config, _nearest(project, dirname(importer), ("package.json",)))
        is_on = any(re.search('"(nuxt|unplugin-auto-import)"', each or "") for each in manifests)
        return space(AUTO_IMPORTS if is_on else "")
    if found := project.cached(_find, dirname(importer), spec):
        return found
    return "/reactivity.ts" if spec in (REACTIVITY, "vue", "svelte/store") else OUTSIDE


def _find(project: Project, folder: str, spec: str) -> str | None:
    if spec.startswith("."):
        path = join(folder, spec)
        return _file_at(project, path) or _in_package(project, _clean(path), ".")
    if spec.startswith("node:"):
        return None
    return _first_file(project, _aliased(project, folder, spec)) or _in_workspace(project, spec)


def _clean(path: str) -> str:
    path = normpath(path)
    return "" if path == "." else path


def _file_at(project: Project, path: str) -> str | None:
    is_folder = path.endswith(("/", "."))
    path = _clean(path)
    stem, dot, suffix = path.rpartition(".")
    candidates = [stem + source for source in _SOURCES_OF.get(dot + suffix, ())]
    if dot + suffix in _SUFFIXES:
        candidates += [path, f"{stem}.d.ts"]
    elif dot + suffix in _COMPONENTS:
        candidates.append(path)
    if not is_folder:
        candidates += [path + suffix for suffix in _SUFFIXES]
    candidates += [join(path, f"index{suffix}") for suffix in _SUFFIXES]
    candidates += [f"{path}.vue", join(path, "index.vue")]
    return next(filter(project.has_file, candidates), None)


def _first_file(project: Project, paths: Iterable[str]) -> str | None:
    return next(filter(None, (_file_at(project, path) for path in paths)), None)


def _read(project: Project, path: str) -> dict[str, Any]:
    try:
        return _table(parse_json(project.config(path) or ""))
    except (ValueError, RecursionError):
        return {}


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _strings(value: object) -> Iterator[str]:
    """The strings in a value, however deeply it nests them in conditions and fallbacks."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def _mapped(patterns: dict[str, Any], spec: str) -> list[str]:
    """The targets of the pattern that fits `spec` best."""
    if spec in patterns:
        return list(_strings(patterns[spec]))
    for pattern in sorted(patterns, key=lambda pattern: -pattern.find("*")):
        start, star, end = pattern.partition("*")
        if star and spec.startswith(start) and spec.endswith(end):
            middle = spec[len(start) :].removesuffix(end)
            return [target.replace("*", middle) for target in _strings(patterns[pattern])]
    return []


def _nearest(project: Project, folder: str, names: tuple[str, ...]) -> Iterator[str]:
    while True:
        yield from filter(project.has_file, (join(folder, name) for name in names))
        if not folder:
            return
        folder = dirname(folder)


def _aliased(project: Project, folder: str, spec: str) -> Iterator[str]:
    if spec.startswith("#") and (path := next(_nearest(project, folder, ("package.json",)), None)):
        for target in _mapped(_table(project.cached(_read, path).get("imports")), spec):
            yield from _with_source(dirname(path), target)
    for nearest in _nearest(project, folder, ("tsconfig.json", "jsconfig.json")):
        for path in (nearest, *_referenced(project, nearest)):
            options = project.cached(_options, path, 0)
            base = options.get("baseUrl", options.get("folder of paths", ""))
            yield from (join(base, target) for target in _mapped(options.get("paths", {}), spec))
            if "baseUrl" in options:
                yield join(base, spec)
    for bases, patterns in project.cached(_bundler_aliases):
        if f"{folder}/".startswith(join(bases[-1], "")):
            yield from (join(base, path) for path in _mapped(patterns, spec) for base in bases)
    if targets := _mapped(_BUILT_IN_ALIASES, spec):
        package = dirname(next(_nearest(project, folder, ("package.json",)), ""))
        above_source = f"/{folder}/".rpartition("/src/")[0][1:]
        yield from (join(base, each) for base in (package, above_source) for each in targets)


def _bundler_aliases(project: Project) -> list[tuple[list[str], dict[str, Any]]]:
    """The folders from which aliases may start, and those aliases, the deepest folder first."""
    by_folder: dict[str, dict[str, list[str]]] = {}
    for path, (_, (pattern, target)) in project.published("typescript", ALIASES, ALIASES):
        by_folder.setdefault(dirname(path), {}).setdefault(pattern, []).append(target)
    return [
        ([folder, dirname(folder)] if basename(folder) in _CONFIG_FOLDERS else [folder], patterns)
        for folder, patterns in sorted(by_folder.items(), reverse=True)
    ]


def _referenced(project: Project, path: str) -> list[str]:
    """Vite's layout: tsconfig.json only points at the files beside it that hold the options."""
    targets = _strings(project.cached(_read, path).get("references"))
    paths = [_clean(join(dirname(path), target)) for target in targets if target.endswith(".json")]
    return [other for other in paths if dirname(other) == dirname(path)]


def _options(project: Project, path: str, depth: int) -> dict[str, Any]:
    """A tsconfig's `baseUrl` and `paths`, its own or inherited."""
    config = project.cached(_read, path)
    options: dict[str, Any] = {}
    for parent in _strings(config.get("extends")) if depth < _MAX_EXTENDS else ():
        package, rest = _split(project, parent)
        found = join(dirname(path), parent) if package is None else join(package, rest)
        found = _clean(found).removesuffix(".json") + ".json"
        options |= project.cached(_options, found, depth + 1)
    own = _table(config.get("compilerOptions"))
    if isinstance(own.get("baseUrl"), str):
        options["baseUrl"] = _clean(join(dirname(path), own["baseUrl"]))
    if "paths" in own:
        options |= {"paths": _table(own["paths"]), "folder of paths": dirname(path)}
    return options


def _packages(project: Project) -> dict[str, str | None]:
    """The folder of each package by its name. None for a name that several have."""
    folders: dict[str, str | None] = {}
    for path in project.files_named("package.json"):
        name = project.cached(_read, path).get("name")
        if isinstance(name, str):
            folders[name] = None if name in folders else dirname(path)
    return folders


def _split(project: Project, spec: str) -> tuple[str | None, str]:
    """The folder of the package that `spec` begins with, and the path within it."""
    parts = spec.split("/")
    length = 2 if spec.startswith("@") else 1
    return project.cached(_packages).get("/".join(parts[:length])), "/".join([".", *parts[length:]])


def _in_workspace(project: Project, spec: str) -> str | None:
    folder, path = _split(project, spec)
    if folder is None:
        return None
    guesses = (join(folder, "src", path), join(folder, path))
    return _in_package(project, folder, path) or _first_file(project, guesses)


def _in_package(project: Project, folder: str, path: str) -> str | None:
    manifest = project.cached(_read, join(folder, "package.json"))
    exports = manifest.get("exports")
    if not any(key.startswith(".") for key in _table(exports)):
        exports = {".": exports}
    targets = _mapped(_table(exports), path)
    if path == ".":
        targets += _strings([manifest.get(key) for key in ("source", "module", "main", "types")])
    # Declarations only describe the code, so they come last.
    targets.sort(key=lambda target: ".d." in target)
    return _first_file(project, (p for target in targets for p in _with_source(folder, target)))


def _with_source(folder: str, target: str) -> list[str]:
    """A package points at its build, which is rarely checked in: try the source of that first."""
    steps = _BUILT_SUFFIX.sub("", _clean(target)).split("/")
    built = len(list(takewhile(_BUILD_FOLDERS.__contains__, steps[:-1])))
    # `dist/lib/money.js` is built from `src/money.ts`, `src/lib/money.ts` or `lib/money.ts`.
    sources = [join(folder, "src", *steps[count:]) for count in range(built, -1, -1)]
    if not built or steps[0] == "src":
        return [join(folder, target), *sources]
    return [
        *sources,
        join(folder, target),
        join(folder, *steps[1:]),
        join(folder, "src/lib", *steps[built:]),
    ]
