"""The CPU time of a guard call, a recall and a cold index in two checkouts, taken in turns.

Usage: python bench/compare.py BEFORE AFTER [ROUNDS]

Each checkout runs from a compiled copy of its source, with the libraries in its own .venv, or else
with this Python's.
"""

import compileall
import json
import os
import shutil
import statistics
import sys
import sysconfig
import uuid
from collections.abc import Callable
from pathlib import Path

from support import ROOT, child_cpu_ms, print_machine, print_table, scratch, source_of

from rig.checkout import git
from rig.environment import scratch_user
from rig.processes import run

RECORDS = 20_000
QUESTION = "Is the Stripe webhook safe if the same event is delivered two times?"


class Checkout:
    def __init__(self, source: Path, home: Path, stored: str) -> None:
        self.home, self.project = home, home / "project"
        for package in source.glob("packages/*/src/codex_*"):
            ignore = shutil.ignore_patterns("__pycache__")
            shutil.copytree(package, home / "code" / package.name, ignore=ignore)
        compileall.compile_dir(home / "code", quiet=1)
        own = source.glob(".venv/lib/*/site-packages")
        self.path = f"{home / 'code'}{os.pathsep}{next(own, sysconfig.get_path('purelib'))}"
        shutil.copytree(source_of("flask", "3.1.2"), self.project)
        for command in ("init -q", "add --all", "commit -q -m Start"):
            git(self.project, *command.split())
        (self.project / "README.md").write_text("Unsaved work.\n")
        self.run("agentmemory_bridge", "import", "-", stdin=stored)

    def run(self, name: str, *arguments: str, stdin: str = "") -> str:
        entry = self.home / f"code/codex_{name}/_hookline/core/entry.py"
        argv = [sys.executable, "-I", "-S", entry, self.path, f"codex_{name}", *arguments]
        env = {"PATH": os.environ["PATH"], **scratch_user(self.home)}
        return str(run(argv, cwd=self.project, env=env, stdin=stdin).stdout)

    def hook(self, name: str, event: str, expected: str, **fields: object) -> float:
        ids = {"session_id": str(uuid.uuid4()), "turn_id": "t", "cwd": str(self.project)}
        payload = json.dumps({"hook_event_name": event, **ids, **fields})

        def call() -> None:
            output = self.run(name, "hook", stdin=payload)
            if expected not in output or (output and not expected):
                sys.exit(f"{name} answered {output!r}")

        return child_cpu_ms(call)

    def guard(self, command: str, expected: str) -> float:
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return self.hook("safety_gate", "PreToolUse", expected, **call)

    def recall(self) -> float:
        return self.hook("agentmemory_bridge", "UserPromptSubmit", "Stripe", prompt=QUESTION)

    def index(self) -> float:
        shutil.rmtree(self.home / ".hookline/cache/graph-memory", ignore_errors=True)
        return child_cpu_ms(lambda: self.run("graph_memory", "index"))


def records() -> str:
    """One project's talk, and that of the others again and again as noise."""
    talk = [
        [line for line in path.read_text().splitlines() if line[:2] in ("U ", "A ")]
        for path in sorted(ROOT.glob("bench/data/recall/*.txt"))
    ]
    noise = [line for lines in talk[1:] for line in lines]
    lines = (talk[0] + noise * (RECORDS // len(noise) + 1))[:RECORDS]
    return "\n".join(
        json.dumps(
            {"id": n, "session": n // 20, "time": "2026-01-01", "text": f"{line[2:]} ({n})"}
            | {"role": "user" if line[0] == "U" else "assistant"}
        )
        for n, line in enumerate(lines)
    )


CASES: dict[str, tuple[Callable[[Checkout], float], int]] = {
    "guard call, allowed": (lambda each: each.guard("rg -n route src | head -20", ""), 6),
    "guard call, denied": (lambda each: each.guard("git reset --hard", "deny"), 6),
    f"recall, {RECORDS:,} records": (Checkout.recall, 6),
    "cold index, Flask": (Checkout.index, 1),
}


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    rounds = int(sys.argv[3]) if len(sys.argv) > 3 else 7
    print_machine()
    with scratch() as folder:
        both = [Checkout(Path(sys.argv[n]).resolve(), folder / str(n), records()) for n in (1, 2)]
        rows = []
        for title, (measure, repeats) in CASES.items():
            pairs = [[measure(each) for each in both] for _ in range(1 + rounds * repeats)][1:]
            before, after = map(statistics.median, zip(*pairs, strict=True))
            rows.append([title, f"{before:.0f}", f"{after:.0f}", f"{after / before:.2f}"])
    print_table(["Median CPU time", "Before, ms", "After, ms", "Ratio"], rows)


if __name__ == "__main__":
    main()
