"""How `sync` meets each kind of no, for both backends."""

import re
import time
from email.utils import formatdate

import pytest

from rig.backends import HANG, Reply


def arrived(backend):
    return re.findall(r"fact \w+", "\n".join(backend.texts()))


def tell(package, *names):
    session = package.session()
    for name in names:
        session.exchange(f"Please keep fact {name} in mind.")
    return session


def on_writes(*replies):
    """Gives these replies to the first requests that carry a fact."""
    left = list(replies)
    return lambda request: left.pop(0) if left and b"fact " in request.raw else None


@pytest.mark.parametrize(
    "reply, said",
    [
        (Reply(500, {"detail": {"error": "boom"}}), "500 (boom)"),
        (Reply(502, b"<html>Bad gateway"), "502"),
        (Reply(408), "408"),
        (Reply(200, b"<html>Sign in to this network"), "something other than a JSON object"),
        (Reply(302, b"", {"Location": "/login"}), "302; check the address"),
        (Reply(404, b""), "404; check the address"),
        (Reply(401, {"error": "no\x1b[2J\nway"}), "401 (no[2J way)"),
        (HANG, "did not answer"),
    ],
)
def test_a_passing_fault_keeps_everything(package, backend, monkeypatch, reply, said):
    if reply is HANG:
        monkeypatch.setattr(package.module("_hookline.memory.commands.sync"), "TIMEOUT", 0.2)
    tell(package, "a", "b")
    backend.fault = reply
    assert said in package.run("sync")
    status = package.status()
    assert said in status["sending"] and status["backlog"] >= 4 and status["set_aside"] == 0

    monkeypatch.setattr(package.module("_hookline.memory.commands.sync"), "TIMEOUT", 10)
    backend.fault = None
    package.sync()
    assert arrived(backend) == ["fact a", "fact b"]
    assert "sending" not in package.status() and package.status()["backlog"] == 0


def test_retry_after_is_waited_out(package, backend):
    tell(package, "a")
    backend.fault = on_writes(Reply(429, {"detail": "Slow down"}, {"Retry-After": 1}))
    package.sync()
    first, second = (each for each in backend.requests if b"fact a" in each.raw)
    assert second.received - first.received >= 1


@pytest.mark.parametrize(
    "header", [lambda: 3600, lambda: formatdate(time.time() + 3600, usegmt=True)]
)
def test_a_long_pause_holds_for_sync_workers_and_recall(package, backend, header):
    session = tell(package, "a")
    backend.fault = on_writes(Reply(429, {}, {"Retry-After": header()}))
    assert re.search(r"wants a pause of 3[56]\d\d s", package.run("sync"))
    before, package.jobs[:] = len(backend.requests), []

    assert "wants a pause" in package.run("sync")
    session.ask("Which port does the staging database listen on?")
    assert (len(backend.requests), package.jobs) == (before, [])


@pytest.mark.parametrize(
    "refusal",
    [Reply(400, {"error": "too odd"}), Reply(201, {"success": False, "error": "too odd"})],
)
def test_a_refused_item_is_set_aside_alone_and_can_be_retried(package, backend, refusal):
    tell(package, *"abcde")
    backend.fault = lambda request: refusal if b"fact c" in request.raw else None
    assert "Set 1 aside" in package.sync()
    assert arrived(backend) == ["fact a", "fact b", "fact d", "fact e"]
    assert re.search(r"set aside +1\n(.*\n)*.*too odd", package.run("status"))

    backend.fault = None
    package.sync("--retry")
    assert arrived(backend)[4:] == ["fact c"] and package.status()["set_aside"] == 0


def test_an_item_that_keeps_crashing_a_healthy_server_is_set_aside(package, backend):
    tell(package, "a")
    tell(package, "b")
    backend.fault = lambda request: Reply(500) if b"fact a" in request.raw else None
    for _ in range(12):
        assert "500" in package.run("sync")
    package.sql("UPDATE outbox SET first_crash = first_crash - 3600")

    assert "Set 1 aside" in package.sync()
    assert arrived(backend) == ["fact b"]


def test_a_key_that_cannot_be_a_header_is_never_shown(package, backend):
    package.set(AGENTMEMORY_SECRET="hunter\ntwo", CROSMOS_API_KEY="hunter\ntwo")
    tell(package, "a")
    output = package.run("sync") + package.run("status")
    assert "characters that no key has" in output and "hunter" not in output


def test_a_login_in_the_address_is_never_shown_or_stored(package, backend):
    url = backend.url.replace("://", "://ann:hunter2@")
    package.set(AGENTMEMORY_URL=url, CROSMOS_API_BASE_URL=url)
    backend.refuse_connections()
    tell(package, "a")
    output = package.run("sync") + package.run("status")
    assert f"Cannot reach {backend.url}" in output and "hunter2" not in output
    assert "hunter2" not in str(package.sql("SELECT * FROM outbox, backoffs"))


def test_doctor_checks_the_backend_and_changes_nothing(package, backend):
    checks = package.module("_hookline.memory.replica.status").checks
    profile = package.module("profile").PROFILE
    (check,) = checks(profile)
    assert check.detail and not check.fix
    assert {request.method for request in backend.requests} == {"GET"}
    backend.refuse_connections()
    (check,) = checks(profile)
    assert "Cannot reach" in check.fix
    assert not (package.home / ".hookline").exists()
