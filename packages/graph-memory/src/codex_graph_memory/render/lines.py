"""The pieces that answers for people are made of."""

from __future__ import annotations

from . import joined, total_of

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
    return f"{user['path']}:{site_lines(user)}", name(user)


def possible_row(user: Data) -> Row:
    return *use_row(user), why_possible(user)


def callee_row(callee: Data) -> Row:
    return f"line {site_lines(callee)}", callee["qualifiedName"], place(callee)


def test_sections(answer: Data) -> Lines:
    def row(test: Data) -> Row:
        steps = {0: "itself", 1: "direct"}.get(test["distance"], f"{test['distance']} steps")
        return test["path"], steps, joined(test["cases"])

    yield from section("Tests to run", answer["tests"], row, always=True)
    yield from section("Tests that may reach it", answer["possibleTests"], row)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    return f"{value:,}" if isinstance(value, int) else str(value)
