"""C#. A namespace is a space, and so is a partial class."""

import tree_sitter_c_sharp

from ..base import Language
from .declarations import CSharp

LANGUAGE = Language(
    family="csharp",
    grammar=lambda path: tree_sitter_c_sharp.language(),
    extract=CSharp.extract,
    overloads=True,
    extensions=True,
    builtins=frozenset({"nameof"}),
    prelude="csharp/prelude.cs.txt",
    capitals_are_classes=False,
)
