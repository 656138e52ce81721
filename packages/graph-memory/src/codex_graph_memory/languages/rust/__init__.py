"""Rust. A module is a file or a namespace in one. Types, values and macros have their own names."""

import tree_sitter_rust

from ..base import Language
from .items import Rust
from .modules import find_module

LANGUAGE = Language(
    family="rust",
    grammar=lambda path: tree_sitter_rust.language(),
    extract=Rust.extract,
    find_module=find_module,
    overloads=True,  # two traits may each give a type a method of one name
    extensions=True,
    builtins=frozenset({"drop"}),
    prelude="rust/prelude.rs.txt",
    capitals_are_classes=False,
)
