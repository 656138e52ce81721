"""Retrieval on LoCoMo, with the ranker that the hooks use.

python bench/memory_locomo.py FOLDER
"""

import argparse
import json
import os
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from statistics import mean
from typing import Any

from hookline.memory.model import ASSISTANT, USER, Record
from hookline.memory.search import search
from hookline.memory.store import Store

METRICS = ("Turn R@5", "Session R@5", "Session any-hit@5")


def turns_of(conversation: dict[str, Any], project: str) -> Iterator[Record]:
    for session in conversation["sessions"]:
        time = datetime.strptime(session["date"], "%I:%M %p on %d %B, %Y").isoformat()
        for number, turn in enumerate(session["turns"]):
            role = ASSISTANT if number % 2 else USER
            yield Record(turn["id"], session["id"], time, role, turn["text"], project)


def score(found: list[Record], evidence: set[str]) -> tuple[float, float, float]:
    turns = {record.id for record in found[:5]}
    sessions = list(dict.fromkeys(record.session for record in found))[:5]
    wanted = {turn.partition(":")[0] for turn in evidence}
    shared = wanted.intersection(sessions)
    return len(turns & evidence) / len(evidence), len(shared) / len(wanted), bool(shared)


def measure(path: Path) -> list[tuple[float, float, float]]:
    conversation = json.loads(path.read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOOKLINE_HOME"] = home
        with Store() as store:
            with store.transaction():
                for record in turns_of(conversation, path.stem):
                    store.add(record)
            return [
                score(search(store, path.stem, each["question"], 50), set(each["evidence"]))
                for each in conversation["questions"]
            ]


def print_row(name: str, scores: list[tuple[float, float, float]]) -> None:
    figures = " | ".join(f"{100 * mean(column):.1f}" for column in zip(*scores, strict=True))
    print(f"| {name} | {len(scores)} | {figures} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds one locomo-*.json for each conversation")
    paths = sorted(parser.parse_args().folder.glob("locomo-*.json"))
    if not paths:
        parser.error("the folder has no locomo-*.json")
    print(f"| Conversation | Questions | {' | '.join(METRICS)} |\n{'|---' * 5}|")
    everything = []
    for path in paths:
        scores = measure(path)
        print_row(path.stem, scores)
        everything += scores
    print_row("all", everything)


if __name__ == "__main__":
    main()
