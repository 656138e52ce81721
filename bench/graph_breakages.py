"""Whether `impact --diff` names the test files that really fail when a function of click breaks.

usage: python bench/graph_breakages.py

docs/benchmarks/graph.md has the method and the figures.
"""

import ast
import json
import subprocess
from statistics import mean

import support
from graph_tools import GraphMemory, repository

BREAKAGES = support.ROOT / "bench/data/graph/click-8.2.1-breakages.json"


def broken(source: str, line: int) -> str:
    """With a `raise` at the top of the function that is defined on this line."""
    functions = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef))
    body = next(node for node in functions if node.lineno == line).body[0]
    lines = source.split("\n")
    start = min(node.lineno for node in [body, *getattr(body, "decorator_list", ())])
    lines.insert(start - 1, " " * body.col_offset + "raise RuntimeError")
    return "\n".join(lines)


def main() -> None:
    truth = json.loads(BREAKAGES.read_text())
    sizes = truth["tests_per_file"]
    answers = []
    with support.scratch() as folder:
        root = repository(support.source_of("click", "8.2.1"), folder / "click")
        author = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
        for command in (["add", "."], [*author, "commit", "--quiet", "--message=click"]):
            subprocess.run(["git", *command], cwd=root, check=True)
        tool = GraphMemory(root, folder / "home")
        for breakage in truth["breakages"]:
            path = root / breakage["path"]
            source = path.read_text()
            path.write_text(broken(source, breakage["line"]))
            answer = json.loads(tool.run("impact", "--diff", "--limit", "100", "--format", "json"))
            path.write_text(source)
            known, possible = (
                [t["path"] for t in answer[key]] for key in ("tests", "possibleTests")
            )
            answers.append((set(breakage["failing"]), known, known + possible))
    selections = {
        "Known and possible tests": [set(every) for _, _, every in answers],
        "Known tests alone": [set(known) for _, known, _ in answers],
        "The first file alone": [set(every[:1]) for _, _, every in answers],
    }
    rows = []
    for label, chosen in selections.items():
        found = [len(files & answer[0]) for files, answer in zip(chosen, answers, strict=True)]
        recall = sum(found) / sum(len(answer[0]) for answer in answers)
        share = mean(sum(sizes.get(f, 0) for f in files) for files in chosen) / sum(sizes.values())
        rows.append(
            [label, f"{sum(map(bool, found))} of {len(found)}", f"{recall:.0%}", f"{share:.0%}"]
        )
    header = ["Selection", "A failing file is named", "Failing files named", "Share of the suite"]
    support.print_table(header, rows)


if __name__ == "__main__":
    main()
