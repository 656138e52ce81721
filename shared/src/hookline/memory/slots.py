"""A record's key in the store and in the index, which says where the record stands.

    project (19 bits) | lane (2) | session (20) | position (22)

So a project is one range of the index, a record's neighbours are the numbers next to its
own, and ranking needs no join to learn either. The lanes keep tool calls from coming
between a question and its answer. A block is one lane of one session.
"""

from __future__ import annotations

from .records import NOTE, TOOL

LANES = TOOLS, TALK, NOTES = range(3)  # in rising order of worth

POSITION_BITS = 22
_SESSION_BITS = 20
_LANE_BITS = 2
_LANE_SHIFT = POSITION_BITS + _SESSION_BITS
_PROJECT_SHIFT = _LANE_SHIFT + _LANE_BITS
# Starting here keeps a first record's would-be neighbours inside its own block.
FIRST_POSITION = 8


def lane_for(role: str) -> int:
    return {TOOL: TOOLS, NOTE: NOTES}.get(role, TALK)


def lane_of(slot: int) -> int:
    return slot >> _LANE_SHIFT & (1 << _LANE_BITS) - 1


def block_of(slot: int) -> int:
    return slot >> POSITION_BITS


def block_range(project: int, lane: int, session: int) -> tuple[int, int]:
    first = project << _PROJECT_SHIFT | lane << _LANE_SHIFT | session << POSITION_BITS
    return first, first + (1 << POSITION_BITS) - 1


def lane_range(project: int, lane: int) -> tuple[int, int]:
    first = project << _PROJECT_SHIFT | lane << _LANE_SHIFT
    return first, first + (1 << _LANE_SHIFT) - 1


def project_range(project: int) -> tuple[int, int]:
    first = project << _PROJECT_SHIFT
    return first, first + (1 << _PROJECT_SHIFT) - 1
