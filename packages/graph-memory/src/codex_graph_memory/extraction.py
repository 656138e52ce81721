"""From a file's text to its facts."""

from __future__ import annotations

from functools import cache
from pathlib import Path

import tree_sitter

from . import languages
from .facts import Facts
from .resolver.interface import Interface, interface_of


def parse(path: str, source: bytes) -> tree_sitter.Node:
    return _parser(path.rpartition(".")[2]).parse(source).root_node


def extract(path: str, source: bytes) -> Facts:
    """The facts in UTF-8 `source`."""
    root = parse(path, source)
    facts = Facts(path, source)
    facts.has_errors = root.has_error
    facts.later(languages.language_of(path).extract, facts, root)
    facts.run_deferred()
    return facts


@cache
def prelude_interface(path: str) -> Interface:
    source = Path(languages.__file__).parent.joinpath(f"{path[1:]}.txt").read_bytes()
    return interface_of(extract(path, source))


@cache
def _parser(suffix: str) -> tree_sitter.Parser:
    path = f"file.{suffix}"
    return tree_sitter.Parser(tree_sitter.Language(languages.language_of(path).grammar(path)))
