"""From a file's text to its facts."""

from __future__ import annotations

from functools import cache

import tree_sitter

from . import frameworks, languages
from .facts import Facts


def parse(suffix: str, source: bytes) -> tree_sitter.Node:
    return _parser(suffix).parse(source).root_node


def extract(path: str, source: bytes) -> Facts:
    """The facts in UTF-8 `source`."""
    suffix = languages.suffix_of(path, source)
    language, facts = languages.language_for(suffix), Facts(path, source)
    if language.grammar is None:
        facts.later(language.extract, facts, None)
        facts.run_deferred()
        return facts
    root = parse(suffix, source)
    if root.has_error and language.preprocess:
        root = min(root, parse(suffix, language.preprocess(source)), key=_bytes_in_error)
    if root.has_error and language.other_suffix:
        root = min(root, parse(language.other_suffix, source), key=_bytes_in_error)
    facts.has_errors = root.has_error
    rules = frameworks.rules_for("" if facts.is_prelude else language.family)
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
    grammar = languages.language_for(suffix).grammar
    assert grammar is not None
    return tree_sitter.Parser(tree_sitter.Language(grammar(f"file.{suffix}")))
