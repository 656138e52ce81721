"""A project's records as one HTML file that needs no network."""

import html
import json
from collections.abc import Iterable
from pathlib import Path
from string import Template

from ...core import dirs
from ..model import Record

_FOLDER = Path(__file__).parent


def default_page_path() -> str:
    return str(Path(dirs.cache_dir("memory"), "timeline.html"))


def timeline_page(title: str, records: Iterable[Record]) -> str:
    ordered = sorted(records, key=lambda record: record.moment)
    data = json.dumps([record.to_json() for record in ordered], ensure_ascii=False)
    return Template(_read("page.html")).substitute(
        title=html.escape(title),
        style=_read("page.css"),
        script=_read("page.js"),
        records=data.replace("<", "\\u003c"),  # or a record could end its script element
    )


def _read(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")
