"""The declaration of safety-gate, and its command."""

from . import __version__
from ._hookline.core.events import PostToolUse, PreToolUse, SessionEnd, SessionStart
from ._hookline.core.integration import Hook, Integration
from ._hookline.core.main import run

INTEGRATION = Integration(
    name="safety-gate",
    package="codex_safety_gate",
    version=__version__,
    summary="Stops destructive tool calls in the Codex CLI, and keeps project knowledge.",
    hooks=[
        Hook(
            PreToolUse, "guard.hook:check_call", matcher="Bash|apply_patch", timeout=15, guard=True
        ),
        Hook(SessionStart, "knowledge.hooks:on_session_start", timeout=10),
        Hook(PostToolUse, "knowledge.hooks:on_edit", matcher="apply_patch"),
        Hook(SessionEnd, "knowledge.hooks:on_session_end", timeout=3),
    ],
    tools="knowledge.tools:TOOLS",
    jobs={"forget": "forgetting:forget"},
    programs=("git", "gh"),
    commands={
        "check": "commands.check:check",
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
    extension="extension:GateExtension",
)


def main() -> None:
    run(INTEGRATION)


if __name__ == "__main__":
    main()
