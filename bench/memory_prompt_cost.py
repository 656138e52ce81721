"""The prompt hook's CPU time at 100,000 records, beside that of an earlier checkout.

python bench/memory_prompt_cost.py BEFORE [MODEL]

MODEL is a folder or a name on huggingface.co. The stored vectors are random: only cost is measured.
"""

import json
import os
import random
import shutil
import statistics
import sys
import uuid
from collections.abc import Callable
from pathlib import Path

from compare import Checkout
from memory_speed import sentence
from support import ROOT, child_cpu_ms, print_machine, print_table, scratch

from hookline.memory.search.embedding import install_model
from hookline.memory.search.semantic import usable_model
from hookline.memory.store import Store
from hookline.memory.store.vectors import Vectors
from rig.checkout import git

RECORDS = 100_000
ROUNDS = 21
PROMPTS: dict[str, Callable[[], str]] = {
    "a question": lambda: f"How do I use the {sentence(4)[:-1]} with this {sentence(2)[:-1]}?",
    "8 bare words": lambda: sentence(8),
    "140 words": lambda: " ".join(f"The {sentence(6)} And {sentence(6)}" for _ in range(10)),
    "a question in German": lambda: f"Warum darf {sentence(4)[:-1]} nicht gesichert werden?",
    "a go-ahead": lambda: "yes, commit and push",
}


def records() -> str:
    kinds = [("user", 15), ("tool", 80), ("assistant", 45)]
    return "\n".join(
        json.dumps(
            {"id": n, "session": n // 30, "time": "2026-01-01", "role": kinds[n % 3][0]}
            | {"text": sentence(kinds[n % 3][1])}
        )
        for n in range(RECORDS)
    )


def add_model(checkout: Checkout, source: str) -> None:
    os.environ["HOOKLINE_HOME"] = str(checkout.home / ".hookline")
    install_model(source)
    with Store() as store:
        vectors = Vectors(store, "git.example/bench", usable_model())
        texts = vectors.missing(RECORDS)
        vectors.save(texts, [bytes(b & 7 for b in random.randbytes(384)) for _ in texts])


def cost(checkout: Checkout, prompt: str) -> float:
    ids = {"session_id": str(uuid.uuid4()), "turn_id": "t"}
    payload = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": prompt, **ids})

    def call() -> None:
        if "failed" in (output := checkout.run("agentmemory_bridge", "hook", stdin=payload))[:200]:
            sys.exit(output)

    return child_cpu_ms(call)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    print_machine()
    with scratch() as folder:
        sources = [Path(sys.argv[1]).resolve(), *[ROOT] * (len(sys.argv) - 1)]
        checkouts = [Checkout(source, folder / str(n), "") for n, source in enumerate(sources)]
        before, *others = checkouts
        for checkout in checkouts:
            git(checkout.project, "remote", "add", "origin", "https://git.example/bench")
        before.run("agentmemory_bridge", "import", "-", stdin=records())
        for checkout in others:
            data = ".hookline/data/memory"
            shutil.copytree(before.home / data, checkout.home / data, dirs_exist_ok=True)
        if sys.argv[2:]:
            add_model(others[-1], sys.argv[2])
        rows = []
        for name, make in PROMPTS.items():
            runs = [[cost(each, p) for each in checkouts] for p in [make() for _ in range(ROUNDS)]]
            base, *times = map(statistics.median, zip(*runs, strict=True))
            rows.append([name, f"{base:.0f}", *(f"{ms:.0f} ({ms / base:.2f}x)" for ms in times)])
    header = ["Median CPU ms", "Before", "By words", "With the model"]
    print_table(header[: 1 + len(checkouts)], rows)


if __name__ == "__main__":
    main()
