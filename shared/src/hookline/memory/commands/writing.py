"""Commands that change what is stored."""

import os
from typing import BinaryIO

import click

from ...core import dirs, known_secrets
from ...core.errors import HooklineError
from ...core.exclusion import Rules
from ...core.project import Project, find_project, recorded_project
from ...core.text import plural
from .. import forgetting
from ..capture.history import History
from ..capture.import_export import import_records, read_records
from ..capture.reader import reading_lock
from ..importing import describe, progress_stream, read_history, report
from ..model import Record
from ..profile import Profile, refuse_if_excluded
from ..search.semantic import embed_later
from ..store import Store, store_path
from ..store.projects import follow
from ..store.repair import archive, restore, restore_claims, set_aside
from ..text.periods import between
from . import FOLDER, confirm, current_profile, optional_project, project_option

_QUICK_IMPORT = 2000


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--session", metavar="ID", help="Forget a whole session.")
@click.option("--all", "everything", is_flag=True, help="Forget the whole project.")
@project_option
@click.option("--yes", is_flag=True, help="Do not ask before --all.")
def forget(
    ids: tuple[str, ...], session: str | None, everything: bool, project: Project, yes: bool
) -> None:
    """Erase records from the store and the outbox, and say what copies remain."""
    if [bool(ids), bool(session), everything].count(True) != 1:
        raise click.UsageError("Give record ids, --session or --all, and only one of them.")
    with Store() as store:
        follow(store, project)
        if everything:
            confirm(f"Forget {plural(store.count(project.id), 'record')} of {project.id}?", yes=yes)
        if not ids:
            lines = forgetting.forget(
                store, project, [], session=session or "", everything=everything
            )
            click.echo("\n".join(lines))
        named = [each for id in dict.fromkeys(ids) for each in _named(store, project, id)]
        for id in dict.fromkeys(record.project for record in named):
            records = [record for record in named if record.project == id]
            owner = (
                project
                if id == project.id
                else recorded_project(id, store.session_of(records[0]).root)
            )
            follow(store, owner)
            click.echo("\n".join(forgetting.forget(store, owner, records)))


def _named(store: Store, project: Project, id: str) -> list[Record]:
    """An id that only one project has needs no --project."""
    anywhere = store.with_id(id)
    return anywhere if len(anywhere) == 1 else forgetting.with_ids(store, project.id, [id])


@click.command("import")
@click.argument("file", type=click.File("rb"), required=False)
@click.option("--project", metavar="DIR", type=FOLDER, help="The project to import into.")
@click.option("--codex-history", is_flag=True, help="Read Codex's own logs of earlier sessions.")
@click.option("--since", metavar="DATE", default="", help="Of the history: only from this day on.")
@click.option("--all-projects", is_flag=True, help="Of the history: not only this project's.")
@click.option("--yes", is_flag=True, help="Do not ask before reading the history.")
def import_(
    file: BinaryIO | None,
    project: str | None,
    codex_history: bool,
    since: str,
    all_projects: bool,
    yes: bool,
) -> None:
    """Add the records of a JSON Lines file, or Codex's history. Nothing is added twice.

    Without --project, a file's record goes to the project that it names, or to the current one.
    """
    if bool(file) == codex_history or (file and (since or all_projects)):
        raise click.UsageError("Give a FILE, or --codex-history with its options.")
    if all_projects and project:
        raise click.UsageError("Give --project or --all-projects, not both.")
    if file:
        _import_file(file, project)
    else:
        only = None if all_projects else find_project(project or ".")
        _import_history(only, between(since, "")[0], yes=yes)


def _import_history(only: Project | None, since: float, *, yes: bool) -> None:
    profile = current_profile()
    if doubt := profile.doubt():
        raise HooklineError(doubt)
    if not profile.options().capture:
        raise HooklineError(f"Capture is turned off; `{profile.name} settings` shows where.")
    if only:
        refuse_if_excluded(only, profile.name)
    history = History(only, since)
    if history.threads:
        confirm(f"Import {describe(history)}?", yes=yes)
    else:
        click.echo(f"Found {describe(history)} in {dirs.codex_home()}.")
    with Store() as store, reading_lock():
        click.echo("\n".join(report(history, read_history(store, profile, history))))


def _import_file(file: BinaryIO, project: str | None) -> None:
    profile = current_profile()
    known_secrets.learn(optional_project(project) or find_project())
    records = read_records(file.read(), getattr(file, "name", "The input"))
    target = optional_project(project)
    if unassigned := [record for record in records if target or not record.project]:
        target = target or find_project()
        refuse_if_excluded(target, profile.name)
        for record in unassigned:
            record.project = target.id
    allowed = _outside_excluded(records, target)
    with Store() as store:
        if target:
            follow(store, target)
            _add_sessions(store, target, unassigned)
        added = _import_with_progress(store, profile, allowed)
        embed_later(store, profile, (target or find_project()).id)
    click.echo(f"Imported {plural(added, 'record')}; {len(allowed) - added:,} already stored.")
    if left_out := len(records) - len(allowed):
        click.echo(f"Left out {plural(left_out, 'record')} of excluded projects.")


def _add_sessions(store: Store, project: Project, records: list[Record]) -> None:
    """A backend names a project by its folder, which records do not carry."""
    with store.transaction():
        for session in dict.fromkeys(record.session for record in records):
            store.add_session(project.id, session, project.root)


def _import_with_progress(store: Store, profile: Profile, records: list[Record]) -> int:
    if len(records) <= _QUICK_IMPORT:
        return import_records(store, profile, records)
    with click.progressbar(records, label="Importing", file=progress_stream()) as counting:
        return import_records(store, profile, counting)


def _outside_excluded(records: list[Record], target: Project | None) -> list[Record]:
    rules = Rules()
    named = {record.project for record in records} - {target.id if target else ""}
    excluded = {id for id in named if rules.exclude(recorded_project(id, id))}
    return [record for record in records if record.project not in excluded]


@click.command()
def repair() -> None:
    """Rebuild a damaged store from what is left of it and from Codex's session logs."""
    profile = current_profile()
    if doubt := profile.doubt():
        raise HooklineError(doubt)
    dirs.make_private(os.path.dirname(store_path()))
    with reading_lock():
        if (damaged := set_aside()) is None:
            click.echo("The store is not damaged.")
            return
        with Store() as store:
            saved = restore(store, damaged)
            restore_claims(store, profile.name, captures_tools=profile.captures_tools)
            read = read_history(store, profile, History(repair=True))
            restore_claims(store, profile.name, captures_tools=profile.captures_tools)
        kept = archive(damaged)
    click.echo(
        f"Saved {plural(saved, 'record')} from the damaged store, and read {read:,} more from"
        " Codex's session logs. Notes and imports in its lost pages are gone."
    )
    click.echo(f"The damaged file is now {kept}; delete it once you have checked the result.")
