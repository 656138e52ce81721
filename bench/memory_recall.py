"""Recall on real projects and sessions, through the prompt hook of agentmemory-bridge.

python bench/memory_recall.py FOLDER [commits] [sessions] [--semantic MODEL] [--verbose]

docs/benchmarks/memory.md describes the files in FOLDER.
"""

import argparse
import contextlib
import io
import json
import os
import re
import subprocess
import uuid
from collections import Counter
from pathlib import Path
from typing import Any

from support import print_table, scratch

from codex_agentmemory_bridge.__main__ import INTEGRATION
from codex_agentmemory_bridge._hookline.core import dispatch, jobs
from codex_agentmemory_bridge._hookline.core.cli.app import command_group
from codex_agentmemory_bridge._hookline.memory.search import embedding, semantic

Json = dict[str, Any]


class LoadedModel(contextlib.nullcontext):
    """Stands in for the process that each prompt starts, so that the model is loaded once."""

    returncode = None

    def __init__(self, model: embedding.Model, project: str) -> None:
        super().__init__()
        self._model, self._project = model, project

    def communicate(self, prompt: bytes, timeout: float) -> tuple[str, bytes]:
        return embedding.look_up(self._model, self._project, prompt.decode()), b""

    def kill(self) -> None:
        pass


def read(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def enter(folder: Path) -> None:
    subprocess.run(["git", "init", "-q", folder], check=True)
    os.chdir(folder)


def store(records: list[Json]) -> None:
    path = Path("..", "import.jsonl")
    path.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    with contextlib.redirect_stdout(io.StringIO()):
        command_group(INTEGRATION).main(["import", str(path)], standalone_mode=False)


def ask(prompt: str, session: str) -> tuple[str, set[str]]:
    """What the model is told, and the ids in it."""
    payload = {"hook_event_name": "UserPromptSubmit", "prompt": prompt, "session_id": session}
    output = json.loads(
        dispatch.answer(INTEGRATION, payload | {"turn_id": str(uuid.uuid4())}) or "{}"
    )
    if "failed" in output.get("systemMessage", ""):
        raise RuntimeError(output["systemMessage"])
    text = output.get("hookSpecificOutput", {}).get("additionalContext", "")
    return text, set(re.findall(r"(?m)^- \[[^\]]*, id ([^\]]+)\]", text))


def share(counts: Counter[str], kind: str) -> str:
    right = counts[f"{kind} right"]
    return f"{right} of {counts[kind]} ({right / counts[kind]:.0%})"


def measure_commits(data: Path, home: Path, verbose: bool) -> None:
    rows: dict[str, Counter[str]] = {}
    for path in sorted(data.glob("*.store.jsonl")):
        name = path.name.partition(".")[0]
        enter(home / name)
        store(read(path))
        for line, prompt in enumerate(read(data / f"{name}.prompts.jsonl")):
            if (kind := prompt["kind"]) == "unrelated":  # These labels are too noisy.
                continue
            text, ids = ask(prompt["text"], str(uuid.uuid4()))
            is_right = bool(ids & {*prompt["gold"]}) if kind == "related" else not text
            if verbose and not is_right:
                print(f"{kind}: {prompt['text']}\n{text}\n")
            for row in (name, "held out" if line % 2 else "used for tuning", "all"):
                rows.setdefault(row, Counter()).update({kind: 1, f"{kind} right": is_right})
    print_table(
        ["Prompts", "Related, got its memory", "Foreign, got nothing"],
        [
            (name, share(counts, "related"), share(counts, "foreign"))
            for name, counts in rows.items()
        ],
    )


def measure_sessions(data: Path, home: Path, verbose: bool) -> None:
    records = read(data / "sessions.jsonl")
    labels = {prompt["id"]: prompt for prompt in read(data / "sessions.prompts.jsonl")}
    session_of = {record["id"]: record["session"] for record in records}
    began: dict[str, str] = {}
    for record in records:
        began.setdefault(record["session"], record["time"][:10])
    counts: Counter[str] = Counter()
    enter(home / "sessions")
    for day in sorted({began[session_of[id]] for id in labels}):
        store([record for record in records if record["time"][:10] < day])
        for record in records:
            if (
                record["role"] != "user"
                or not day == record["time"][:10] == began[record["session"]]
            ):
                continue
            text, ids = ask(record["text"], record["session"])
            counts.update(prompts=1, injected=bool(text), bytes=len(text.encode()))
            label = labels.get(record["id"], {"kind": "", "gold": []})
            if label["kind"] == "procedural":
                counts.update({"procedural": 1, "procedural right": not text})
            elif gold := {session_of[id] for id in label["gold"]}:
                counts.update(
                    {"helped": 1, "helped right": bool(gold & {*map(session_of.get, ids)})}
                )
            if verbose and text:
                print(f"{label['kind']}: {record['text'][:300]}\n{text}\n")
    size = f"{counts['bytes']:,} bytes, into {counts['injected']} of {counts['prompts']} prompts"
    print_table(
        ["Procedural, got nothing", "Substantive, got a helpful session", "Injected"],
        [(share(counts, "procedural"), share(counts, "helped"), size)],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=["commits", "sessions"])
    parser.add_argument("--semantic", metavar="MODEL", help="a folder, or a name on huggingface.co")
    parser.add_argument("--verbose", action="store_true", help="print what was injected or missed")
    arguments = parser.parse_args()
    data = arguments.folder.resolve()
    for name in [name for name in os.environ if name.startswith(("AGENTMEMORY_", "XDG_"))]:
        del os.environ[name]
    # Jobs run at once, so that every record has its vector before the first prompt.
    jobs.start = lambda integration, job, *arguments: integration.jobs[job](*arguments)
    with scratch() as home:
        os.environ |= {"HOME": str(home), "CODEX_HOME": str(home), "HOOKLINE_HOME": str(home)}
        if arguments.semantic:
            embedding.install_model(arguments.semantic)
            model = embedding.Model(semantic.model_path())
            jobs.spawn = lambda command, **streams: LoadedModel(model, command[-1])
        for part in arguments.parts:
            measure = {"commits": measure_commits, "sessions": measure_sessions}[part]
            measure(data, home, arguments.verbose)
        os.chdir(data)


if __name__ == "__main__":
    main()
