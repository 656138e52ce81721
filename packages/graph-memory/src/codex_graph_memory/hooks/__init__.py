"""What the graph says on Codex's events. Each module imports only what its events need."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._hookline.core.events import Event
    from ..backends import Backend


def load_backend(name: str, event: Event, folder: str) -> Backend:
    if name == "ix":
        from ..backends.ix.backend import IxBackend

        return IxBackend(event, folder)
    from ..backends.embedded import EmbeddedBackend

    return EmbeddedBackend(event, folder)
