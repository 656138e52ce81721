"""The declaration of safety-gate, and its command."""

from . import __version__
from ._hookline.core import events
from ._hookline.core.integration import Hook, Integration
from ._hookline.core.main import run
from .settings import SETTINGS

INTEGRATION = Integration(
    name="safety-gate",
    package="codex_safety_gate",
    version=__version__,
    summary="Stops destructive calls in the Codex CLI, undoes turns, and keeps project knowledge.",
    hooks=[
        Hook(
            events.PreToolUse,
            "guard.hook:check_call",
            title="checking the call",
            matcher="Bash|apply_patch",
            timeout=15,
            guard=True,
        ),
        Hook(
            events.SessionStart,
            "hooks:on_session_start",
            title="loading project knowledge",
            timeout=10,
        ),
        Hook(
            events.PostToolUse,
            "hooks:on_edit",
            title="recording the edit for undo",
            matcher="apply_patch",
        ),
        Hook(
            events.SessionEnd,
            "hooks:on_session_end",
            title="closing the session's records",
            timeout=3,
        ),
        Hook(
            events.PostToolUse,
            "checkpoints.hooks:after_call",
            title="recording changes for undo",
            name="checkpoint",
            matcher="^Bash$|^mcp__",
            timeout=10,
        ),
        Hook(
            events.Stop,
            "checkpoints.hooks:on_stop",
            title="recording the turn for undo",
            name="checkpoint",
            timeout=10,
        ),
        Hook(
            events.UserPromptSubmit,
            "checkpoints.hooks:catch_up",
            title="updating the undo history",
            name="checkpoint",
            timeout=10,
        ),
        Hook(
            events.PreToolUse,
            "guard.hook:check_call",
            title="checking the MCP call",
            name="mcp",
            matcher="mcp__.*",
            timeout=15,
            guard=True,
        ),
        Hook(
            events.PostToolUse,
            "guard.output:mask_output",
            title="masking secrets in the output",
            name="mask",
            matcher="^Bash$|^mcp__",
            timeout=10,
        ),
    ],
    tools="tools:TOOLS",
    instructions="Checkpoints, rules, filed knowledge.",
    settings=SETTINGS,
    jobs={"forget": "forgetting:forget"},
    programs=("git", "gh"),
    commands={
        "undo": "commands.undo:undo",
        "redo": "commands.undo:redo",
        "history": "commands.undo:history",
        "diff": "commands.undo:diff",
        "aside": "commands.undo:aside",
        "check": "commands.check:check",
        "replay": "commands.replay:replay",
        "rules": "commands.check:rules",
        "log": "commands.allow:log",
        "allow-once": "commands.allow:allow_once",
        "allow": "commands.allow:allow",
        "trust": "commands.allow:trust",
        "import": "commands.import_axme:import_axme",
        "setup": "commands.knowledge:setup",
        "knowledge": "commands.knowledge:knowledge",
        "handoff": "commands.knowledge:handoff",
        "worklog": "commands.knowledge:worklog",
    },
    counts=("denials", "checkpoints"),
    extension="extension:GateExtension",
)


def main() -> None:
    run(INTEGRATION)


if __name__ == "__main__":
    main()
