"""Export and import, as JSON Lines with one record on each line."""

import io
import json
import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from ...core.errors import HooklineError
from ...core.redaction import MASK
from ..model import FIELDS, TOOL, Record, to_seconds
from ..profile import Profile
from ..store import Store
from ..store.captures import LOCAL, Claims
from ..text import clean, with_known_secrets_masked

_FORMAT_KEY = "hookline_format"
_FORMAT = 1
_REQUIRED = ("id", "session", "time", "role", "text")
_LONGEST_TEXT = 1_000_000
# Between batches, hooks get their turn at the write lock.
_BATCH = 1000


def export_lines(store: Store, project: str | None) -> Iterator[str]:
    for record in map(with_known_secrets_masked, store.records_of(project)):
        yield json.dumps(record.to_json() | {_FORMAT_KEY: _FORMAT}, ensure_ascii=False)


def read_records(content: bytes, name: str) -> list[Record]:
    """All of a file's records, redacted, or an error that names the first bad line."""
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        raise HooklineError(f"{name} is not UTF-8 (byte {error.start}); save it as that.") from None
    if text.lstrip().startswith("["):
        raise HooklineError(f"{name} is a JSON array; `jq -c '.[]'` turns it into JSON Lines.")
    records = []
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        try:
            if line.strip():
                records.append(_record_from(json.loads(line)))
        except (ValueError, RecursionError) as error:
            cause = (
                f"it is not JSON ({error.msg})"
                if isinstance(error, json.JSONDecodeError)
                else error
            )
            raise HooklineError(f"Nothing was imported. {name}, line {number}: {cause}.") from None
    return records


def import_records(store: Store, profile: Profile, records: Iterable[Record]) -> int:
    """Add the records whose ids are new, and count them. Only `sync --all` sends them on."""
    added = 0
    remaining = iter(records)
    while batch := list(islice(remaining, _BATCH)):
        with store.transaction():
            for record in batch:
                rowid, is_new = store.add(record)
                added += is_new
                if profile.captures_tools or record.role != TOOL:
                    Claims(store, profile.name).add(rowid, LOCAL)
    return added


def _record_from(entry: object) -> Record:
    if not isinstance(entry, dict):
        raise ValueError("each line must hold one JSON object")
    if (version := entry.pop(_FORMAT_KEY, _FORMAT)) != _FORMAT:
        raise ValueError(f"this release reads {_FORMAT_KEY} {_FORMAT}, not {json.dumps(version)}")
    fields: list[Any] = [_field(entry, name) for name in FIELDS]
    record = Record(*fields)
    try:
        to_seconds(record.time)
    except ValueError:
        raise ValueError("time must be ISO 8601, such as 2026-01-31T09:30:00Z") from None
    if len(record.text) > _LONGEST_TEXT:
        raise ValueError(f"text is over the limit of {_LONGEST_TEXT:,} characters")
    record.text = clean(record.text)
    record.details = {
        key: _cleaned(key, value) for key, value in entry.items() if key not in FIELDS
    }
    return record


def _field(entry: dict[str, Any], name: str) -> str:
    value = entry.get(name)
    if name in _REQUIRED and (value is None or (value == "" and name in ("id", "role"))):
        raise ValueError(f"it has no {name}")
    if type(value) is int and name in ("id", "session", "turn"):
        return str(value)
    if not isinstance(value, str | None):
        raise ValueError(f"{name} must be a string")
    return (value or "").encode(errors="replace").decode()


def _cleaned(key: str, value: object) -> object:
    """A string is judged with its key in front, which may be all that marks it as a secret."""
    if isinstance(value, str):
        labelled = f"{key}: {json.dumps(value)}"
        is_secret = clean(labelled) == f'{key}: "{MASK}"'
        return MASK if is_secret else clean(value)
    if isinstance(value, float) and not math.isfinite(value):
        return None  # Python writes NaN for a missing number, and no other JSON reader takes it.
    if isinstance(value, list):
        return [_cleaned(key, each) for each in value]
    if isinstance(value, dict):
        return {name: _cleaned(name, each) for name, each in value.items()}
    return value
