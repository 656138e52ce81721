"""`setup`, and the commands that show people what the model is told."""

from pathlib import Path

import click

from .._hookline.core.extension import Request, Scope, install
from .._hookline.core.integration import Integration
from .._hookline.core.project import find_project
from .._hookline.core.terminal import echo_lines
from ..extension import commit_gate_option
from ..knowledge import handoff as handoffs
from ..knowledge import search
from ..knowledge.base import KnowledgeBase
from ..knowledge.sessions import Worklog


@click.command(params=[commit_gate_option(default=True)])
@click.argument("folder", type=click.Path(exists=True, file_okay=False), default=".")
@click.option("--ide", type=click.Choice(["codex"]), default="codex", expose_value=False)
@click.option(
    "--portable/--no-portable",
    default=None,
    help="Write files that are the same on every machine, fit to commit.",
)
@click.option("--force", is_flag=True, help="Back up and replace what is in the way.")
@click.option("--dry-run", is_flag=True, help="Print the diff and change nothing.")
@click.option("--yes", "-y", is_flag=True, expose_value=False, help="Ask nothing.")
@click.pass_obj
def setup(
    integration: Integration,
    folder: str,
    commit_gate: bool,
    portable: bool | None,
    force: bool,
    dry_run: bool,
) -> None:
    """Install into the project at FOLDER, with the commit gate on."""
    scope = Scope.of_repo(Path(find_project(folder).root))
    options = {"commit_gate": commit_gate}
    request = Request(scope, portable=portable, force=force, dry_run=dry_run, options=options)
    echo_lines(install(integration, request))


@click.command()
@click.argument("query", nargs=-1)
def knowledge(query: tuple[str, ...]) -> None:
    """List this project's decisions, lessons and backlog, or search them."""
    base = KnowledgeBase(find_project().root)
    if not query:
        echo_lines(search.overview(base) or ["The knowledge base is empty."])
        return
    hits = search.search(base.entries(), " ".join(query))[:10]
    click.echo(
        "\n\n".join(
            [*(map(search.in_full, hits) if hits else ["Nothing matches."]), *base.problems]
        )
    )


@click.command()
def handoff() -> None:
    """Show where the last sessions in this worktree stopped."""
    texts = [handoffs.render(found) for found in handoffs.recent(find_project())]
    click.echo("\n\n".join(texts) or "No session has ended in this worktree yet.")


@click.command()
@click.option("--limit", type=click.IntRange(1), default=30, show_default=True)
def worklog(limit: int) -> None:
    """Show the sessions, edits and saves in this worktree."""
    lines = []
    for entry in Worklog(find_project()).entries()[-limit:]:
        subject = ", ".join(entry.get("paths", [])) or entry.get("entry") or entry.get("rule", "")
        lines.append(f"{entry['time']}  {entry['session'][-8:]}  {entry['what']} {subject}".strip())
    echo_lines(lines or ["Nothing has been recorded in this worktree yet."])
