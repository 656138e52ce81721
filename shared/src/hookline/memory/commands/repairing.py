"""`repair`."""

import os

import click
from filelock import FileLock

from ...core import dirs
from ...core.errors import HooklineError
from ..history import codex_rollouts, read_history
from ..repair import keep_for_good, restore, restore_claims, set_aside
from ..store import Store, store_path
from ..text import counted
from .options import current_profile, progress_stream


@click.command()
def repair() -> None:
    """Rebuild a damaged store from what is left of it and from Codex's session logs."""
    profile = current_profile()
    if doubt := profile.doubt():
        raise HooklineError(doubt)
    dirs.make_private(os.path.dirname(store_path()))
    with FileLock(f"{store_path()}.reading"):
        if (damaged := set_aside()) is None:
            click.echo("The store is not damaged.")
            return
        with Store() as store:
            saved = restore(store, damaged)
            restore_claims(store, profile)
            with click.progressbar(codex_rollouts(), file=progress_stream()) as paths:
                read = read_history(store, profile, paths)
            restore_claims(store, profile)
        kept = keep_for_good(damaged)
    click.echo(
        f"Saved {counted(saved, 'record')} from the damaged store, and read {read:,} more from"
        " Codex's session logs. Notes and imports in its lost pages are gone."
    )
    click.echo(f"The damaged file is now {kept}; delete it once you have checked the result.")
