"""The integration's declaration, and the `codex-advisor` command."""

from . import __version__
from ._hookline.core.events import PostToolUse, PreToolUse, SessionStart, Stop
from ._hookline.core.integration import Hook, Integration
from ._hookline.core.main import run
from .names import NAME

INTEGRATION = Integration(
    name=NAME,
    package="codex_advisor",
    version=__version__,
    command="codex-advisor",
    summary="A second model that reviews the whole Codex session, and has no tools.",
    hooks=[
        Hook(
            PreToolUse,
            "checkpoints:before_edit",
            title="checking if an edit needs a review",
            matcher="apply_patch",
        ),
        Hook(
            PostToolUse,
            "checkpoints:after_call",
            title="watching for failures and verdicts",
            matcher="Bash|mcp__advisor__advisor",
        ),
        Hook(Stop, "checkpoints:before_stop", title="checking if the turn needs a review"),
        Hook(
            SessionStart,
            "checkpoints:learn_secrets",
            title="noting which secrets to mask",
            name="secrets",
        ),
        Hook(
            PreToolUse,
            "checkpoints:before_command",
            title="checking for a stop verdict",
            matcher="Bash",
            name="shell",
        ),
    ],
    tools="tool:TOOLS",
    instructions="A second model's review.",
    env_vars=(
        "CODEX_ADVISOR_CODEX_BIN",
        "CODEX_ADVISOR_CONFIG",
        "CODEX_ADVISOR_DEPTH",
        "CODEX_ADVISOR_SESSION_FILE",
        "CODEX_ADVISOR_SESSION_INDEX",
        "CODEX_ADVISOR_SESSION_ROOT",
    ),
    jobs={"forget": "cache:forget"},
    commands={
        "init": "setup.settings:init",
        "review": "commands.review:review",
        "preview": "commands.review:preview",
        "ping": "commands.usage:ping",
        "usage": "commands.usage:usage",
    },
    counts=("reviews",),
    extension="extension:AdvisorExtension",
)


def main() -> None:
    run(INTEGRATION)


if __name__ == "__main__":
    main()
