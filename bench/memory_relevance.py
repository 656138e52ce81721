"""Whether a prompt gets its memory, and an unrelated one gets nothing.

python bench/memory_relevance.py [--misses] [--padded] [--crowded] [--check] [PROJECT...]
"""

import argparse
import os
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from hookline.memory.model import ASSISTANT, NOTE, TOOL, USER, Record
from hookline.memory.recall.prompts import needs_no_memory
from hookline.memory.recall.selection import Recall
from hookline.memory.store import Store

DATA = Path(__file__).parent / "data" / "recall"
PROJECTS = ("billing", "mobile", "pipeline", "proxy", "game", "portal", "firmware", "trainer")
PADDING = "I am back from lunch. {} Keep the diff small, and tell me what you did."
ROLES = {"U": USER, "A": ASSISTANT, "T": TOOL, "N": NOTE}


def load(store: Store, source: str, project: str) -> Iterator[tuple[str, set[str]]]:
    """Store a file's sessions in a project. Yields each prompt with the ids that answer it."""
    day, exchange = "", set()
    lines = (DATA / f"{source}.txt").read_text(encoding="utf-8").splitlines()
    for number, line in enumerate(lines):
        kind, text = line[:1], line[2:]
        if kind == "=":
            day = text
        elif kind in ROLES:
            exchange.add(id := f"{source}-{number}")
            text = text.replace(" => ", "\n")
            store.add(Record(id, day, f"{day}T09:00:00Z", ROLES[kind], text, project))
        elif kind:
            yield text, exchange
        else:
            exchange = set()


def measure(project: str, *, show_misses: bool, padded: bool, crowded: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    with Store() as store:
        with store.transaction():
            for other in PROJECTS if crowded else ():
                list(load(store, other, project))
            prompts = list(load(store, project, project))
        for prompt, wanted in prompts:
            text = PADDING.format(prompt.removesuffix(".") + ".") if padded else prompt
            memories = Recall(store, project, text, lambda record: False).local(5)
            memories = [] if needs_no_memory(text) else memories
            told = [record for memory in memories for record, _ in memory.parts]
            kind = "related" if wanted else "unrelated"
            is_right = any(record.id in wanted for record in told) if wanted else not told
            counts.update({kind: 1, f"{kind} right": is_right, f"{kind} memories": len(memories)})
            if show_misses and not is_right:
                print(f"  {kind}: {prompt} -> {[record.text[:60] for record in told[:2]]}")
    return counts


def print_row(name: str, counts: Counter[str]) -> None:
    shares = (f"{counts[f'{kind} right']} of {counts[kind]}" for kind in ("related", "unrelated"))
    print(
        f"| {name} | {' | '.join(shares)} | {counts['related memories'] / counts['related']:.1f} |"
    )


def check(total: Counter[str], flag: str) -> None:
    """The floors are read from the page, so that it cannot drift from them."""
    page = (DATA.parents[2] / "docs/benchmarks/memory.md").read_text(encoding="utf-8")
    mark = f"(`{flag}`)" if flag else "| All eight |"
    row = next(line for line in page.splitlines() if line.startswith("| All") and mark in line)
    published = [int(number) for number in re.findall(r"(\d+) of 200", row)]
    measured = [total["related right"], total["unrelated right"]]
    if any(now < before for now, before in zip(measured, published, strict=True)):
        sys.exit(f"Recall fell to {measured} from the published {published}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", default=PROJECTS)
    parser.add_argument("--misses", action="store_true", help="print each prompt that went wrong")
    parser.add_argument("--padded", action="store_true", help="put small talk around each prompt")
    parser.add_argument("--crowded", action="store_true", help="give each project all sessions")
    parser.add_argument("--check", action="store_true", help="fail below the published figures")
    arguments = parser.parse_args()
    print("| Project | Related, got its memory | Unrelated, got nothing | Memories per related |")
    print("|---|---|---|---|")
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOOKLINE_HOME"] = home
        for project in arguments.projects:
            counts = measure(
                project,
                show_misses=arguments.misses,
                padded=arguments.padded,
                crowded=arguments.crowded,
            )
            print_row(project, counts)
            total += counts
    print_row("all", total)
    if arguments.check:
        check(total, "--padded" if arguments.padded else "--crowded" if arguments.crowded else "")


if __name__ == "__main__":
    main()
