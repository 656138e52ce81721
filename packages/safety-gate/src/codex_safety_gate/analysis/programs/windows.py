"""Windows' shells as programs, and its tools for files."""

from __future__ import annotations

import os

from ..._hookline.core.shell.argv import program_name
from ..markers import DOWNLOAD, UNKNOWN
from ..scripts import follow
from ..shells.cmd import Batch, switches
from ..shells.windows import ANY_DEPTH, Query, act_as, path_of
from ..state import Call

_PWSH_VALUED = (
    "executionpolicy windowstyle workingdirectory outputformat inputformat configurationname"
    " settingsfile version ep wd"
)


def _powershell(call: Call) -> str:
    from ..shells.powershell import Session

    session, args, mode = Session(call.shell.fork()), call.args[::-1], ""
    while args and not mode and args[-1][:1] in ("-", "/") and args[-1][1:].isalpha():
        name = args.pop()[1:].lower()
        modes = ("command", "file", "encodedcommand", "ec")
        mode = next((one for one in modes if one.startswith(name)), "")
        if not mode and args and any(one.startswith(name) for one in _PWSH_VALUED.split()):
            value = path_of(call.shell, args.pop())
            if name.startswith(("wo", "wd")):
                session.shell.cwd = call.shell.path(value)
    first, *rest = args[::-1] or ["-"]
    if first == "-":
        output = session.run_text(call.stdin or "")
    elif mode == "file" or (not mode and _is_script(call, first)):
        output = session.run_file(
            path_of(call.shell, first),
            [(one, None) if one[:1] == "-" else ("", [one]) for one in rest],
        )
    else:
        output = session.run_text(_decoded(first) if mode[:1] == "e" else " ".join([first, *rest]))
    session.show(output)
    return UNKNOWN


def _is_script(call: Call, word: str) -> bool:
    return word.lower().endswith(".ps1") or os.path.isfile(call.shell.path(word))


def _decoded(text: str) -> str:
    import binascii

    try:
        return binascii.a2b_base64(text).decode("utf-16-le", errors="replace").replace("\0", "")
    except ValueError:
        return UNKNOWN


def _cmd(call: Call) -> str:
    # Git Bash needs `//c`, or it takes the switch for a path.
    flags = [arg.lower().replace("//", "/") for arg in call.args]
    start = next((i + 1 for i, arg in enumerate(flags) if arg in ("/c", "/k", "/r")), 0)
    words, shell = call.args[start:], call.shell.fork()
    if not start and words and words[0].lower().endswith((".bat", ".cmd")):
        code, path = shell.code_in(words[0]), shell.path(words[0])
        key = path, shell.cwd
        return follow(shell.trace, key, path, lambda: Batch(shell, code, words, path).run())
    quoted = [f'"{one}"' if " " in one and '"' not in one else one for one in words[1:]]
    is_program = len(words) > 1 and " " in words[0] and " " not in program_name(words[0][-12:])
    first = [f'"{one}"' if is_program and one.endswith(".exe") else one for one in words[:1]]
    line = " ".join(first + quoted) if start else call.stdin or ""
    return Batch(shell, line, []).run(stdin=call.stdin)


def _robocopy(call: Call) -> None:
    flags, operands = switches(call.args)
    if len(operands) < 2 or "l" in flags:
        return
    source, destination = (path_of(call.shell, one).rstrip("/") + "/" for one in operands[:2])
    lowered = [one.lower() for one in call.args]
    first = min((lowered.index(one) for one in ("/xd", "/xf") if one in lowered), default=None)
    excluded = switches(call.args[first:])[1] if first is not None else []
    argv = ["rsync", *(f"--exclude={one}" for one in excluded)]
    argv += ["--delete"] * ("mir" in flags or "purge" in flags)
    argv += ["--remove-source-files"] * ("mov" in flags or "move" in flags)
    names = operands[2 : len(operands) - len(excluded)]
    act_as(call.shell, [*argv, *([source + one for one in names] or [source]), destination], None)


def _xcopy(call: Call) -> None:
    flags, operands = switches(call.args)
    if operands and "l" not in flags:
        source, destination = [*(path_of(call.shell, one) for one in operands), "."][:2]
        contents = "/." * os.path.isdir(call.shell.path(source))
        act_as(call.shell, ["cp", "--", source + contents, destination], None)


def _findstr(call: Call) -> str:
    flags, operands = switches(call.args)
    patterns = [one[2:] for one in flags if one.startswith("c:")]
    patterns = patterns or (operands.pop(0).split() if operands else [])
    argv = ["grep", "-i", *["-v"] * ("v" in flags), *["-l"] * ("m" in flags or "c" in flags)]
    argv += [word for one in patterns or [""] for word in ("-e", one)]
    paths = [path_of(call.shell, one) for one in operands]
    if "s" in flags and paths:
        paths = [Query(depth=ANY_DEPTH, kind="file").listing(call.shell, paths)]
    return act_as(call.shell, [*argv, "--", *paths], call.stdin, call.start)


def _forfiles(call: Call) -> str:
    options = {name.lower(): value for name, value in zip(call.args, call.args[1:], strict=False)}
    query = Query(depth=ANY_DEPTH if "/s" in map(str.lower, call.args) else 1)
    query.required = [[options.get("/m", "*")]]
    line = options.get("/c", "")
    listing = query.listing(call.shell, [path_of(call.shell, options.get("/p", "."))])
    for name in ("@path", "@file", "@relpath"):
        line = line.replace(name, listing).replace(name.upper(), listing)
    return Batch(call.shell.fork(), line, []).run()


def _permissions(call: Call) -> None:
    flags, operands = switches(call.args)
    changes = ("grant", "deny", "remove", "reset", "setowner", "inheritance")
    if call.name == "takeown" or any(one.startswith(changes) for one in flags):
        action = "chmod-tree" if "t" in flags or "r" in flags else "chmod"
        call.shell.touch(action, *[path_of(call.shell, one) for one in operands[:1]])


def _certutil(call: Call) -> None:
    flags = [one[1:].lower() for one in call.args if one[:1] == "-"]
    paths = [path_of(call.shell, one) for one in call.args if one[:1] != "-"]
    if "urlcache" in flags and len(paths) == 2:
        call.shell.write(paths[1], DOWNLOAD)
    elif "encode" in flags or "decode" in flags:
        act_as(call.shell, ["cp", "--", *paths], None)


def _diskpart(call: Call) -> None:
    script = call.text_of([path_of(call.shell, one) for one in switches(call.args)[1]]).lower()
    if UNKNOWN in script or any(word in script for word in ("clean", "format", "delete")):
        call.record("disk")


HANDLERS = {
    **dict.fromkeys(["pwsh", "powershell"], _powershell),
    **dict.fromkeys(["icacls", "takeown"], _permissions),
    "cmd": _cmd,
    "robocopy": _robocopy,
    "xcopy": _xcopy,
    "findstr": _findstr,
    "forfiles": _forfiles,
    "certutil": _certutil,
    "diskpart": _diskpart,
}
