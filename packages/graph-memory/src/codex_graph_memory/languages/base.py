"""What a language module provides, as `LANGUAGE`."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from ..expressions import OUTSIDE, Expr

if TYPE_CHECKING:
    from ..facts import Facts

T = TypeVar("T")


class Unreadable(Exception):
    """Raised by `Language.decode`, with the reason for skipping the file."""


class Project(Protocol):
    """The project's files. Every question is noted, so that a changed answer redoes the asker."""

    def has_file(self, path: str) -> bool:
        """Whether `path` is a source or config file."""

    def has_folder(self, path: str) -> bool:
        """Whether there is a source or config file below `path`."""

    def files_named(self, name: str) -> list[str]:
        """The sorted paths of the source and config files with this base name."""

    def config(self, path: str) -> str | None:
        """The text of a file that `is_config` accepts."""

    def published(self, family: str, space: str, name: str) -> list[tuple[str, Expr]]:
        """What the files publish under a name, each after its file's path."""

    def cached(self, work: Callable[..., T], *arguments: Hashable) -> T:
        """`work(self, *arguments)`, worked out once for all the files that ask."""


def load_grammar(name: str, dialect: str = "") -> object:
    """Only a file that needs a grammar loads it, since it may not be installed."""
    return getattr(import_module(f"tree_sitter_{name}"), f"language_{dialect}".rstrip("_"))()


def nearest(path: str, others: list[str]) -> list[str]:
    """Those of `others` that share the most folders with `path`, or `path` itself."""
    start = path.split("/")
    shared = [_shared_steps(start, other.split("/")) for other in others]
    most = max(shared, default=0)
    return [other for other, count in zip(others, shared, strict=True) if count == most]


def _shared_steps(one: list[str], other: list[str]) -> int:
    steps = enumerate(zip(one, other, strict=False))
    return next((count for count, (a, b) in steps if a != b), min(len(one), len(other)))


def _no_module(project: Project, importer: str, spec: str) -> str | Expr:
    return OUTSIDE


def _no_submodule(project: Project, path: str, name: str) -> str | None:
    return None


def _utf8(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace")


@dataclass(frozen=True)
class Language:
    # Languages of one family share their spaces, as C and C++ do.
    family: str
    # The tree-sitter grammar for a path: what the grammar package's `language()` returns.
    grammar: Callable[[str], object] | None
    # Fills in the facts from the root of the syntax tree, which is None without a grammar.
    extract: Callable[[Facts, Any], None]
    # Gives `module(spec)` its meaning in the importing file: a file's path, or an expression such
    # as `space(...)`, OUTSIDE or UNKNOWN.
    find_module: Callable[[Project, str, str], str | Expr] = _no_module
    # The file that is `name` within the module at a path, for a name that the module lacks.
    find_submodule: Callable[[Project, str, str], str | None] = _no_submodule
    # Whether a wildcard import brings in a name.
    opens_name: Callable[[str], bool] = bool
    # The owner in `Facts.members` whose names importers see. By default, all of the file's.
    exports: str = ""
    # Whether functions of one name are overloads, to be told apart by their arguments.
    overloads: bool = False
    # Whether a function's labels are part of its name, and `Space(TYPE + name)` holds what
    # extensions add to the type of that name, as in Swift.
    labels: bool = False
    # Whether the language calls `Facts.extend`.
    extensions: bool = False
    # Outside generic types whose members are those of their first argument, like Rust's `Box`.
    wrappers: frozenset[str] = frozenset()
    # Names that need no import, so that a call of one is not reported as missing.
    builtins: frozenset[str] = frozenset()
    # Whether calling an outside name with a capital makes an outside object, as in Python.
    capitals_are_classes: bool = True
    # Whether a type implements an interface without saying so, as in Go.
    implicit_interfaces: bool = False
    # Whether the least deeply nested of a type's bases supplies a member, as in Go.
    embeds: bool = False
    # Whether a call must give as many arguments as one of the callee's `signatures` takes.
    counts_arguments: bool = False
    # Whether a class lacks the members of its instances, as in Ruby.
    statics_apart: bool = False
    # Such as "python.pyi": preludes/python.pyi.txt declares the built-in containers in the
    # language itself. Its path as a module is "/python.pyi".
    prelude: str | None = None
    # Tried on a file with syntax errors: rewrites what is valid but beyond the grammar.
    preprocess: Callable[[bytes], bytes] | None = None
    # Tried on a file with syntax errors too: another suffix, whose grammar may read it better.
    other_suffix: str | None = None
    # Gives the code in a file, with each line at its number.
    decode: Callable[[bytes], str] = _utf8
