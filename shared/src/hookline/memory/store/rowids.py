"""A record's rowid in the index and in the store (the column `slot`) says where it stands.

    project (19 bits) | kind (2) | session (20) | position (22)

So a project is one range of the index, a record's neighbours are the numbers next to its
own, and ranking needs no join to learn either. The kinds keep tool calls from coming
between a question and its answer. A block is one kind of record in one session.
"""

from __future__ import annotations

from ..model import NOTE, TOOL

KINDS = TOOLS, MESSAGES, NOTES = range(3)  # in rising order of worth

POSITION_BITS = 22
_SESSION_BITS = 20
_KIND_BITS = 2
_KIND_SHIFT = POSITION_BITS + _SESSION_BITS
_PROJECT_SHIFT = _KIND_SHIFT + _KIND_BITS
# Starting here keeps a first record's would-be neighbours inside its own block.
FIRST_POSITION = 8


def kind_for(role: str) -> int:
    return {TOOL: TOOLS, NOTE: NOTES}.get(role, MESSAGES)


def kind_of(rowid: int) -> int:
    return rowid >> _KIND_SHIFT & (1 << _KIND_BITS) - 1


def block_of(rowid: int) -> int:
    return rowid >> POSITION_BITS


def block_range(project: int, kind: int, session: int) -> tuple[int, int]:
    first = project << _PROJECT_SHIFT | kind << _KIND_SHIFT | session << POSITION_BITS
    return first, first + (1 << POSITION_BITS) - 1


def kind_range(project: int, kind: int) -> tuple[int, int]:
    first = project << _PROJECT_SHIFT | kind << _KIND_SHIFT
    return first, first + (1 << _KIND_SHIFT) - 1


def project_range(project: int) -> tuple[int, int]:
    first = project << _PROJECT_SHIFT
    return first, first + (1 << _PROJECT_SHIFT) - 1
