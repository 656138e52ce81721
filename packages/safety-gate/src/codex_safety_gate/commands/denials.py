"""`log` and `allow-once`."""

import json
import time
from typing import Any

import click

from .._hookline.core.errors import HooklineError
from .._hookline.core.project import find_project
from ..guard import allowances
from ..guard.denials import read_log
from .loosening import refuse_agents

_PUBLIC = ("time", "code", "rule", "subject", "project", "cwd", "command")


@click.command()
@click.option("-n", "--limit", type=click.IntRange(1), default=20, help="How many to list (20).")
@click.option("--here", is_flag=True, help="Only those in this project.")
@click.option("--json", "as_json", is_flag=True, help="Print them as JSON.")
def log(limit: int, here: bool, as_json: bool) -> None:
    """List the latest denials, with secrets masked."""
    roots = find_project().worktrees()
    entries = [entry for entry in read_log() if not here or entry["project"] in roots][-limit:]
    if as_json:
        public = [{key: entry[key] for key in _PUBLIC} for entry in entries]
        click.echo(json.dumps(public, indent=2, ensure_ascii=False))
    else:
        click.echo("\n".join(map(_lines, entries)) or "Nothing has been denied.")


def _lines(entry: dict[str, Any]) -> str:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(entry["time"]))
    indented = entry["command"].replace("\n", "\n    ")
    return f"{when}  {entry['code']}  {entry['rule']}  {entry['cwd']}\n    {indented}"


@click.command("allow-once")
@click.argument("code")
def allow_once(code: str) -> None:
    """Let the denied call with this code through, once."""
    refuse_agents()
    denial = find_denial(code)
    allowances.grant(denial["key"])
    click.echo(f"{_lines(denial)}\nThis exact call may run once within the next hour.")


def find_denial(code: str) -> dict[str, Any]:
    """The one call that has this code. A longer start of its key also names it."""
    code = code.strip(" `.").lower()
    found = {
        entry["key"]: entry
        for entry in read_log()
        if code == entry["code"] or (len(code) > 8 and entry["key"].startswith(code))
    }
    if not found:
        raise HooklineError(f"No denial has the code {code}; `safety-gate log` lists them.")
    if len(found) > 1:
        calls = "\n".join(_lines(entry | {"code": key}) for key, entry in found.items())
        raise HooklineError(
            f"The code {code} fits {len(found)} calls, so nothing was allowed. "
            f"Give the long code of the one that you mean:\n{calls}"
        )
    return found.popitem()[1]
