"""The knowledge base as text for the model: an overview, and a search."""

import math
import re
from collections.abc import Sequence

from .._hookline.core import stemming
from .._hookline.core.text import one_line
from .base import KINDS, Entry, KnowledgeBase

_PRIORITIES = {"high": 0, "medium": 1, "": 1, "low": 2}
# Scripts without spaces are matched letter by letter.
_WORD = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]|[^\W_\u3040-\u9fff\uac00-\ud7af]+")


def overview(base: KnowledgeBase) -> list[str]:
    """A line for each open entry, under its kind."""
    lines = []
    for kind in KINDS:
        entries = [entry for entry in base.entries((kind,)) if entry.is_open]
        entries.sort(key=lambda entry: _PRIORITIES.get(entry.get("priority"), 1))
        if entries:
            lines += [f"## {kind.capitalize()}", *map(_line, entries)]
    return lines + (["## Left out", *base.problems] if base.problems else [])


def search(entries: Sequence[Entry], query: str) -> list[Entry]:
    """Best first. Rare words weigh most, a title counts double, and closed entries half."""
    scores = dict.fromkeys(entries, 0.0)
    titles = {entry: _stems(f"{entry.title} {entry.name}") for entry in entries}
    bodies = {e: titles[e] | _stems(f"{e.text} {e.details} {e.get('keywords')}") for e in entries}
    for stem in _stems(query):
        matching = [entry for entry in entries if _holds(bodies[entry], stem)]
        for entry in matching:
            idf = math.log(1 + len(entries) / len(matching))
            scores[entry] += (
                idf * (2 if _holds(titles[entry], stem) else 1) / (1 + (not entry.is_open))
            )
    return sorted((entry for entry in entries if scores[entry]), key=lambda entry: -scores[entry])


def _holds(stems: set[str], wanted: str) -> bool:
    """Names have long and short forms: PostgreSQL and Postgres, configuration and config."""
    pairs = (sorted((stem, wanted), key=len) for stem in stems if stem[:5] == wanted[:5])
    return any(long.startswith(short) for short, long in pairs)


def in_full(entry: Entry) -> str:
    facts = [entry.get(key) for key in ("status", "priority", "date", "superseded_by", "reason")]
    heading = f"# {entry.title}\n{', '.join(filter(None, [entry.id, *facts]))}"
    return "\n\n".join(filter(None, [heading, entry.text, entry.details]))


def _line(entry: Entry) -> str:
    state = [entry.get("status"), entry.get("priority")] if entry.kind == "backlog" else []
    summary = one_line(f"{entry.title}: {entry.text}".removesuffix(": "), 320)
    return f"- {summary} ({', '.join(filter(None, [entry.id, *state]))})"


def _stems(text: str) -> set[str]:
    return set(map(stemming.stem, _WORD.findall(text.casefold())))
