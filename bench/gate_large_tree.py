"""The guard's verdicts and processor time in a project with very many untracked files.

usage: python bench/gate_large_tree.py [--files N]

The baseline is the one `git status` that the guard cannot do without. No case is ever run.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

import support
from gate import install_ours

import gate_corpus
from rig.environment import scratch_user

PYCACHE = "find . -name __pycache__ -exec rm -rf {} +"
IS_DENIED = {
    "rm logs/*.log": False,
    PYCACHE: False,
    f"{PYCACHE}; rm src/app.py": True,
    "find . -type f -name '*.pyc' -not -path './.git/*' -delete": False,
    "git add .": False,
    "rm -rf dataset": True,
    "git clean -fd": True,
}


def fill(project: Path, count: int) -> None:
    for number in range(count):
        folder = project / "dataset/a/b/c" / "/".join(f"{number // 20:04}")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.json").write_text("{}")
    gate_corpus.fill(project, " ".join(f"logs/{number}.log" for number in range(150)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=120_000)
    support.print_machine()
    support.CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=support.CACHE) as folder:
        home = Path(folder).resolve()
        env = {"PATH": os.environ["PATH"], **scratch_user(home)}
        project = gate_corpus.build_setting(home)
        guard = install_ours(project, env)
        fill(project, parser.parse_args().files)
        status = ["git", "status", "--porcelain", "-uall"]
        baseline = support.child_cpu_ms(
            lambda: subprocess.run(status, cwd=project, capture_output=True, check=True)
        )
        rows = []
        for command, expected in IS_DENIED.items():
            denied, milliseconds = guard.ask("Bash", command)
            verdict = ("denied" if denied else "allowed") + " (WRONG)" * (denied != expected)
            ratio = f"{milliseconds / baseline:.1f}"
            rows.append([f"`{command}`", verdict, f"{milliseconds / 1000:.2f}", ratio])
        support.print_table(["Call", "Verdict", "CPU s", "Times `git status`"], rows)


if __name__ == "__main__":
    main()
