"""What it takes to give the user's files back byte for byte.

Taking our entries out cannot tell whether the file existed, or ended with a newline. So an
install that would not come undone exactly notes the original under the text that the removal
will leave. All integrations share these notes, since any of them may be the last to go.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from .. import dirs, files
from .plan import Plan


def notes_file() -> Path:
    return Path(dirs.root("data"), "originals.json")


class Originals:
    def __init__(self) -> None:
        self._path = notes_file()
        self._stored = files.read_json(str(self._path))
        self._files: dict[str, dict[str, str | None]] = self._stored.get("files", {})
        self._folders: list[str] = self._stored.get("folders", [])

    def note(self, path: Path, remainder: bytes, original: bytes | None) -> None:
        """An `original` of None is a file that did not exist."""
        forms = self._files.setdefault(str(path), {})
        if remainder == original:
            forms.pop(_key(remainder), None)
        else:
            text = None if original is None else original.decode(errors="surrogateescape")
            forms[_key(remainder)] = text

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
