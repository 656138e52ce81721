"""From a file's text to its facts."""

from __future__ import annotations

from functools import cache

import tree_sitter

from . import frameworks, languages
from .facts import Facts


def parse(path: str, source: bytes) -> tree_sitter.Node:
    return _parser(path.rpartition(".")[2]).parse(source).root_node


def extract(path: str, source: bytes) -> Facts:
    """The facts in UTF-8 `source`."""
    language, facts = languages.language_of(path), Facts(path, source)
    if language.grammar is None:
        facts.later(language.extract, facts, None)
        facts.run_deferred()
        return facts
    root = parse(path, source)
    if root.has_error and language.preprocess:
        root = min(root, parse(path, language.preprocess(source)), key=_bytes_in_error)
    facts.has_errors = root.has_error
    rules = frameworks.rules_for(language.family, facts)
    facts.call_rules = rules.calls
    facts.later(language.extract, facts, root)
    facts.run_deferred()
    facts.later(rules.apply, facts, root)
    facts.run_deferred()
    return facts


def _bytes_in_error(root: tree_sitter.Node) -> int:
    total, waiting = 0, [root]
    for node in waiting:
        if node.is_error or node.is_missing:
            total += 1 + node.end_byte - node.start_byte
        else:
            waiting += [child for child in node.children if child.has_error]
    return total


@cache
def _parser(suffix: str) -> tree_sitter.Parser:
    path = f"file.{suffix}"
    grammar = languages.language_of(path).grammar
    assert grammar is not None
    return tree_sitter.Parser(tree_sitter.Language(grammar(path)))
