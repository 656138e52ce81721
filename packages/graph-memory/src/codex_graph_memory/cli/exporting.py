"""`export` and `view`."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import click

from .._hookline.core.errors import HooklineError
from ..export import formats
from ..freshness import ask
from ..queries.graph import Graph
from ..render import stale_notice
from . import ROOT
from .indexing import current_index

_TESTS = click.Option(["--include-tests"], is_flag=True, help="Draw test files too.")


@click.command(params=[_TESTS, ROOT])
@click.option(
    "--format",
    "format_",
    type=click.Choice(["edges", "mermaid", "dot"]),
    default="edges",
    help="Every known call as a line of JSON (the default), or a diagram.",
)
@click.option(
    "--of",
    "subject",
    type=click.Choice(formats.SUBJECTS),
    default="subsystems",
    help="What a diagram shows (subsystems).",
)
@click.option("--path", help="Only where the path contains this text.")
@click.option(
    "--limit",
    type=click.IntRange(1),
    default=100,
    metavar="N",
    help="A diagram's most edges (100).",
)
def export(
    format_: str, subject: str, path: str | None, limit: int, include_tests: bool, root: str | None
) -> None:
    """Print the known call edges, or a diagram."""

    def write(graph: Graph) -> None:
        lines: Iterable[str]
        if format_ == "edges":
            lines = formats.call_edges(graph, path)
        else:
            drawn = formats.diagram(graph, subject, path, include_tests, limit)
            lines = formats.mermaid(drawn) if format_ == "mermaid" else formats.dot(drawn)
        sys.stdout.writelines(f"{line}\n" for line in lines)

    _with_graph(root, write)


@click.command(params=[_TESTS, ROOT])
@click.option(
    "-o",
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write it. By default it goes beside the index, outside the project.",
)
@click.option("--open", "launch", is_flag=True, help="Show it in the browser.")
@click.option("--include-vendored", is_flag=True, help="Draw copies of other projects' code too.")
def view(
    out: Path | None, launch: bool, include_tests: bool, include_vendored: bool, root: str | None
) -> None:
    """Write a map of the project as one HTML file."""
    from ..export.page import page

    def write(graph: Graph) -> None:
        path = (out or Path(graph.index.folder, "map.html")).absolute()
        try:
            path.write_text(page(graph, include_tests, include_vendored), encoding="utf-8")
        except OSError as error:
            cause = f"Cannot write {path} ({error.strerror})"
            raise HooklineError(f"{cause}: name another place with --out.") from error
        click.echo(path)
        if launch:
            click.launch(path.as_uri())

    _with_graph(root, write)


def _with_graph(root: str | None, action: Callable[[Graph], None]) -> None:
    def question(graph: Graph) -> dict[str, object]:
        action(graph)
        return {}

    index, fresh = current_index(root)
    answer = ask(index, question, fresh)
    if answer.get("stale"):
        click.echo(stale_notice(answer), err=True)
