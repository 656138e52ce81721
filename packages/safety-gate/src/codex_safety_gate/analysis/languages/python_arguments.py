"""What a Python script makes of its command line, with argparse, click or typer."""

from __future__ import annotations

import argparse
import ast
from typing import Any, NoReturn

from ..._hookline.core.shell.argv import Options
from ..markers import CHECKED
from .python_flow import Evaluator, Exit, Function, Invocation, Object
from .values import Arguments, Constant, Value, as_text, is_exact

_GROUPS = ("add_argument_group", "add_mutually_exclusive_group")
_ACTIONS = ("store", "store_true", "store_false", "store_const", "append", "count")


class _Parser(argparse.ArgumentParser):
    """The real thing does the parsing. It is given only literals, and runs none of the script."""

    def __init__(self, **_: object) -> None:
        super().__init__(prog="script", add_help=False)

    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


def use_parser(reader: Evaluator, call: Invocation) -> Value:
    if call.name == "typer.Typer":
        return Object({}, "typer")
    if call.name == "argparse.ArgumentParser":
        return Object({}, _Parser())
    parser: Any = getattr(call.owner, "native", None)
    try:
        return _call(reader, parser, call)
    except (ValueError, TypeError, AttributeError, IndexError, argparse.ArgumentError):
        return CHECKED


def _call(reader: Evaluator, parser: Any, call: Invocation) -> Value:
    keywords = {name: getattr(value, "value", value) for name, value in call.keywords.items()}
    if call.method in _GROUPS:
        return call.owner
    if call.method in ("error", "exit"):
        raise Exit
    if call.method == "add_subparsers":
        return Object({}, parser.add_subparsers(dest=keywords.get("dest", argparse.SUPPRESS)))
    if call.method == "add_parser":
        aliases = keywords.get("aliases", [])
        return Object({}, parser.add_parser(call.texts[0], aliases=aliases))
    if call.method == "set_defaults":
        parser.set_defaults(**call.keywords)
    elif call.method == "add_argument" and is_exact(call.texts):
        kept = {k: v for k, v in keywords.items() if k in ("nargs", "default", "dest", "const")}
        action = keywords.get("action", "store")
        if action not in _ACTIONS:
            action, kept = argparse.BooleanOptionalAction, {"default": kept.get("default")}
        parser.add_argument(*call.texts, action=action, **kept)
    elif call.method in ("parse_args", "parse_known_args"):
        given = call.args[0] if call.args and isinstance(call.args[0], list) else reader.arguments
        if {"-h", "--help"} & set(given):
            raise Exit
        found = vars(parser.parse_known_args(list(given))[0])
        namespace = Object({name: _value(value) for name, value in found.items()}, "namespace")
        return namespace if call.method == "parse_args" else [namespace, CHECKED]
    return CHECKED


def _value(value: object) -> Value:
    if isinstance(value, list):
        return Arguments(one if isinstance(one, str) else CHECKED for one in value)
    return value if isinstance(value, str) else Constant(value)


def run_commands(reader: Evaluator, entry: Value) -> Value:
    """A click or typer program runs its entry, and the commands that the arguments name."""
    for function in [] if "--help" in reader.arguments else list(reader.commands):
        node = function.node
        calls = [one for one in node.decorator_list if isinstance(one, ast.Call)]
        names = [node.name.replace("_", "-"), node.name]
        names += [
            word for one in calls if "command" in reader.name(one.func) for word in _words(one)
        ]
        is_only = len(reader.commands) == 1
        if function is entry or is_only or not set(names).isdisjoint(reader.arguments):
            call = Invocation()
            call.keywords = _parameters(function, calls, reader.arguments)
            reader.invoke(function, call)
    return CHECKED


def _words(call: ast.Call) -> list[str]:
    parts = [*call.args, *(one.value for one in call.keywords if one.arg == "name")]
    return [str(one.value) for one in parts if isinstance(one, ast.Constant)]


def _parameters(function: Function, calls: list[ast.Call], given: list[str]) -> dict[str, Value]:
    """A flag that is off by default and was not given is false. All else is unknown."""
    signature = function.node.args
    found: dict[str, Value] = {arg.arg: CHECKED for arg in signature.args}
    options = Options(given)
    has_short = any(name[:2] != "--" for name in options.found) or not is_exact(given)
    defaults = zip(reversed(signature.args), reversed(signature.defaults), strict=False)
    flags = [arg.arg for arg, default in defaults if "False" in ast.unparse(default)]
    for call in (one for one in calls if "is_flag=True" in ast.unparse(one)):
        flags += [as_text(word).lstrip("-").replace("-", "_") for word in _words(call)]
    for name in set(flags) & found.keys():
        is_given = options.has("--" + name.replace("_", "-"))
        found[name] = Constant(is_given) if is_given or not has_short else CHECKED
    return found
