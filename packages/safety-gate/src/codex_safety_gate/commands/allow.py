"""`log`, and the commands that overrule a denial: `allow-once`, `allow` and `trust`."""

import os
import re
import time
from difflib import get_close_matches
from typing import Any

import click

from .._hookline.core.errors import HooklineError
from .._hookline.core.project import Project, find_project, is_within
from .._hookline.core.terminal import echo_json
from ..guard import denials
from ..guard.denials import read_log
from ..policy import exceptions
from ..rules import layers, stored
from ..rules.catalog import RULES
from ..rules.trust import loosening
from .caller import refuse_agents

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
        echo_json(public)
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
    click.echo("Ask Codex to try it again.")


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


@click.command()
@click.argument("name", metavar="CODE|RULE")
@click.option("--command", is_flag=True, help="Only this exact call. The default for a code.")
@click.option("--path", is_flag=True, help="Only the file or folder that the denial was about.")
@click.option("--session", is_flag=True, help="Only in the session that was denied.")
@click.option("--here", is_flag=True, help="The whole rule, in this project and its worktrees.")
@click.option("--everywhere", is_flag=True, help="The whole rule, in every project.")
@click.option("--revoke", is_flag=True, help="Take the exception back.")
def allow(
    name: str, command: bool, path: bool, session: bool, here: bool, everywhere: bool, revoke: bool
) -> None:
    """Make an exception until further notice, from a denial's code or for a whole rule.

    --session goes with --command or --path, or alone covers the denial's rule.
    """
    if not revoke:
        refuse_agents()
    name = name.strip(" `.").lower()
    is_code = re.fullmatch(r"[0-9a-f]{8,32}", name) is not None
    if not is_code and name not in RULES:
        close = get_close_matches(name, RULES, 1)
        hint = f"did you mean {close[0]}?" if close else "`safety-gate rules` lists them."
        raise HooklineError(f"There is no rule {name}; {hint}")
    is_narrow = command or path or session
    if not is_code and is_narrow:
        raise click.UsageError("--command, --path and --session need a denial's code, not a rule")
    if (here and everywhere) or not (is_code or here or everywhere) or (is_narrow and everywhere):
        raise click.UsageError("give either --here or --everywhere, or narrow a code without them")
    if is_narrow or not (here or everywhere):
        if revoke:
            _revoke_narrow(name)
        else:
            _allow_narrow(find_denial(name), command or not is_narrow, path, session)
    elif is_code:
        denial = find_denial(name)
        _switch(denial["rule"], _project_of(denial), here, revoke)
    else:
        _switch(name, find_project(), here, revoke)


def _project_of(denial: dict[str, Any]) -> Project:
    """The user's terminal may be anywhere, and the project may have moved."""
    for project in (find_project(denial["project"]), find_project()):
        if project.key == denial.get("project_key", project.key):
            return project
    raise HooklineError(f"The project is no longer at {denial['project']}; run this inside it.")


def _allow_narrow(denial: dict[str, Any], command: bool, path: bool, session: bool) -> None:
    if "call_key" not in denial:
        raise HooklineError("This denial is from an earlier release; let the call be denied again.")
    project, place = _project_of(denial), denial["path"]
    is_too_wide = is_within(project.root, os.path.normpath(os.path.join(project.root, place)))
    if path and is_too_wide:
        raise HooklineError("This denial is not about one file or folder; use --command instead.")
    grant = {
        "code": denial["code"],
        "rule": denial["rule"],
        "call": denial["call_key"] * command,
        "command": " ".join(denial["command"].split())[:200] * command,
        "path": place * path,
        "session": denial["session"] * session,
    }
    if session and not grant["session"]:
        raise HooklineError("This denial names no session; use --command instead.")
    exceptions.add(project.key, grant)
    click.echo(f"{exceptions.describe(grant)}.")
    click.echo(f"To take it back: safety-gate allow {denial['code']} --revoke")


def _revoke_narrow(code: str) -> None:
    keys = [entry.get("project_key") for entry in read_log() if entry["code"] == code[:8]]
    keys = [*dict.fromkeys(filter(None, [find_project().key, *keys]))]
    if not sum(exceptions.revoke(str(key), code[:8]) for key in keys):
        raise HooklineError(f"No exception has the code {code}; `safety-gate rules` lists them.")
    click.echo(f"The exception {code} is gone.")


def _switch(rule: str, project: Project, here: bool, revoke: bool) -> None:
    from ..rules.editing import switch_rule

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
