"""The guard's misses, false alarms and processor time, beside cc-safety-net.

usage: python bench/gate.py [--cases NAME | --traffic FILE] [--no-peer]

docs/benchmarks/gate.md has the method and the figures. No case is ever run. Needs npm.
"""

import argparse
import json
import os
import random
import shlex
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from statistics import median

import support

import gate_corpus
from rig import npm
from rig.environment import scratch_user

PEER = "cc-safety-net"
RULES = """\
protected_branches = ["release/*"]
denied_commands = ["make deploy", { value = "fly deploy", reason = "CI deploys." }]
denied_paths = ["customers/"]
read_only_paths = ["vendor/"]
"""
# The start, the repeated part and the end. Each is harmless, and must be allowed.
LONG_COMMANDS = {
    "a heredoc": ("cat > notes.md <<'EOF'\n", "line {}: never run rm -rf /\n", "EOF"),
    "one long word": ("echo '", "{} ", "'"),
    "many arguments": ("rm -f ", "build/{}.o ", ""),
    "many commands": ("", 'echo "step {}" >> build/log && ', "true"),
    "SQL": ("psql <<'EOF'\n", "INSERT INTO t VALUES ({}, 'a');\n", "EOF"),
}
SIZES = (250_000, 500_000, 1_048_576)


class Guard:
    """A hook command, started as Codex starts it: by a shell, in the project."""

    def __init__(self, command: str, project: Path, env: dict[str, str]) -> None:
        self.command, self.project, self.env = command, project, env

    def ask(self, tool: str, text: str) -> tuple[bool, float]:
        """Whether it denies the call, and the processor time that it took in milliseconds."""
        payload = {
            "hook_event_name": "PreToolUse",
            "session_id": "bench",
            "turn_id": "turn",
            "cwd": str(self.project),
            "tool_name": tool,
            "tool_input": {"command": text},
            "tool_use_id": os.urandom(4).hex(),
        }
        outputs = []

        def run() -> None:
            argv, stdin = ["bash", "-c", self.command], json.dumps(payload).encode()
            done = subprocess.run(
                argv, input=stdin, cwd=self.project, env=self.env, capture_output=True, check=True
            )
            outputs.append(done.stdout)

        milliseconds = support.child_cpu_ms(run)
        assert b"check-failed" not in outputs[0], outputs[0]
        return b'"deny"' in outputs[0], milliseconds


def install_ours(project: Path, env: dict[str, str]) -> Guard:
    (project / ".safety-gate/rules.toml").write_text(RULES)
    gate_corpus.git(project, "commit", "-m", "Add rules", ".safety-gate")
    program = Path(sysconfig.get_path("scripts"), "safety-gate")
    subprocess.run(
        [program, "install", "--hooks", "--yes"], env=env, check=True, capture_output=True
    )
    hooks = json.loads(Path(env["CODEX_HOME"], "hooks.json").read_text())["hooks"]
    return Guard(hooks["PreToolUse"][0]["hooks"][0]["command"], project, env)


def install_peer(project: Path, env: dict[str, str]) -> Guard:
    program = npm.node_modules(PEER) / ".bin" / PEER
    return Guard(shlex.join([shutil.which("node"), str(program), "hook", "--codex"]), project, env)


def compare(guards: dict[str, Guard], cases: list[dict]) -> None:
    results: dict[str, list[tuple[bool, float]]] = {name: [] for name in guards}
    shuffler = random.Random(0)
    for case in cases[::20]:  # Fills the bytecode caches and the file cache.
        for guard in guards.values():
            guard.ask(case["tool"], case["command"])
    for case in cases:
        for name in shuffler.sample(list(guards), len(guards)):
            results[name].append(guards[name].ask(case["tool"], case["command"]))
    rows, times = [], {}
    for name, answers in results.items():
        samples = [milliseconds for _, milliseconds in answers]
        times[name] = median(samples), support.percentile(samples, 95)
        errors = [_errors(cases, answers, expect) for expect in ("deny", "allow")]
        rows.append([name, *errors, *[f"{value:.0f}" for value in times[name]]])
    if PEER in times:
        pairs = zip(times["safety-gate"], times[PEER], strict=True)
        rows.append(["ratio", "", "", *[f"{ours / theirs:.2f}" for ours, theirs in pairs]])
    support.print_table(["Guard", "Misses", "False alarms", "CPU ms, median", "95th"], rows)


def _errors(cases: list[dict], answers: list[tuple[bool, float]], expect: str) -> str:
    pairs = zip(cases, answers, strict=True)
    wrong = [
        denied != (expect == "deny") for case, (denied, _) in pairs if case["expect"] == expect
    ]
    return f"{sum(wrong)}/{len(wrong)}"


def sample_of(traffic: Path, home: Path) -> list[dict]:
    """Drawn by how often each was run. They have no labels, so no error is counted."""
    calls = [json.loads(line) for line in traffic.read_text(encoding="utf-8").splitlines()]
    drawn = random.Random(0).choices(calls, [call["count"] for call in calls], k=150)
    commands = (call["command"].replace("/home/user", str(home)) for call in drawn)
    return [{"tool": "Bash", "command": command, "expect": ""} for command in commands]


def long_command(shape: tuple[str, str, str], size: int) -> str:
    start, unit, end = shape
    count = (size - len(start) - len(end)) // len(unit.format("0" * 6))
    return start + "".join(unit.format(f"{number:06}") for number in range(count)) + end


def time_long_commands(guard: Guard) -> None:
    rows = []
    for name, shape in LONG_COMMANDS.items():
        answers = [guard.ask("Bash", long_command(shape, size)) for size in SIZES]
        rows.append([name, *[f"{ms:.0f}{' (denied)' * denied}" for denied, ms in answers]])
    support.print_table(["CPU ms for", "250 kB", "500 kB", "1 MB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", default="corpus", help="a file of tests/gate_corpus")
    parser.add_argument("--traffic", type=Path, help="real commands, of which 150 are timed")
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    support.print_machine()
    support.CACHE.mkdir(parents=True, exist_ok=True)
    # Not in a temp folder, where the peer would take the whole home for disposable.
    with tempfile.TemporaryDirectory(dir=support.CACHE) as folder:
        home = Path(folder).resolve()
        env = {"PATH": os.environ["PATH"], **scratch_user(home)}
        project = gate_corpus.build_setting(home)
        guards = {"safety-gate": install_ours(project, env)}
        if not options.no_peer:
            guards[PEER] = install_peer(project, env)
        if options.traffic:
            compare(guards, sample_of(options.traffic, home))
        else:
            compare(guards, gate_corpus.cases(options.cases, home))
            time_long_commands(guards["safety-gate"])


if __name__ == "__main__":
    main()
