"""The subcommands, and the options and output formats that they share."""

import json
from typing import Any

import click

from ..queries.graph import Listing
from ..render import llm, text

FOLDER = click.Path(exists=True, file_okay=False)
ROOT = click.Option(["--root"], type=FOLDER, help="Ask about this project, not the current one.")
FORMAT = click.Option(
    ["--format", "format_"],
    type=click.Choice(["text", "json", "llm"]),
    default="text",
    envvar=["GRAPH_MEMORY_FORMAT", "IX_FORMAT"],
    help="For people, programs or models.  [GRAPH_MEMORY_FORMAT]",
)


def render(query: str, answer: dict[str, Any], format_: str) -> str:
    """`query` is the query's name, or "error" for the data of a TargetError."""
    if format_ == "json":
        # Ix answers `text` with a bare list.
        return json.dumps(_with_totals(answer["hits"] if query == "text" else answer), indent=2)
    if format_ == "llm":
        return llm.render(query, answer)
    return text.render(query, answer)


def _with_totals(value: object) -> object:
    """Beside its lists that may be cut, an object gets their full lengths as `totals`."""
    if isinstance(value, list):
        return [_with_totals(item) for item in value]
    if not isinstance(value, dict):
        return value
    totals = {key: item.total for key, item in value.items() if isinstance(item, Listing)}
    converted = {key: _with_totals(item) for key, item in value.items()}
    return {**converted, "totals": totals} if totals else converted
