"""`save` and `pins`.

`save` also has to work in Codex's sandbox, where the store cannot be written.
There it prints the note, and the hook at the end of the turn takes it from the rollout. It only
succeeds once it has made sure that this will happen.
"""

import os
import stat
import sys
import time

import click

from ...core import known_secrets
from ...core.errors import HooklineError
from ...core.project import Project, recorded_project
from ...core.rollout.calls import running_commands
from ...core.terminal import echo_json
from ...core.text import one_line
from .. import forgetting
from ..capture.ingest import NO_SESSION, for_all_projects, hand_over, make_note, save_note
from ..capture.own_calls import program_names, runs_openly
from ..model import EVERYWHERE, Record, session_in
from ..profile import refuse_if_off
from ..store import Store, is_writable, open_for_reading, pins, store_path
from ..store.captures import followed_rollout
from ..store.projects import follow, stored_id
from . import current_profile, json_option, project_option

# Codex writes a call to the rollout from another thread than the one that starts it.
_WAITS = (0, 0.1, 0.4)


@click.command()
@click.option("--text", required=True, help="The note, or - to read it from standard input.")
@click.option("--pin", is_flag=True, help="Tell it at the start of every session, as your wish.")
@click.option("--global", "is_global", is_flag=True, help="With --pin: in all your projects.")
@project_option
def save(text: str, pin: bool, is_global: bool, project: Project) -> None:
    """Save a note for later sessions. Notes never expire."""
    if is_global and not pin:
        raise click.UsageError("--global needs --pin.")
    profile = current_profile()
    refuse_if_off(project, profile.name)
    thread = os.environ.get("CODEX_THREAD_ID", "")
    session = session_in(project, os.environ.get("CODEX_SESSION_ID") or thread or NO_SESSION)
    known_secrets.learn_in_thread(project, thread)
    note = make_note(session, sys.stdin.read() if text == "-" else text)
    if is_global:
        for_all_projects(note)
    offline, writable = "CODEX_SANDBOX_NETWORK_DISABLED" in os.environ, is_writable()
    if thread and (offline or not writable):
        obstacle = _obstacle(profile.name, thread, project)
        if not obstacle:
            with Store(read_only=True) as store:
                _check_pin(store, note, pin=pin)
            click.echo(hand_over(note, pin=pin))
            return
        if not writable:
            raise HooklineError(
                f"The note was not saved: Codex's sandbox cannot write the store, and {obstacle}."
                f" Use the memory_save tool (`{profile.name} install --mcp` adds it), or run this"
                " command outside the sandbox."
            )
    with Store() as store:
        follow(store, project)
        _check_pin(store, note, pin=pin)
        click.echo(save_note(store, profile, session, note, offline=offline))
        if pin:
            # Inside Codex it may be the model's doing, and a hook shows it to the user.
            pins.pin(store, note, is_shown=not thread)
            click.echo(f"Pinned for {_reach(note)}: {one_line(note.text)}")


@click.group("pins", invoke_without_command=True)
@project_option
@json_option
def list_pins(project: Project, as_json: bool) -> None:
    """List the preferences that every session of this project is told."""
    if click.get_current_context().invoked_subcommand:
        return
    with open_for_reading() as store:
        notes = pins.pinned(store, stored_id(store, project))
    if as_json:
        echo_json([note.to_json() for note in notes])
        return
    for note in notes:
        click.echo(f"{note.id}  {_reach(note):12}  {one_line(note.text)}")
    if not notes:
        click.echo("Nothing is pinned; `save --pin --text TEXT` pins a preference.")


@list_pins.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@project_option
def remove(ids: tuple[str, ...], project: Project) -> None:
    """Remove pins, and erase their notes."""
    with Store() as store:
        notes = {note.id: note for note in pins.pinned(store, stored_id(store, project))}
        if unknown := [id for id in ids if id not in notes]:
            raise HooklineError(f"{project.id} has no pin {unknown[0]!r}; `pins` lists the ids.")
        for note in map(notes.__getitem__, dict.fromkeys(ids)):
            owner = project if note.project == project.id else recorded_project(note.project, "")
            _, *remains = forgetting.forget(store, owner, [note])
            click.echo("\n".join([f"Removed the pin: {one_line(note.text)}", *remains]))


def _check_pin(store: Store, note: Record, *, pin: bool) -> None:
    if pin and (obstacle := pins.obstacle(store, note)):
        raise HooklineError(obstacle)


def _reach(note: Record) -> str:
    return "all projects" if note.project == EVERYWHERE else "this project"


def _obstacle(package: str, thread: str, project: Project) -> str:
    """Why no hook would find the note in the rollout, if so."""
    followed = None
    if os.path.exists(store_path()):
        with Store(read_only=True) as store:
            followed = followed_rollout(store, package, thread)
    if followed is None or not os.path.exists(followed[0]):
        return "no hook records this session (it is ephemeral, or the hooks are not approved)"
    path, owner = followed
    if owner.id != project.id:
        return "this session belongs to another project"
    for wait in _WAITS if _prints_to_caller() else ():
        time.sleep(wait)
        if any(
            runs_openly(program_names(package), command, sys.argv[1:])
            for command in running_commands(path)
        ):
            return ""
    return f"a hook only finds a note when `{package} save` is run by name, with its output shown"


def _prints_to_caller() -> bool:
    mode = os.fstat(1).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) or os.isatty(1)
