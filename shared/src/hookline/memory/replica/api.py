"""What a package writes to speak to its backend, and the HTTP client that it speaks through."""

from __future__ import annotations

import json
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Self

import httpx

from ...core.network import is_loopback
from ...core.redaction import MASK, redact
from ...core.text import one_line
from ..model import Record, Session
from .addresses import problem_with, shown
from .backoff import LONGEST_WAIT
from .errors import (
    BackendError,
    ConfigurationError,
    RateLimitError,
    RejectedError,
    ServerError,
    UnreachableError,
)
from .outbox import Item, Outbox

Json = dict[str, Any]

_LARGEST_REPLY = 32 * 1024 * 1024


@dataclass(frozen=True)
class Found:
    """A search hit, with the marks of the delivered records that it stems from.

    A `copy` is one record's own text, perhaps cut, where other hits are the backend's wording.
    """

    record: Record
    marks: Sequence[str] = ()
    copy: bool = False
    sure: bool = False


class Api(ABC):
    batch_limit = 1

    def __init__(self, client: Client) -> None:
        self.client = client

    def batch(self, items: Sequence[Item]) -> Sequence[Item]:
        """The first of these items, and as many after it as one request can carry."""
        return items[:1]

    def pace(self) -> float:
        """Seconds for which a background worker should rest before the next batch."""
        return 0

    @abstractmethod
    def send(self, items: Sequence[Item], outbox: Outbox) -> str | None:
        """Deliver a batch. Returns the backend's id for it, or None if it was left out."""

    @abstractmethod
    def find(self, items: Sequence[Item], outbox: Outbox) -> str | None:
        """The backend's id for a batch whose reply was lost, or None if it did not arrive."""

    def mark(self, record: Record, remote: str) -> str:
        """What a search hit that stems from this record will carry."""
        return remote

    @abstractmethod
    def search(self, session: Session, label: str, query: str, limit: int) -> list[Found]:
        """The hits that belong to the session's project, best first."""

    def summary(self, session: Session, label: str) -> str:
        """The backend's account of the project's recent work, if it keeps one."""
        return ""

    @abstractmethod
    def check(self) -> str:
        """Prove the address and the key without changing anything, and describe the backend."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.client.close()


class Client:
    """Every path gets `prefix`. `key_advice` says what to do about a key that is rejected."""

    def __init__(self, url: str, prefix: str, key: str, timeout: float, key_advice: str) -> None:
        self.place = shown(url)
        if problem := problem_with(url):
            raise ConfigurationError(problem)
        if not (key.isascii() and key.isprintable()):
            raise ConfigurationError(
                f"The key for {self.place} has characters that no key has; {key_advice}."
            )
        self._key, self._timeout, self._key_advice = key, timeout, key_advice
        try:
            self._http = httpx.Client(
                base_url=url + prefix,
                headers={"Authorization": f"Bearer {key}"} if key else {},
                timeout=timeout,
                # Plain HTTP has no certificate, and loading the authorities takes 20 ms or more.
                verify=url.lower().startswith("https:"),
                trust_env=not is_loopback(url),
            )
        except (httpx.InvalidURL, ImportError, OSError, ValueError) as error:
            cause = self._safe(str(error))
            advice = "check the address, and the proxy and certificate variables"
            raise ConfigurationError(
                f"Cannot connect to {self.place} ({cause}); {advice}."
            ) from error

    def get(self, path: str, **query: str | int) -> Json:
        return self._request(self._http.build_request("GET", path, params=query))

    def post(self, path: str, body: Mapping[str, object]) -> Json:
        # httpx's own encoding fails on half a surrogate pair, which cut text can end in.
        content, headers = json.dumps(body), {"Content-Type": "application/json"}
        return self._request(
            self._http.build_request("POST", path, content=content, headers=headers)
        )

    def close(self) -> None:
        self._http.close()

    def _request(self, request: httpx.Request) -> Json:
        try:
            response, content = self._exchange(request)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise UnreachableError(
                f"Cannot reach {self.place} ({self._safe(str(error))})."
            ) from error
        except httpx.TimeoutException as error:
            raise ServerError(f"{self.place} did not answer in {self._timeout:g} s.") from error
        except httpx.HTTPError as error:
            raise ServerError(
                f"{self.place} closed the connection ({self._safe(str(error))})."
            ) from error
        reply = _parse(content)
        if not response.is_success:
            raise self._error_for(response, reply or {})
        if reply is None:
            raise ServerError(f"{self.place} answered with something other than a JSON object.")
        if reply.get("success") is False:
            raise RejectedError(f"{self.place} refused it{self._detail(reply)}.", reply=reply)
        return reply

    def _exchange(self, request: httpx.Request) -> tuple[httpx.Response, bytes]:
        """httpx times each read, so a reply that trickles in needs a limit of its own."""
        deadline, content = time.monotonic() + self._timeout, bytearray()
        response = self._http.send(request, stream=True)
        try:
            for chunk in response.iter_bytes():
                content += chunk
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("the reply took too long")
                if len(content) > _LARGEST_REPLY:
                    raise httpx.ReadError("the reply is over 32 MB")
        finally:
            response.close()
        return response, bytes(content)

    def _error_for(self, response: httpx.Response, reply: Json) -> BackendError:
        status, wait = response.status_code, _retry_after(response)
        said = f"{self.place} answered {status}{self._detail(reply)}"
        if status in (400, 413, 422):
            return RejectedError(f"{said}.", status=status, reply=reply)
        if status in (401, 403):
            return ConfigurationError(f"{said}; {self._key_advice}.", status=status, reply=reply)
        if status == 429 or (status == 503 and wait):
            return RateLimitError(f"{said}.", status=status, wait=wait, reply=reply)
        if status in (408, 409, 425) or status >= 500:
            return ServerError(f"{said}.", status=status, wait=wait, reply=reply)
        return ConfigurationError(f"{said}; check the address.", status=status, reply=reply)

    def _detail(self, reply: Json) -> str:
        detail = reply.get("detail") or reply.get("error")
        if isinstance(detail, dict):
            detail = detail.get("error")
        return f" ({self._safe(str(detail))})" if detail else ""

    def _safe(self, text: str) -> str:
        """One short line with no secret or control character, for `status` and the logs."""
        return one_line(redact(text.replace(self._key, MASK) if self._key else text), 200)


def _parse(content: bytes) -> Json | None:
    try:
        reply = json.loads(content or b"{}")
    except (ValueError, RecursionError):
        return None
    return reply if isinstance(reply, dict) else None


def _retry_after(response: httpx.Response) -> float:
    """Seconds, from either of the header's forms. Zero without a usable one."""
    header = response.headers.get("Retry-After", "").strip()
    if header.replace(".", "", 1).isdecimal():
        seconds = float(header)
    elif date := parsedate_tz(header):
        seconds = mktime_tz(date) - time.time()
    else:
        return 0
    return min(max(seconds, 0), LONGEST_WAIT)
