"""`share`: the one way in which a project's history reaches the user's organisation."""

import click

from ._hookline.core.errors import HooklineError
from ._hookline.core.project import find_project
from ._hookline.core.text import plural
from ._hookline.memory.capture.ingest import queue_history
from ._hookline.memory.commands import confirm
from ._hookline.memory.commands.sync import sync
from ._hookline.memory.profile import refuse_if_excluded
from ._hookline.memory.store import Store
from ._hookline.memory.store.captures import LOCAL, Claims
from ._hookline.memory.store.projects import follow
from .profile import PROFILE
from .replica import CrosmosReplica
from .settings import NAME


@click.command()
@click.option("--yes", is_flag=True, help="Do not ask.")
def share(yes: bool) -> None:
    """Give your organisation what this project has only on this machine."""
    replica, project = PROFILE.backend(), find_project()
    if not isinstance(replica, CrosmosReplica):
        raise HooklineError(PROFILE.doubt() or f"No backend is set up; {PROFILE.setup}.")
    if not replica.is_shared:
        raise HooklineError(f"Your visibility is private; run `{NAME} settings visibility org`.")
    refuse_if_excluded(project, NAME)
    with Store() as store:
        follow(store, project)
        if not (count := len(Claims(store, NAME).in_state(project.id, LOCAL))):
            click.echo("Nothing is only on this machine. What was captured as private stays so.")
            return
        records = f"{plural(count, 'record')} of {project.id}"
        confirm(f"Share {records} with everyone in your crosmos organisation?", yes=yes)
        replica.capped, replica.shares_history = False, True
        queue_history(store, NAME, replica, project.id)
    click.get_current_context().invoke(sync)
