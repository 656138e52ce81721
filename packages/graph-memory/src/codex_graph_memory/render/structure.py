"""Answers about the whole project, for people."""

from __future__ import annotations

from . import joined
from .lines import section, symbol_row, table, tally

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..queries.graph import Data
    from .lines import Lines, Row

_LEVELS = {1: "Modules", 2: "Subsystems", 3: "Systems"}


def rank(answer: Data) -> Lines:
    yield f"By {answer['metric']}, of {answer['summary']['evaluated']:,} candidates"
    yield from table([(entry["score"], *symbol_row(entry)) for entry in answer["results"]])


def subsystems(answer: Data) -> Lines:
    if "region" in answer:
        yield from _in_detail(answer["region"])
    regions = answer.get("scores", answer.get("regions"))
    if not regions:
        yield from () if "region" in answer else ["The index holds no files."]
        return
    count = f"{len(regions)} of {regions.total}" if len(regions) < regions.total else len(regions)
    yield f"\n{_LEVELS[answer['level']]} ({count})"
    if "scores" in answer:
        keys = ("name", "health", "files", "smell_files", "chunks_per_file")
        heading = ("", "health", "files", "with smells", "definitions a file")
        yield from table([heading, *([score[key] for key in keys] for score in regions)])
    elif answer["explain"]:
        for region in regions:
            yield from _in_detail(region)
    else:
        heading = ("", "files", "lines", "cohesion", "depends on")
        yield from table([heading, *map(_region_row, regions)])


def smells(answer: Data) -> Lines:
    def row(smell: Data) -> Row:
        signals = (
            f"{key} {joined(value) if isinstance(value, list) else value}"
            for key, value in smell["signals"].items()
        )
        return smell["smell"].removeprefix("has_smell."), smell["file"], ", ".join(signals)

    yield tally(answer["bySmell"])
    yield from section("Smells", answer["smells" if "smells" in answer else "candidates"], row)


def stats(answer: Data) -> Lines:
    yield answer["root"]
    files = f"{answer['files']:,} with {answer['lines']:,} lines; {answer['testFiles']:,} of tests"
    rows = [
        ("files", f"{files}, {answer['filesWithErrors']:,} with syntax errors"),
        ("skipped", tally(answer["skipped"])),
        ("languages", tally(answer["languages"])),
        ("symbols", tally(answer["symbols"])),
        ("edges", tally(answer["edges"])),
        ("calls by", tally(answer["callsByResolution"])),
        ("unresolved", tally(answer["unresolved"])),
    ]
    yield from table([row for row in rows if row[1]])


def briefing(answer: Data) -> Lines:
    def row(file: Data) -> Row:
        return file["path"], f"used by {file['dependentFiles']:,}"

    yield f"{answer['project']}: {answer['files']:,} files of code"
    yield from section(
        "Subsystems, in files", answer["subsystems"], lambda r: (r["label"], r["files"])
    )
    yield from section("Hotspots", answer["hotspots"], row)
    if branch := answer["branch"]:
        heading = f"Touched on {branch['name']} since {branch['base']}"
        yield from section(heading, answer["touched"], row)


def _label(region: Data) -> str:
    return str(region["label"] + (" (rest)" if region["label_kind"] == "rest" else ""))


def _region_row(region: Data) -> Row:
    sizes = region["files"], region["lines"], region["cohesion"]
    return _label(region), *sizes, joined(region["dependsOn"])


def _in_detail(region: Data) -> Lines:
    yield f"\n{_label(region)}"
    rows = [
        ("size", f"{region['files']:,} files, {region['lines']:,} lines"),
        ("links", f"{region['cohesion']:.0%} stay inside, {region['coupling']:,} cross its border"),
        ("depends on", joined(region["dependsOn"])),
        ("used by", joined(region["usedBy"])),
        ("key files", joined(region["keyFiles"])),
    ]
    yield from table([row for row in rows if row[1]])
