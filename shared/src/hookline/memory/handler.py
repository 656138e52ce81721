"""Handles one event: catch up on the rollout, then do what the event asks."""

from __future__ import annotations

from ..core import known_secrets
from ..core.events import (
    Interrupt,
    PostToolUse,
    SessionEnd,
    SessionStart,
    Stop,
    SubagentStart,
    SubagentStop,
    UserPromptSubmit,
)
from ..core.marks import Marks, prune
from ..core.replies import Context
from ..core.text import one_line
from .capture.ingest import announce, announce_end, settle_undecided
from .capture.reader import Capture
from .model import EVERYWHERE, now, session_in
from .search.semantic import embed_later
from .store import FOLDER, Store, StoreBusy, pins, reverts
from .store.context import KEPT, ModelContext
from .store.projects import follow
from .text.formatting import pins_block

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..core.events import Event
    from .profile import Backend, Profile

_LOCK_TIMEOUT = 1.0
_READING_SECONDS = 0.5
_AT_STOP = 4  # times as long, since no model request waits for it
_EXPIRING_SECONDS = 0.1


def handle(profile: Profile, event: Event) -> Context | None:
    if isinstance(event, UserPromptSubmit):  # Capture learns the rest as it reads the rollout.
        known_secrets.learn_from(event)
    try:
        with Store(timeout=_LOCK_TIMEOUT) as store:
            text = EventHandler(store, profile, profile.backend(), event).run()
    except StoreBusy:
        # A long import holds the lock. The rollout keeps the turn until it is free.
        if event.transcript_path and not isinstance(event, PostToolUse):
            profile.catch_up_later(event.transcript_path, event.session_id)
        return None
    return Context(text) if text else None


class EventHandler:
    def __init__(
        self, store: Store, profile: Profile, backend: Backend | None, event: Event
    ) -> None:
        self.store = store
        self.profile = profile
        self.backend = backend
        self.event = event
        self.options = profile.options()
        self.context = ModelContext(store, event.transcript_path or event.thread_id)

    def run(self) -> str:
        event, text = self.event, ""
        if not follow(self.store, event.project, _READING_SECONDS):
            self.profile.catch_up_later()
        settle_undecided(self.store, self.profile, self.backend, event.project.id)
        if isinstance(event, SessionStart | UserPromptSubmit):
            reverts.look_for_reverts(self.store, everywhere=isinstance(event, SessionStart))
        if event.transcript_path:  # An ephemeral session has none, and is never recorded.
            self._capture(event.transcript_path)
        if reverts.has_unerased(self.store):
            from .forgetting import erase_reverted

            erase_reverted(self.store)
        if isinstance(event, SessionStart | UserPromptSubmit | Stop):
            self._show_new_pins()
        if isinstance(event, SessionStart):
            opening = self._recalled(self._start_session(event))
            text = "\n".join(filter(None, [self._pins(event.source), opening]))
        elif isinstance(event, SubagentStart):
            text = self._pins("startup")
        elif isinstance(event, PostToolUse) and event.command and self.options.recalls:
            from .recall.prompt_context import fix_for_error

            text = self._recalled(fix_for_error(self.store, self.profile.name, event, self.context))
        elif isinstance(event, UserPromptSubmit) and not event.in_subagent:
            from .recall.prompt_context import context_for_prompt

            block = context_for_prompt(
                self.store, self.profile, self.options, self.backend, event, self.context
            )
            text = self._recalled(block)
        elif isinstance(event, Stop) and event.transcript_path:
            from .recall.freshness import note_file_versions

            note_file_versions(self.store, session_in(event.project, event.session_id))
        elif isinstance(event, SessionEnd) and event.transcript_path:
            self._end_session()
        if isinstance(event, SessionStart | Stop):
            embed_later(self.store, self.profile, event.project.id)
        if self.backend:
            self.backend.deliver(self.store, event.name)
            # A tool call's hook may have answered already, and a warning is given only once.
            if not isinstance(event, PostToolUse) and (warning := self.backend.warning(self.store)):
                event.warn(warning)
        elif isinstance(event, UserPromptSubmit) and (doubt := self.profile.doubt()):
            event.warn(f"{doubt} Nothing is sent to a backend until that is fixed.")
        return text

    def _recalled(self, block: str) -> str:
        if block:
            self.event.count("recalls")
        if block and self.options.show_recall:
            from .recall.notice import recall_notice

            self.event.notices.append(recall_notice(self.profile.name, block))
        return block

    def _capture(self, path: str) -> None:
        event, here = self.event, self.event.project.id
        seconds = _READING_SECONDS * (_AT_STOP if isinstance(event, Stop) else 1)
        capture = Capture(self.store, self.profile, self.options, self.backend, seconds)
        if isinstance(event, SessionStart):
            if event.source == "resume":
                capture.follow_resume(path, event.session_id, event.project)
            capture.sweep(lambda id, project: project.id == here)
        capture.read(path, event.session_id, event.project)
        if isinstance(event, SubagentStop) and event.agent_transcript_path:
            capture.read(event.agent_transcript_path, event.session_id, event.project)
        if isinstance(event, Interrupt | SessionEnd):
            capture.sweep(lambda id, project: id == event.session_id and project.id == here)
        # With a job for each tool call, dozens would queue up behind the first. Stop will come.
        if capture.unfinished and not isinstance(event, PostToolUse):
            self.profile.catch_up_later(path, event.session_id)
        self.profile.debug(event.session_id, f"{event.name}: captured {capture.count} records")

    def _start_session(self, event: SessionStart) -> str:
        from .store.deletion import expire

        session = session_in(event.project, event.session_id)
        with self.store.transaction():
            if event.empties_context:
                self.context.clear(sparing=KEPT if event.source == "compact" else "")
            if event.transcript_path and self.options.capture:
                self.store.mark_ended(session, None)
                if self.backend:
                    announce(self.store, self.profile.name, self.backend, session)
        if not expire(self.store, self.profile, self.options, _EXPIRING_SECONDS):
            self.profile.catch_up_later()
        if not self.options.opening_context or event.source in ("resume", "fork"):
            return ""
        from .recall.prompt_context import opening_context

        return opening_context(self.store, self.profile.name, self.backend, session, self.context)

    def _pins(self, source: str) -> str:
        event = self.event
        notes = pins.pinned(self.store, event.project.id) if self.options.recalls else []
        if not notes:
            return ""
        # Both packages get here at once, and share these marks.
        marks = Marks(FOLDER, f"thread {event.thread_id}")
        if source == "resume":
            notes = [note for note in notes if not marks.has(f"pin {note.id}")]
        if event.occurrence and not marks.first(f"pins {event.occurrence}"):
            return ""
        for note in notes:
            marks.first(f"pin {note.id}")
            self.context.add(note.text, KEPT)
        prune(FOLDER)
        return pins_block(notes)

    def _show_new_pins(self) -> None:
        command = self.profile.name
        for note in pins.take_new(self.store, self.event.project.id):
            reach = "all your projects" if note.project == EVERYWHERE else "this project"
            self.event.notices.append(
                f'{command}: pinned for {reach}: "{one_line(note.text)}"'
                f" (`{command} pins remove {note.id}` undoes that)"
            )

    def _end_session(self) -> None:
        session = session_in(self.event.project, self.event.session_id)
        with self.store.transaction():
            self.store.mark_ended(session, now())
            if self.backend:
                announce_end(self.store, self.profile.name, self.backend, session)
