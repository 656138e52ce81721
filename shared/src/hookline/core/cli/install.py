"""`install` and `uninstall`."""

import sys
from pathlib import Path
from typing import Any

import click

from ..extension import Request, extension_of
from ..install import installer, uninstaller
from ..install.scope import Scope
from ..integration import Integration
from ..terminal import echo_lines

PARTS = ("hooks", "mcp", "skills", "plugin")

_home = click.option("--home", is_flag=True, help="Your Codex home, CODEX_HOME. The default.")
_repo = click.option("--repo", type=Path, metavar="DIR", help="One project's .codex folder.")
_yes = click.option("--yes", "-y", is_flag=True, help="Ask nothing.")


def install(integration: Integration) -> click.Command:
    @click.command("install")
    @_home
    @_repo
    @click.option("--hooks", is_flag=True, help="Part: the hooks.")
    @click.option("--mcp", is_flag=True, help="Part: the MCP server.")
    @click.option("--skills", is_flag=True, help="Part: skills, agents and AGENTS.md text.")
    @click.option("--plugin", is_flag=True, help="Like --skills, with the skills as a plugin.")
    @click.option(
        "--transport",
        type=click.Choice(["auto", "command", "mcp"]),
        help="How Codex reaches the hooks on tool calls.  [default: auto]",
    )
    @click.option(
        "--mode",
        type=click.Choice(["copy", "symlink"]),
        help="Copy the skills, or link them to the package.  [default: copy]",
    )
    @click.option(
        "--portable/--no-portable",
        default=None,
        help="Write files that are the same on every machine, fit to commit.",
    )
    @click.option(
        "--force",
        is_flag=True,
        help="Back up and replace what is in the way: a hooks.json that is not JSON, "
        "a hook of ours that you have edited, or another server, skill or agent of the same name.",
    )
    @click.option("--dry-run", is_flag=True, help="Print the diff and change nothing.")
    @_yes
    def command(home: bool, repo: Path | None, yes: bool, **options: Any) -> None:
        """Register with Codex, or upgrade. Earlier parts and choices are kept."""
        request = Request(
            scope=_scope(home, repo),
            parts=frozenset(part for part in PARTS if options.pop(part)),
            transport=options.pop("transport"),
            mode=options.pop("mode"),
            strict=options.pop("strict", None),
            portable=options.pop("portable"),
            force=options.pop("force"),
            interactive=is_interactive(yes or options["dry_run"]),
            dry_run=options.pop("dry_run"),
            options=options,
        )
        echo_lines(installer.install(extension_of(integration), request))

    if integration.has_guard:
        help = "Also deny calls while the hook cannot start at all."
        command.params.append(click.Option(["--strict/--no-strict"], default=None, help=help))
    command.params += extension_of(integration).install_options()
    return command


def uninstall(integration: Integration) -> click.Command:
    @click.command("uninstall")
    @_home
    @_repo
    @click.option("--all", "everywhere", is_flag=True, help="Every recorded install.")
    @click.option("--purge", is_flag=True, help="Also delete your data and settings, for good.")
    @_yes
    def command(
        home: bool, repo: Path | None, everywhere: bool, purge: bool, yes: bool, **options: Any
    ) -> None:
        """Remove what install wrote. Your data stays."""
        if everywhere and (home or repo):
            raise click.UsageError("Give --all, --home or --repo, not two of them.")
        recorded = uninstaller.recorded_scope(integration, repo) if repo and not home else None
        scopes = None if everywhere else [recorded or _scope(home, repo)]
        removal = uninstaller.removal_of(integration, scopes)
        removal.purge, removal.interactive, removal.options = purge, is_interactive(yes), options
        if purge and removal.interactive:
            uninstaller.check(integration, removal)
            _confirm_purge(uninstaller.purge_paths(extension_of(integration)))
        echo_lines(uninstaller.uninstall(extension_of(integration), removal))

    command.params += extension_of(integration).uninstall_options()
    return command


def is_interactive(yes: bool) -> bool:
    return not yes and sys.stdin.isatty() and sys.stdout.isatty()


def _scope(home: bool, repo: Path | None) -> Scope:
    if home and repo:
        raise click.UsageError("Give --home or --repo, not both.")
    return Scope.of_repo(repo) if repo else Scope.home()


def _confirm_purge(paths: list[Path]) -> None:
    if paths:
        echo_lines(["This deletes for good:", *(f"  {path}" for path in paths)])
        click.confirm("Continue?", abort=True)
