"""A backend's errors, one class for each way of handling them."""

from __future__ import annotations

from ...core.errors import HooklineError


class BackendError(HooklineError):
    """`status` is zero when no HTTP reply came, and `reply` is the reply's JSON object."""

    cause = ""
    in_doubt = False  # whether the request may have taken effect all the same

    def __init__(
        self,
        message: str,
        *,
        status: int = 0,
        wait: float = 0,
        reply: dict[str, object] | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.wait = wait
        self.reply = reply or {}


class UnreachableError(BackendError):
    """The request never left. Try again later."""

    cause = "down"


class ServerError(BackendError):
    """No answer came, or the backend reported an error of its own. Try again later."""

    cause = "down"
    in_doubt = True


class RateLimitError(BackendError):
    """The backend asked for a pause of `wait` seconds, which even `sync` keeps."""

    cause = "busy"


class ConfigurationError(BackendError):
    """Nothing will get through until the user fixes a key, an address or a plan."""

    cause = "blocked"


class RejectedError(BackendError):
    """This request will never be accepted as it is, though others may be."""

    cause = "down"


class Paced(BackendError):
    """Our own pause, which leaves part of a shared rate limit for recall."""

    cause = "paced"
