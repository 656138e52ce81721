"""The credentials file, which other crosmos tools share. It has two forms, and we read both."""

from __future__ import annotations

import os

from ._hookline.core import files
from ._hookline.core.errors import HooklineError

VARIABLE = "CROSMOS_API_KEY"


class Credentials:
    """`key` is the variable's, else the file's. `problem` says why the file could not be read."""

    def __init__(self) -> None:
        folder = os.environ.get("CROSMOS_CREDENTIALS_DIR") or "~/.crosmos"
        self.path = os.path.join(os.path.expanduser(folder), "credentials.json")
        self.problem = ""
        try:
            self._stored = files.read_json(self.path)
        except HooklineError as error:
            self._stored, self.problem = {}, str(error)
        given = os.environ.get(VARIABLE, "").strip()
        self.key = given or self._text("api_key")
        self.source = VARIABLE if given else self.path
        self.url = self._text("base_url") or self._text("api_url")
        # The file's space belongs to the organisation of the file's key.
        self.space_id = self._text("space_id") if self.key == self._text("api_key") else ""

    def save_key(self, key: str) -> None:
        files.write_json(self.path, {**files.read_json(self.path), "api_key": key})

    def _text(self, name: str) -> str:
        value = self._stored.get(name)
        return value.strip() if isinstance(value, str) else ""
