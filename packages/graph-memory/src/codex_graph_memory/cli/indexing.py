"""`index`, and the catching up that other commands do first."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from ..backends.embedded.refresh import wait_for_edit
from ..freshness import auto_index_limit
from ..index import Busy, Index, NotIndexed, ReadOnly, TooLarge, find_root
from ..languages import describe_missing_grammars
from ..queries.graph import Graph
from ..queries.summaries import unread
from ..render import unread_notice
from . import FOLDER, FORMAT, render

if TYPE_CHECKING:
    from ..index import Progress
    from ..index.update import Report

_FEW_FILES = 40
_FEW_FAULTS = 5


@click.command(params=[FORMAT])
@click.argument("folder", type=FOLDER, required=False, metavar="[DIR]")
@click.option("--rebuild", "--full", is_flag=True, help="Read every file again.")
@click.option("--silent", is_flag=True, help="Show no progress, and the summary on stderr.")
def index(folder: str | None, rebuild: bool, silent: bool, format_: str) -> None:
    """Build or update the graph of DIR, or of this project."""
    target = Index(folder or find_root("."))
    with _progress(shown=not silent) as progress:
        try:
            report = target.update(rebuild=rebuild, progress=progress, wait=1)
        except Busy:
            click.echo("Waiting for another update of this index to finish.", err=True)
            report = target.update(rebuild=rebuild, progress=progress)
    if format_ == "text" or silent:
        click.echo(_summary(target, report), err=silent)
    else:
        with Graph(target) as graph:
            answer = {"root": target.root, **vars(report), **unread(graph)}
        click.echo(render("index", answer, format_))


map_alias = click.Command(
    "map", callback=index.callback, params=index.params, help="The same as `index`."
)


def current_index(root: str | None) -> tuple[Index, bool]:
    """The project's index after catching up, and whether that worked."""
    found = Index(find_root(root or "."))
    if found.exists():
        return found, found.catch_up() or wait_for_edit(found)
    if limit := auto_index_limit(found.root):
        try:
            with _progress(shown=True) as progress:
                report = found.update(progress=progress, max_files=limit)
        except (ReadOnly, TooLarge) as error:
            raise NotIndexed(f"{found.root} has no index yet. {error}") from error
        click.echo(_summary(found, report), err=True)
    return found, True


def _summary(built: Index, report: Report) -> str:
    name = click.format_filename(os.path.basename(built.root))
    work = f"{report.parsed:,} parsed, {report.removed:,} removed"
    lines = [f"Indexed {name}: {report.files:,} files ({work}) in {report.seconds:.1f} s."]
    if report.with_errors:
        lines.append(f"With syntax errors, indexed as far as they go: {report.with_errors:,}.")
    if skipped := [f"{n:,} {why}" for why, n in report.skipped.items() if why != "unsupported"]:
        lines.append(f"Skipped: {', '.join(skipped)}.")
    if "no grammar" in report.skipped:
        lines.append(describe_missing_grammars())
    lines += [f"Could not index {fault}" for fault in report.faults]
    return "\n".join([*lines, *_gaps(built)])


def _gaps(built: Index) -> Iterator[str]:
    """The source files that are not read, and the config files that cannot be."""
    from ..index.status import invalid_configs

    with Graph(built) as graph:
        yield from filter(None, [unread_notice(unread(graph))])
        faults = list(invalid_configs(graph.db).items())
    for path, fault in faults[:_FEW_FAULTS]:
        yield f"{path} is not valid, and counts as empty: {fault}."
    if len(faults) > _FEW_FAULTS:
        yield f"Other config files that are not valid: {len(faults) - _FEW_FAULTS:,}."


@contextlib.contextmanager
def _progress(shown: bool) -> Iterator[Progress | None]:
    """A bar for each stage that has enough to do, on a terminal only."""
    if not (shown and sys.stderr.isatty()):
        yield None
        return
    with contextlib.ExitStack() as open_bar:
        bars = {}

        def advance(stage: str, done: int, total: int) -> None:
            if total < _FEW_FILES:
                return
            if stage not in bars:
                open_bar.close()
                label = stage.title().ljust(9)
                bar = click.progressbar(
                    length=total, label=label, show_pos=True, file=sys.__stderr__
                )
                bars[stage] = open_bar.enter_context(bar)
            bars[stage].update(done - bars[stage].pos)

        yield advance
