"""What the bridge queues for agentmemory."""

from __future__ import annotations

import os

from . import server
from ._hookline.core.project import recorded_project
from ._hookline.memory.model import TOOL
from ._hookline.memory.replica.addresses import shown
from ._hookline.memory.replica.backend import Replica

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._hookline.core.integration import Integration
    from ._hookline.core.settings import Values
    from ._hookline.memory.model import Record, Session
    from ._hookline.memory.replica.outbox import Outbox
    from .api import AgentmemoryApi

# The kind of outbox item that announces a tool call, apart from its result.
INTENT = "intent"


class AgentmemoryReplica(Replica):
    def __init__(self, integration: Integration, settings: Values) -> None:
        self._settings = settings
        self._url = server.address(settings)
        super().__init__(integration, place=shown(self._url), target=shown(self._url))

    def connect(self, timeout: float) -> AgentmemoryApi:
        from .api import AgentmemoryApi

        secret = server.secret(self._settings, self._url)
        named = bool(self._settings.text("projectName"))
        return AgentmemoryApi(self._url, secret, timeout, named_by_user=named)

    def label(self, session: Session) -> str:
        """agentmemory's other clients use the repository's folder name, so memory is shared.

        They split a linked worktree off under its own name, which we do not.
        """
        if name := self._settings.text("projectName"):
            return name
        folder = recorded_project(session.project, session.root).main_root or session.project
        return os.path.basename(folder) or folder

    def add(self, outbox: Outbox, session: Session, label: str, record: Record) -> None:
        if record.role == TOOL and self._settings.flag("preToolUse"):
            self.put(outbox, INTENT, session, label, record)
        super().add(outbox, session, label, record)
