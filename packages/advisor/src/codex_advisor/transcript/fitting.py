"""Choose what goes into a transcript of limited length.

Room goes to the latest step, then to the user's words and earlier advice, then to recent work in
full, then to the opening and other older work in brief. Whatever is left restores older work in
full, so a session that fits is sent whole.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from .._hookline.core.redaction import redact
from .index import Kind
from .session import Session

MARK = "@@@ "
_PROTECTED = (Kind.USER, Kind.ADVICE)
_BRIEF_LENGTH = {Kind.RESULT: 300, Kind.CALL: 600, Kind.CONSULTATION: 300}
_BRIEF_MESSAGE_LENGTH = 3000
_SMALLEST_BLOCK = 80
_LINE_OVERHEAD = 300  # the ids and field names around an item's text in the rollout


def block(label: str, text: str) -> str:
    """Frame text that is already redacted. No line of it can pass for a heading."""
    body = f"\n{text}".replace(f"\n{MARK}", f"\n {MARK}")
    return f"{MARK}{' '.join(label.split())}{body}\n"


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters of redacted text: its head and tail, with the cut marked."""
    if len(text) <= limit:
        return text
    kept = max(limit - len(_cut_mark(len(text))), 0)
    head = kept - kept // 2
    return text[:head] + _cut_mark(len(text) - kept) + text[len(text) - kept // 2 :]


def opening(text: str, limit: int) -> str:
    """The redacted start of raw text, at a small part of the cost of redacting all of it.

    Whole lines are redacted before the cut, and a private block with no end counts as one.
    """
    end = text.find("\n", limit + 200)
    start = redact(text if end < 0 else text[:end])[:limit]
    return start + _cut_mark(len(text) - len(start)).rstrip("\n")


def _cut_mark(count: int) -> str:
    return f"\n[{count} characters omitted]\n"


@dataclass(frozen=True)
class Transcript:
    text: str
    shortened: int
    omitted: int
    percent_left_out: int  # by length, and roughly: an omitted item is never read


def fit(session: Session, limit: int) -> Transcript:
    selection = _Selection(session, limit)
    positions = range(len(session.entries))
    protected = [n for n, entry in enumerate(session.entries) if entry.kind in _PROTECTED]
    # The newest of them is the present task, and the oldest usually set the goal.
    protected = [*protected[-1:], *protected[:-1][:1], *reversed(protected[1:-1])]

    selection.add_whole(reversed(positions), share=0.1)
    for position in protected:
        selection.add_whole([position], share=0.5)  # one long paste must not push out the rest
    selection.add_whole(protected, share=1)
    selection.add_whole(reversed(positions), share=0.5)
    selection.add_brief(positions, share=0.3)
    selection.add_brief(reversed(positions), share=1)
    selection.add_whole(reversed(positions), share=1)
    return selection.transcript()


def _gap(count: int) -> str:
    return block("note", f"[{count} items omitted]")


class _Selection:
    """The blocks chosen so far. `_room` allows for a note on every gap between them."""

    def __init__(self, session: Session, limit: int) -> None:
        self._session = session
        self._count = len(session.entries)
        self._gap_length = len(_gap(self._count))
        self._room = limit - self._gap_length
        self._blocks: dict[int, str] = {}
        self._whole: set[int] = set()
        self._lengths: dict[int, int] = {}

    def add_whole(self, positions: Iterable[int], share: float) -> None:
        """Add items in full until a share of the room is used; the last may lose its middle."""
        floor = int(self._room * (1 - share))
        for position in positions:
            if position in self._whole:
                continue
            space = self._space_for(position) - floor
            if space < _SMALLEST_BLOCK and share < 1:
                return
            label, text = self._describe(position)
            whole = block(label, redact(text)) if text else ""
            if len(whole) > space:
                if space >= max(_SMALLEST_BLOCK, len(self._blocks.get(position, ""))):
                    self._put(position, _cut_block(whole, space))
                return
            self._put(position, whole)
            self._whole.add(position)

    def add_brief(self, positions: Iterable[int], share: float) -> None:
        """Add the openings of items not yet shown, until a share of the room is used."""
        floor = int(self._room * (1 - share))
        for position in positions:
            if position in self._blocks:
                continue
            entry = self._session.entries[position]
            label, text = self._describe(position)
            length = _BRIEF_LENGTH.get(entry.kind, _BRIEF_MESSAGE_LENGTH)
            is_short = len(text) <= length + _SMALLEST_BLOCK
            brief = block(label, redact(text) if is_short else opening(text, length))
            if len(brief) > self._space_for(position) - floor:
                return
            self._put(position, brief if text else "")
            if is_short:
                self._whole.add(position)

    def transcript(self) -> Transcript:
        parts, expected = [], 0
        for position in [*sorted(self._blocks), self._count]:
            if position > expected:
                parts.append(_gap(position - expected))
            parts.append(self._blocks.get(position, ""))
            expected = position + 1
        shown = len(self._blocks)
        shortened, omitted = shown - len(self._whole), self._count - shown
        return Transcript("".join(parts), shortened, omitted, self._percent_left_out())

    def _percent_left_out(self) -> int:
        lost = sum(
            max(self._length(position) - len(self._blocks.get(position, "")), 1)
            for position in range(self._count)
            if position not in self._whole
        )
        sent = sum(map(len, self._blocks.values()))
        return min(max(round(100 * lost / (lost + sent)), 1), 99) if lost else 0

    def _length(self, position: int) -> int:
        entry = self._session.entries[position]
        return self._lengths.get(position, entry.end - entry.start - _LINE_OVERHEAD)

    def _describe(self, position: int) -> tuple[str, str]:
        label, text = self._session.describe(self._session.entries[position])
        self._lengths[position] = len(text)
        return label, text

    def _space_for(self, position: int) -> int:
        if position in self._blocks:
            return self._room + len(self._blocks[position])
        open_sides = sum(
            0 <= side < self._count and side not in self._blocks
            for side in (position - 1, position + 1)
        )
        return self._room - (open_sides - 1) * self._gap_length

    def _put(self, position: int, text: str) -> None:
        self._room = self._space_for(position) - len(text)
        self._blocks[position] = text


def _cut_block(whole: str, space: int) -> str:
    heading, _, body = whole.partition("\n")
    # The spare character is for block(), should the cut leave a mark at the start of a line.
    kept = shorten(body.removesuffix("\n"), space - len(heading) - 3)
    cut = block(heading.removeprefix(MARK), kept)
    return cut if len(cut) <= space else ""
