"""JSON over HTTP, and the one place where its failures become ours."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import httpx

from ...core.redaction import MASK, redact
from .addresses import is_loopback, problem_with, shown
from .faults import BackendError, Blocked, Busy, Failed, Refused, Unreachable

Json = dict[str, Any]

_LARGEST_REPLY = 32 * 1024 * 1024
_LONGEST_WAIT = 24 * 3600


class Client:
    """Every path gets `prefix`. `key_advice` says what to do about a key that is rejected."""

    def __init__(self, url: str, prefix: str, key: str, timeout: float, key_advice: str) -> None:
        self.place = shown(url)
        if problem := problem_with(url):
            raise Blocked(problem)
        if not (key.isascii() and key.isprintable()):
            raise Blocked(f"The key for {self.place} has characters that no key has; {key_advice}.")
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
            raise Blocked(f"Cannot connect to {self.place} ({cause}); {advice}.") from error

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
            raise Unreachable(f"Cannot reach {self.place} ({self._safe(str(error))}).") from error
        except httpx.TimeoutException as error:
            raise Failed(f"{self.place} did not answer in {self._timeout:g} s.") from error
        except httpx.HTTPError as error:
            raise Failed(f"{self.place} broke off ({self._safe(str(error))}).") from error
        reply = _parse(content)
        if not response.is_success:
            raise self._fault(response, reply or {})
        if reply is None:
            raise Failed(f"{self.place} answered with something other than a JSON object.")
        if reply.get("success") is False:
            raise Refused(f"{self.place} refused it{self._detail(reply)}.", reply=reply)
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

    def _fault(self, response: httpx.Response, reply: Json) -> BackendError:
        status, wait = response.status_code, _retry_after(response)
        said = f"{self.place} answered {status}{self._detail(reply)}"
        if status in (400, 413, 422):
            return Refused(f"{said}.", status=status, reply=reply)
        if status in (401, 403):
            return Blocked(f"{said}; {self._key_advice}.", status=status, reply=reply)
        if status == 429 or (status == 503 and wait):
            return Busy(f"{said}.", status=status, wait=wait, reply=reply)
        if status in (408, 409, 425) or status >= 500:
            return Failed(f"{said}.", status=status, wait=wait, reply=reply)
        return Blocked(f"{said}; check the address.", status=status, reply=reply)

    def _detail(self, reply: Json) -> str:
        detail = reply.get("detail") or reply.get("error")
        if isinstance(detail, dict):
            detail = detail.get("error")
        return f" ({self._safe(str(detail))})" if detail else ""

    def _safe(self, text: str) -> str:
        """One short line with no secret or control character, for `status` and the logs."""
        text = redact(text.replace(self._key, MASK) if self._key else text)
        return "".join(c if c.isprintable() else " " for c in text[:200])


def objects(value: object) -> list[Json]:
    """The objects in what should be a list of them."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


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
    return min(max(seconds, 0), _LONGEST_WAIT)
