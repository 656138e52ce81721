"""Spans of time as people name them, in the machine's time zone."""

from __future__ import annotations

import re
from datetime import date, datetime, timedelta

from ...core.errors import HooklineError

Span = tuple[float, float]
ALWAYS: Span = (0, 1e11)

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBERS = {"a": 1, "two": 2, "three": 3, "four": 4, "five": 5, "few": 4, "couple of": 2}
_DAYS_IN = {"day": 1, "week": 7, "month": 31}
_COUNT = rf"(?:(\d{{1,3}}|{'|'.join(_NUMBERS)}) )"


def period_in(text: str) -> Span | None:
    text = text.lower()
    if not (days := _days(text, date.today())):
        return None
    first, last = days
    return _start(first), ALWAYS[1] if re.search(r"\bsince\b", text) else _end(last)


def between(since: str, until: str) -> Span:
    """Each is empty, a date, an ISO 8601 time or words such as `yesterday`, and counts whole."""
    return _parse(since)[0] if since else ALWAYS[0], _parse(until)[1] if until else ALWAYS[1]


def _parse(text: str) -> Span:
    try:
        moment = datetime.fromisoformat(text := text.strip())
        is_day = len(text) <= len("2026-01-31")
        return moment.timestamp(), _end(moment.date()) if is_day else moment.timestamp()
    except (ValueError, OverflowError, OSError):
        if span := period_in(text):
            return span
    raise HooklineError(f"{text!r} is no date; write 2026-01-31, yesterday or 3 days ago.")


def _days(text: str, today: date) -> tuple[date, date] | None:
    def ago(days: int) -> date:
        return today - timedelta(days)

    monday = today.weekday()
    named = {
        "day before yesterday": (2, 2),
        "yesterday (?:and|or) today|today (?:and|or) yesterday|last night": (1, 0),
        "yesterday": (1, 1),
        "today|this (?:morning|afternoon|evening)|tonight": (0, 0),
        "this week": (monday, 0),
        "(?<!the )last week": (monday + 7, monday + 1),
        "this month": (today.day - 1, 0),
        "(?<!the )last month": (today.day + ago(today.day).day - 1, today.day),
        **{day: ((monday - n - 1) % 7 + 1,) * 2 for n, day in enumerate(_WEEKDAYS)},
    }
    for pattern, (first, last) in named.items():
        if re.search(rf"\b(?:{pattern})\b", text):
            return ago(first), ago(last)
    if found := re.search(rf"\b(?:last|past) {_COUNT}?(day|week|month)s?\b", text):
        return ago(_length(found)), today
    if found := re.search(rf"\b{_COUNT}(day|week|month)s? ago\b", text):
        slack = _DAYS_IN[found[2]] // 2 + (found[1] in ("few", "couple of"))
        return ago(_length(found) + slack), ago(_length(found) - slack)
    return None


def _length(found: re.Match[str]) -> int:
    count = found[1] or "1"
    return (_NUMBERS.get(count) or int(count)) * _DAYS_IN[found[2]]


def _start(day: date) -> float:
    return datetime(day.year, day.month, day.day).timestamp()


def _end(day: date) -> float:
    return _start(day + timedelta(1)) - 0.001
