"""Real hook processes and workers, with a backend that is down, hangs or answers with faults."""

import contextlib
import itertools
import json
import os
import random
import re
import shutil
import signal
import subprocess
import time
from types import MappingProxyType

import pytest

from rig import processes, wait_for
from rig.backends import HANG, LOSE_REPLY, Reply

pytestmark = pytest.mark.linux_only


def start_hook(package, session, event, *flags, **fields):
    python, *arguments = package.module("_hookline.core.jobs").command_line(package.integration)
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    hook = subprocess.Popen([python, *flags, *arguments, "hook"], text=True, **pipes)
    hook.stdin.write(json.dumps(session.payload(event, **fields)))
    hook.stdin.close()
    return hook


def output_of(hook):
    """Returns only once every process has closed the hook's streams."""
    with hook:
        return hook.stdout.read() + hook.stderr.read()


def workers(package):
    """Those that this test's hooks started, since only they run in its scratch home."""
    return [each.pid for each in processes.working_in(package.home) if "deliver" in each.argv]


def kill_workers(package):
    for pid in workers(package):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def arrived(backend):
    return re.findall(r"(?:Prompt|Answer) \d+", "\n".join(backend.texts()))


def in_order(turns):
    return [f"{role} {number}" for number in range(turns) for role in ("Prompt", "Answer")]


def test_hooks_end_and_close_their_streams_while_the_backend_hangs(package, backend):
    backend.fault = HANG
    session = package.session()
    session.type("The staging database listens on port 6543.")
    session.say("Understood.")
    imports = output_of(start_hook(package, session, "Stop", "-Ximporttime"))
    assert "sqlite3" in imports and "httpx" not in imports and "socket" not in imports

    wait_for(lambda: backend.requests)
    (worker,) = workers(package)
    assert {os.readlink(f"/proc/{worker}/fd/{fd}") for fd in (0, 1, 2)} == {os.devnull}
    question = "Which port does the staging database listen on?"
    assert "6543" in output_of(
        start_hook(package, package.session(), "UserPromptSubmit", prompt=question)
    )
    assert "did not answer in 1.5 s" in package.status()["backend_recall"]
    assert workers(package) == [worker]
    kill_workers(package)


def test_turns_from_an_outage_arrive_once_and_in_order_and_the_worker_ends(package, backend):
    package.allow_workers()
    backend.refuse_connections()
    session = package.session()
    for number in range(50):
        session.exchange(f"Prompt {number} is this one.", f"Answer {number}")
    assert package.status()["backlog"] >= 100
    wait_for(lambda: "Cannot reach" in package.status().get("sending", ""))

    backend.accept_connections()
    wait_for(lambda: package.status()["backlog"] == 0)
    assert arrived(backend) == in_order(50)
    wait_for(lambda: not workers(package))


def test_a_worker_delivers_though_the_sessions_folder_is_gone(package, backend, monkeypatch):
    monkeypatch.setattr(package.module("_hookline.memory.replica.worker"), "_LINGER", 0)
    package.session().exchange("Prompt 0 is this one.", "Answer 0")
    shutil.rmtree(package.project)
    package.integration.jobs["deliver"]()
    assert arrived(backend) == in_order(1)


class Storm:
    """Meets the next request that carries a turn with the fault that has gathered."""

    FAULTS = MappingProxyType(
        {
            "429": Reply(429, {"detail": "Slow down"}, {"Retry-After": "0.05"}),
            "500": Reply(500),
            "lost reply": LOSE_REPLY,
            "hang": HANG,
            "sender killed": None,
        }
    )

    def __init__(self, package, backend):
        self._package, self._backend, self._coming = package, backend, None
        backend.fault = self._meet

    def gather(self, name):
        self._coming = name
        if name == "refused":
            self._backend.refuse_connections()

    def strike(self, session):
        """Have a real worker run into the fault, and kill it there."""
        output_of(start_hook(self._package, session, "Stop"))
        if self._coming == "refused":
            wait_for(lambda: "Cannot reach" in self._package.status().get("sending", ""))
            self._coming = None
            self._backend.accept_connections()
        wait_for(lambda: self._coming is None)
        kill_workers(self._package)
        wait_for(lambda: not workers(self._package))
        self._package.sql("DELETE FROM backoffs")  # Only so that the test need not wait.
        if hasattr(self._backend, "forget_repeats"):
            self._backend.forget_repeats()

    def _meet(self, request):
        # Not the first request, so that each worker gets a part of its backlog through.
        if not self._coming or not re.search(rb"(Prompt|Answer) \d*[27]0\b", request.raw):
            return None
        name, self._coming = self._coming, None
        if name == "sender killed":
            kill_workers(self._package)
        return self.FAULTS[name]


@pytest.mark.slow
def test_a_thousand_turns_through_every_fault_and_kill_9(package, backend):
    chance, storm = random.Random(6), Storm(package, backend)
    strikes = itertools.cycle(["refused", *Storm.FAULTS])
    for number in range(1000):
        if number % 400 == 0:
            session = package.session()
        session.type(f"Prompt {number} is this one.")
        session.say(f"Answer {number}")
        if number % 50 == 25:
            storm.gather(next(strikes))
            with start_hook(package, session, "Stop") as hook:
                time.sleep(chance.uniform(0.02, 0.12))
                hook.kill()
            storm.strike(session)
        else:
            session.fire("Stop")
    package.sync()

    assert arrived(backend) == in_order(1000)
    assert re.findall(r"\w+ \d+", " ".join(each["text"] for each in package.records())) == in_order(
        1000
    )
    assert (package.status()["set_aside"], package.status()["dropped"]) == (0, 0)


def test_the_progress_bar_reaches_a_terminal_as_it_is(package, backend):
    package.session().exchange("Prompt 0 is this one.", "Answer 0")
    command = package.module("_hookline.core.jobs").command_line(package.integration)
    ours, theirs = os.openpty()
    with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as terminal:
        subprocess.run([*command, "sync"], stdout=terminal, stderr=terminal, check=True)
        shown = screen.read(4096)
    assert b"100%" in shown and b"\\x" not in shown
