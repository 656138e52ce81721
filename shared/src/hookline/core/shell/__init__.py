"""A parser for Bash commands. Nothing here runs a command or touches a file.

`calls(source, cwd)` lists the simple commands, and is enough for most callers.
`parse(source)` gives the whole tree, whose classes are described in `nodes`.
PowerShell has a module of its own, `powershell`.
"""

from .nodes import (
    Arithmetic,
    Array,
    Assignment,
    Command,
    Compound,
    Parameter,
    Part,
    Pipeline,
    Redirect,
    Script,
    Substitution,
    Text,
    Word,
)
from .parser import (
    MAX_BYTES,
    MAX_DEPTH,
    ShellBudgetError,
    ShellError,
    ShellLimitError,
    ShellSyntaxError,
    comments,
    parse,
    pipeline_at,
    unescape,
)
from .walk import Call, calls, substitutions

__all__ = [
    "MAX_BYTES",
    "MAX_DEPTH",
    "Arithmetic",
    "Array",
    "Assignment",
    "Call",
    "Command",
    "Compound",
    "Parameter",
    "Part",
    "Pipeline",
    "Redirect",
    "Script",
    "ShellBudgetError",
    "ShellError",
    "ShellLimitError",
    "ShellSyntaxError",
    "Substitution",
    "Text",
    "Word",
    "calls",
    "comments",
    "parse",
    "pipeline_at",
    "substitutions",
    "unescape",
]
