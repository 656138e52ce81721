"""The subcommands of a memory package, and the options that they have in common."""

import sys

import click

from ...core.errors import HooklineError
from ...core.project import Project, find_project
from ..profile import Profile

FOLDER = click.Path(exists=True, file_okay=False)

project_option = click.option(
    "--project",
    metavar="DIR",
    type=FOLDER,
    default=".",
    callback=lambda context, parameter, folder: find_project(folder),
    help="A folder of the project.  [default: the current one]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def optional_project(folder: str | None) -> Project | None:
    return find_project(folder) if folder else None


def current_profile() -> Profile:
    profile: Profile = click.get_current_context().obj.resolve("profile:PROFILE")
    return profile


def confirm(question: str, *, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise HooklineError(f"{question} There is no terminal to ask at, so add --yes.")
    click.confirm(question, abort=True)
