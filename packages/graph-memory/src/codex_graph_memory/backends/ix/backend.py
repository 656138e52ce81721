"""The hooks' answers from Ix. All that one event asks shares one time limit."""

from __future__ import annotations

import json
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...__main__ import INTEGRATION
from ..._hookline.core import jobs, log
from ..._hookline.core.marks import Marks
from ..._hookline.core.project import find_project
from ..._hookline.core.spelling import real_path
from ...actions import changed_lines, indent
from ...index import is_too_broad
from ...languages import language_name
from ...settings import SETTINGS
from .. import Backend, Note, paragraph
from . import answers
from .client import Ix, IxError, IxTimeout, NeedsPro, error_code, find_program, project_marks, text

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

    from ..._hookline.core.events import Event
    from ...actions import Edit

_MOST_FILES = 3
_MOST_FUNCTIONS = 2
_LARGEST_FILE = 2_000_000
_REST_SECONDS = 300
_PRO_SECONDS = 3600
_NOT_MAPPED = frozenset({".git", "build", "dist", "generated", "node_modules", "__pycache__"})
_FUNCTION = r"\b(?:def|fn|fun|func|function)\s+(?:\([^)]*\)\s*)?(\w+)"


class IxBackend(Backend):
    how_to_start = "The user can build one with `ix map` in a project's folder."

    def __init__(self, event: Event, folder: str) -> None:
        self._event = event
        self._project = find_project(folder)
        self.root = self._project.root
        self._ix = Ix(find_program(self._project), self.root)
        self._marks = Marks(INTEGRATION.name, "ix")
        # There, Ix 0.9.3 and 0.10.0 would answer from the other repositories that they hold.
        self._is_unmapped = project_marks(self.root).has("unmapped")
        self._limit = SETTINGS.load().number("ix_timeout_seconds")
        self._deadline = time.monotonic() + self._limit

    def locate(self, names: Mapping[str, list[str]], most: int) -> Iterator[Note]:
        for name in [*names][:most]:
            found = self._ask(
                ["locate", name],
                ["callers", name, "--limit", str(answers.MOST_CALLERS)],
                ["text", re.escape(name), "--limit", str(answers.MOST_TEXT_HITS)],
            )
            yield from _note(f"search {name}", answers.search(name, *found))

    def outline(self, paths: Mapping[str, list[slice]]) -> Iterator[Note]:
        for path in paths:
            if target := self._target(path):
                overview, impact = self._ask(["overview", target], ["impact", target])
                if answers.is_about(overview, self.root, target):
                    yield from _note(f"read {path}", answers.read(target, overview, impact))

    def impact(self, edits: Sequence[Edit], is_told: Callable[[str], bool]) -> Iterator[Note]:
        existing = [edit for edit in edits if self._target(edit.path or "")]
        for edit in existing[:_MOST_FILES]:
            file = self._target(edit.path or "")
            functions = _edited_functions(edit)
            names = [name for name in functions if not is_told(f"edit {file} {name}")]
            impacts = self._function_impacts(file, names)
            for name, body in impacts.items():
                yield from _note(f"edit {file} {name}", answers.edit(f"{name} in {file}", body))
            needs_file = not functions or len(impacts) < len(names)
            if needs_file and not is_told(key := f"edit {file} {file}"):
                overview, body = self._ask(["overview", file], ["impact", file])
                if answers.is_about(overview, self.root, file) or error_code(body):
                    yield from _note(key, answers.edit(file, body))

    def briefing(self) -> str | None:
        if not self._is_recent("no Pro", _PRO_SECONDS):
            (body,) = self._ask(["briefing"])
            if body and not error_code(body):
                return f"Background from Ix Pro: {json.dumps(body, ensure_ascii=False)}"
        (body,) = self._ask(["subsystems"])
        regions = answers.subsystems(body)
        return regions and paragraph([f"Background on {self._project.name}.", regions])

    def refresh(self, *, edited: bool = False) -> bool:
        if is_too_broad(self.root):
            return False
        try:
            program = self._ix.program
        except IxError as error:
            self._report(error)
            return False
        if self._project.git_dir:
            jobs.start(INTEGRATION, "ix-map", program, self.root)
        return not self._is_unmapped

    def _function_impacts(self, file: str, names: Sequence[str]) -> dict[str, Any]:
        """`impact` neither takes nor gives a path, so `locate` shows whose impact it is."""
        found = self._ask(*([query, name] for name in names for query in ("locate", "impact")))
        return {
            name: impact
            for name, located, impact in zip(names, found[::2], found[1::2], strict=True)
            if answers.is_about(located, self.root, file, name) and text(impact, "riskLevel")
        }

    def _target(self, path: str) -> str:
        """A file's whole path from the root, since its base name may be many files'."""
        relative = Path(os.path.relpath(real_path(path), self.root))
        is_mapped = os.path.isfile(path) and _NOT_MAPPED.isdisjoint(relative.parts)
        return relative.as_posix() if is_mapped and relative.parts[0][0] != "-" else ""

    def _ask(self, *questions: list[str]) -> list[Any]:
        """Side by side. None stands for an answer that did not come."""
        seconds = self._deadline - time.monotonic()
        is_resting = self._is_recent("hung", _REST_SECONDS)
        has_no_graph = self._is_unmapped or is_too_broad(self.root)
        if not questions or seconds <= 0 or is_resting or has_no_graph:
            return [None] * len(questions)
        with ThreadPoolExecutor(len(questions)) as pool:
            return list(pool.map(lambda question: self._ask_one(question, seconds), questions))

    def _ask_one(self, question: list[str], seconds: float) -> Any:
        try:
            return self._ix.ask(*question, timeout=seconds)
        except NeedsPro:
            self._marks.renew("no Pro")
        except IxTimeout:
            # Running out of what other questions have left is no sign that Ix hangs.
            if seconds > self._limit / 2:
                self._marks.renew("hung")
                rest = f"the hooks leave it alone for {_REST_SECONDS // 60} minutes"
                self._report(IxError(f"`ix` did not answer within {self._limit} s; {rest}."))
        except IxError as error:
            self._report(error)
        return None

    def _report(self, error: IxError) -> None:
        if self._event.session_marks.first(f"logged {error}"):
            log.error(INTEGRATION.name, str(error))
        if self._event.session_marks.first("ix has failed"):
            self._event.warn(f"{error} (See `graph-memory status`.)")

    def _is_recent(self, key: str, seconds: float) -> bool:
        age = self._marks.age(key)
        return age is not None and 0 <= age < seconds


def _note(key: str, lines: Iterable[str]) -> list[Note]:
    note = Note([key], lines)
    return [note] if note.text else []


def _edited_functions(edit: Edit) -> list[str]:
    """By keyword and indentation, since Ix cannot be asked what stands at a line."""
    path = Path(edit.path or "")
    if path.stat().st_size > _LARGEST_FILE:
        return []
    lines = path.read_text("utf-8-sig", errors="replace").split("\n")
    if (touched := changed_lines(edit, lines, language_name(path.name) or "")) is None:
        return []
    changed = {number: lines[number - 1] for number in touched.changed if 0 < number <= len(lines)}
    places = sorted((touched.added | changed).items())[:50]
    names = dict.fromkeys(_function_at([*lines[: n - (n in changed)], line]) for n, line in places)
    return list(names) if "" not in names and len(names) <= _MOST_FUNCTIONS else []


def _function_at(lines: list[str]) -> str:
    """The outermost function around the last of these lines."""
    name, depth = "", indent(lines[-1]) + 1
    for line in reversed(lines):
        if line.strip()[:1] not in ("", ")", "#") and indent(line) < depth:
            depth = indent(line)
            found = re.search(_FUNCTION, line[:500])
            name = found[1] if found else name
    return name
