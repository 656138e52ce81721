"""How much the hooks' notes add to the tool output of a session.

usage: python bench/graph_notes.py [--baseline PROGRAM]

docs/benchmarks/graph.md has the method and the figures. Needs `grep` and `sed`.
"""

import argparse
import csv
import json
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import support
from graph_explore import PROJECTS, QUESTIONS
from graph_tools import GraphMemory, repository

WHOLE_FILE = 200
Step = tuple[str, str]  # a kind of call, and its command or patch


def steps(tool: GraphMemory, targets: list[str], number: int) -> Iterator[Step]:
    """Find and read each definition, and edit the first: in a comment every third time."""
    found = [json.loads(tool.run("locate", target, "--format", "json")) for target in targets]
    for position, answer in enumerate(found):
        name, path = answer["resolvedTarget"]["name"], answer["resolvedTarget"]["path"]
        start, end = answer["lineRange"]["start"], answer["lineRange"]["end"]
        scope = f"-n {name} {path}" if position else f"-rnIw --exclude-dir=.git {name} . | head -40"
        yield "search", f"grep {scope}"
        is_short = len((tool.root / path).read_text().splitlines()) <= WHOLE_FILE
        yield (
            "read",
            f"cat {path}" if is_short else f"sed -n {max(start - 10, 1)},{end + 10}p {path}",
        )
    path, end = found[0]["resolvedTarget"]["path"], found[0]["lineRange"]["end"]
    above = (tool.root / path).read_text().splitlines()[end - 6 : end - 1]
    comment = "#" if path.endswith(".py") else "//"
    added = "trace()" if number % 3 else f"{comment} The last step."
    hunk = "".join(f" {line}\n" for line in above) + f"+        {added}"
    yield "edit", f"*** Begin Patch\n*** Update File: {path}\n@@\n{hunk}\n*** End Patch"


def note(tool: GraphMemory, event: str, **fields: object) -> int:
    payload = {"hook_event_name": event, "session_id": "bench", "cwd": str(tool.root), **fields}
    place = {"cwd": tool.root, "env": tool.env, "capture_output": True, "check": True}
    printed = subprocess.run([tool.program, "hook"], input=json.dumps(payload).encode(), **place)
    reply = json.loads(printed.stdout or "{}").get("hookSpecificOutput", {})
    return len(reply.get("additionalContext", "").encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path, help="another version's graph-memory command")
    baseline = parser.parse_args().baseline
    with QUESTIONS.open(encoding="utf-8") as file:
        questions = list(csv.reader(file, delimiter="\t"))[1:]
    output: Counter[str] = Counter()
    notes = {label: Counter[str]() for label in ["Notes", *["Baseline's"] * bool(baseline)]}
    with support.scratch() as folder:
        for project, source in PROJECTS.items():
            root = repository(source(), folder / project)
            tools = {label: GraphMemory(root, folder / str(n)) for n, label in enumerate(notes)}
            for label, tool in tools.items():
                tool.program = tool.program if label == "Notes" else baseline
                tool.run(*tool.index)
                for event in ("SessionStart", "UserPromptSubmit"):
                    notes[label]["start and briefing"] += note(tool, event, source="startup")
            rows = [row for row in questions if row[0] == project]
            calls = [
                c for n, row in enumerate(rows) for c in steps(tools["Notes"], row[2].split(), n)
            ]
            for number, (kind, text) in enumerate(calls):
                if kind == "edit":
                    output[kind] += len("Success. Updated the following files:\nM src/some/file.py")
                else:
                    done = subprocess.run(
                        text, shell=True, cwd=root, capture_output=True, check=False
                    )
                    output[kind] += len(done.stdout)
                call = {"tool_name": "apply_patch" if kind == "edit" else "Bash"}
                call |= {"tool_input": {"command": text}, "tool_use_id": str(number)}
                for label, tool in tools.items():
                    notes[label][kind] += note(tool, "PreToolUse", **call)
    table = [
        [kind, *(f"{counts[kind] // 4:,}" for counts in (output, *notes.values()))]
        for kind in notes["Notes"]
    ]
    shares = (f"{counts.total() / output.total():.1%}" for counts in notes.values())
    support.print_table(["Tokens", "Tool output", *notes], [*table, ["added", "", *shares]])


if __name__ == "__main__":
    main()
