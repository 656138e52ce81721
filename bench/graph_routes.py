"""Of the route handlers that an application's tests really reach, those for which one is named.

Usage: python bench/graph_routes.py [--explain]

The answers in data/graph/*-routes.json come from each test suite, run by graph_truth/routes.py.
"""

import json
import sys
from pathlib import Path

from graph_tools import GraphMemory, repository
from support import print_table, scratch, source_of

DATA = Path(__file__).parent / "data" / "graph"


def tests_for(tool: GraphMemory, handler: str) -> set[str]:
    """The test files that are known to reach a handler. Possible ones do not count."""
    try:
        answer = tool.run("tests-for", handler, "--limit", "1000", "--format", "json")
    except SystemExit:  # a view that a factory makes has no symbol of that name
        return set()
    return {test["path"] for test in json.loads(answer)["tests"]}


def row_for(path: Path) -> list[object]:
    project, version, _ = path.name.rsplit("-", 2)
    truth = json.loads(path.read_bytes())
    with scratch() as folder:
        root = repository(source_of(project, version), folder / "project")
        tool = GraphMemory(root, folder / "home")
        tool.run(*tool.index)
        named = {handler: tests_for(tool, handler) for handler in truth}
    missed = [handler for handler, tests in truth.items() if named[handler].isdisjoint(tests)]
    if "--explain" in sys.argv:
        print(*(f"missed {handler}: {', '.join(truth[handler])}" for handler in missed), sep="\n")
    right = sum(len(named[handler].intersection(tests)) for handler, tests in truth.items())
    shares = [
        1 - len(missed) / len(truth),
        right / sum(map(len, truth.values())),
        right / sum(map(len, named.values())),
    ]
    return [f"{project} {version}", len(truth), *(f"{share:.0%}" for share in shares)]


def main() -> None:
    header = ["Application", "Handlers with a test", "One is named", "Files found", "Files right"]
    print_table(header, [row_for(path) for path in sorted(DATA.glob("*-routes.json"))])


if __name__ == "__main__":
    main()
