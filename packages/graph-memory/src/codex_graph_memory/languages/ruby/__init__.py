"""Ruby. Any file may reopen a class or module, so each is a space."""

from __future__ import annotations

import posixpath

import tree_sitter_ruby

from ...expressions import OUTSIDE, Expr
from ..base import Language, Project, nearest
from .definitions import Ruby

_BUILTINS = """Array Float Hash Integer String abort at_exit binding block_given? caller catch
    define_method eval exit fail format freeze instance_variable_get instance_variable_set is_a?
    lambda loop p print private private_constant proc protected public public_send puts raise rand
    respond_to? send sleep sprintf system throw warn"""


def find_module(project: Project, importer: str, spec: str) -> str | Expr:
    """`require` searches a path that is set at run time. By custom it has `lib` and the tests."""
    name = spec.removesuffix(".rb") + ".rb"
    if name.startswith("./"):
        path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
        return path if project.has_file(path) else OUTSIDE
    endings = tuple(f"/{folder}/{name}" for folder in ("lib", "test", "spec"))
    named = project.files_named(posixpath.basename(name))
    found = nearest(importer, [p for p in named if p == name or f"/{p}".endswith(endings)])
    return found[0] if len(found) == 1 else OUTSIDE


LANGUAGE = Language(
    family="ruby",
    grammar=lambda path: tree_sitter_ruby.language(),
    extract=Ruby.extract,
    find_module=find_module,
    builtins=frozenset(_BUILTINS.split()),
    capitals_are_classes=False,
    statics_apart=True,
)
