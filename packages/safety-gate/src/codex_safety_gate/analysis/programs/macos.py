"""The tools of macOS, and GNU's under the names that Homebrew gives them."""

from __future__ import annotations

import re

from ..._hookline.core.shell.argv import Options
from ..interpreter import run_text
from ..registry import GNU_ON_MACOS, run_program
from ..state import Call


def _gnu(call: Call) -> str:
    return run_program(call.shell, [call.name[1:], *call.args], call.stdin, call.start)


def _ditto(call: Call) -> None:
    options = Options(call.args, "--arch --bom")
    if options.has("-c"):
        run_program(call.shell, ["zip", *options.operands[::-1]], None)
    else:
        run_program(call.shell, ["cp", "--", *options.operands], None)


def _osascript(call: Call) -> None:
    options = Options(call.args, "-e -l")
    script = "\n".join(options.values("-e")) or call.code_in(options.operands)
    for text in re.findall(r'do (?:shell )?script\s+"((?:[^"\\]|\\.)*)"', script):
        run_text(call.shell.fork(), re.sub(r"\\(.)", r"\1", text))
    if re.search(r"\bempty (?:the )?trash", script):
        call.record("delete-outside")
    if re.search(r'"System Events" to (?:shut down|restart)', script):
        call.record("system")


def _chflags(call: Call) -> None:
    run_program(call.shell, ["chmod", *call.args], None)


def _convert(call: Call) -> None:
    """`plutil` and `textutil`, which print a file or convert it."""
    options = Options(call.args, "-convert -cat -extract -o -output -replace -insert -remove")
    if options.has("-p -stdout") or options.value("-o") == "-":
        call.shell.touch("read", *options.operands)


HANDLERS = {
    **dict.fromkeys(GNU_ON_MACOS.split(), _gnu),
    **dict.fromkeys(["plutil", "textutil"], _convert),
    "ditto": _ditto,
    "osascript": _osascript,
    "chflags": _chflags,
}
