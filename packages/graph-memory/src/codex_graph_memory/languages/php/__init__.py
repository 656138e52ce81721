"""PHP. A namespace is a space, and the file alone says what each name's full form is."""

from __future__ import annotations

import posixpath

import tree_sitter_php

from ...expressions import OUTSIDE, Expr
from ..base import Language, Project
from .declarations import Php


def find_module(project: Project, importer: str, spec: str) -> str | Expr:
    for folder in (posixpath.dirname(importer), ""):
        if project.has_file(path := posixpath.normpath(posixpath.join(folder, spec))):
            return path
    return OUTSIDE


LANGUAGE = Language(
    family="php",
    grammar=lambda path: tree_sitter_php.language_php(),
    extract=Php.extract,
    find_module=find_module,
    capitals_are_classes=False,
)
