"""`allow` and `trust`, which write to the user's rules file."""

import os
from difflib import get_close_matches

import click

from .._hookline.core.errors import HooklineError
from .._hookline.core.project import find_project
from ..policy.catalog import RULES
from ..rules import layers, stored
from ..rules.trust import loosening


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
