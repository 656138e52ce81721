"""Finds the memory space. A choice that cannot be met is an error, never another space."""

from __future__ import annotations

import os
from uuid import UUID

from ._hookline.core import dirs, files
from ._hookline.core.rollout.fields import tables
from ._hookline.memory.replica.api import Client
from ._hookline.memory.replica.errors import ConfigurationError
from .replica import CrosmosReplica
from .settings import NAME

_NEW_SPACE_NAME = "codex"
_CHOOSE = "`crosmos-recall settings spaceId ID`"


class Space:
    """What was found is remembered, or a newer space could become "the first" one."""

    def __init__(self, client: Client, replica: CrosmosReplica) -> None:
        self._client = client
        self._pinned = replica.space_id
        self._name = replica.space_name
        self._path = _path(replica)

    def id(self, *, create: bool = False, remember: bool = True) -> str | None:
        """None for an account without any space, unless `create` makes it one."""
        if self._pinned:
            return _checked(self._pinned)
        if known := files.read_json(self._path).get("id"):
            return str(known)
        found = self._look_up() or (self._create() if create else None)
        if found and remember:
            files.write_json(self._path, {"format": 1, "id": found})
        return found

    def forget(self, id: str) -> None:
        """The server does not know this id, so the next call looks the space up again."""
        if self._pinned:
            raise ConfigurationError(f"This key has no space {id}; choose one with {_CHOOSE}.")
        files.remove(self._path)

    def _look_up(self) -> str | None:
        try:
            query = {"name": self._name} if self._name else {}
            spaces = tables(self._client.get("/spaces", **query).get("spaces"))
        except ConfigurationError as error:
            if error.status != 403:
                raise
            raise ConfigurationError(
                f"This key is tied to one space; name it with {_CHOOSE}."
            ) from error
        ids = [each["id"] for each in spaces if self._name in ("", each.get("name"))]
        if self._name and not ids:
            raise ConfigurationError(
                f"crosmos has no space named {self._name!r}; fix spaceName or CROSMOS_SPACE_NAME."
            )
        return str(ids[0]) if ids else None

    def _create(self) -> str:
        return str(self._client.post("/spaces", {"name": _NEW_SPACE_NAME})["id"])


def remembered(replica: CrosmosReplica) -> str:
    return str(files.read_json(_path(replica)).get("id", ""))


def _path(replica: CrosmosReplica) -> str:
    return files.keyed_path(os.path.join(dirs.data_dir(NAME), "spaces"), replica.space_key, ".json")


def _checked(id: str) -> str:
    """The server would refuse each request for it, and every one would be set aside."""
    try:
        return str(UUID(id))
    except ValueError:
        raise ConfigurationError(
            f"The space id {id!r} is no UUID; for a name, set spaceName."
        ) from None
