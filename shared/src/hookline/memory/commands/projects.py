"""Commands that list and merge projects, and choose which have memory. Both packages obey them."""

import os
import sys

import click

from ...core import erasure
from ...core.checkouts import Checkouts
from ...core.errors import HooklineError
from ...core.exclusion import CHECKOUT, Rules, naming
from ...core.project import Project, find_project, known_projects, normalise_remote
from ...core.terminal import echo_json
from ...core.text import one_line, plural
from ..store import FOLDER as STORE_FOLDER
from ..store import Store, open_for_reading
from ..store import projects as stored
from . import FOLDER, confirm, current_profile, json_option

_folder = click.argument("folder", metavar="[DIR]", type=FOLDER, default=".")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def projects(context: click.Context, as_json: bool) -> None:
    """List the projects that have records, or merge two."""
    if context.invoked_subcommand:
        return
    _ = find_project().key  # It may have moved since it was last seen.
    with open_for_reading() as store:
        found = stored.listing(store)
    if as_json:
        echo_json(found)
        return
    for each in found:
        sizes = f"{plural(each['records'], 'record')} in {plural(each['sessions'], 'session')}"
        click.echo(f"{one_line(each['id'])}  {sizes}, last on {each['updated'][:10]}")
        for folder in each["folders"] or ["(no known checkout)"]:
            click.echo(f"  {one_line(folder)}")
    if not found:
        click.echo("Nothing is stored yet.")
    elif not all(each["folders"] for each in found):
        click.echo(f"`{current_profile().name} projects merge ID .` moves one's records here.")


@projects.command()
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="INTO")
@click.option("--yes", is_flag=True, help="Do not ask at a terminal.")
def merge(source: str, target: str, yes: bool) -> None:
    """Move all records of FROM into INTO. Each is an id from the list, or a folder.

    Nothing is sent to a backend by this.
    """
    with Store() as store:
        source, target = _id_of(store, source, is_source=True), _id_of(store, target)
        if source == target:
            raise HooklineError(f"Both name {target}; give two different projects.")
        if not (count := store.count(source)):
            raise HooklineError(f"{source} has no records; `projects` lists those that have.")
        records = plural(count, "record")
        confirm(f"Move {records} of {source} into {target}?", yes=yes or not sys.stdin.isatty())
        stored.move(store, source, target)
    click.echo(f"Moved {records} of {source} into {target}.")


def _id_of(store: Store, name: str, *, is_source: bool = False) -> str:
    """An orphan's id may be the path of a folder that has another id by now."""
    if os.path.isdir(name):
        id = stored.stored_id(store, find_project(name))
        path = os.path.realpath(name)
        return path if is_source and name != "." and store.count(path) else id
    if found := next(filter(store.count, (name, normalise_remote(name))), None):
        return found
    if name in (each.id for each in known_projects()):
        return name
    raise HooklineError(f"{name} is neither a folder nor a project; `projects` lists the ids.")


@click.command()
@_folder
@click.option("--list", "only_list", is_flag=True, help="Show the rules and change nothing.")
def exclude(folder: str, only_list: bool) -> None:
    """Stop all capture, recall and requests in a project, or in every project below a folder."""
    rules, project = Rules(), find_project(folder)
    if only_list:
        _print_rules(rules)
        return
    rules.change(
        excluded=_with(rules.current["excluded"], project),
        included=[each for each in rules.current["included"] if each not in _names(project)],
    )
    click.echo(f"Excluded {project.main_root}.")
    covered = {each.id: each for each in known_projects() if naming(_names(project), each)}
    requests = (erasure.Erasure(each, everything=True) for each in covered.values())
    for line in dict.fromkeys(line for e in requests for line in erasure.send(e, STORE_FOLDER)):
        click.echo(line)
    click.echo(f"What is stored stays until you run `{current_profile().name} forget --all` there.")


@click.command()
@_folder
def include(folder: str) -> None:
    """Undo `exclude`, and put the project or folder on the allowlist."""
    rules, project = Rules(), find_project(folder)
    gone = [root for root in project.former_roots if not os.path.exists(root)]
    lifted = {*_names(project), CHECKOUT + project.key, *gone}
    excluded = [each for each in rules.current["excluded"] if each not in lifted]
    if above := naming(excluded, project):
        raise HooklineError(f"{project.root} lies in {above[0]}; include that folder first.")
    excluded += [CHECKOUT + key for key in _others_excluded_by(rules, project, lifted)]
    rules.change(excluded=excluded, included=_with(rules.current["included"], project))
    click.echo(f"Included {project.main_root}.")


def _others_excluded_by(rules: Rules, project: Project, lifted: set[str]) -> list[str]:
    """The keys of other checkouts that were excluded under a name which this one has now."""
    return [
        entry["key"]
        for entry in Checkouts().current()
        if entry["id"] != project.id
        and entry["key"] != project.key
        and CHECKOUT + entry["key"] not in rules.current["excluded"]
        and lifted.intersection(rules.current["excluded"])
        & {entry["root"], *entry["former_roots"], *entry["former_ids"]}
    ]


@click.command()
@click.argument("state", type=click.Choice(["on", "off"]), required=False)
def allowlist(state: str | None) -> None:
    """When on, only the projects named with `include` have memory."""
    rules = Rules()
    if state:
        rules.change(allowlist=state == "on")
    _print_rules(rules)


def _names(project: Project) -> list[str]:
    """The remote covers other clones, and the folder covers the projects below it."""
    return [project.main_root, project.id]


def _with(places: list[str], project: Project) -> list[str]:
    return list(dict.fromkeys([*places, *_names(project)]))


def _print_rules(rules: Rules) -> None:
    click.echo(f"The allowlist is {'on' if rules.current['allowlist'] else 'off'}.")
    roots = {CHECKOUT + entry["key"]: entry["root"] for entry in Checkouts().current()}
    for key in ("included", "excluded"):
        for place in rules.current[key]:
            last_seen = f" (last seen at {roots[place]})" if place in roots else ""
            click.echo(f"{key}  {one_line(place + last_seen)}")
