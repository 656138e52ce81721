"""The guard's processor time for PowerShell, cmd and zsh calls, as ratios to a Bash call.

usage: python bench/gate_shells.py [--before COMMIT] [--after COMMIT] [--count N]

With --before, the same Bash calls also go to that commit's guard. No case is ever run.
"""

import argparse
import os
import random
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import support
from gate import Guard

import gate_corpus
from rig.environment import scratch_user

HOOK = """
from codex_safety_gate.__main__ import INTEGRATION
from codex_safety_gate._hookline.core.hook import run_hook
run_hook(INTEGRATION, [])
"""
SOURCE = "packages/safety-gate/src"


def guard_at(commit: str, folder: Path, project: Path, env: dict[str, str]) -> Guard:
    folder.mkdir()
    export = ["git", "-C", support.ROOT, "archive", commit, SOURCE, "shared/src"]
    subprocess.run(["tar", "-x"], input=subprocess.check_output(export), cwd=folder, check=True)
    source = folder / SOURCE
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
    command = shlex.join([sys.executable, "-c", HOOK])
    return Guard(command, project, env | {"PYTHONPATH": str(source)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--before")
    parser.add_argument("--after", default="HEAD")
    parser.add_argument("--count", type=int, default=40, help="calls for each shell")
    options = parser.parse_args()
    support.print_machine()
    shuffler = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "user").resolve()
        env = {"PATH": os.environ["PATH"], **scratch_user(home)}
        project = gate_corpus.build_setting(home)
        guard = guard_at(options.after, Path(scratch, "after"), project, env)
        bash = [case for case in gate_corpus.cases("corpus", home) if case["tool"] == "Bash"]
        groups = {"Bash": (guard, shuffler.sample(bash, options.count))}
        if options.before:
            earlier = guard_at(options.before, Path(scratch, "before"), project, env)
            groups["Bash, before"] = earlier, groups["Bash"][1]
        for shell in ("powershell", "cmd", "zsh"):
            cases = [c for c in gate_corpus.cases("shells/blind", home) if c["shell"] == shell]
            groups[shell] = guard, shuffler.sample(cases, min(options.count, len(cases)))
        calls = [(name, one, case) for name, (one, cases) in groups.items() for case in cases]
        guard.ask("Bash", "make")  # Takes the first checkpoint.
        times: dict[str, list[float]] = {name: [] for name in groups}
        for name, one, case in shuffler.sample(calls, len(calls)):
            times[name].append(one.ask("Bash", case["command"])[1])
    base = median(times["Bash"])
    rows = [[name, f"{median(ms):.0f}", f"{median(ms) / base:.2f}"] for name, ms in times.items()]
    support.print_table(["Calls", "CPU ms, median", "Times Bash"], rows)


if __name__ == "__main__":
    main()
