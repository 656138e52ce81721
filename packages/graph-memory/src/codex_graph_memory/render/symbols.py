"""Answers about one symbol and its neighbours, for people."""

from __future__ import annotations

from .lines import (
    callee_row,
    place,
    possible_row,
    section,
    site_lines,
    symbol_row,
    tally,
    title,
    use_row,
    why_possible,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..queries.graph import Data
    from .lines import Lines, Row


def error(answer: Data) -> Lines:
    def row(choice: Data) -> Row:
        number = [f"--pick {choice['pick']}"] if "pick" in choice else []
        described = symbol_row(choice) if "path" in choice else [choice["name"]]
        return *number, *described, choice.get("signature") or ""

    yield f"Error: {answer['message']}"
    yield from section("Candidates", answer.get("candidates", []), row)
    yield from section("Did you mean", answer.get("suggestions", []), row)


def locate(answer: Data) -> Lines:
    yield title(answer["resolvedTarget"])
    lines = f"lines {answer['lineRange']['start']}-{answer['lineRange']['end']}"
    yield f"  {lines}: {answer['signature']}" if answer["signature"] else f"  {lines}"


def text(answer: Data) -> Lines:
    hits = answer["hits"]
    for hit in hits:
        inside = f"[{hit['symbol']}]  " if hit["symbol"] else ""
        yield f"{hit['path']}:{hit['line_start']}  {inside}{hit['snippet']}"
    yield f"{len(hits):,} of {hits.total:,} matching lines, in {answer['files']:,} of the files"


def read(answer: Data) -> Lines:
    yield f"{answer['path']}:{answer['lineStart']}-{answer['lineEnd']}"
    width = len(str(answer["lineEnd"]))
    for number, line in enumerate(answer["content"].split("\n"), answer["lineStart"]):
        yield f"{number:>{width}}  {line}".rstrip()


def inventory(answer: Data) -> Lines:
    for file in answer["byFile"]:
        yield file["path"]
        if answer["kind"] != "file":
            yield f"  {', '.join(file['items'])}"
    yield f"{answer['shown']:,} of {answer['total']:,} of kind {answer['kind']}"


def overview(answer: Data) -> Lines:
    def row(member: Data) -> Row:
        return (
            member["name"],
            member["kind"],
            f"line {member['line']}",
            f"used by {member['users']}",
        )

    yield from locate(answer)
    if answer["childrenByKind"]:
        yield f"  holds {tally(answer['childrenByKind'])}"
    elif answer.get("siblingsByKind"):
        yield f"  beside {tally(answer['siblingsByKind'])} in {answer['containedIn']['name']}"
    yield from section("Most used members", answer["keyItems"], row)
    yield from section("Most used siblings", answer.get("keySiblings", []), row)


def explain(answer: Data) -> Lines:
    counts = answer["counts"]
    yield from locate(answer)
    yield f"  role: {answer['role']}, in {answer['subsystem']}"
    yield f"  importance: {answer['importance']} ({'; '.join(answer['reasons'])})"
    others = {"possible callers": counts["possibleCallers"]}
    others |= {key: counts[key] for key in ("references", "importers", "members")}
    yield "  " + ", ".join(f"{key}: {count:,}" for key, count in others.items())
    yield from section("Extends or overrides", answer["bases"], symbol_row)
    yield from section("Extended or overridden by", answer["subtypes"], symbol_row)
    yield from section("Known callers", answer["callerList"], use_row)
    yield from section("Known callees", answer["calleeList"], callee_row)


def contains(answer: Data) -> Lines:
    def row(member: Data) -> Row:
        lines = f"{member['line']}-{member['endLine']}"
        return lines, member["kind"], member["signature"] or member["name"]

    yield title(answer["resolvedTarget"])
    yield from section("Members", answer["results"], row, always=True)


def callers(answer: Data) -> Lines:
    is_constructor = answer["resolvedTarget"]["kind"] == "constructor"
    others = "Constructions and other uses" if is_constructor else "Uses that are not calls"
    yield title(answer["resolvedTarget"])
    yield from section("Known callers", answer["results"], use_row, always=True)
    yield from section("Possible callers", answer["possible"], possible_row)
    yield from section(others, answer["references"], use_row)


def callees(answer: Data) -> Lines:
    def possible(callee: Data) -> Row:
        return *callee_row(callee), why_possible(callee)

    yield title(answer["resolvedTarget"])
    yield from section("Known callees", answer["results"], callee_row, always=True)
    yield from section("Possible callees", answer["possible"], possible)
    yield from section(
        "Calls with no known target",
        answer["unresolved"],
        lambda call: (f"line {site_lines(call)}", call["name"]),
    )


def imports(answer: Data) -> Lines:
    def inside(file: Data) -> Row:
        return f"line {site_lines(file)}", place(file)

    yield title(answer["resolvedTarget"])
    yield from section("From the project", answer["results"], inside, always=True)
    yield from section(
        "From outside", answer["external"], lambda m: (f"line {m['line']}", m["name"])
    )


def imported_by(answer: Data) -> Lines:
    yield title(answer["resolvedTarget"])
    yield from section("Imported by", answer["results"], lambda f: use_row(f)[:1], always=True)
