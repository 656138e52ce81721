"""The files that we share with the user: hooks.json, config.toml and AGENTS.md."""

import codecs
import contextlib
import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from .. import dirs, files
from ..errors import HooklineError
from .plan import File, Plan

Edit = Callable[[str], str]


def originals_path() -> Path:
    return Path(dirs.root("data"), "originals.json")


class Originals:
    """What it takes to give the user's files back byte for byte.

    Taking our entries out cannot tell whether the file existed, or ended with a newline. So an
    install that would not come undone exactly notes the original under the text that the removal
    will leave. All integrations share these notes, since any of them may be the last to go.
    """

    def __init__(self) -> None:
        self._path = originals_path()
        self._stored = files.read_json(str(self._path))
        self._files: dict[str, dict[str, str | None]] = self._stored.get("files", {})
        self._folders: list[str] = self._stored.get("folders", [])

    def note(self, path: Path, remainder: bytes, original: bytes | None) -> None:
        """An `original` of None is a file that did not exist."""
        forms = self._files.setdefault(str(path), {})
        if remainder == original and original:
            forms.pop(_key(remainder), None)
        else:
            text = None if original is None else original.decode(errors="surrogateescape")
            forms[_key(remainder)] = text

    def was_blank(self, path: Path) -> bool:
        """Whether the file was there, with no text, before our first entry."""
        forms = self._files.get(os.path.realpath(path), {})
        return forms.get(_key(b"")) is not None

    def restore(self, path: Path, remainder: bytes) -> bytes | None:
        forms = self._files.get(str(path), {})
        if _key(remainder) not in forms:
            return remainder
        original = forms.pop(_key(remainder))
        return None if original is None else original.encode(errors="surrogateescape")

    def note_folders(self, created: Iterable[Path]) -> None:
        self._folders = sorted({*self._folders, *map(str, created)})

    def folders_above(self, paths: Iterable[Path]) -> list[str]:
        """Those of the paths' parents that an install created."""
        parents = {str(parent) for path in paths for parent in path.parents}
        return [folder for folder in self._folders if folder in parents]

    def forget_missing_folders(self) -> None:
        self._folders = [folder for folder in self._folders if Path(folder).is_dir()]

    def save(self, plan: Plan) -> None:
        forms = {path: forms for path, forms in self._files.items() if forms}
        stored = {"format": 1, **self._stored, "files": forms, "folders": self._folders}
        plan.put_state(self._path, stored if forms or self._folders else None)


def _key(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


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
            raise HooklineError(
                f"{self.path} is not UTF-8 (line {line}). Save it as UTF-8."
            ) from None
        return text if text.strip() else ""

    @contextlib.contextmanager
    def parsing(self) -> Iterator[None]:
        """Turn what an editor finds wrong with the text into an error that names the file."""
        try:
            yield
        except (ValueError, RecursionError) as error:
            raise HooklineError(f"Cannot use {self.path}: {error}. Fix it first.") from error

    def edit(self, register: Edit, unregister: Edit, originals: Originals) -> None:
        """Plan `register`.

        `unregister` takes all of ours out. It shows whether this is our first entry in the file,
        whose original is then noted, or whether the last one goes, and the original comes back.
        """
        with self.parsing():
            old, new = self.text, register(self.text)
            if new == old:
                return
            had_ours, remainder = unregister(old) != old, unregister(new)
        if remainder == new:
            self.remove(new, originals)
            return
        if not had_ours:
            self.note_original(remainder, originals)
        self._write(self._encode(new))

    def remove(self, remainder: str, originals: Originals) -> None:
        """Plan the text that is left without something of ours, or the original it stands for."""
        if remainder != self.text:
            self._write(originals.restore(self._target, self._encode(remainder)))

    def replace(self, text: str, unregister: Edit, originals: Originals) -> None:
        """Plan new text for a file that could not be read."""
        self.note_original(unregister(text), originals)
        self._write(self._encode(text))

    def delete(self) -> None:
        self._write(None)

    def note_original(self, remainder: str, originals: Originals) -> None:
        originals.note(self._target, self._encode(remainder), self.content)

    def _write(self, content: bytes | None) -> None:
        mode = 0o600 if self.path.suffix == ".toml" else 0o666  # as Codex creates its config
        self._plan.edit(self._target, self.content, content, mode)

    def _encode(self, text: str) -> bytes:
        # Codex reads past a byte order mark everywhere but in hooks.json.
        marked = (self.content or b"").startswith(codecs.BOM_UTF8) and self.path.suffix != ".json"
        return text.encode("utf-8-sig" if marked else "utf-8")
