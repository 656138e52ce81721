"""`save`, which also has to work in Codex's sandbox, where the store cannot be written.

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
from ...core.project import Project
from ...core.rollout.calls import running_commands
from ..capture.ingest import NO_SESSION, hand_over, make_note, save_note
from ..capture.own_calls import program_names, runs_openly
from ..model import session_in
from ..profile import refuse_if_off
from ..store import Store, is_writable, store_path
from ..store.captures import followed_rollout
from ..store.projects import follow
from . import current_profile, project_option

# Codex writes a call to the rollout from another thread than the one that starts it.
_WAITS = (0, 0.1, 0.4)


@click.command()
@click.option("--text", required=True, help="The note, or - to read it from standard input.")
@project_option
def save(text: str, project: Project) -> None:
    """Save a note for later sessions. Notes never expire."""
    profile = current_profile()
    refuse_if_off(project, profile.name)
    thread = os.environ.get("CODEX_THREAD_ID", "")
    session = session_in(project, os.environ.get("CODEX_SESSION_ID") or thread or NO_SESSION)
    known_secrets.learn_in_thread(project, thread)
    note = make_note(session, sys.stdin.read() if text == "-" else text)
    offline, writable = "CODEX_SANDBOX_NETWORK_DISABLED" in os.environ, is_writable()
    if thread and (offline or not writable):
        obstacle = _obstacle(profile.name, thread, project)
        if not obstacle:
            click.echo(hand_over(note))
            return
        if not writable:
            raise HooklineError(
                f"The note was not saved: Codex's sandbox cannot write the store, and {obstacle}."
                f" Use the memory_save tool (`{profile.name} install --mcp` adds it), or run this"
                " command outside the sandbox."
            )
    with Store() as store:
        follow(store, project)
        click.echo(save_note(store, profile, session, note, offline=offline))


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
