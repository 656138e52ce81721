"""Commands that show what is stored."""

import os
import sys

import click

from ...core import files
from ...core.project import Project
from ...core.terminal import echo_json, style
from ...core.text import one_line, plural
from .. import search as ranker
from ..capture.import_export import export_lines
from ..forgetting import follow_reverts
from ..model import Record
from ..store import open_for_reading
from ..store.injections import last_injection
from ..store.pins import pinned
from ..store.projects import stored_id
from ..store.sessions import list_sessions
from ..text import clean
from ..text.formatting import excerpt
from ..text.languages import excerpt_weights
from ..timeline import default_page_path, timeline_page
from . import FOLDER, current_profile, json_option, optional_project, project_option

_EXCERPT = 300


@click.command()
@click.argument("query", nargs=-1, required=True)
@project_option
@click.option("--limit", metavar="N", type=click.IntRange(1), default=10, show_default=True)
@json_option
def search(query: tuple[str, ...], project: Project, limit: int, as_json: bool) -> None:
    """Search the project's memory on this machine, best first. An id shows that record whole."""
    text = clean(" ".join(query))
    with open_for_reading() as store:
        follow_reverts(store)
        records = ranker.search(store, stored_id(store, project), text, limit)
    if as_json:
        echo_json([record.to_json() for record in records])
        return
    weights = excerpt_weights(text)
    for record in records:
        _print_record(
            record, record.text if record.id == text else excerpt(record.text, weights, _EXCERPT)
        )
    if not records:
        click.echo(f"Nothing matches in {project.id}.")


@click.command()
@project_option
@click.option("--limit", metavar="N", type=click.IntRange(1), default=20, show_default=True)
@json_option
def sessions(project: Project, limit: int, as_json: bool) -> None:
    """List the project's sessions, latest first."""
    with open_for_reading() as store:
        found = list_sessions(store, stored_id(store, project), limit)
    if as_json:
        echo_json(found)
        return
    for each in found:
        state = "ended" if each["ended"] else "open"
        _print_heading(each["id"], each["started"][:10], plural(each["records"], "record"), state)
        click.echo(f"  {one_line(each['title']) or '(no prompt)'}")
    if not found:
        click.echo(f"{project.id} has no sessions yet.")


@click.command()
@project_option
@json_option
def why(project: Project, as_json: bool) -> None:
    """Show the memories that the model was last given in this project."""
    with open_for_reading() as store:
        injection = last_injection(store, stored_id(store, project))
    if as_json:
        echo_json(injection)
        return
    if injection is None:
        click.echo(f"Nothing has been recalled in {project.id} yet.")
        return
    click.echo(f"Recalled at {injection['time']} for session {injection['session']}:")
    for each in injection["memories"]:
        source = each.get("backend") or each["role"]
        _print_heading(each["id"], each["time"][:10], source, f"fit {each['fit']}")
        click.echo(f"  {one_line(excerpt(each['text'], {}, _EXCERPT))}")
    if not injection["memories"]:
        click.echo("All of it has been forgotten or has expired since.")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True), default="-")
@click.option("--project", metavar="DIR", type=FOLDER, help="Only this project, not all.")
def export(file: str, project: str | None) -> None:
    """Write all records as JSON Lines, to FILE or to standard output."""
    only = optional_project(project)
    with open_for_reading() as store:
        lines = [
            f"{line}\n" for line in export_lines(store, stored_id(store, only) if only else None)
        ]
    if file == "-":
        sys.stdout.writelines(lines)
        return
    files.write(file, "".join(lines))
    click.echo(f"Wrote {plural(len(lines), 'record')} to {file}.")


@click.command()
@project_option
@click.option(
    "--output", "--out", "-o", type=click.Path(dir_okay=False), help="Where to write the page."
)
@click.option("--no-open", is_flag=True, help="Do not open it in the browser.")
def view(project: Project, output: str | None, no_open: bool) -> None:
    """Write the project's timeline as one searchable HTML file, and print its path."""
    with open_for_reading() as store:
        follow_reverts(store)
        id = stored_id(store, project)
        notes = pinned(store, id)
        records = [*store.records_of(id), *(note for note in notes if note.project != id)]
    forget = [current_profile().name, "forget", "--project", project.root]
    page = timeline_page(project.name, records, [note.id for note in notes], forget)
    path = os.path.abspath(output or default_page_path())
    files.write(path, page)
    click.echo(path)
    if sys.stdout.isatty() and not no_open:
        click.launch(path)


def _print_record(record: Record, text: str) -> None:
    role = "subagent" if record.details.get("subagent") else record.role
    _print_heading(record.id, str(record.day), role, record.author, record.branch)
    click.echo(f"  {one_line(text)}")


def _print_heading(*parts: str) -> None:
    click.echo(style("  ".join(one_line(str(part)) for part in parts if part), bold=True))
