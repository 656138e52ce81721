from . import __version__
from ._hookline.core.events import PostToolUse, PreToolUse
from ._hookline.core.integration import Hook, Integration
from ._hookline.core.main import run
from ._hookline.core.settings import Setting, Settings

SETTINGS = Settings(
    "lock-watch",
    Setting("command", "uv lock", "What rewrites the lock file.", env="LOCK_WATCH_COMMAND"),
)

INTEGRATION = Integration(
    name="lock-watch",
    package="codex_lock_watch",
    version=__version__,
    summary="Keeps lock files in step.",
    hooks=[
        Hook(
            PreToolUse,
            "handlers:refuse_hand_edit",
            title="guarding the lock file",
            matcher="apply_patch",
            guard=True,
        ),
        Hook(PostToolUse, "handlers:remind", title="checking dependencies", matcher="apply_patch"),
    ],
    tools="handlers:TOOLS",
    settings=SETTINGS,
)


def main() -> None:
    run(INTEGRATION)
