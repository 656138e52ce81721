"""A subcommand for each query of the catalog."""

import functools
import os
import sys
from typing import Any, NoReturn

import click

from .._hookline.core.errors import HooklineError
from ..catalog import QUERIES, Option
from ..freshness import ask
from ..index import NotIndexed
from ..queries.graph import KINDS, Listing
from ..queries.targets import TargetError
from ..render import stale_notice
from . import FORMAT, ROOT, render
from .indexing import current_index

_TARGET_HELP = "TARGET is a name, Class.method, module.name, a file, FILE:LINE or FILE::NAME."


def __getattr__(name: str) -> click.Command:
    """The declaration names each command as an attribute of this module."""
    if name not in QUERIES:
        raise AttributeError(name)
    query = QUERIES[name]
    takes_target = query.argument in ("symbol", "target", "targets")
    return click.Command(
        name,
        callback=functools.partial(_run, name),
        params=[*_arguments(query.argument), *map(_option, query.options), FORMAT, ROOT],
        help=f"{query.summary}\n\n{_TARGET_HELP if takes_target else ''}",
    )


def _arguments(name: str | None) -> list[click.Argument]:
    match name:
        case None:
            return []
        case "targets":
            return [click.Argument([name], nargs=-1, metavar="[TARGET]...")]
        case "question":
            return [click.Argument([name], nargs=-1, required=True, callback=_as_sentence)]
        case "region" | "url":
            return [click.Argument([name], required=False)]
        case _:
            return [click.Argument([name], metavar="TERM" if name == "term" else "TARGET")]


def _as_sentence(context: click.Context, parameter: click.Parameter, words: tuple[str, ...]) -> str:
    return " ".join(words)


def _option(option: Option) -> click.Option:
    settings: dict[str, Any] = {"help": option.help, "multiple": option.type is list}
    if option.type is bool:
        settings["is_flag"] = True
    elif option.type is int:
        settings |= {"type": click.IntRange(*option.bounds), "metavar": "N"}
    elif option.choices:
        settings["type"] = click.Choice(option.choices, case_sensitive=False)
        if option.choices == KINDS:  # too many for the column of flags
            settings |= {"metavar": "KIND", "help": f"{option.help} One of {', '.join(KINDS)}."}
    elif option.name == "diff":
        settings |= {"is_flag": False, "flag_value": "HEAD", "metavar": "[REV]"}
    return click.Option([option.flag, option.name], **settings)


def _run(name: str, format_: str, root: str | None, **options: Any) -> None:
    given = {key: value for key, value in options.items() if value not in (None, ())}
    if name == "impact" and ("targets" in given) == ("diff" in given):
        raise click.UsageError("Give one or more targets, or --diff.")
    if name == "read" and "targets" not in given:
        raise click.UsageError("Give one or more targets.")
    try:
        index, fresh = current_index(root)
        cwd = os.path.abspath(root or ".")
        answer = ask(index, lambda graph: QUERIES[name].run(graph, given), fresh, cwd)
    except TargetError as error:
        _fail(error.data, format_)
    except HooklineError as error:
        slug = "workspace_not_mapped" if isinstance(error, NotIndexed) else "query_failed"
        _fail({"error": slug, "message": str(error)}, format_)
    click.echo(render(name, answer, format_))
    hits: Listing = answer.get("hits", Listing())
    if format_ == "json" and hits.total > len(hits):  # a bare list has no place to say so
        click.echo(f"{len(hits):,} of {hits.total:,} matching lines are shown.", err=True)
    _warn_if_stale(answer, format_)
    if answer.get("errors"):
        sys.exit(1)


def _fail(data: dict[str, Any], format_: str) -> NoReturn:
    click.echo(render("error", data, format_), err=format_ == "text")
    _warn_if_stale(data, format_)
    sys.exit(1)


def _warn_if_stale(answer: dict[str, Any], format_: str) -> None:
    if answer.get("stale") and format_ != "llm":
        click.echo(stale_notice(answer), err=True)
