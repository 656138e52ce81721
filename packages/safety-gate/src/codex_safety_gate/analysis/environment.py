"""Secrets among the shell's variables, and the commands that list them."""

from __future__ import annotations

import os
import re

from .effects import Effect, FileEffect, Reveal, Target
from .markers import HELD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .state import Shell

_HINTS = ("KEY", "SECRET", "TOKEN", "PASS", "CRED", "AUTH", "_PAT", "DATABASE_URL", "DSN")
# What a server's or a container's environment is taken to hold, for a filter to be tried on.
_USUAL = """SECRET_KEY API_KEY API_TOKEN DB_PASSWORD POSTGRES_PASSWORD MYSQL_PASSWORD DATABASE_URL
    AWS_SECRET_ACCESS_KEY JWT_SECRET"""
# Code that hands the environment, or one variable, straight to a function that prints.
_PRINTED = (
    r"(?:\b(?:p?print|console\.log|puts)[( ]|^)(?:(?:'[^'\n]*'|\"[^\"\n]*\"), ?)?"
    r"(?:(?:dict|json\.dumps|JSON\.stringify)\()*(?:os\.environ|os\.getenv|process\.env|ENV)"
    r"(?:(?:\.get)?[\[(]['\"](\w+)['\"][^\])\n]*[\])]|\.([A-Z_\d]+))?(?:[,)]|$)"
)


def secret_in(shell: Shell, name: str) -> list[Effect]:
    """What showing a variable that the call has not set would do."""
    if shell.environment is None and name in _USUAL.split():
        return [Reveal(f"${name}", is_certain=False)]
    value = os.environ.get(name)
    if not any(hint in name.upper() for hint in _HINTS) and "@" not in (value or ""):
        return []
    if value is not None:
        return [Reveal(f"${name}")] if _is_secret(name, value) else []
    effects: list[Effect] = [FileEffect("read", Target(path)) for path in shell.sourced]
    if name.isupper() and _is_secret_name(name):
        # The user's profile may set it for the model's shell. A secret manager surely does.
        effects.append(Reveal(f"${name}", is_certain=shell.environment is None))
    return effects


def _is_secret(name: str, value: str) -> bool:
    from .._hookline.core.known_secrets import secrets_in_variable

    return bool(secrets_in_variable(name, value))


def _is_secret_name(name: str) -> bool:
    from .._hookline.core.known_secrets import is_secret_name

    return is_secret_name(name)


def print_from_code(shell: Shell, code: str) -> None:
    """`python -c 'print(os.environ)'` and its relatives."""
    if "env" not in code.lower():
        return
    for in_quotes, attribute in re.findall(_PRINTED, code[:20_000]):
        if name := in_quotes or attribute:
            shell.trace.show(shell.value(name))
        else:
            list_variables(shell)


def list_variables(shell: Shell, keeps: Callable[[str], bool] | None = None) -> None:
    """`env`, `set` or `export -p`. `keeps` chooses variables by their names."""
    shell.touch("read", *shell.sourced)
    own = shell.variables
    if shell.environment is None:
        lines = [f"{name}=" for name in _USUAL.split()]
    else:
        inherited = [pair for pair in shell.environment.items() if pair[0] not in own]
        lines = [f"{name}={value}" for name, value in inherited if _is_secret(name, value)]
    lines += [f"{name}=" for name in own if HELD in shell.value(name) and _is_secret_name(name)]
    lines = [line for line in lines if not keeps or keeps(line.partition("=")[0])]
    if lines:
        shell.trace.effects.append(Reveal("the environment", lines=lines))
