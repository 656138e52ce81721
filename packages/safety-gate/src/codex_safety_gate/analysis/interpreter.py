"""Walks a script as a shell would, recording effects in place of having them.

Each function returns the text that its part would print. A branch is passed over only when
it cannot run.
"""

from __future__ import annotations

from .._hookline.core import deadline
from .._hookline.core.shell import Command, ShellBudgetError, ShellSyntaxError, parse
from .expansion import Expander, assign, declare, note_checked
from .markers import COMMITTED, UNKNOWN
from .paths import has_glob, resolve
from .registry import run_program
from .state import Shell, Trace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._hookline.core.shell import Compound, Pipeline, Redirect, Script
    from .state import Shell

_PARSE_BUDGET = 20_000
_MAX_ROUNDS = 20
_DECLARATIONS = ("export", "local", "declare", "typeset", "readonly")
_LOADS_SETTINGS = ("export", "env", "eval", "source", ".")


def run_text(shell: Shell, text: str, stdin: str | None = None) -> str:
    trace = shell.trace
    try:
        script = parse(text, budget=_PARSE_BUDGET)
    except (ShellSyntaxError, ShellBudgetError) as error:
        from .fallback_parser import pieces

        trace.notes.append(f"Checked piece by piece: {error}.")
        for piece in pieces(text, shell):
            run_script(shell, piece, stdin)
        return UNKNOWN
    return run_script(shell, script, stdin)


def run_script(shell: Shell, script: Script, stdin: str | None) -> str:
    outputs = []
    for pipeline in script:
        if not pipeline.after:
            outputs.append(_pipeline(shell, pipeline, stdin))
        elif shell.succeeded is None:
            outputs.append(_maybe(shell, pipeline, stdin))
        elif shell.succeeded == (pipeline.after == "&&"):
            outputs.append(_pipeline(shell, pipeline, stdin))
    return "".join(outputs)


def _maybe(shell: Shell, pipeline: Pipeline, stdin: str | None) -> str:
    """Run what follows `&&` or `||`, which a failed `cd` either skips or is handled by."""
    risk, shell.cwd_if_cd_failed = shell.cwd_if_cd_failed, None
    output = _pipeline(shell, pipeline, stdin)
    if pipeline.after == "&&":
        shell.cwd_if_cd_failed = risk or shell.cwd_if_cd_failed
    shell.succeeded = None
    return output


def _pipeline(shell: Shell, pipeline: Pipeline, stdin: str | None) -> str:
    start = len(shell.trace.effects)
    shell.trace.has_background |= pipeline.background
    alone = len(pipeline.stages) == 1 and not pipeline.background
    shell.succeeded = None
    for stage in pipeline.stages:
        deadline.check()
        stdin = _stage(shell if alone else shell.fork(), stage, stdin, start)
    if pipeline.negated and shell.succeeded is not None:
        shell.succeeded = not shell.succeeded
    return stdin or ""


def _stage(shell: Shell, node: Command | Compound, stdin: str | None, start: int) -> str:
    """Run one command of a pipeline whose effects begin at `start`."""
    redirects = []
    if node.redirects:
        expand = Expander(shell, run_script)
        redirects = [(one, expand.text(one.input or one.target)) for one in node.redirects]
        stdin = _redirected_input(shell, redirects, stdin)
    if isinstance(node, Command):
        output = _command(shell, node, stdin, start)
    else:
        output = _compound(shell, node, stdin)
    for redirect, target in redirects:
        if redirect.writes_file:
            output = _redirect_output(shell, redirect, target, output, start)
    return output


def _redirected_input(
    shell: Shell, redirects: list[tuple[Redirect, str]], stdin: str | None
) -> str | None:
    for redirect, text in redirects:
        if redirect.input:
            stdin = text
        elif redirect.reads_file:
            shell.touch("read", text)
            stdin = shell.content(text)
    return stdin


def _redirect_output(shell: Shell, redirect: Redirect, target: str, output: str, start: int) -> str:
    action = "append" if redirect.operator in (">>", "&>>", "<>") else "write"
    if redirect.descriptor not in ("", "1") or target in ("/dev/stdout", "/dev/stderr"):
        shell.touch(action, target)
        return output
    if target == "/dev/null":
        shell.trace.unseen_since(start)
    elif action == "write" and output in ("", "\n", COMMITTED):
        action = "erase"
    shell.trace.send_since(start, shell.path(target))
    shell.write(target, output, action)
    return ""


def _command(shell: Shell, command: Command, stdin: str | None, start: int) -> str:
    expand = Expander(shell, run_script)
    first = command.words[0].source if command.words else ""
    if first in _DECLARATIONS:
        return declare(expand, command)
    if first in ("[", "test"):
        note_checked(shell, command.words)
    before = len(shell.trace.effects)
    argv = expand.arguments(command.words)
    if first in _LOADS_SETTINGS and "=" not in "".join(argv):
        shell.trace.unseen_since(before)
    # `IFS= read name` sets a variable of this shell. Other prefixes last for one command.
    if command.assignments and argv and argv[0] != "read":
        shell = shell.fork()
        expand = Expander(shell, run_script)
    for assignment in command.assignments:
        assign(expand, assignment)
    if not argv:
        return stdin or "" if any(one.reads_file for one in command.redirects) else ""
    if argv[0] in shell.functions:
        return _call_function(shell, argv, stdin)
    return run_program(shell, argv, stdin, start)


def _call_function(shell: Shell, argv: list[str], stdin: str | None) -> str:
    # While it runs the name is free, which ends any recursion.
    body, outer = shell.functions.pop(argv[0]), shell.arguments
    shell.arguments = argv[1:]
    output = run_script(shell, body, stdin)
    shell.functions[argv[0]], shell.arguments = body, outer
    shell.succeeded = None
    return output


def _compound(shell: Shell, node: Compound, stdin: str | None) -> str:
    if node.kind in ("group", "subshell"):
        return run_script(shell if node.kind == "group" else shell.fork(), node.bodies[0], stdin)
    if node.kind == "test":
        note_checked(shell, node.words)
    words = Expander(shell, run_script).arguments(node.words)
    if node.kind == "test":
        return run_program(shell, ["test", *words], stdin)
    output = ""
    if node.kind == "function":
        shell.functions[node.name] = node.bodies[0]
    elif node.kind == "if":
        output = _branches(shell, node.bodies, stdin)
    elif node.kind == "for":
        for value in _loop_values(shell, words):
            shell.variables[node.name] = [value]
            output += run_script(shell, node.bodies[0], stdin)
    else:
        is_loop = node.kind in ("while", "until")
        for line in _rounds(stdin) if is_loop else [stdin]:
            output += "".join([run_script(shell, body, line) for body in node.bodies])
    shell.succeeded = None
    return output


def _branches(shell: Shell, bodies: list[Script], stdin: str | None) -> str:
    outputs = []
    for index in range(0, len(bodies), 2):
        outputs.append(run_script(shell, bodies[index], stdin))
        outcome, shell.cwd_if_cd_failed = shell.succeeded, None
        if outcome is not False and index + 1 < len(bodies):
            outputs.append(run_script(shell, bodies[index + 1], stdin))
        if outcome:
            break
    return "".join(outputs)


def _loop_values(shell: Shell, words: list[str]) -> list[str]:
    values = []
    for word in dict.fromkeys(words):
        targets = resolve(shell, word) if has_glob(word) else []
        if len(targets) > _MAX_ROUNDS or any(target.selection for target in targets):
            values.append(shell.trace.listing(targets))
        else:
            prefix = "" if word.startswith("/") else shell.cwd + "/"
            values += [target.path.removeprefix(prefix) for target in targets] or [word]
    return values


def _rounds(stdin: str | None) -> list[str | None]:
    """What a `while` loop reads on each pass."""
    lines = (stdin or "").replace("\0", "\n").split("\n")
    return [*dict.fromkeys(filter(None, lines))] or [stdin]


def trace_command(trace: Trace, command: str, cwd: str) -> None:

    run_text(Shell(trace, cwd), command)
    # A trap runs last, when the variables that it names have their values.
    while trace.traps:
        run_text(*trace.traps.pop())


def trace_patch(trace: Trace, patch: str, cwd: str) -> None:
    from .programs.patching import apply_patch

    apply_patch(Shell(trace, cwd), patch)
