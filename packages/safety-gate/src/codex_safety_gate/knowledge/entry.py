"""One decision, lesson or backlog item, and its Markdown file."""

from __future__ import annotations

import json
import re

FORMAT = "1"

_FRONT_MATTER = r"\s*---[ \t]*\n(.*?)^---[ \t]*$"
_DETAILS = r"^(## (?:Details|Reasoning|Notes))[ \t]*$"
_CONFLICT = r"^<<<<<<< .*^>>>>>>> "
_CLOSED = ("archived", "done", "superseded", "deprecated", "revoked")


class Entry:
    """`text` is the short part that every session loads, and `details` is read on demand.

    `header` holds the lines of the front matter as they were written, so that those we do not
    understand survive an update.
    """

    def __init__(self, kind: str, name: str, title: str, text: str, details: str = "") -> None:
        self.kind = kind
        self.name = name
        self.title = title
        self.text = text
        self.details = details
        self.header: list[str] = []
        self.details_heading = "## Details"

    @property
    def id(self) -> str:
        return f"{self.kind}/{self.name}"

    @property
    def is_open(self) -> bool:
        return self.get("status").lower() not in _CLOSED

    def get(self, key: str) -> str:
        line = next((line for line in self.header if _key_of(line) == key), "")
        return _unquoted(line.partition(":")[2].strip())

    def set(self, key: str, value: str) -> None:
        plain = re.fullmatch(r"\w[\w ./-]*", value)
        line = f"{key}: {value if plain else json.dumps(value, ensure_ascii=False)}"
        keys = [_key_of(line) for line in self.header]
        if key in keys:
            self.header[keys.index(key)] = line
        else:
            self.header.append(line)

    def markdown(self) -> str:
        parts = ["\n".join(["---", *self.header, "---"]), f"# {self.title}", self.text]
        if self.details:
            parts += [self.details_heading, self.details]
        return "\n\n".join(filter(None, parts)) + "\n"


def parse(kind: str, name: str, markdown: str) -> Entry:
    """Read a file. Front matter, heading and details are each optional."""
    if has_conflict(markdown):
        raise ValueError("it has an unresolved merge conflict")
    entry = Entry(kind, name, "", "")
    if front := re.match(_FRONT_MATTER, markdown, re.DOTALL | re.MULTILINE):
        entry.header = [line for line in front[1].split("\n") if line.strip()]
        markdown = markdown[front.end() :]
    if heading := re.match(r"\s*#[ \t]+(.*)", markdown):
        entry.title = heading[1].strip()
        markdown = markdown[heading.end() :]
    entry.title = entry.title or entry.get("title") or name.replace("-", " ")
    if divider := re.search(_DETAILS, markdown, re.MULTILINE):
        entry.details_heading, entry.details = divider[1], markdown[divider.end() :].strip()
        markdown = markdown[: divider.start()]
    entry.text = markdown.strip()
    return entry


def has_conflict(markdown: str) -> bool:
    return re.search(_CONFLICT, markdown, re.DOTALL | re.MULTILINE) is not None


def one_line(text: str, limit: int) -> str:
    words = " ".join(text.split())
    return words if len(words) <= limit else words[: limit - 1] + "…"


def _key_of(line: str) -> str:
    return line.partition(":")[0].rstrip().lower()


def _unquoted(value: str) -> str:
    try:
        return str(json.JSONDecoder().raw_decode(value)[0]) if value[:1] == '"' else _bare(value)
    except ValueError:
        return value


def _bare(value: str) -> str:
    return value.partition(" #")[0].strip().removeprefix("'").removesuffix("'")
