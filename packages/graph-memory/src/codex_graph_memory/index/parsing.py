"""The first stage of an update, for one file: read it and extract its facts."""

from __future__ import annotations

import codecs
import marshal
import os
import stat
from dataclasses import dataclass, field
from pathlib import Path

from ..extraction import extract
from ..facts import Facts
from ..languages import is_config, is_unsupported, language_for, language_name, suffix_of
from ..languages.base import Unreadable
from ..resolver import interface
from . import stamps

MAX_FILE_BYTES = 2_000_000
_MAX_NOTEBOOK_BYTES = 50_000_000  # most of which are its outputs
_MINIFIED_LINE = 500


@dataclass
class Parsed:
    path: str
    stamp: str
    # indexed, config, ignore (it holds no code), linked, unchanged, or the reason for skipping it
    state: str
    digest: bytes = b""
    config: str | None = None
    interface: bytes | None = None
    body: bytes | None = None
    shared: list[tuple[str, str, bytes]] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def parse(root: str, path: str, known_digest: bytes) -> Parsed:
    full = os.path.join(root, path)
    taken = stamps.stamp_to_store(full)
    name = path.rpartition("/")[2]
    data = _read(full)
    if data == "link" and (target := _target_of(root, path)) not in (None, path):
        return Parsed(path, taken, "linked", config=target)
    if is_unsupported(name):
        return Parsed(path, taken, "unsupported")
    is_named_as_code = language_name(name) is not None or is_config(name)
    if isinstance(data, str):
        return Parsed(path, taken, data if is_named_as_code else "ignore")
    parsed = Parsed(path, taken, "unchanged", stamps.digest(data))
    if parsed.digest == known_digest:
        return parsed
    data = stamps.without_utf16(data).removeprefix(codecs.BOM_UTF8)
    if is_config(name):
        parsed.state, parsed.config = "config", data.decode(errors="replace")
    elif is_named_as_code or ("." not in name and suffix_of(name, data)):
        try:
            _parse_source(parsed, data)
        except Unreadable as reason:
            parsed.state = str(reason)
        except ModuleNotFoundError as error:
            if not (error.name or "").startswith("tree_sitter_"):
                raise
            parsed.state = "no grammar"
    else:
        parsed.state = "ignore"
    return parsed


def _read(path: str) -> bytes | str:
    """A file's content, or why it is skipped."""
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            return "link"
        if not stat.S_ISREG(status.st_mode):
            return "unreadable"
        if status.st_size > (_MAX_NOTEBOOK_BYTES if path.endswith(".ipynb") else MAX_FILE_BYTES):
            return "huge"
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return "unreadable"


def _target_of(root: str, path: str) -> str | None:
    """What a link names within the project. Only one step, since the next link may change."""
    full = os.path.join(root, path)
    try:
        target = Path(os.path.normpath(os.path.join(os.path.dirname(full), os.readlink(full))))
        inside = "/".join(target.relative_to(root).parts)
        return inside.encode().decode()
    except (OSError, ValueError):  # it is outside, or its name is not Unicode
        return None


def _parse_source(parsed: Parsed, data: bytes) -> None:
    if b"\0" in data[:8000]:
        raise Unreadable("binary")
    language = language_for(suffix_of(parsed.path, data))
    text = language.decode(data)
    source = text.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace")
    if _is_minified(parsed.path, source):
        raise Unreadable("minified")
    if language_name(parsed.path) == "template" and not _is_template(parsed.path, source):
        raise Unreadable("unsupported")
    facts = extract(parsed.path, source)
    try:
        parsed.interface, parsed.body = interface.pack(interface.interface_of(facts)), _body(facts)
    except ValueError:  # an expression nested deeper than marshal allows
        raise Unreadable("unparsable") from None
    parsed.shared = [
        (f"{language.family} {space}", name, marshal.dumps(values, 4))
        for (space, name), values in facts.shared.items()
    ]
    parsed.state, parsed.faults = "indexed", facts.faults


def _is_template(path: str, source: bytes) -> bool:
    """Whether it is Django's or Jinja's, rather than a plain page or Angular's."""
    return not path.endswith(".html") or "templates/" in path or b"{%" in source


def _is_minified(path: str, source: bytes) -> bool:
    if path.endswith((".min.js", ".min.mjs", ".min.cjs")):
        return True
    if language_name(path) not in ("javascript", "typescript"):
        return False
    return len(source) > 10 * _MINIFIED_LINE and len(source) > _MINIFIED_LINE * source.count(b"\n")


def _body(facts: Facts) -> bytes:
    symbols = [
        (
            s.key,
            s.parent.key if s.parent else None,
            (s.kind, s.name, s.qualified_name, s.line, s.start_line, s.end_line, s.head),
        )
        for s in facts.symbols
    ]
    return interface.pack(
        (
            facts.file.end_line,
            facts.has_errors,
            symbols,
            facts.grouped_uses(),
            facts.imports,
            facts.wiring.plain(),
        )
    )
