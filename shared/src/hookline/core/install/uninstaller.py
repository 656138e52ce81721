"""`uninstall`: take out exactly what we wrote, and the user's data only when asked."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import checkouts, dirs
from ..errors import HooklineError
from ..integration import Integration
from ..receipt import Receipt, other_receipts
from ..redaction import digests
from ..terminal import short_path
from . import launcher, transaction
from .plan import delete_path, digest, read_node
from .planner import Planner
from .registration import Registration, Request, assets_of, default_layout
from .scope import Scope
from .user_files import originals_path

if TYPE_CHECKING:
    from ..extension import Extension


@dataclass
class Removal:
    """One uninstall. `remaining` are the scopes in which the integration stays."""

    scopes: Sequence[Scope]
    remaining: Sequence[Scope]
    purge: bool = False
    interactive: bool = False
    options: dict[str, Any] = field(default_factory=dict)


def removal_of(integration: Integration, scopes: Sequence[Scope] | None) -> Removal:
    """None stands for every recorded scope, and the home."""
    recorded = Scope.recorded(integration)
    scopes = scopes or recorded or [Scope.home()]
    keys = {scope.key for scope in scopes}
    return Removal(scopes, [scope for scope in recorded if scope.key not in keys])


def recorded_scope(integration: Integration, repo: Path) -> Scope | None:
    """The install in a project, which may have been deleted or moved since."""
    folder = repo.expanduser().resolve()
    return next((s for s in Scope.recorded(integration) if s.repo == folder), None)


def check(integration: Integration, removal: Removal) -> None:
    """Raise if the removal cannot go through. Nothing is written."""
    _plan(integration, removal)
    if removal.purge and removal.remaining:
        where = removal.remaining[0].codex_dir
        raise HooklineError(f"The install in {where} still uses the data; add --all to purge.")


def uninstall(extension: "Extension", removal: Removal) -> Iterator[str]:
    """Nothing happens until the lines are read."""
    integration = extension.integration
    check(integration, removal)
    extension.before_uninstall(removal)
    with transaction.exclusive():
        planner = _plan(integration, removal)
        state = "is removed from" if planner.plan.changes else "was not installed in"
        lines = list(planner.apply(removal.scopes[0].folder, back_up=not removal.purge))
    places = ", ".join(short_path(scope.folder) for scope in removal.scopes)
    yield f"{integration.name} {state} {places}"
    yield from lines
    yield from planner.plan.notes
    for scope in removal.remaining:
        yield f"It stays installed in {short_path(scope.folder)}; --all removes every install."
    if removal.purge:
        yield from _purge(extension)
    elif not removal.remaining and purge_paths(extension):
        yield "Your data and settings are kept; --purge removes them."
    yield from extension.after_uninstall(removal)


def _purge(extension: "Extension") -> Iterator[str]:
    integration = extension.integration
    for path in purge_paths(extension):
        target = path.resolve() if path.is_symlink() and path.exists() else None
        delete_path(path)
        if target:
            yield f"Removed the link {path}. What it led to is still there: {target}"
        else:
            yield f"  purged   {path}"
    for name in integration.shares:
        if users := _other_users(integration, name):
            for folder in filter(Path.exists, folders_of([name])):
                yield f"Kept {folder}, with all that it holds, for {' and '.join(users)}."


def purge_paths(extension: "Extension") -> list[Path]:
    """The user's data and settings that exist, less what another integration still uses."""
    integration = extension.integration
    unused = [name for name in integration.shares if not _other_users(integration, name)]
    paths = [*folders_of([integration.name, *unused]), *extension.purge_paths()]
    if not other_receipts(integration):
        paths += folders_of([checkouts.FOLDER, digests.FOLDER])
        paths.append(originals_path())  # It can hold a copy of config.toml, with its keys.
    if integration.settings:
        paths.append(Path(integration.settings.path))
    return [
        path
        for path in dict.fromkeys(paths)
        if os.path.lexists(path) and not any(parent in paths for parent in path.parents)
    ]


def _other_users(integration: Integration, folder: str) -> list[str]:
    """The other integrations that use a shared folder, or may."""
    return [
        f"{name} ({receipt.problem}; `install` or `uninstall` it)" if receipt.problem else name
        for name, receipt in other_receipts(integration).items()
        if receipt.problem or folder in receipt.stored.get("shares", ())
    ]


def folders_of(names: Sequence[str]) -> list[Path]:
    return [Path(dirs.root(kind), name) for name in names for kind in ("config", "data", "cache")]


def _plan(integration: Integration, removal: Removal) -> Planner:
    planner, receipt = Planner(integration), Receipt(integration.name)
    for scope in removal.scopes:
        record = receipt.records.pop(scope.key, None) or _record_from_files(integration, scope)
        planner.register(scope, Registration(), record)
    if receipt.problem:
        planner.plan.notes.append(
            f"{receipt.problem}. Any other install stays: name it with --home or --repo."
        )
    elif not receipt.records:
        script = launcher.path(integration)
        for path in (script, script.with_name(f"{script.name}.told")):
            planner.plan.put(path, None, own=True)
    planner.plan.put_state(Path(receipt.path), receipt.stored if receipt.records else None)
    return planner


def _record_from_files(integration: Integration, scope: Scope) -> dict[str, Any]:
    """Without a receipt, the files that equal those we ship are ours."""
    request = Request(scope, frozenset({"skills"}))
    layout = default_layout(integration, request)
    shipped = assets_of(layout, request)
    ours = {name: n for name, n in shipped.items() if read_node(scope.codex_dir / name) == n}
    return {"assets": {name: digest(node) for name, node in ours.items()}}
