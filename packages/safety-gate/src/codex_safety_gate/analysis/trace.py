"""The two ways in: a shell command and a patch."""

from __future__ import annotations

from .state import Shell, Trace


def trace_command(trace: Trace, command: str, cwd: str) -> None:
    from .interpreter import run_text

    run_text(Shell(trace, cwd), command)
    # A trap runs last, when the variables that it names have their values.
    while trace.traps:
        run_text(*trace.traps.pop())


def trace_patch(trace: Trace, patch: str, cwd: str) -> None:
    from .programs.patching import apply_patch

    apply_patch(Shell(trace, cwd), patch)
