"""Programs that list files, for others to act on."""

from __future__ import annotations

import os
import re

from ..call import Call, Options
from ..effects import IGNORED, Selection, Target
from ..markers import UNKNOWN
from ..paths import has_glob, matches, resolve
from ..registry import run_program
from .find import Expression

_FD_VALUED = "-e -t -d -E -S --extension --type --max-depth --exclude --size --changed-before"


def _find(call: Call) -> str:
    args = [arg for arg in call.args if arg not in ("-L", "-H", "-P", "-E", "-x")]
    count = next((i for i, arg in enumerate(args) if arg[:1] in "-(!"), len(args))
    expression = Expression(args[count:])
    roots = [(word, one) for word in args[:count] or ["."] for one in resolve(call.shell, word)]
    output = []
    for action in expression.actions:
        targets = [
            Target(root.path, expression.selection(action, word, root.path), root.widened)
            for word, root in roots
        ]
        listing = call.shell.trace.listing(targets)
        if action.name == "-delete":
            call.shell.touch("unlink", listing)
        elif action.command:
            argv = [word.replace("{}", listing) for word in action.command]
            output.append(run_program(call.shell.fork(), argv, None))
        else:
            output.append(listing + "\n")
    return "".join(output) or UNKNOWN


def _fd(call: Call) -> str:
    runs = ("-x", "-X", "--exec", "--exec-batch")
    end = next((i for i, arg in enumerate(call.args) if arg in runs), len(call.args))
    options = Options(call.args[:end], _FD_VALUED)
    pattern, *folders = options.operands or [""]
    roots = [target for word in folders or ["."] for target in resolve(call.shell, word)]
    targets = [Target(root.path, _fd_selection(options, pattern, root.path)) for root in roots]
    listing = call.shell.trace.listing(targets)
    command = [word for word in call.args[end + 1 :] if word != ";"]
    if not command:
        return listing + "\n"
    if not any("{" in word for word in command):
        command.append("{}")
    return run_program(call.shell.fork(), [word.replace("{}", listing) for word in command], None)


def _fd_selection(options: Options, pattern: str, root: str) -> Selection:
    suffixes = tuple(f".{one.lstrip('.')}" for one in options.values("-e --extension"))
    literal = re.sub(r"[\\^$]", "", pattern)
    is_regex = re.search(r"[|(\[*+?]", literal)
    glob = pattern if options.has("-g --glob") else "*" if is_regex else f"*{literal}*"

    def accepts(path: str, state: str) -> bool:
        if state == IGNORED and not options.has("-I -u --no-ignore"):
            return False
        if f"{os.sep}." in path[len(root) :] and not options.has("-H -u --hidden"):
            return False
        name = os.path.basename(path)
        return path != root and matches(name, glob) and name.endswith(suffixes or "")

    return Selection(accepts, [f"*{suffix}" for suffix in suffixes] or [literal])


def _ls(call: Call) -> str:
    options = Options(call.args, "-I --ignore")
    if options.has("-l"):
        return UNKNOWN
    shows_hidden = options.has("-a -A")

    def entries(folder: str) -> Target:
        def accepts(path: str, state: str) -> bool:
            parent, name = os.path.split(path)
            return parent == folder and (shows_hidden or name[:1] != ".")

        return Target(folder, Selection(accepts))

    lines = []
    for word in options.operands or ["."]:
        path = call.shell.path(word)
        if options.has("-d") or has_glob(word) or not os.path.isdir(path):
            lines.append(word)
        else:
            lines.append(call.shell.trace.listing([entries(path)]))
    return "\n".join(lines) + "\n"


HANDLERS = {"find": _find, "fd": _fd, "fdfind": _fd, "ls": _ls}
