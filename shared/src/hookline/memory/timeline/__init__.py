"""A project's records as one HTML file that needs no network."""

import html
import json
from collections.abc import Iterable
from pathlib import Path
from string import Template

from ...core import dirs
from ..model import Record
from ..text import with_known_secrets_masked

_FOLDER = Path(__file__).parent


def default_page_path() -> str:
    return str(Path(dirs.cache_dir("memory"), "timeline.html"))


def timeline_page(
    title: str, records: Iterable[Record], pinned: list[str], forget: list[str]
) -> str:
    """`forget` is the command that erases the records whose ids follow it."""
    ordered = sorted(map(with_known_secrets_masked, records), key=lambda record: record.moment)
    # A browser would take a time without a zone as local.
    rows = [record.to_json() | {"time": record.moment * 1000} for record in ordered]
    data = json.dumps({"records": rows, "pinned": pinned, "forget": forget}, ensure_ascii=False)
    return Template(_read("page.html")).substitute(
        title=html.escape(title),
        style=_read("page.css"),
        script=_read("page.js"),
        data=data.replace("<", "\\u003c"),  # or a record could end its script element
    )


def _read(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")
