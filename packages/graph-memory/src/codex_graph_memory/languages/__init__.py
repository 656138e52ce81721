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
    "ipynb": ("notebook", "notebook"),
    "ts": ("typescript", "typescript"),
    "mts": ("typescript", "typescript"),
    "cts": ("typescript", "typescript"),
    "tsx": ("typescript", "typescript"),
    "js": ("javascript", "typescript"),
    "mjs": ("javascript", "typescript"),
    "cjs": ("javascript", "typescript"),
    "jsx": ("javascript", "typescript"),
    **{kind: (kind, f"components.{kind}") for kind in ("vue", "svelte", "astro")},
    "go": ("go", "go"),
    "rs": ("rust", "rust"),
    "java": ("java", "java"),
    "kt": ("kotlin", "kotlin"),
    "kts": ("kotlin", "kotlin"),
    "swift": ("swift", "swift"),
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
    {"mdx", "pyx", "pxd", "coffee"}
    | {"scala", "groovy", "clj", "cljs", "m", "mm", "cu", "dart", "lua", "zig", "fs", "vb"}
    | {"ex", "exs", "erl", "hs", "ml", "pl", "pm", "r", "R", "jl", "nim", "elm"}
    | {"erb", "haml", "slim", "ejs", "hbs", "pug", "njk", "twig", "mako", "liquid"}
    | {"jsp", "ftl", "cshtml", "razor", "xaml", "templ", "gohtml"}
)

# The suffix that a script without one would have, by the program that its first line names.
_INTERPRETERS = {
    **dict.fromkeys(("python", "pypy", "uv", "pipx"), "py"),
    **dict.fromkeys(("node", "nodejs", "zx"), "js"),
    **dict.fromkeys(("deno", "bun", "tsx", "ts-node"), "ts"),
    "ruby": "rb",
    "php": "php",
}

# The grammar of each language. A platform may have no wheel of one.
GRAMMARS = {
    **dict.fromkeys(("python", "notebook"), "python"),
    **dict.fromkeys(("typescript", "javascript", "vue", "svelte", "astro"), "typescript"),
    **{name: name for name in ("go", "rust", "java", "kotlin", "swift", "c", "ruby", "php")},
    "c++": "cpp",
    "c#": "c_sharp",
}

# Files that `find_module` may read. A change to one redoes the files that read it.
CONFIG_NAMES = {"package.json", "pyproject.toml", "go.mod", "Cargo.toml"}


def language_name(path: str) -> str | None:
    stem, _, suffix = path.rpartition(".")
    return SUFFIXES[suffix][0] if stem and suffix in SUFFIXES else None


def is_unsupported(name: str) -> bool:
    stem, _, suffix = name.rpartition(".")
    return bool(stem) and suffix in UNSUPPORTED_SUFFIXES


def is_config(name: str) -> bool:
    if name.endswith(".json") and name.startswith(("tsconfig", "jsconfig")):
        return True
    return name in CONFIG_NAMES


def suffix_of(path: str, source: bytes = b"") -> str:
    """A file's suffix. For a script without one, that of the program which runs it, if known."""
    _, dot, suffix = path.rpartition("/")[2].rpartition(".")
    if dot or not source.startswith(b"#!"):
        return suffix if dot else ""
    words = source[2:200].partition(b"\n")[0].decode(errors="replace").split()
    programs = (word.rpartition("/")[2].rstrip("0123456789.") for word in words)
    return next(filter(None, map(_INTERPRETERS.get, programs)), "")


def language_for(suffix: str) -> Language:
    from importlib import import_module

    language: Language = import_module(f"{__name__}.{SUFFIXES[suffix][1]}").LANGUAGE
    return language


def missing_grammars() -> dict[str, list[str]]:
    """Each grammar's package that is not installed, with the languages that it leaves out."""
    from importlib.util import find_spec

    missing: dict[str, list[str]] = {}
    for language, grammar in GRAMMARS.items():
        lacking = [
            name for name in ("tree_sitter", f"tree_sitter_{grammar}") if not find_spec(name)
        ]
        if lacking:
            missing.setdefault(lacking[0].replace("_", "-"), []).append(language)
    return missing


def describe_missing_grammars() -> str:
    if not (missing := missing_grammars()):
        return ""
    languages = ", ".join(name for names in missing.values() for name in names)
    return (
        f"These languages are left out, for lack of {', '.join(missing)}: {languages}. Where a "
        "package has no wheel, install a C compiler and Python's headers, then graph-memory again."
    )
