"""Commands that change the shell's state or print text that later commands act on."""

from __future__ import annotations

import os
import re

from ..._hookline.core import deadline
from ..._hookline.core.shell import unescape
from ..._hookline.core.shell.argv import Options
from ..conditions import note_checked
from ..environment import list_variables
from ..interpreter import run_text
from ..markers import CHECKED, HELD, LISTING, UNKNOWN, is_known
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
    shell.trace.is_ambiguous |= goes_on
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
        values = [line if LISTING in line or HELD in line else UNKNOWN] * len(names)
    for name, value in zip(names, values, strict=True):
        call.shell.variables[name] = [CHECKED if value == UNKNOWN else value]
    call.shell.guessed |= set(names)  # IFS and the like are not followed.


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
        call.shell.guessed |= {"@"} if call.shell.has_guessed else set()
    else:
        set_options(call, call.args)


def _shift(call: Call) -> None:
    shell, count = call.shell, call.args[0] if call.args else "1"
    if count.isdecimal():
        shell.arguments = shell.arguments[int(count[:9]) :]
    elif "getopts operands" in shell.variables:  # shift $((OPTIND - 1))
        shell.arguments = shell.variables.pop("getopts operands")
    else:
        shell.arguments, shell.guessed = shell.arguments[1:], shell.guessed | {"@"}


def _unset(call: Call) -> None:
    call.shell.variables.update({name: [""] for name in call.args})


def _eval(call: Call) -> str:
    text = " ".join(call.args)
    call.shell.may_have_unseen_variables |= not is_known(text)
    return run_text(call.shell, text, call.stdin)


def _source(call: Call) -> str:
    shell, name = call.shell, "".join(call.args[:1])
    shell.touch("use", name)
    # The values in a file of settings are not ours to carry into a denial or a log.
    is_settings = re.search(r"env|secret|cred|token", os.path.basename(name), re.IGNORECASE)
    text = shell.content(name) if is_settings else call.code_in([name])
    if text not in shell.trace.file_names:
        shell.may_have_unseen_variables = True
        shell.sourced = (*shell.sourced[-3:], shell.path(name))
    outer = shell.arguments, shell.variables.get("BASH_SOURCE", [CHECKED])
    shell.arguments, shell.variables["BASH_SOURCE"] = call.args[1:] or outer[0], [name]
    early_exits = shell.early_exits
    output = run_text(shell, text)
    shell.arguments, shell.variables["BASH_SOURCE"] = outer
    is_certain = shell.halted == "exit" and shell.early_exits == early_exits
    shell.halted, shell.succeeded, shell.early_exits = "exit" * is_certain, None, early_exits
    return output


def _trap(call: Call) -> None:
    operands, trace = Options(call.args, stop=True).operands, call.shell.trace
    if len(operands) > 1:
        trace.traps.append((call.shell, operands[0], trace.effects.origin))


def _halt(call: Call) -> None:
    """`exit`, `return`, `break` and `continue`."""
    shell, status = call.shell, "".join(call.args[:1])
    if call.name in ("exit", "return") and shell.unset_names and status != "0":
        # A script that demands a variable may get it from a profile that we cannot see.
        note_checked(shell, shell.unset_names)
        shell.unset_names = ()
    elif call.name != "return" or shell.locals is not None or shell.trace.running:
        shell.halted = call.name
        shell.succeeded = status == "0" if status.isdecimal() else None


def _let(call: Call) -> None:
    call.shell.variables |= {name: [CHECKED] for name in re.findall(r"\w+", " ".join(call.args))}


def _getopt(call: Call) -> str | None:
    """Prints a command line with each option and value apart, and then the operands."""
    own = Options(call.args, "-o -l -n --options --long --longoptions --name", stop=True)
    if not is_known("".join(call.args)) or not own.has("-o --options"):
        return None
    valued = [f"-{one}" for one in re.findall(r"(\w):", own.value("-o --options") or "")]
    longs = ",".join(own.values("-l --long --longoptions"))
    valued += [f"--{one}" for one in re.findall(r"([\w-]+):", longs)]
    given = Options(own.operands, " ".join(valued))
    words = [
        word
        for name, values in given.found.items()
        if name[1] == "-" or len(name) == 2
        for word in [name, *values[-1:] * (name in valued)]
    ]
    return " ".join("'" + one.replace("'", "") + "'" for one in [*words, "--", *given.operands])


def find_program(call: Call) -> None:
    """`which`, `type` and `command -v`. Only a program's presence is taken as certain."""
    names, shell = Options(call.args).operands, call.shell
    if len(names) == 1 and is_known(shell.cwd + names[0]) and shell.mounts is None:
        paths = (
            os.path.join(one, names[0]) for one in os.environ.get("PATH", "").split(os.pathsep)
        )
        shell.succeeded = any(map(os.path.isfile, paths)) or None


def _getopts(call: Call) -> None:
    shell = call.shell
    letters, name, *arguments = [*call.args, *[""] * (2 - len(call.args))]
    arguments = arguments or shell.arguments
    if not is_known("".join(arguments)) or "@" in shell.guessed:
        shell.variables |= {key: [CHECKED] for key in (name, "OPTARG", "OPTIND")}
        return
    valued = " ".join(f"-{letter}" for letter in re.findall(r"(\w):", letters))
    options = Options(arguments, valued, stop=True)
    found = [
        (key[1], value)
        for key, values in options.found.items()
        for value in values
        if len(key) == 2
    ]
    # The options that have been read stand behind OPTIND's value, where `$OPTIND` misses them.
    done = shell.variables.get("OPTIND", [])[1:]
    shell.succeeded = len(done) < len(found)
    if shell.succeeded:
        letter, value = found[len(done)]
        shell.variables |= {name: [letter if letter in letters else "?"], "OPTARG": [value]}
        shell.variables["OPTIND"] = [CHECKED, *done, letter]
    else:
        shell.variables["OPTIND"] = [CHECKED]
        shell.variables["getopts operands"] = options.operands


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
    **dict.fromkeys(["exit", "return", "break", "continue"], _silent(_halt)),
    "getopts": _silent(_getopts),
    "getopt": _getopt,
    **dict.fromkeys(["which", "type", "hash"], find_program),
    "let": _silent(_let),
    "yes": lambda call: (" ".join(call.args) or "y") + "\n",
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
