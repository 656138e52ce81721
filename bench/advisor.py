"""Time and peak memory of building the advisor's prompt from a large rollout.

    python bench/advisor.py [--sizes 10 600] [--runs 5]

The rollouts are generated in Codex's own line shapes, with the standard library's source as tool
output. The baseline, in the same run, only parses every line of the file as JSON.
"""

import argparse
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

import support

THREAD = "01a2ae30-fe55-70a1-a485-de23bc0bc223"
TURN = "01a2ae30-fee8-7433-b4a7-429def8f2dd0"
STEPS_PER_TURN = 15
CAPS = (900_000, 300_000)  # the default, and a lower one
TEMPLATE = support.ROOT / "tests/fixtures/codex/rollouts/plain.jsonl"


class Generator:
    """Refills the lines of a captured session with text of log-normal lengths."""

    def __init__(self) -> None:
        self._lines = [json.loads(line) for line in TEMPLATE.read_bytes().splitlines()]
        sources = sorted(Path(os.__file__).parent.glob("*.py"))
        self._corpus = "".join(path.read_text(encoding="utf-8") for path in sources)
        self._random = random.Random(1)

    def write(self, path: Path, size: int) -> None:
        with path.open("wb") as file:
            file.write(self._encode(range(7)))
            while file.tell() < size:
                file.write(self._prompt())
                for _ in range(STEPS_PER_TURN):
                    file.write(self._step())

    def _prompt(self) -> bytes:
        text = self._text(200)
        self._payload(8)["content"][0]["text"] = text
        self._payload(9)["item"]["content"][0]["text"] = text
        return self._encode([1, 5, 8, 9])

    def _step(self) -> bytes:
        """Reasoning, a remark, a shell call and its result, and the token counts."""
        remark, output = self._text(150), self._text(1500)
        self._payload(12)["encrypted_content"] = self._random.randbytes(750).hex()
        self._payload(13)["item"]["content"][0]["text"] = remark
        self._payload(14)["content"][0]["text"] = remark
        self._payload(15)["arguments"] = json.dumps({"cmd": self._text(100)})
        self._payload(17)["item"]["aggregated_output"] = output
        self._payload(18)["output"] = output
        return self._encode(range(11, 20))

    def _text(self, median: int) -> str:
        length = min(int(median * self._random.lognormvariate(0, 1.3)) + 1, 40_000)
        start = self._random.randrange(len(self._corpus) - length)
        return self._corpus[start : start + length]

    def _payload(self, number: int) -> dict:
        return self._lines[number]["payload"]

    def _encode(self, numbers) -> bytes:
        lines = (json.dumps(self._lines[n], separators=(",", ":")) + "\n" for n in numbers)
        return "".join(lines).encode()


def build_prompt(path: str, cap: int) -> dict:
    os.environ["CODEX_ADVISOR_SESSION_FILE"] = path
    from codex_advisor.config import Config
    from codex_advisor.prompt import Prompt
    from codex_advisor.transcript.session import Caller, Session

    def build() -> int:
        config = Config({"maxTranscriptChars": cap})
        session = Session(Caller(THREAD, turn=TURN))
        return len(Prompt(config, "completion", session).render().text)

    return measured(build)


def parse_every_line(path: str) -> dict:
    def parse() -> int:
        with open(path, "rb") as file:
            return sum(bool(json.loads(line)) for line in file)

    return measured(parse)


def measured(work) -> dict:
    wall, cpu = time.perf_counter(), time.process_time()
    count = work()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    unit = 1 if sys.platform == "darwin" else 1024
    return {"count": count, "wall": wall, "cpu": cpu, "megabytes": peak * unit / 1e6}


def median_of_fresh_processes(job: str, path: Path, cap: int, runs: int) -> dict:
    command = [sys.executable, __file__, "--job", job, str(path), str(cap)]
    results = [json.loads(subprocess.check_output(command)) for _ in range(runs)]
    return {key: statistics.median_low(result[key] for result in results) for key in results[0]}


def rows(megabytes: int, runs: int):
    with support.scratch() as folder:
        path = folder / "rollout.jsonl"
        Generator().write(path, megabytes * 10**6)
        baseline = median_of_fresh_processes("parse_every_line", path, 0, runs)
        for cap in CAPS:
            ours = median_of_fresh_processes("build_prompt", path, cap, runs)
            yield [
                f"{megabytes} MB, {baseline['count']:,} lines",
                f"{cap:,}",
                f"{ours['wall']:.2f} s",
                f"{ours['cpu']:.2f} s",
                f"{ours['cpu'] / baseline['cpu']:.2f}",
                f"{ours['megabytes']:.0f} MB",
            ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 600], metavar="MB")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--job", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.job:
        job, path, cap = options.job
        result = build_prompt(path, int(cap)) if job == "build_prompt" else parse_every_line(path)
        print(json.dumps(result))
        return
    support.print_machine()
    header = ["Rollout", "Cap", "Time", "CPU time", "Ratio to baseline", "Peak memory"]
    support.print_table(header, [row for size in options.sizes for row in rows(size, options.runs)])


if __name__ == "__main__":
    main()
