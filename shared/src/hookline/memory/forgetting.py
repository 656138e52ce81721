"""Erases records on request, and keeps them from coming back."""

from __future__ import annotations

from glob import escape, glob

from ..core import dirs, erasure, files
from ..core.errors import HooklineError
from ..core.text import plural
from .model import NOTE, Record
from .replica.forgetting import withdraw_records
from .store import FOLDER, WHOLE_PROJECT, WHOLE_SESSION, Store
from .store.deletion import copies_of, erase
from .store.injections import injected_remote_hit
from .store.reverts import has_unerased, look_for_reverts, take_unerased
from .text import opening_fingerprint
from .timeline import default_page_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..core.project import Project


def with_ids(store: Store, project: str, ids: Iterable[str]) -> list[Record]:
    """The project's records with these ids. One may be a backend's hit that was injected."""
    records = []
    for id in dict.fromkeys(ids):
        if not (record := store.get(project, id) or injected_remote_hit(store, project, id)):
            raise HooklineError(f"{project} has no record {id!r}; a search shows the ids.")
        records.append(record)
    return records


def forget(
    store: Store,
    project: Project,
    records: list[Record],
    *,
    session: str = "",
    everything: bool = False,
) -> list[str]:
    """Erase records, a session or a whole project, and say what was done and what remains."""
    candidates = store.records_of(project.id) if everything or session else ()
    whole = [record for record in candidates if everything or record.session == session]
    records = [*{record.id: record for record in [*records, *whole]}.values()]
    stored = [record for record in records if store.rowid_of(project.id, record.id)]
    for record in stored:
        record.project = project.id
    keys = [key for record in records for key in (record.id, opening_fingerprint(record.text))]
    # These cover what has not been read from a rollout yet.
    keys += [WHOLE_PROJECT] * everything + [WHOLE_SESSION + session] * bool(session)
    with store.transaction():
        remains = withdraw_records(store, stored)
        erase(store, project.id, stored, keys)
    if not store.empty_log():
        remains.append(f"{store.path}-wal keeps the text until open sessions have ended.")
    files.remove(default_page_path())
    request = erasure.Erasure(
        project,
        everything=everything,
        sessions={session, *(record.session for record in whole)} - {""},
        turns=[record.turn for record in records],
        texts=[] if everything else [record.text for record in records],
    )
    others = erasure.send(request, FOLDER)
    if session and not whole and not others:
        raise HooklineError(f"{project.id} has no session {session!r}; `sessions` lists the ids.")
    hidden = [
        f"{record.id} is no longer recalled here, but remains on {record.details['backend']}."
        for record in set(records).difference(stored)
    ]
    remains += _copies(store, project, stored)
    damaged = glob(f"{escape(store.path)}.damaged-*[0-9]")
    remains += [f"{path}, which `repair` kept, may hold a copy." for path in damaged]
    if any(record.role != NOTE for record in stored):
        remains.append(f"Codex keeps its own log of each session in {dirs.codex_home()}.")
    return [f"Forgot {plural(len(stored), 'record')}.", *others, *hidden, *remains]


def erase_reverted(store: Store) -> None:
    """Take the turns that the user has reverted out of the store and the outbox."""
    with store.transaction():
        records = take_unerased(store)
        withdraw_records(store, records)
        store.remove(store.rowid_of(record.project, record.id) for record in records)
        for record in records:
            store.add_tombstones(record.project, [record.id])


def follow_reverts(store: Store) -> None:
    """For tools and commands. A revert may be newer than the last hook."""
    if not store.read_only:
        look_for_reverts(store, everywhere=True)
        if has_unerased(store):
            erase_reverted(store)


def _copies(store: Store, project: Project, records: list[Record]) -> list[str]:
    """Clones that once shared a remote each keep what they had then."""
    copies = copies_of(store, records).items()
    lines = [f"The project {id} has its own copy of {count:,} of them." for id, count in copies]
    if project.id != project.main_root and (count := store.count(project.main_root)):
        orphans = f"{plural(count, 'record')} under {project.main_root}"
        lines.append(f"Another project has {orphans}; `projects merge` can bring them here.")
    return lines
