"""The credentials file, which other crosmos tools share. It has two forms, and we read both."""

from __future__ import annotations

import os

from ._hookline.core import dirs, files
from ._hookline.core.errors import HooklineError
from ._hookline.core.settings import read_edited
from .settings import NAME

VARIABLE = "CROSMOS_API_KEY"


class Credentials:
    """`key` is the variable's, else the file's. `problem` says why the file could not be read."""

    def __init__(self) -> None:
        folder = os.environ.get("CROSMOS_CREDENTIALS_DIR") or "~/.crosmos"
        self.path = os.path.join(os.path.expanduser(folder), "credentials.json")
        self.problem = ""
        try:
            self._stored = read_edited(self.path)
        except HooklineError as error:
            self._stored, self.problem = {}, str(error)
        given = os.environ.get(VARIABLE, "").strip()
        self.key = given or self._text("api_key")
        self.source = VARIABLE if given else self.path
        self.url = self._text("base_url") or self._text("api_url")
        # The file's space belongs to the organisation of the file's key.
        self.space_id = self._text("space_id") if self.key == self._text("api_key") else ""

    @property
    def is_chosen(self) -> bool:
        """A key that another crosmos tool saves after a local-only install was not meant for us."""
        return bool(self.key) and (self.source == VARIABLE or not os.path.exists(_local_only()))

    def choose(self) -> None:
        """Remember whether there was a key in the file when the user installed."""
        if self._text("api_key"):
            files.remove(_local_only())
        else:
            files.write(_local_only(), "")

    def save_key(self, key: str) -> None:
        files.write_json(self.path, {**files.read_json(self.path), "api_key": key})

    def _text(self, name: str) -> str:
        value = self._stored.get(name)
        return value.strip() if isinstance(value, str) else ""


def _local_only() -> str:
    return os.path.join(dirs.data_dir(NAME), "local-only")
