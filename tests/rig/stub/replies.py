"""What Codex makes of a hook's output, and the output that it rejects."""

import json

COMMON = {"continue": bool, "stopReason": str, "suppressOutput": bool, "systemMessage": str}
DECISION = {"decision": str, "reason": str}
CAN_BLOCK = ("PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop", "SubagentStop")
TAKES_PLAIN_TEXT = ("SessionStart", "SubagentStart", "UserPromptSubmit")
CONTEXT = {"hookEventName": str, "additionalContext": str}
PERMISSION = {"permissionDecision": str, "permissionDecisionReason": str, "updatedInput": dict}
SPECIFIC = {
    "PreToolUse": CONTEXT | PERMISSION,
    **dict.fromkeys(["PostToolUse", *TAKES_PLAIN_TEXT], CONTEXT),
}


class HookFailed(Exception):
    pass


class Reply:
    def __init__(self, *, block=None, context=None, failure=None):
        self.block = block
        self.context = context
        self.failure = failure
        self.stop = None
        self.updated_input = None
        self.warning = None

    @property
    def status(self):
        if self.failure:
            return "failed"
        if self.stop:
            return "stopped"
        return "blocked" if self.block else "completed"


def from_process(event, code, stdout, stderr):
    if code == 2 and stderr.strip() and event in CAN_BLOCK:
        return Reply(block=stderr.strip())
    if code:
        raise HookFailed(f"hook exited with code {code}")
    return from_output(event, stdout)


def from_output(event, text):
    text = text.strip()
    if not text or event == "SessionEnd":
        return Reply()
    if text.startswith(("{", "[")) or event in ("Stop", "SubagentStop"):
        try:
            return _from_json(event, json.loads(text))
        except ValueError as error:
            raise HookFailed(f"hook returned invalid {event} JSON output") from error
    return Reply(context=text if event in TAKES_PLAIN_TEXT else None)


def _from_json(event, output):
    allowed = COMMON | (DECISION if event in CAN_BLOCK else {})
    if event in SPECIFIC:
        allowed["hookSpecificOutput"] = dict
    output = _checked(output, allowed)
    specific = _checked(output.get("hookSpecificOutput", {}), SPECIFIC.get(event, {}))
    if "hookSpecificOutput" in output and "hookEventName" not in specific:
        raise HookFailed("hookEventName is missing")
    if output.get("suppressOutput") and event in ("PreToolUse", "PostToolUse"):
        raise HookFailed("suppressOutput is unsupported")
    reply = Reply(block=_block_reason(output), context=specific.get("additionalContext"))
    reply.warning = output.get("systemMessage")
    if output.get("continue") is False and event != "SubagentStart":
        reply.stop = output.get("stopReason", "stopped by a hook")
    if event == "PreToolUse":
        _read_permission(reply, specific)
    return reply


def _checked(output, allowed):
    if not isinstance(output, dict):
        raise HookFailed("the output is not an object")
    for key, value in output.items():
        if key not in allowed or not isinstance(value, allowed[key] | None):
            raise HookFailed(f"unknown or invalid field {key}")
    return {key: value for key, value in output.items() if value is not None}


def _block_reason(output):
    if "decision" not in output:
        return None
    if output["decision"] != "block" or not output.get("reason", "").strip():
        raise HookFailed("a decision must be block, with a reason")
    return output["reason"]


def _read_permission(reply, specific):
    if reply.stop:
        raise HookFailed("continue: false is unsupported")
    decision = specific.get("permissionDecision")
    reason = specific.get("permissionDecisionReason", "").strip()
    updated = specific.get("updatedInput")
    if decision == "deny" and reason and updated is None:
        reply.block = reason
    elif decision == "allow" and updated is not None:
        reply.updated_input = updated
    elif not set(PERMISSION).isdisjoint(specific):
        raise HookFailed(f"unsupported permissionDecision {decision}")
