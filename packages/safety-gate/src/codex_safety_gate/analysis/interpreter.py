"""Walks a script as a shell would, recording effects in place of having them.

Each function returns the text that its part would print. A branch is passed over only when
it cannot run.
"""

from __future__ import annotations

from .._hookline.core.shell import Command, ShellBudgetError, ShellSyntaxError, parse
from .dialects import signs_in
from .effects import Save, Unstash
from .expansion import Expander, assign, declare
from .forks import Fork
from .markers import CHECKED, COMMITTED, UNKNOWN, is_known
from .paths import has_glob, matches, resolve
from .registry import run_program
from .state import Shell, Trace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._hookline.core.shell import Compound, Pipeline, Redirect, Script, Word

_PARSE_BUDGET = 20_000
_FILE_PARSE_BUDGET = 100_000
_MAX_ROUNDS = 20
_CODE_SUFFIXES = (".sql", ".cql", ".cypher", ".redis", ".sh", ".bash", ".py", ".js", ".rb")
_DECLARATIONS = ("export", "local", "declare", "typeset", "readonly")
_LOADS_SETTINGS = ("export", "env", "eval", "source", ".")


def run_text(shell: Shell, text: str, stdin: str | None = None) -> str:
    """Run shell code: typed, or as `Shell.code_in` has read it from a file."""
    if not (file := shell.trace.file_names.get(text)):
        return _run_source(shell, text, stdin, "")
    from .scripts import follow

    key = file, shell.cwd, shell.arguments
    return follow(shell.trace, key, file, lambda: _run_source(shell, text, stdin, file))


def _run_source(shell: Shell, text: str, stdin: str | None, file: str) -> str:
    try:
        script = parse(text, _FILE_PARSE_BUDGET if file else _PARSE_BUDGET, file)
    except (ShellSyntaxError, ShellBudgetError) as error:
        shell.trace.notes.append(f"Checked piece by piece: {error}.")
        run_pieces(shell, text, stdin)
        return UNKNOWN
    return run_script(shell, script, stdin)


def run_pieces(shell: Shell, text: str, stdin: str | None) -> None:
    from .fallback_parser import pieces

    for piece in pieces(text, shell):
        run_script(shell, piece, stdin)
        # Out of its context, any statement may or may not run.
        shell.halted, shell.guessed = "", frozenset(shell.variables)


def run_script(shell: Shell, script: Script, stdin: str | None) -> str:
    outputs, chain_start = [], 0
    for pipeline in script:
        if shell.halted:
            break
        if not pipeline.after:
            chain_start = len(shell.trace.effects)
            outputs.append(_pipeline(shell, pipeline, stdin))
        elif shell.succeeded is None:
            outputs.append(_maybe(shell, pipeline, stdin, chain_start))
        elif shell.succeeded == (pipeline.after == "&&"):
            outputs.append(_pipeline(shell, pipeline, stdin))
    return "".join(outputs)


def _maybe(shell: Shell, pipeline: Pipeline, stdin: str | None, chain_start: int) -> str:
    """Run what follows `&&` or `||`, which a failed `cd` either skips or is handled by."""
    effects, is_fallback = shell.trace.effects, pipeline.after == "||"
    risk, shell.cwd_if_cd_failed = shell.cwd_if_cd_failed, None
    # In `git stash || git reset --hard` the reset runs only when nothing was saved.
    saves = [one for one in effects[chain_start:] if isinstance(one, Save)] if is_fallback else []
    effects.extend(Unstash(save.path) for save in saves)
    fork, is_expected = Fork(shell), shell.expected == (not is_fallback)
    output = _pipeline(shell, pipeline, stdin)
    # `anything && false` fails, and `anything || true` succeeds.
    is_settled = shell.succeeded == is_fallback and not shell.halted
    fork.end_branch(is_expected)
    # What comes before `&& cd`, such as a `mkdir`, hardly ever fails.
    is_undone = fork.join(is_exhaustive=False, is_folder_certain=not is_fallback)
    effects.extend(Save(save.path, save.states, save.result) for save in saves)
    if not is_fallback:
        shell.cwd_if_cd_failed = risk or shell.cwd_if_cd_failed
    shell.succeeded = is_fallback if is_settled or is_undone else None
    return output


def _pipeline(shell: Shell, pipeline: Pipeline, stdin: str | None) -> str:
    effects = shell.trace.effects
    start, outer = len(effects), effects.origin
    effects.origin = pipeline.origin or outer
    shell.trace.has_background |= pipeline.background
    alone = len(pipeline.stages) == 1 and not pipeline.background
    shell.succeeded = shell.expected = None
    for stage in pipeline.stages:
        shell.trace.step()
        stdin = _stage(shell if alone else shell.fork(), stage, stdin, start)
    if pipeline.negated:
        from .conditions import negated

        shell.succeeded, shell.expected = negated(shell.succeeded), negated(shell.expected)
    effects.origin = outer
    return stdin or ""


def _stage(shell: Shell, node: Command | Compound, stdin: str | None, start: int) -> str:
    """Run one command of a pipeline whose effects begin at `start`."""
    redirects = []
    if node.redirects:
        expand = Expander(shell, run_script)
        redirects = [(one, expand.text(one.input or one.target)) for one in node.redirects]
        before = len(shell.trace.effects)
        stdin = _redirected_input(shell, redirects, stdin)
        if getattr(node, "kind", "") == "while" and stdin == UNKNOWN:
            # A loop reads its lines into variables, and shows only those that it prints.
            stdin = shell.trace.capture_since(before) or stdin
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
            stdin = shell.content(text, _CODE_SUFFIXES)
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
        return _test(shell, command.words[1:], [])
    before = len(shell.trace.effects)
    shell.has_guessed = False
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
    body, outer = shell.functions.pop(argv[0]), (shell.arguments, shell.locals, shell.early_exits)
    before, was_guessed = shell.variables.copy(), shell.guessed & {"@"}
    shadowed: dict[str, list[str] | None] = {}
    shell.arguments, shell.locals = argv[1:], shadowed
    shell.guessed = shell.guessed | {"@"} if shell.has_guessed else shell.guessed - {"@"}
    output = run_script(shell, body, stdin)
    if shell.early_exits != outer[2]:
        _doubt(shell, before)
    shell.halted = "exit" if shell.halted == "exit" else ""
    shell.guessed = shell.guessed - {"@"} | was_guessed
    for name, value in shadowed.items():
        shell.variables.pop(name, None)
        shell.variables |= {} if value is None else {name: value}
    shell.functions[argv[0]] = body
    shell.arguments, shell.locals, shell.early_exits = outer
    return output


def _doubt(shell: Shell, before: dict[str, list[str]]) -> None:
    """What has run since the variables were `before` may have been cut short."""
    shell.guessed |= {name for name, new in shell.variables.items() if new is not before.get(name)}
    shell.early_exits += shell.halted == "return"
    shell.halted, shell.succeeded = "", None


def _compound(shell: Shell, node: Compound, stdin: str | None) -> str:
    if node.kind in ("group", "subshell"):
        return run_script(shell if node.kind == "group" else shell.fork(), node.bodies[0], stdin)
    if node.kind == "test":
        return _test(shell, node.words, node.operators)
    if node.kind == "function":
        shell.functions[node.name] = node.bodies[0]
        return ""
    if node.kind == "arithmetic":
        shell.succeeded = Expander(shell, run_script).arithmetic(node.words[0])
        return ""
    if node.kind == "if":
        return _if(shell, node.bodies, stdin)
    return {"case": _case, "for": _for}.get(node.kind, _while)(shell, node, stdin)


def _test(shell: Shell, words: list[Word], operators: list[tuple[int, str]]) -> str:
    from .conditions import run_test

    run_test(Expander(shell, run_script), words, operators)
    return ""


def _if(shell: Shell, bodies: list[Script], stdin: str | None) -> str:
    """`bodies` are a condition, its branch, and those of any `elif` and `else`."""
    if len(bodies) < 2:
        return run_script(shell, bodies[0], stdin) if bodies else ""
    output = run_script(shell, bodies[0], stdin)
    outcome, shell.cwd_if_cd_failed = shell.succeeded, None
    if shell.halted:
        return output
    if outcome is not None:
        output += _if(shell, bodies[1:2] if outcome else bodies[2:], stdin)
        shell.succeeded = shell.succeeded if shell.halted else None
        return output
    fork, expected = Fork(shell), shell.expected
    for branch, needs in ((bodies[1:2], True), (bodies[2:], False)):
        output += _if(shell, branch, stdin)
        fork.end_branch(expected == needs)
    fork.join(is_exhaustive=True)
    return output


def _case(shell: Shell, node: Compound, stdin: str | None) -> str:
    expand = Expander(shell, run_script)
    shell.has_guessed = False
    subject = expand.text(node.words[0])
    arms = [[expand.text(word) for word in arm] for arm in node.arms]
    patterns = "".join(pattern for arm in arms for pattern in arm)
    is_plain = is_known(subject + patterns) and "(" not in patterns and "[:" not in patterns
    expected = None
    if is_plain and not (node.falls_through or expand.unset_when_typed):
        pairs = zip(arms, node.bodies, strict=True)
        expected = next((body for arm, body in pairs if any(matches(subject, p) for p in arm)), [])
        if not shell.has_guessed:
            return run_script(shell, expected, stdin)
    fork, output = Fork(shell), ""
    for body in node.bodies:
        output += run_script(shell, body, stdin)
        fork.end_branch(body is expected)
    fork.join(is_exhaustive=any("*" in arm for arm in arms))
    return output


def _round(shell: Shell, body: Script, stdin: str | None, is_certain: bool) -> tuple[str, bool]:
    """One pass of a loop: its output, and whether the loop goes on."""
    before, early_exits = shell.variables.copy(), shell.early_exits
    output = run_script(shell, body, stdin)
    if not is_certain or shell.early_exits != early_exits:
        _doubt(shell, before)
    goes_on = shell.halted in ("", "continue")
    shell.halted = "" if shell.halted in ("break", "continue") else shell.halted
    shell.succeeded = shell.succeeded if shell.halted else None
    return output, goes_on


def _for(shell: Shell, node: Compound, stdin: str | None) -> str:
    expand = Expander(shell, run_script)
    shell.has_guessed = False
    if node.name:
        words = expand.arguments(node.words)
    else:
        expand.arithmetic(node.words[0])
        words = [CHECKED]
    is_certain = is_known(joined := " ".join(words)) and not (has_glob(joined) or shell.has_guessed)
    outputs, early_exits = [], shell.early_exits
    for value in _loop_values(shell, words):
        shell.variables[node.name] = [value]
        shell.guessed = shell.guessed - {node.name} if is_certain else shell.guessed | {node.name}
        is_reached = is_certain and shell.early_exits == early_exits
        output, goes_on = _round(shell, node.bodies[0], stdin, is_reached)
        outputs.append(output)
        if not goes_on:
            break
    return "".join(outputs)


def _while(shell: Shell, node: Compound, stdin: str | None) -> str:
    """A loop over a script's arguments is followed pass by pass. Any other may run or not."""
    (condition, body), outputs, lines = node.bodies, [], _rounds(stdin)
    for _ in range(3 * _MAX_ROUNDS):
        progress, before = (shell.arguments, shell.variables.get("OPTIND")), shell.variables.copy()
        outputs.append(run_script(shell, condition, lines[0]))
        if shell.succeeded is None:
            outputs.append(_round(shell, body, lines.pop(0), is_certain=False)[0])
            if shell.arguments != progress[0]:
                shell.guessed |= {"@"}
            break
        if shell.succeeded != (node.kind == "while"):
            shell.succeeded = None
            return "".join(outputs)
        output, goes_on = _round(shell, body, stdin, is_certain=True)
        outputs.append(output)
        if not goes_on:
            return "".join(outputs)
        if progress == (shell.arguments, shell.variables.get("OPTIND")):
            _doubt(shell, before)
            break
    for line in lines:
        outputs.append(_round(shell, condition + body, line, is_certain=False)[0])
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
    """Run what the agent typed, in each shell that it may be meant for."""
    shell, script = Shell(trace, cwd), _parse_or_error(command)
    signs = signs_in(script if isinstance(script, list) else [])
    if isinstance(script, list) and not signs:
        run_script(shell, script, None)
    elif isinstance(script, ShellBudgetError) and not signs:
        from .shells.choice import check_words

        trace.notes.append(f"Checked piece by piece: {script}.")
        check_words(shell, command)
    else:
        from .shells.choice import run_readings

        run_readings(shell, command, script, signs)
    run_traps(trace)


def _parse_or_error(command: str) -> Script | ShellSyntaxError | ShellBudgetError:
    try:
        return parse(command, _PARSE_BUDGET)
    except (ShellSyntaxError, ShellBudgetError) as error:
        return error


def run_traps(trace: Trace) -> None:
    """A trap runs last, when the variables that it names have their values."""
    while trace.traps:
        shell, text, origin = trace.traps.pop()
        trace.effects.origin = origin
        run_text(shell.fork(), text)


def trace_patch(trace: Trace, patch: str, cwd: str) -> None:
    from .programs.patching import apply_patch

    apply_patch(Shell(trace, cwd), patch)
