"""crosmos-recall's part in `install`, `status` and `doctor`: the key, space and visibility."""

from collections.abc import Iterable

import click

from . import spaces
from ._hookline.core.errors import HooklineError
from ._hookline.core.extension import Check, Request
from ._hookline.core.project import Project
from ._hookline.memory.extension import MemoryExtension
from .credentials import VARIABLE, Credentials
from .profile import PROFILE
from .replica import CrosmosReplica
from .settings import SETTINGS

_QUESTION = "crosmos API key from console.crosmos.dev (Enter keeps memories on this machine)"
_VISIBILITIES = {
    "private": "private (teammates do not recall what you capture)",
    "org": "org (your crosmos organisation can recall what you capture)",
}


class CrosmosExtension(MemoryExtension):
    conflicts = ("crosmos/cli.mjs", "@crosmos/codex")
    _entered = ""

    def install_options(self) -> list[click.Option]:
        help = "Ask for an API key even if there is one already."
        return [*super().install_options(), click.Option(["--new-key"], is_flag=True, help=help)]

    def before_install(self, request: Request) -> None:
        super().before_install(request)
        credentials, renew = Credentials(), request.options.get("new_key")
        if renew and not request.interactive:
            raise HooklineError(f"--new-key needs a terminal and no --yes; or set {VARIABLE}.")
        if request.interactive and not request.dry_run and (renew or not credentials.key):
            self._entered = click.prompt(
                _QUESTION, default="", hide_input=True, show_default=False, value_proc=_checked
            )
        if self._entered and credentials.problem:
            raise HooklineError(credentials.problem)

    def after_install(self, request: Request) -> Iterable[str]:
        if self._entered:
            credentials = Credentials()
            credentials.save_key(self._entered)
            yield f"Saved the key in {credentials.path}."
        if not (credentials := Credentials()).problem:
            credentials.choose()
        yield from super().after_install(request)
        if isinstance(replica := PROFILE.backend(), CrosmosReplica) and replica.is_shared:
            yield (
                "Your organisation can recall what you capture from now on. `sync --all` keeps"
                " earlier records private; `crosmos-recall share` sends them as shared."
            )

    def status(self, project: Project) -> dict[str, object]:
        credentials, replica = Credentials(), PROFILE.backend()
        unused = credentials.key and f"found in {credentials.source}, and not in use"
        rows = {"key": credentials.problem or unused or "none", "space": "none"}
        if isinstance(replica, CrosmosReplica):
            rows = {"key": f"set, from {credentials.source}", "space": _describe_space(replica)}
        rows["visibility"] = _VISIBILITIES[SETTINGS.load().text("visibility")]
        return {**rows, **super().status(project)}

    def checks(self, project: Project) -> Iterable[Check]:
        if problem := Credentials().problem:
            yield Check("The credentials file can be read", fix=problem)
        yield from super().checks(project)


def _checked(entered: str) -> str:
    key = entered.strip().strip("'\"")
    if key and not (key.startswith("csk_") and key.isascii() and len(key.split()) == 1):
        raise click.UsageError("A crosmos key is one word that starts with csk_.")
    return key


def _describe_space(replica: CrosmosReplica) -> str:
    if replica.space_id:
        return replica.space_id
    choice = replica.space_name or "the first one"
    return f"{choice} ({spaces.remembered(replica) or 'not looked up yet'})"
