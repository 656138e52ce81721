"""Where the user's agentmemory server is, and its secret."""

from __future__ import annotations

import os

from ._hookline.core.network import is_loopback
from ._hookline.memory.replica.addresses import base_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._hookline.core.settings import Values

FOLDER = "~/.agentmemory"
_DEFAULT_PORT = "3111"


def is_on_this_machine() -> bool:
    return os.path.isdir(os.path.expanduser(FOLDER))


def address(settings: Values) -> str:
    if url := settings.text("url"):
        return base_of(url, "/agentmemory")
    return f"http://localhost:{_server_variable('III_REST_PORT') or _DEFAULT_PORT}"


def secret(settings: Values, url: str) -> str:
    """A secret in the local server's own files is never sent to another machine."""
    if given := settings.text("secret"):
        return given
    if not is_loopback(url):
        return ""
    return _server_variable("AGENTMEMORY_SECRET") or _read("secret").strip()


def _server_variable(name: str) -> str:
    """A value from the .env file of the server on this machine."""
    from ._hookline.core.known_secrets import variables_in

    return dict(variables_in(_read(".env"))).get(name, "").strip()


def _read(name: str) -> str:
    path = os.path.join(os.path.expanduser(FOLDER), name)
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read()
    except OSError:
        return ""
