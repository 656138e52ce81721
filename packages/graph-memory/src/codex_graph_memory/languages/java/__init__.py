"""Java. A package is a space. Types, variables and methods each have their own set of names."""

import tree_sitter_java

from ..base import Language
from .declarations import Java

LANGUAGE = Language(
    family="java",
    grammar=lambda path: tree_sitter_java.language(),
    extract=Java.extract,
    overloads=True,
    prelude="java/prelude.java.txt",
    capitals_are_classes=False,
)
