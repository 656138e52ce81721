"""Commands that change the shell's state or print text that later commands act on."""

from __future__ import annotations

import os
import re

from ..._hookline.core import deadline
from ..._hookline.core.shell import unescape
from ..._hookline.core.shell.argv import Options
from ..environment import list_variables
from ..interpreter import run_text
from ..markers import CHECKED, LISTING, UNKNOWN, is_known
from ..state import Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_SHELL_OPTIONS = {"e": "errexit", "u": "nounset", "x": "xtrace"}


def _cd(call: Call) -> None:
    shell = call.shell
    operands = Options(call.args).operands or [shell.home]
    word = shell.value("OLDPWD") if operands[0] == "-" else operands[0]
    if not word:
        return
    folder = shell.path(word if LISTING not in word else word + "/.")
    is_there = os.path.isdir(folder) or folder in shell.trace.folders or not is_known(folder)
    # After `cd missing; rm -rf *` the files that go are those of the old folder.
    goes_on = not is_there and "errexit" not in shell.options
    shell.cwd_if_cd_failed = shell.cwd if goes_on else None
    if call.name == "pushd":
        shell.folder_stack.append(shell.cwd)
    shell.variables["OLDPWD"] = [shell.cwd]
    shell.cwd = folder


def _popd(call: Call) -> None:
    if call.shell.folder_stack:
        call.shell.cwd, call.shell.cwd_if_cd_failed = call.shell.folder_stack.pop(), None


def _printenv(call: Call) -> None:
    names = Options(call.args).operands
    call.shell.trace.show("".join(map(call.shell.value, names)))
    if not names:
        list_variables(call.shell)


def _echo(call: Call) -> str:
    call.shell.trace.show(" ".join(call.args))
    flags = call.args[0] if call.args and call.args[0] in ("-n", "-e", "-ne", "-en", "-E") else ""
    text = " ".join(call.args[1:] if flags else call.args)
    return (unescape(text) if "e" in flags else text) + ("" if "n" in flags else "\n")


def _printf(call: Call) -> str:
    options = Options(call.args, "-v", stop=True)
    template, *values = options.operands or [""]
    pieces = re.split(r"%[-+ #0-9.]*[a-zA-Z]", unescape(template))
    slots = len(pieces) - 1
    output = [] if slots else pieces
    for first in range(0, len(values) or 1, slots) if slots else ():
        deadline.check()
        row = values[first : first + slots] + [""] * slots
        output += [text for pair in zip(pieces[:-1], row, strict=False) for text in pair]
        output.append(pieces[-1])
    if name := options.value("-v"):
        call.shell.variables[name] = ["".join(output)]
    else:
        call.shell.trace.show(" ".join(call.args))
    return "".join(output)


def _read(call: Call) -> None:
    options = Options(call.args, "-d -n -N -p -t -u -a")
    text = (call.stdin or UNKNOWN).strip("\n")
    if call.name != "read" or options.has("-a"):
        name = options.value("-a") or "".join(options.operands[-1:])
        call.shell.variables[name] = text.split("\n")
        return
    names = options.operands or ["REPLY"]
    line = text.partition("\n")[0]
    values = line.split(None, len(names) - 1)
    if len(values) < len(names):
        values = [line if LISTING in line else UNKNOWN] * len(names)
    for name, value in zip(names, values, strict=True):
        call.shell.variables[name] = [CHECKED if value == UNKNOWN else value]


def set_options(call: Call, args: list[str]) -> None:
    letters = "".join(arg for arg in args if arg[:1] == "-" and arg[:2] != "--")
    chosen = {name for key, name in _SHELL_OPTIONS.items() if key in letters or name in args}
    call.shell.options |= chosen


def _set(call: Call) -> None:
    if not call.args:
        list_variables(call.shell)
    elif "+x" in call.args:
        call.shell.options -= {"xtrace"}
    elif "--" in call.args:
        call.shell.arguments = call.args[call.args.index("--") + 1 :]
    else:
        set_options(call, call.args)


def _shift(call: Call) -> None:
    count = call.args[0] if call.args else "1"
    call.shell.arguments = call.shell.arguments[int(count[:9]) if count.isdecimal() else 1 :]


def _unset(call: Call) -> None:
    call.shell.variables.update({name: [""] for name in call.args})


def _eval(call: Call) -> str:
    text = " ".join(call.args)
    call.shell.may_have_unseen_variables |= not is_known(text)
    return run_text(call.shell, text, call.stdin)


def _source(call: Call) -> str:
    call.shell.touch("use", *call.args[:1])
    call.shell.may_have_unseen_variables = True
    call.shell.sourced = (*call.shell.sourced[-3:], *map(call.shell.path, call.args[:1]))
    return run_text(call.shell, call.text_of(call.args[:1]))


def _trap(call: Call) -> None:
    operands = Options(call.args, stop=True).operands
    if len(operands) > 1:
        call.shell.trace.traps.append((call.shell, operands[0]))


def _test(call: Call) -> str:
    """Only a file's presence is taken as certain: the call itself may create a missing one."""
    shell = call.shell
    words = [word for word in call.args if word != "]"]
    negated = words[:1] == ["!"]
    if len(words) - negated == 2 and words[-2] in ("-e", "-f", "-d", "-s", "-r"):
        path = shell.path(words[-1])
        is_there = os.path.isdir(path) if words[-2] == "-d" else os.path.isfile(path)
        if is_there and (words[-2] != "-s" or os.path.getsize(path)):
            shell.succeeded = not negated
    return ""


def _constant(call: Call) -> str:
    call.shell.succeeded = call.name != "false"
    return ""


def _path_part(call: Call) -> str:
    operands = Options(call.args).operands
    if not operands or LISTING in operands[0]:
        return CHECKED
    path = operands[0].rstrip("/") or "/"
    if call.name == "basename":
        return os.path.basename(path).removesuffix("".join(operands[1:2])) + "\n"
    if call.name == "dirname":
        return (os.path.dirname(path) or ("." if is_known(path) else CHECKED)) + "\n"
    path = call.shell.path(path)
    return (os.path.realpath(path) if is_known(path) else path) + "\n"


def _mktemp(call: Call) -> str:
    options = Options(call.args, "-p --suffix")
    name = options.operands[0] if options.operands else "tmp.XXXXXX"
    folder = options.value("-p --tmpdir")
    if options.operands and not options.has("-p -t --tmpdir"):
        folder = call.shell.cwd
    return call.shell.make_temporary(folder, name) + "\n"


def _mkdir(call: Call) -> None:
    for word in Options(call.args, "-m --mode").operands:
        call.shell.touch("mkdir", word)
        path = call.shell.path(word)
        while path not in call.shell.trace.folders:
            call.shell.trace.folders.add(path)
            path = os.path.dirname(path)


def _silent(handler: Callable[[Call], str | None]) -> Callable[[Call], str]:
    """For a command that prints nothing, so that `$(cd .. && pwd)` has a known value."""
    return lambda call: handler(call) or ""


HANDLERS: dict[str, Callable[[Call], str | None]] = {
    **dict.fromkeys(["cd", "pushd"], _silent(_cd)),
    **dict.fromkeys(["read", "mapfile", "readarray"], _silent(_read)),
    **dict.fromkeys(["source", "."], _source),
    **dict.fromkeys(["test", "["], _test),
    **dict.fromkeys(["true", ":", "false"], _constant),
    **dict.fromkeys(["dirname", "basename", "realpath", "readlink"], _path_part),
    "popd": _silent(_popd),
    "pwd": lambda call: call.shell.cwd + "\n",
    "echo": _echo,
    "printf": _printf,
    "printenv": _printenv,
    "set": _silent(_set),
    "shift": _silent(_shift),
    "unset": _silent(_unset),
    "eval": _eval,
    "trap": _silent(_trap),
    "mktemp": _mktemp,
    "mkdir": _silent(_mkdir),
}
