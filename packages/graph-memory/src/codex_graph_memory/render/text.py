"""Answers for people."""

from __future__ import annotations

from . import joined, total_of, unread_notice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from ..queries.graph import Data

    Lines = Iterator[str]
    Row = Sequence[object]

_WIDEST_COLUMN = 48
_SITES_SHOWN = 8
_WHY_POSSIBLE = {
    "name": "same name, unknown receiver",
    "override": "through an overridden method",
    "overload": "one of several overloads",
}


def place(symbol: Data) -> str:
    return str(symbol["path"] if symbol["kind"] == "file" else f"{symbol['path']}:{symbol['line']}")


def title(symbol: Data) -> str:
    if symbol["kind"] == "file":
        return f"file {symbol['path']}"
    return f"{symbol['kind']} {symbol['qualifiedName']}  {place(symbol)}"


def name(symbol: Data) -> str:
    return str("(top level)" if symbol["kind"] == "file" else symbol["qualifiedName"])


def section(
    heading: str, items: list[Data], row: Callable[[Data], Row], always: bool = False
) -> Lines:
    """A list under a heading that counts it, and says if it is cut. Nothing for an empty one."""
    total = total_of(items)
    if total or always:
        count = f"{len(items):,} of {total:,}" if len(items) < total else f"{total:,}"
        yield f"\n{heading} ({count})"
        yield from table([row(item) for item in items])


def table(rows: Sequence[Row]) -> Lines:
    """Numbers align right. A very long cell pushes its row out in place of widening the rest."""
    texts = [[_cell(cell) for cell in row] for row in rows]
    columns = list(zip(*texts, strict=True))
    widths = [
        max((len(t) for t in cells if len(t) <= _WIDEST_COLUMN), default=0) for cells in columns
    ]
    for row in texts:
        cells = zip(row, rows[-1], widths, strict=True)
        padded = (t.ljust(w) if isinstance(kind, str) else t.rjust(w) for t, kind, w in cells)
        yield f"  {'  '.join(padded)}".rstrip()


def tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {key}" for key, count in counts.items())


def site_lines(record: Data) -> str:
    lines = [str(site["line"]) for site in record["sites"]]
    return ",".join(lines[:_SITES_SHOWN]) + (",…" if len(lines) > _SITES_SHOWN else "")


def why_possible(record: Data) -> str:
    reasons = (
        _WHY_POSSIBLE.get(site["resolution"], site["resolution"]) for site in record["sites"]
    )
    return "; ".join(dict.fromkeys(reasons))


def symbol_row(symbol: Data) -> Row:
    return (
        symbol["name" if symbol["kind"] == "file" else "qualifiedName"],
        symbol["kind"],
        place(symbol),
    )


def use_row(user: Data) -> Row:
    """A link through a framework says how it was found."""
    means = dict.fromkeys(site["resolution"] for site in user["sites"] if ":" in site["resolution"])
    return f"{user['path']}:{site_lines(user)}", name(user), ", ".join(means)


def possible_row(user: Data) -> Row:
    return *use_row(user)[:2], why_possible(user)


def callee_row(callee: Data) -> Row:
    return f"line {site_lines(callee)}", callee["qualifiedName"], place(callee)


def test_sections(answer: Data) -> Lines:
    def row(test: Data) -> Row:
        steps = {0: "itself", 1: "direct"}.get(test["distance"], f"{test['distance']} steps")
        return test["path"], steps, joined(test["cases"])

    yield from section("Tests to run", answer["tests"], row, always=True)
    yield from section("Tests that may reach it", answer["possibleTests"], row)
    if answer["testCommands"]:
        yield "\nRun"
    yield from (f"  {entry['command']}" for entry in answer["testCommands"])
    if answer["testsCut"]:
        yield f"\n{answer['testsCut']}"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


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


def explore(answer: Data) -> Lines:
    if not answer["definitions"]:
        yield "No definition matches. Try the words that the code would use."
    for path in answer["callPaths"]:
        yield f"Call path: {path['calls']}"
    for found in answer["definitions"]:
        lines = f"{found['lineStart']}-{found['lineEnd']}"
        yield f"\n{found['kind']} {name(found)}  {found['path']}:{lines}"
        yield found["content"]
    yield from section("Related", answer["related"], symbol_row)
    if answer["unmatchedWords"]:
        yield f"\nNot found in the code: {joined(answer['unmatchedWords'])}."
    if answer["filesNotSearched"]:
        yield f"\n{answer['filesNotSearched']:,} files were not searched: narrow it with --path."


def read(answer: Data) -> Lines:
    for source in answer.get("sources", [answer]):
        yield ""
        yield from _source(source)
    for failure in answer.get("errors", ()):
        yield ""
        yield from error(failure)


def _source(answer: Data) -> Lines:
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


def depends(answer: Data) -> Lines:
    yield title(answer["resolvedTarget"])
    yield from _walk("Depended on by", answer["tree"], answer["traversal"])


def trace(answer: Data) -> Lines:
    if answer["mode"] == "path":
        yield from _path(answer)
        return
    yield title(answer["target"])
    for direction in ("upstream", "downstream"):
        side = answer if answer.get("direction") == direction else answer.get(direction)
        if side:
            yield from _walk(direction.title(), side["tree"], side["summary"])


def tests_for(answer: Data) -> Lines:
    yield title(answer["resolvedTarget"])
    yield from test_sections(answer)


def impact(answer: Data) -> Lines:
    yield from _many(answer) if "changes" in answer else _one(answer)
    yield from test_sections(answer)


def _one(answer: Data) -> Lines:
    yield title(answer["resolvedTarget"])
    yield f"\nRisk: {answer['riskLevel']}"
    yield from (f"  {reason}" for reason in answer["reasons"])
    yield from section("Used by", answer["callerList"], use_row)
    yield from section("Possible callers", answer["possible"], possible_row)
    yield from section(
        "Farther dependents",
        answer["indirectDependents"],
        lambda user: (f"{user['distance']} steps", place(user), name(user)),
    )
    yield from section(
        "Members by their dependents",
        answer["topImpactedMembers"],
        lambda member: (member["callerCount"], member["qualifiedName"]),
    )
    yield from section(
        "Dependents by subsystem",
        answer["propagationBuckets"],
        lambda bucket: (bucket["count"], bucket["region"]),
    )


def _many(answer: Data) -> Lines:
    changes = answer["changes"]
    yield f"Risk: {answer['riskLevel']}"
    if "revision" in answer:
        yield f"Changed since {answer['revision']}: {joined(answer['changedFiles']) or 'nothing'}"
    if answer.get("changedUnreadFiles"):
        yield f"Changed, but not read, so not judged: {joined(answer['changedUnreadFiles'])}"
    for gone in answer.get("removed", ()):
        yield from section(f"{gone['name']} is gone, but still used", gone["callers"], use_row)
    for gone in answer.get("removedButNamed", ()):
        yield f"\n{gone['name']} is gone from {gone['path']}, but {'; '.join(gone['reasons'])}"
    yield from section(
        "Calls that no longer fit",
        answer.get("mismatches", []),
        lambda call: (f"{call['path']}:{call['line']}", call["callee"], call["problem"]),
    )
    for change in changes:
        yield f"\n{title(change)}"
        yield f"  {change['riskLevel']}: {'; '.join(change['reasons'])}"
        uses = section("Used by", change["callerList"], use_row)
        guesses = section("Possible callers", change["possible"], possible_row)
        yield from (f"  {line.lstrip(chr(10))}" for line in (*uses, *guesses))
    if changes.total > len(changes):
        yield f"\n{changes.total - len(changes):,} more changed symbols, of no higher risk."
    yield from section("Code that uses several of them", answer["sharedDependents"], symbol_row)


def _path(answer: Data) -> Lines:
    if answer["path"] is None:
        yield answer["diagnostics"][0]["message"]
        return
    yield title(answer["path"][0])
    yield from (f"  → {_step(node)}" for node in answer["path"][1:])


def _walk(heading: str, tree: list[Data], summary: Data) -> Lines:
    cut = ", cut there: raise --cap for more" if summary["truncated"] else ""
    yield f"\n{heading} ({_size(tree):,}{cut})"
    yield from _branches(tree, "  ")


def _size(tree: list[Data]) -> int:
    return sum(1 + _size(node.get("children", [])) for node in tree)


def _branches(nodes: list[Data], indent: str) -> Lines:
    for node in nodes:
        is_last = node is nodes[-1]
        yield f"{indent}{'└' if is_last else '├'} {_step(node)}"
        yield from _branches(node.get("children", []), indent + ("  " if is_last else "│ "))


def _step(node: Data) -> str:
    how = f"{node['rel']} at line {node['useLine']}" if node["useLine"] else node["rel"]
    where = place(node) if node["kind"] == "file" else f"{node['qualifiedName']}  {place(node)}"
    return f"{where}  ({how}{', cycle' if node.get('cycle') else ''})"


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


def routes(answer: Data) -> Lines:
    def row(route: Data) -> Row:
        handler = "" if route["kind"] == "file" else route["qualifiedName"]
        where = place(route) if handler else route["declaredAt"]
        return (
            route["method"],
            route["url"],
            handler or "(a library's)",
            where,
            joined(route["tests"]),
        )

    yield from section("Routes", answer["routes"], row, always=True)


def unused(answer: Data) -> Lines:
    yield from section("Unused in this project", answer["unused"], symbol_row, always=True)
    yield from section("Used only by tests", answer["usedOnlyByTests"], symbol_row)
    if answer["undecided"]:
        yield f"\n{answer['undecided']:,} more may have unseen users: `impact` says why."


def stats(answer: Data) -> Lines:
    yield answer["root"]
    files = f"{answer['files']:,} with {answer['lines']:,} lines; {answer['testFiles']:,} of tests"
    rows = [
        ("files", f"{files}, {answer['filesWithErrors']:,} with syntax errors"),
        ("skipped", tally(answer["skipped"])),
        ("languages", tally(answer["languages"])),
        ("symbols", tally(answer["symbols"])),
        ("edges", tally(answer["edges"])),
        ("routes", answer["routes"] and f"{answer['routes']:,}"),
        ("calls by", tally(answer["callsByResolution"])),
        ("unresolved", tally(answer["unresolved"])),
    ]
    yield from table([row for row in rows if row[1]])
    yield from filter(None, [unread_notice(answer)])


def briefing(answer: Data) -> Lines:
    def row(file: Data) -> Row:
        return file["path"], f"used by {file['dependentFiles']:,}"

    yield f"{answer['project']}: {answer['files']:,} files of code"
    yield from filter(None, [unread_notice(answer)])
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


_RENDERERS = {
    "error": error,
    "explore": explore,
    "locate": locate,
    "text": text,
    "read": read,
    "inventory": inventory,
    "overview": overview,
    "explain": explain,
    "contains": contains,
    "callers": callers,
    "callees": callees,
    "imports": imports,
    "imported-by": imported_by,
    "depends": depends,
    "trace": trace,
    "tests-for": tests_for,
    "impact": impact,
    "rank": rank,
    "subsystems": subsystems,
    "smells": smells,
    "routes": routes,
    "unused": unused,
    "stats": stats,
    "briefing": briefing,
}


def render(query: str, answer: Data) -> str:
    return "\n".join(_RENDERERS[query](answer)).removeprefix("\n")
