"""`log`, and the commands that overrule a denial: `allow-once`, `allow` and `trust`."""

import json
import os
import time
from difflib import get_close_matches
from typing import Any

import click

from .._hookline.core.errors import HooklineError
from .._hookline.core.project import find_project
from ..guard import denials
from ..guard.denials import read_log
from ..rules import layers, stored
from ..rules.catalog import RULES
from ..rules.trust import loosening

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
    denials.grant(denial["key"])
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


def refuse_agents() -> None:
    """A second lock, for when the command is hidden in a script that the guard cannot read."""
    if os.environ.get("CODEX_TOOL_CALL_ID"):
        raise HooklineError("Only the user can loosen the gate; ask them to run this themselves.")


@click.command()
@click.argument("rule")
@click.option("--here", is_flag=True, help="In this project and its worktrees.")
@click.option("--everywhere", is_flag=True, help="In every project.")
@click.option("--revoke", is_flag=True, help="Take the exception back.")
def allow(rule: str, here: bool, everywhere: bool, revoke: bool) -> None:
    """Switch one rule off until further notice."""
    from ..rules.editing import switch_rule

    if here == everywhere:
        raise click.UsageError("give either --here or --everywhere")
    if rule not in RULES:
        close = get_close_matches(rule, RULES, 1)
        hint = f"did you mean {close[0]}?" if close else "`safety-gate rules` lists them."
        raise HooklineError(f"There is no rule {rule}; {hint}")
    if not revoke:
        refuse_agents()
    project = find_project()
    switch_rule(rule, project if here else None, off=not revoke)
    place = f"in {project.main_root}" if here else "everywhere"
    if not revoke:
        click.echo(f"Calls that {RULES[rule].harm} are now allowed {place}. --revoke undoes this.")
    elif layers.load(project).is_off(rule):
        click.echo(f"{rule} is still off here, through another entry; see `safety-gate rules`.")
    else:
        click.echo(f"{rule} is on {place}.")


@click.command()
@click.option("--revoke", is_flag=True, help="Let it only tighten again.")
def trust(revoke: bool) -> None:
    """Accept what this project's rules file loosens at present."""
    from ..rules.editing import set_trust

    if not revoke:
        refuse_agents()
    project = find_project()
    path = layers.project_file(project.root)
    lines = [line for line, _, _ in loosening(stored.read(path, project)[0], project.root)]
    set_trust(project, None if revoke else lines)
    if revoke:
        click.echo(f"{path} can only tighten the gate.")
    elif lines:
        click.echo("\n  ".join([f"These entries of {path} now count:", *lines]))
        click.echo("Any that are added later count only after another `safety-gate trust`.")
    else:
        click.echo(f"Nothing in {path} loosens the gate. Run this again once something does.")
