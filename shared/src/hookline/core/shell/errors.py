"""Why a command has no syntax tree, and the limits on what is parsed."""

from ..errors import HooklineError

MAX_BYTES = 1024 * 1024
MAX_DEPTH = 100


class ShellError(HooklineError):
    """The command could not be parsed."""


class ShellSyntaxError(ShellError):
    """The command is not valid Bash."""


class ShellBudgetError(ShellError):
    """The command needs more steps than its caller allowed."""


class ShellLimitError(ShellError):
    """The command is longer than MAX_BYTES or nested deeper than MAX_DEPTH."""
