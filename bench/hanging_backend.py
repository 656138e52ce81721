"""What a backend's state adds to the memory hooks: up, refusing connections, or hanging.

python bench/hanging_backend.py
"""

import json
import os
import subprocess
import sysconfig
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from types import SimpleNamespace

from support import child_cpu_ms, print_machine, print_table, scratch, wall_ms

from rig.backends import HANG, Agentmemory, Crosmos, empty_store
from rig.backends.harness import Session
from rig.environment import scratch_user

RUNS = 31
PACKAGES = {"agentmemory-bridge": Agentmemory, "crosmos-recall": Crosmos}
STATES = ("none", "up", "refusing", "hanging")
Timings = dict[str, list[float]]


class User:
    """Someone with one package installed, and a backend in one state."""

    def __init__(self, name: str, state: str, home: Path, stack: ExitStack) -> None:
        self.project = home / "project"
        self.project.mkdir(parents=True)
        self.env = {"PATH": os.environ["PATH"], **scratch_user(home), "CROSMOS_CAPTURE_TURNS": "1"}
        backend = stack.enter_context(PACKAGES[name]())
        stack.callback(empty_store, home)
        self.env |= backend.env if state != "none" else {}
        backend.fault = HANG if state == "hanging" else None
        if state == "refusing":
            backend.refuse_connections()
        self._run(
            [os.path.join(sysconfig.get_path("scripts"), name), "install", "--yes", "--hooks"]
        )
        hooks = json.loads((home / ".codex/hooks.json").read_text())["hooks"]
        self.command = hooks["Stop"][0]["hooks"][0]["command"]
        self.session = Session(SimpleNamespace(home=home, project=self.project))

    def hook(self, event: str, **fields: str) -> Callable[[], None]:
        payload = json.dumps(self.session.payload(event, **fields))
        return lambda: self._run(["/bin/sh", "-c", self.command], payload)

    def _run(self, argv: list[str], stdin: str = "") -> None:
        options = {"cwd": self.project, "env": self.env, "input": stdin.encode()}
        subprocess.run(argv, check=True, capture_output=True, **options)


def measure(name: str, folder: Path) -> list[list[str]]:
    with ExitStack() as stack:
        users = {state: User(name, state, folder / name / state, stack) for state in STATES}
        wall, cpu = time_captures(users)
        first, later = time_recalls(users)
    return [
        [name, "capture", *cells(wall)],
        [name, "capture, processor time", *cells(cpu)],
        [name, "first recall", *cells(first)],
        [name, "later recalls", *cells(later)],
    ]


def time_captures(users: dict[str, User]) -> tuple[Timings, Timings]:
    wall, cpu = defaultdict(list), defaultdict(list)
    for number in range(RUNS):
        for state, user in users.items():
            user.session.type(f"Why does shard {number} reject writes?")
            user.session.say(f"Shard {number} has run out of disk.")
            stop, times = user.hook("Stop"), wall[state]
            cpu[state].append(child_cpu_ms(lambda s=stop, t=times: t.append(wall_ms(s))))
        time.sleep(0.3)  # The healthy backend's worker must not be timed as someone's hook.
    return wall, cpu


def time_recalls(users: dict[str, User]) -> tuple[Timings, Timings]:
    times = defaultdict(list)
    for number in range(11):
        for state, user in users.items():
            prompt = f"What was wrong with shard {number}?"
            times[state].append(wall_ms(user.hook("UserPromptSubmit", prompt=prompt)))
    return {s: each[:1] for s, each in times.items()}, {s: each[1:] for s, each in times.items()}


def cells(timings: Timings) -> list[str]:
    base = median(timings["none"])
    return [f"{median(each):.0f} ms ({median(each) / base:.2f})" for each in timings.values()]


def main() -> None:
    print_machine()
    with scratch() as folder:
        rows = [row for name in PACKAGES for row in measure(name, folder)]
    print_table(["Package", "Hook", "No backend", "Up", "Refusing", "Hanging"], rows)


if __name__ == "__main__":
    main()
