"""The `advisor` tool. Whatever goes wrong, it answers with an ordinary result."""

from __future__ import annotations

from ._hookline.core import log
from ._hookline.core.mcp.tools import Call, Tool
from .budget import Budget
from .failures import Code, Failure
from .names import FAILURE_HEADING, MODES, NAME, TOOL

_DESCRIPTION = (
    "Have a second model review this session. It is sent the whole conversation with its tool"
    " results, so there is nothing to explain to it. It answers with a verdict and numbered"
    " findings, and may take minutes."
)
_MODE = {
    "type": "string",
    "enum": [*MODES, ""],
    "description": "plan: before substantive work. blocked: when stuck. completion: before the"
    " final answer. Leave it out to let the reviewer choose.",
}


def _advise(call: Call) -> str:
    # Imported late: Codex starts a server for every thread, and most are never asked.
    from .consultation import consult
    from .transcript.session import Caller

    caller = Caller.from_meta(dict(call.meta))
    budget = Budget(caller.session, caller.turn)
    try:
        result = consult(caller, call.arguments.get("mode", ""), call.cancelled.is_set)
        budget.note_success(caller.model)
        return result
    except Failure as expected:
        failure = expected
    except Exception as fault:
        summary = log.exception(NAME, "advisor tool", fault)
        failure = Failure(Code.INTERNAL_ERROR, f"{summary} Run `codex-advisor doctor`.")
    budget.note_failure(caller.model, failure.code)
    return (
        f"{FAILURE_HEADING} [{failure.code}]: {failure}\nGo on without advice, and tell the user."
    )


TOOLS = [Tool(TOOL, _DESCRIPTION, _advise, parameters={"mode": _MODE}, read_only=True)]
