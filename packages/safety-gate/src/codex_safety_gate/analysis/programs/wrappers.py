"""Programs that run another command."""

from __future__ import annotations

import re

from ..._hookline.core.shell.argv import WRAPPERS, Options, program_name, unwrap_once
from ..interpreter import run_text
from ..markers import CHECKED, UNKNOWN
from ..registry import PLAIN_WRAPPERS, by_spec, is_worth_checking, run_program, run_wrapped
from ..state import Call
from .builtins import find_program, set_options

_SSH_VALUED = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"


def _wrapper(call: Call) -> str | None:
    wrapped = unwrap_once([call.name, *call.args], is_worth_checking)
    if call.name == "wsl" and "--unregister" in call.args:
        call.record("disk")
    if wrapped is None:
        if call.name == "command":
            find_program(call)
        return None
    if call.name == "env" and not wrapped.command:
        wrapped.command = ["printenv"]
    if call.name == "sudo" and wrapped.options.has("-s -i") and len(wrapped.command) < 2:
        wrapped.script = "".join(wrapped.command) or call.stdin or ""
    return run_wrapped(call, wrapped)


def _shell(call: Call) -> str | None:
    args = [arg for arg in call.args if arg[:1] != "+"]
    options = Options(args, "-o -O --rcfile --init-file", stop=True)
    operands = options.operands
    if options.has("-n --version"):
        return None
    child = call.shell.fork()
    child.guessed = child.guessed | {"@"} if child.has_guessed else child.guessed - {"@"}
    set_options(Call(child, call.name, [], None), args[: len(args) - len(operands)])
    if options.has("-c"):
        child.arguments = operands[2:]
        return run_text(child, _as_bash(call, "".join(operands[:1])), call.stdin)
    files = [] if options.has("-s") else operands[:1]
    child.arguments, child.functions = operands[len(files) :], {}
    child.variables |= {name: files or [CHECKED] for name in ("0", "BASH_SOURCE")}
    call.shell.touch("use", *files)
    output = run_text(child, _as_bash(call, call.code_in(files)), call.stdin if files else None)
    if files:  # It may be known by its name as well, as `vendor/bin/sail` is.
        by_spec(Call(call.shell, program_name(files[0]), operands[1:], call.stdin))
    # A script on disk runs programs whose output is not followed.
    return UNKNOWN if files and output == "" else output


def _as_bash(call: Call, code: str) -> str:
    if call.name != "zsh":
        return code
    from ..shells.zsh import to_bash

    rewritten, names = to_bash(code), call.shell.trace.file_names
    if code in names:
        names[rewritten] = names[code]
    return rewritten


def _command_option(call: Call) -> str | None:
    """`su -c`, `script -c` and `nix-shell --run` take a command line as one argument."""
    options = Options(call.args, "-c --command --run -u -s -g")
    if text := options.value("-c --command --run"):
        return run_text(call.shell.fork(), text, call.stdin)
    if call.name == "script" and options.operands[1:]:  # BSD's takes a file and then a command.
        return run_program(call.shell, Options(call.args, stop=True).operands[1:], call.stdin)
    if call.name == "runuser" and options.has("-u"):
        return run_program(call.shell, Options(call.args, "-u", stop=True).operands, call.stdin)
    return run_text(call.shell.fork(), call.stdin or "")


def _watch(call: Call) -> str:
    operands = Options(call.args, "-n --interval", stop=True).operands
    return run_text(call.shell.fork(), " ".join(operands))


def _each_argument(call: Call) -> None:
    """`hyperfine` and `concurrently` take several command lines."""
    scripts = "-p -s -c --prepare --setup --cleanup --conclude"
    options = Options(call.args, f"{scripts} -w -r -n --warmup --runs --names --command-name")
    for text in options.operands + options.values(scripts):
        # `concurrently npm:build` is short for `npm run build`.
        text = re.sub(r"^(npm|yarn|pnpm|bun):(\S+)", r"run-s '\2'", text)
        run_text(call.shell.fork(), text)


def _multiplexer(call: Call) -> None:
    if call.name == "screen":
        run_program(call.shell.fork(), Options(call.args, "-S -p", stop=True).operands, None)
    elif call.args and call.args[0].startswith(("new", "send", "split", "run")):
        operands = Options(call.args[1:], "-s -t -n -c -x -y -e", stop=True).operands
        typed = [word for word in operands if word not in ("Enter", "C-m")]
        run_text(call.shell.fork(), " ".join(typed))


def _ssh(call: Call) -> str | None:
    after_host = Options(call.args, _SSH_VALUED, stop=True).operands[1:]
    command = Options(after_host, _SSH_VALUED, stop=True).operands
    # Absolute paths are judged as they would be here. Where relative ones lead is unknown.
    remote = call.shell.fork()
    remote.cwd, remote.may_have_unseen_variables = CHECKED, True
    if command:
        return run_text(remote, " ".join(command), call.stdin)
    return run_text(remote, call.stdin or "")


def _xargs(call: Call) -> str:
    options = Options(call.args, WRAPPERS["xargs"].valued, stop=True)
    call.shell.touch("read", *options.values("-a --arg-file"))
    text = call.text_of(options.values("-a --arg-file")).replace("\0", "\n")
    slot = options.value("-I -J --replace") or ("{}" if options.has("-i --replace") else "")
    whole_lines = slot or options.has("-0 -d --null --delimiter")
    items = text.split("\n") if whole_lines else [word.strip("'\"") for word in text.split()]
    command = options.operands or ["echo"]
    items = list(dict.fromkeys(filter(None, items)))
    if not slot:
        return run_program(call.shell.fork(), command + items, None)
    filled = ([word.replace(slot, item) for word in command] for item in items)
    return "".join([run_program(call.shell.fork(), argv, None) for argv in filled])


def _parallel(call: Call) -> None:
    words = Options(call.args, "-j -n -P -S --jobs", stop=True).operands
    end = words.index(":::") if ":::" in words else len(words)
    template = " ".join(words[:end])
    for item in words[end + 1 :] or (call.stdin or UNKNOWN).splitlines():
        text = template.replace("{}", item) if "{}" in template else f"{template} {item}"
        run_text(call.shell.fork(), text)


HANDLERS = {
    **dict.fromkeys(PLAIN_WRAPPERS, _wrapper),
    **dict.fromkeys(["sh", "bash", "zsh", "dash", "ksh", "ash", "fish"], _shell),
    **dict.fromkeys(["su", "runuser", "script", "nix-shell"], _command_option),
    **dict.fromkeys(["hyperfine", "concurrently"], _each_argument),
    **dict.fromkeys(["tmux", "screen"], _multiplexer),
    "watch": _watch,
    "ssh": _ssh,
    "xargs": _xargs,
    "parallel": _parallel,
}
