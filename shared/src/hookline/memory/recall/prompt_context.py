"""What the model is told before a prompt, and at the start of a session."""

from __future__ import annotations

from itertools import zip_longest

from ...core.rollout import typed_text
from ..model import now, session_in
from ..search.query import searched_part
from ..search.semantic import Meaning, embed_later
from ..store.injections import log_injection
from ..text import clean
from ..text.formatting import entry, escape_markup, frame
from ..text.periods import ALWAYS
from .prompts import needs_no_memory
from .recent_work import PLAIN_REQUEST_WORDS, asked_span, recent_work
from .selection import Memory, Recall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...core.events import PostToolUse, UserPromptSubmit
    from ..model import Session
    from ..profile import Backend, Options, Profile
    from ..store import Store
    from ..store.context import ModelContext

_SHORTEST_REMOTE_QUERY = 12  # bytes, so that four Chinese characters are enough
_BACKEND_SUMMARY = 3000

_MOST_BYTES = 6000


def context_for_prompt(
    store: Store,
    profile: Profile,
    options: Options,
    backend: Backend | None,
    event: UserPromptSubmit,
    context: ModelContext,
) -> str:
    """The recent work if the prompt asks for it, and the memories that fit its subject."""
    prompt, work = typed_text(event.prompt), ""
    if options.recalls and (span := asked_span(prompt, may_pick_up=True)):
        session = session_in(event.project, event.session_id)
        # Later in a thread, "continue" means the thread's own work.
        if span != ALWAYS or (not context.has_prompts() and event.session_marks.first("picked up")):
            memories = recent_work(store, session, span)
            work = inject(store, profile.name, session, event.turn_id, context, memories)
            if len(prompt.split()) <= PLAIN_REQUEST_WORDS or len(work.encode()) > _MOST_BYTES // 2:
                return work
    recalled = recall_for_prompt(store, profile, options, backend, event, context)
    return "\n".join(filter(None, [work, recalled]))


def fix_for_error(store: Store, package: str, event: PostToolUse, context: ModelContext) -> str:
    from .known_errors import known_fix

    fix, session = known_fix(store, event), session_in(event.project, event.session_id)
    block = inject(store, package, session, event.turn_id, context, [fix]) if fix else ""
    return block and f"This error has occurred in this project before. What followed:\n{block}"


def recall_for_prompt(
    store: Store,
    profile: Profile,
    options: Options,
    backend: Backend | None,
    event: UserPromptSubmit,
    context: ModelContext,
) -> str:
    limit = options.recall_limit
    if not options.recalls or not event.prompt.strip():
        return ""
    prompt = searched_part(clean(typed_text(event.prompt))).strip()
    # The mark outlasts a compaction. With two packages, each keeps its own.
    follow_up = not event.session_marks.first(f"prompted {event.thread_id}")
    if needs_no_memory(prompt, follow_up=follow_up):
        return ""
    session = session_in(event.project, event.session_id)
    wait = None
    if backend and _should_ask_backend(prompt, options, event):
        wait = backend.search(store, session, prompt, limit)

    # What the other package injects for this same turn still counts towards the limit.
    turn = event.turn_id
    with Meaning(store, session.project, prompt) as meaning:
        recall = Recall(
            store,
            session.project,
            prompt,
            lambda record: context.has(record, before_turn=turn),
            root=session.root,
            meaning=meaning,
        )
        local = recall.local(limit)
    if meaning.error:
        event.warn(f"the sentence model failed, so recall goes by words. {meaning.error}")
    elif meaning.is_behind:
        embed_later(store, profile, session.project)
    remote = recall.remote(wait(), session.id, limit) if wait else []
    memories = [each for pair in zip_longest(local, remote) for each in pair if each][:limit]
    profile.debug(session.id, f"recall: {len(local)} local and {len(remote)} remote memories")
    return inject(store, profile.name, session, turn, context, memories) if memories else ""


def _should_ask_backend(prompt: str, options: Options, event: UserPromptSubmit) -> bool:
    if len(prompt.encode()) < _SHORTEST_REMOTE_QUERY:
        return False
    return options.recall_mode == "always" or event.marks.first(f"searched {prompt}")


def opening_context(
    store: Store, package: str, backend: Backend | None, session: Session, context: ModelContext
) -> str:
    """How the latest sessions began and ended, and the backend's own summary."""
    memories = recent_work(store, session, ALWAYS)
    if local := inject(store, package, session, "", context, memories):
        return local
    summary = backend.opening_context(store, session) if backend else ""
    return (
        frame([f"- {escape_markup(clean(summary, _BACKEND_SUMMARY))}"]) if summary.strip() else ""
    )


def inject(
    store: Store,
    package: str,
    session: Session,
    turn: str,
    context: ModelContext,
    memories: list[Memory],
) -> str:
    """The block for the model, or nothing.

    With both packages installed, two hooks get here at once. The write lock lets only the
    first of them have each record.
    """
    lines: list[str] = []
    logged = []
    room = _MOST_BYTES
    with store.transaction():
        for memory in memories:
            parts = [(record, text) for record, text in memory.parts if not context.has(record)]
            entries = [entry(record, text) for record, text in parts]
            if (size := len("".join(entries).encode())) > room:
                continue
            room -= size
            lines += entries
            for record, text in parts:
                context.add(record.text, turn or now())
                # Local text is looked up when it is asked for, so `forget` leaves no copy here.
                is_remote = "backend" in record.details
                told = record.to_json() | {"text": text} if is_remote else {"id": record.id}
                logged.append(told | {"fit": round(memory.fit, 2)})
        if logged:
            log_injection(store, package, session, turn, logged)
    if any("…" in line for line in lines):
        lines.append(
            f"For all of a cut entry, give its id to memory_smart_search or `{package} search`."
        )
    return frame(lines) if lines else ""
