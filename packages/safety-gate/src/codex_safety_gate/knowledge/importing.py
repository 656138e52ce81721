"""Bringing over the knowledge in an `.axme-code/` folder, which is only read."""

from collections.abc import Iterator
from pathlib import Path

from .._hookline.core.errors import HooklineError
from .._hookline.core.project import Project, is_within
from .._hookline.core.redaction import redact
from .base import KINDS, KnowledgeBase, read_file
from .entry import Entry, one_line

_SOURCES = {
    "decisions": ("decisions/*.md", "archive/decisions/*.md"),
    "lessons": ("memory/*/*.md", "archive/memory/**/*.md", "oracle/*.md"),
    "backlog": ("backlog/*.md", "archive/backlog/*.md", "open-questions.md", "plans/handoff.md"),
}
_KEPT_KEYS = ("date", "status", "priority", "keywords", "tags", "enforce", "supersededby")
# Files that are documents, with no short part to load into every session.
_DOCUMENTS = {"oracle": "Project overview", "plans": "Last axme-code session"}


def bring_over(source: Path, project: Project) -> list[str]:
    """Add what is new and say what was done. Importing again changes nothing."""
    base = KnowledgeBase(project.root)
    lines = []
    for kind in KINDS:
        added = 0
        imported = {source / entry.get("imported_from") for entry in base.entries((kind,))}
        for path in (path for path in _files(source, kind) if path not in imported):
            try:
                _add(base, read_file(str(path), kind, path.stem), path.relative_to(source))
                added += 1
            except HooklineError as error:
                lines.append(f"Left out: {error}")
        lines.append(f"{kind}: {added} added to {Path(base.folder, kind)}")
    return lines


def _files(source: Path, kind: str) -> Iterator[Path]:
    for pattern in _SOURCES[kind]:
        for path in sorted(source.glob(pattern)):
            if path.name != "index.md" and is_within(str(path.resolve()), str(source.resolve())):
                yield path


def _add(base: KnowledgeBase, old: Entry, origin: Path) -> None:
    title = one_line(redact(old.get("title") or old.title), 200)
    text, details = redact(old.text), redact(old.details)
    if label := _DOCUMENTS.get(origin.parts[0]):
        title = f"{label}: {title}"
        text, details = one_line(text, 200), f"{text}\n\n{details}".strip()
    entry = base.new(old.kind, title)
    if base.find(entry.id):
        entry = base.new(old.kind, f"{title} ({origin.as_posix()})")
    entry.text, entry.details = text, details
    for key in filter(old.get, _KEPT_KEYS):
        entry.set(key.replace("supersededby", "superseded_by"), redact(old.get(key)))
    if origin.parts[0] == "archive":
        entry.set("status", "archived")
    entry.set("imported_from", origin.as_posix())
    base.save(entry)
