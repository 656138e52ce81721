"""Editing the files that we share with the user: hooks.json, config.toml and AGENTS.md."""

import codecs
import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from ..errors import HooklineError
from .nodes import File
from .originals import Originals
from .plan import Plan

Edit = Callable[[str], str]


class UserFile:
    """A file as the plan has it so far. A link is followed, so that it stays a link."""

    def __init__(self, path: Path, plan: Plan | None = None) -> None:
        self.path = path
        self._target = Path(os.path.realpath(path))
        self._plan = plan or Plan()
        if self._target.is_dir() or self._target.is_symlink():
            kind = "a folder" if self._target.is_dir() else "a loop of links"
            raise HooklineError(f"{path} is {kind}; move it away.")
        node = self._plan.read(self._target)
        self.content = node.content if isinstance(node, File) else None

    @property
    def text(self) -> str:
        content = self.content or b""
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise HooklineError(f"{self.path} is not UTF-8 (line {line}); save it so.") from None
        return text if text.strip() else ""

    @contextlib.contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn what an editor finds wrong with the text into an error that names the file."""
        try:
            yield
        except (ValueError, RecursionError) as error:
            raise HooklineError(f"Cannot use {self.path}: {error}. Mend it first.") from error

    def edit(self, register: Edit, unregister: Edit, originals: Originals) -> None:
        """Plan `register`. Both edits are needed to tell the first change and the last."""
        with self.explaining():
            old, new = self.text, register(self.text)
            if new == old:
                return
            had_ours, remainder = unregister(old) != old, unregister(new)
        if remainder == new:
            self._write(originals.restore(self._target, self._encode(new)))
            return
        if not had_ours:
            self.note_original(remainder, originals)
        self._write(self._encode(new))

    def replace(self, text: str, unregister: Edit, originals: Originals) -> None:
        """Plan new text for a file that could not be read."""
        self.note_original(unregister(text), originals)
        self._write(self._encode(text))

    def note_original(self, remainder: str, originals: Originals) -> None:
        originals.note(self._target, self._encode(remainder), self.content)

    def _write(self, content: bytes | None) -> None:
        mode = 0o600 if self.path.suffix == ".toml" else 0o666  # as Codex creates its config
        self._plan.edit(self._target, self.content, content, mode)

    def _encode(self, text: str) -> bytes:
        # Codex reads past a byte order mark everywhere but in hooks.json.
        marked = (self.content or b"").startswith(codecs.BOM_UTF8) and self.path.suffix != ".json"
        return text.encode("utf-8-sig" if marked else "utf-8")
