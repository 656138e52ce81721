"""Draws the samples that are read to measure graph-memory in the languages without a type checker.

    python bench/graph_languages.py edges LANGUAGE DIR --seed N    known call edges: is each right?
    python bench/graph_languages.py calls LANGUAGE DIR --seed N    calls in the text: is each found?
    python bench/graph_languages.py score                          the table, from the saved labels

Calls are drawn without graph-memory: a regular expression finds them, and Universal Ctags, or for
Kotlin and Swift another expression, says which names the project defines. Whether a call really
stays in the project is for the reader.
"""

import argparse
import csv
import json
import os
import random
import re
import sqlite3
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from pathlib import Path

from codex_graph_memory.index import Index

LABELS = Path(__file__).with_name("graph_languages_labels.tsv")

SUFFIXES = {
    "go": (".go",),
    "rust": (".rs",),
    "java": (".java",),
    "c": (".c", ".h"),
    "c++": (".cc", ".cpp", ".h", ".hpp"),
    "c#": (".cs",),
    "ruby": (".rb",),
    "php": (".php",),
    "kotlin": (".kt",),
    "swift": (".swift",),
}
CALLABLE_KINDS = {"func", "function", "method", "methodSpec", "singletonMethod", "accessor"}
CALLABLE_KINDS |= {"alias", "macro", "class", "struct", "enumerator"}

STRING = r'"(?:[^"\\\n]|\\.)*"|\'(?:[^\'\\\n]|\\.)*\''
NOT_CODE = {
    "ruby": rf"#(?!\{{)[^\n]*|{STRING}",
    "rust": r'//[^\n]*|/\*.*?\*/|\'"\'|"(?:[^"\\]|\\.)*"',
    "go": rf"//[^\n]*|/\*.*?\*/|`[^`]*`|{STRING}",
}
C_NOT_CODE = rf'//[^\n]*|/\*.*?\*/|@"(?:[^"]|"")*"|{STRING}'
CALL = r"(?<![\w$])(\w+)(?:(?:::)?<[\w\s,<>:*.\[\]]*>)?!? ?\("
# A trailing closure needs no brackets.
TRAILING_CALL = r"(?:\.|^\s*|= |return )(\w+) \{"
DECLARATION = r"\b(?:(?:fun|func) (?:<.*?> )?(?:[\w<>?*, ]+\.)*|(?:class|struct) )(\w+)"
# Ruby needs no brackets, so any word may be a call.
RUBY_CALL = r"(?<![\w@$])(?<![^:]:)(\.?)([A-Z]\w*(?=\.new\b)|[a-z_]\w*[?!]?)(?![\w:])( +=[^=~>])?"
RUBY_LOCALS = r"\bdef [^(]*\((.*)\)|\|([\w, ]+)\||(?<![.@\w])(\w+) +=[^=~>]"

EDGES = """
    SELECT a.path, edges.line, target.name, source.qualified_name, known,
           b.path, target.line, target.qualified_name, target.signature
    FROM edges
    JOIN symbols AS source ON source.id = source_id JOIN files AS a ON a.id = source.file_id
    JOIN symbols AS target ON target.id = target_id JOIN files AS b ON b.id = target.file_id
    WHERE edges.kind = 'calls'
    ORDER BY a.path, edges.line, b.path, target.line
"""


@cache
def lines_of(path: Path) -> list[str]:
    return path.read_text(errors="replace").split("\n")


def declarations(root: Path, language: str) -> Iterator[dict[str, str]]:
    for path in sorted(root.rglob(f"*{SUFFIXES[language][0]}")):
        for line, text in enumerate(lines_of(path), 1):
            place = {"path": path.relative_to(root).as_posix(), "line": str(line), "kind": "func"}
            yield from (place | {"name": name} for name in re.findall(DECLARATION, text))


def definitions(root: Path, language: str) -> list[dict[str, str]]:
    if language in ("kotlin", "swift"):
        return list(declarations(root, language))
    command = ["ctags", "-R", "--output-format=json", "--fields=+nK", "--kinds-C++=+p", "."]
    output = subprocess.run(command, cwd=root, capture_output=True, check=True).stdout
    tags = map(json.loads, output.decode(errors="replace").splitlines())
    return [tag for tag in tags if tag["path"].endswith(SUFFIXES[language])]


def calls_in_text(root: Path, language: str) -> Iterator[tuple[str, int, str]]:
    tags = definitions(root, language)
    names = {tag["name"] for tag in tags if tag["kind"] in CALLABLE_KINDS}
    declared = {(tag["path"], int(tag["line"]), tag["name"]) for tag in tags}
    not_code = re.compile(NOT_CODE.get(language, C_NOT_CODE), re.DOTALL)
    for path in sorted({tag["path"] for tag in tags}):
        source = "\n".join(lines_of(root / path))
        code = not_code.sub(lambda match: "\n" * match[0].count("\n"), source)
        pattern = f"{CALL}|{TRAILING_CALL}" if language in ("kotlin", "swift") else CALL
        for line, name in ruby_calls(code) if language == "ruby" else matches(pattern, code):
            if name in names and (path, line, name) not in declared:
                yield path, line, name


def matches(pattern: str, code: str) -> Iterator[tuple[int, str]]:
    for line, text in enumerate(code.split("\n"), 1):
        yield from ((line, found[found.lastindex]) for found in re.finditer(pattern, text))


def ruby_calls(code: str) -> Iterator[tuple[int, str]]:
    variables: set[str] = set()
    for line, text in enumerate(code.split("\n"), 1):
        if re.search(r"\bdef ", text):
            variables = set()
        for groups in re.findall(RUBY_LOCALS, text):
            variables.update(re.findall(r"\w+", " ".join(groups)))
        for dot, name, assigned in re.findall(RUBY_CALL, text):
            if dot or name not in variables:
                yield line, f"{name}=" if assigned else name


def show(root: Path, number: int, site: tuple[str, int, str], edges: list[sqlite3.Row]) -> None:
    """A call, the line that introduces its receiver, and where graph-memory says that it leads."""
    path, line, name = site
    lines = lines_of(root / path)
    print(f"{number} {path}:{line} {name} | {lines[line - 1].strip()[:150]}")
    if receiver := re.search(rf"(\w+)(?:\.|->){re.escape(name)}\b", lines[line - 1]):
        word = receiver[1]
        binds = re.compile(
            rf"\b{word}(, \w+)* :?= |[\w>*&] [*&$]?{word}[;,)(]|[(,] ?{word}:? [*&\w]"
        )
        above = next((text for text in reversed(lines[: line - 1]) if binds.search(text)), None)
        if above and word not in ("self", "this"):
            print(f"     with {above.strip()[:110]}")
    for *_, known, target_path, target_line, target, signature in edges[:4]:
        where = f"{Path(target_path).name if target_path != path else ''}:{target_line}"
        print(f"     {'->' if known else 'possibly'} {target} {where} {signature[:100]}")


def sample(what: str, language: str, root: Path, seed: int, count: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOOKLINE_HOME"] = home
        index = Index(root)
        index.update()
        with closing(index.open()) as db:
            edges = [row for row in db.execute(EDGES) if row[0].endswith(SUFFIXES[language])]
    if what == "edges":
        known = [edge for edge in edges if edge[4]]
        for number, edge in enumerate(random.Random(seed).sample(known, count), 1):
            show(root, number, (edge[0], edge[1], edge[2]), [edge])
        return
    calls = list(calls_in_text(root, language))
    random.Random(seed).shuffle(calls)
    for number, call in enumerate(calls[:count], 1):
        on_line = [edge for edge in edges if tuple(edge[:2]) == call[:2]]
        # Through an alias, a call leads to a symbol with another name.
        show(root, number, call, [edge for edge in on_line if edge[2] == call[2]] or on_line)


def score() -> None:
    with LABELS.open(newline="") as file:
        counts = Counter((row[0], row[-1]) for row in csv.reader(file, delimiter="\t"))
    print("| Language | Edges right | Calls found |\n|---|---|---|")
    for language in SUFFIXES:
        right, found = counts[language, "right"], counts[language, "found"]
        edges, calls = right + counts[language, "wrong"], found + counts[language, "missed"]
        print(f"| {language} | {right} of {edges} | {found} of {calls} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("score")
    for name in ("edges", "calls"):
        command = commands.add_parser(name)
        command.add_argument("language", choices=SUFFIXES)
        command.add_argument("folder", type=Path)
        command.add_argument("--seed", type=int, default=1)
        command.add_argument("--count", type=int, default=50)
    given = parser.parse_args()
    if given.command == "score":
        score()
    else:
        sample(given.command, given.language, given.folder.resolve(), given.seed, given.count)


if __name__ == "__main__":
    main()
