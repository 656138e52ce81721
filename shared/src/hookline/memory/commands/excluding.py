"""Commands that choose which projects have memory. They hold for both memory packages."""

import click

from ...core.errors import HooklineError
from ...core.project import Project, find_project
from ..exclusion import Rules, naming
from .options import FOLDER, current_profile

_folder = click.argument("folder", metavar="[DIR]", type=FOLDER, default=".")


@click.command()
@_folder
@click.option("--list", "only_list", is_flag=True, help="Show the rules and change nothing.")
def exclude(folder: str, only_list: bool) -> None:
    """Stop all capture, recall and requests in a project, or in every project below a folder."""
    rules, project = Rules(), find_project(folder)
    if only_list:
        _print_rules(rules)
        return
    rules.change(excluded=_with(rules.current["excluded"], project))
    click.echo(f"Excluded {project.main_root}.")
    click.echo(f"What is stored stays until you run `{current_profile().name} forget --all` there.")


@click.command()
@_folder
def include(folder: str) -> None:
    """Undo `exclude`, and put the project or folder on the allowlist."""
    rules, project = Rules(), find_project(folder)
    excluded = [each for each in rules.current["excluded"] if each not in _names(project)]
    if above := naming(excluded, project):
        raise HooklineError(f"{project.root} lies in {above[0]}; include that folder first.")
    rules.change(excluded=excluded, included=_with(rules.current["included"], project))
    click.echo(f"Included {project.main_root}.")


@click.command()
@click.argument("state", type=click.Choice(["on", "off"]), required=False)
def allowlist(state: str | None) -> None:
    """When on, only the projects named with `include` have memory."""
    rules = Rules()
    if state:
        rules.change(allowlist=state == "on")
    _print_rules(rules)


def _names(project: Project) -> list[str]:
    """The remote covers other clones, and the folder covers a change of remote."""
    return [project.main_root, project.id]


def _with(places: list[str], project: Project) -> list[str]:
    return list(dict.fromkeys([*places, *_names(project)]))


def _print_rules(rules: Rules) -> None:
    click.echo(f"The allowlist is {'on' if rules.current['allowlist'] else 'off'}.")
    for key in ("included", "excluded"):
        for place in rules.current[key]:
            click.echo(f"{key}  {place}")
