"""The tag that ties a crosmos memory to its project.

A search cannot filter, and its hits carry no metadata, only their source's text. So each
message starts with a tag: a checksum of the project's identity, and one of the record's.
"""

import re

from ._hookline.memory.model import Record
from ._hookline.memory.text import digest

_TAG = r"\[hookline ([0-9a-f]{12}) ([0-9a-f]{12})\] ?"
# The server makes one source of a conversation, with a `role: ` before each message.
_AT_MESSAGE_START = re.compile(rf"(?m)^(?:\w+: )?{_TAG}")


def project_tag(project: str) -> str:
    return digest(project)[:12]


def record_tag(record: Record) -> str:
    return digest(f"{record.project} {record.id}")[:12]


def tagged(record: Record, text: str) -> str:
    return f"[hookline {project_tag(record.project)} {record_tag(record)}] {text}"


def read(source: str) -> tuple[str | None, list[str]]:
    """A source's project and its records. The first tag decides, since text may quote others."""
    tags = _AT_MESSAGE_START.findall(source)
    return (tags[0][0] if tags else None), [record for _, record in tags]


def untagged(text: str) -> str:
    return re.sub(_TAG, "", _AT_MESSAGE_START.sub("", text)).strip()
