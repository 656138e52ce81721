"""Which files are indexed, and by which module. Importing this loads no grammar."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .base import Language

# Suffix: the language's name, and the module here whose `LANGUAGE` reads it.
SUFFIXES = {
    "py": ("python", "python"),
    "pyi": ("python", "python"),
    "pyw": ("python", "python"),
    "ts": ("typescript", "typescript"),
    "mts": ("typescript", "typescript"),
    "cts": ("typescript", "typescript"),
    "tsx": ("typescript", "typescript"),
    "js": ("javascript", "typescript"),
    "mjs": ("javascript", "typescript"),
    "cjs": ("javascript", "typescript"),
    "jsx": ("javascript", "typescript"),
    "go": ("go", "go"),
    "rs": ("rust", "rust"),
    "java": ("java", "java"),
    "c": ("c", "c"),
    "h": ("c", "c"),
    "cc": ("c++", "c"),
    "cpp": ("c++", "c"),
    "cxx": ("c++", "c"),
    "hh": ("c++", "c"),
    "hpp": ("c++", "c"),
    "hxx": ("c++", "c"),
    "cs": ("c#", "csharp"),
    "rb": ("ruby", "ruby"),
    "rake": ("ruby", "ruby"),
    "php": ("php", "php"),
    **dict.fromkeys(("html", "jinja", "jinja2", "j2"), ("template", "template")),
}

# Source files that may use the project's code, in languages that no module reads.
UNSUPPORTED_SUFFIXES = frozenset(
    {"vue", "svelte", "astro", "ipynb", "kt", "kts", "swift", "mdx", "pyx", "pxd", "coffee"}
    | {"scala", "groovy", "clj", "cljs", "m", "mm", "cu", "dart", "lua", "zig", "fs", "vb"}
    | {"ex", "exs", "erl", "hs", "ml", "pl", "pm", "r", "R", "jl", "nim", "elm"}
    | {"erb", "haml", "slim", "ejs", "hbs", "pug", "njk", "twig", "mako", "liquid"}
    | {"jsp", "ftl", "cshtml", "razor", "xaml", "templ", "gohtml"}
)

# Files that `find_module` may read. A change to one redoes the files that read it.
CONFIG_NAMES = {"package.json", "pyproject.toml", "go.mod", "Cargo.toml"}


def language_name(path: str) -> str | None:
    stem, _, suffix = path.rpartition(".")
    return SUFFIXES[suffix][0] if stem and suffix in SUFFIXES else None


def is_unsupported(name: str) -> bool:
    stem, _, suffix = name.rpartition(".")
    return bool(stem) and suffix in UNSUPPORTED_SUFFIXES and suffix not in SUFFIXES


def is_config(name: str) -> bool:
    if name.endswith(".json") and name.startswith(("tsconfig", "jsconfig")):
        return True
    return name in CONFIG_NAMES


def language_of(path: str) -> Language:
    from importlib import import_module

    module = SUFFIXES[path.rpartition(".")[2]][1]
    language: Language = import_module(f"{__name__}.{module}").LANGUAGE
    return language
