import os

from ._hookline.core import events
from ._hookline.core.integration import Hook, Integration
from ._hookline.core.main import run
from ._hookline.core.settings import Setting, Settings

SETTINGS = Settings(
    __package__,
    Setting("greeting", "hello", "What a session opens with.", env="SAMPLE_GREETING"),
    Setting("limit", 5, "A number.", minimum=1, maximum=10),
    Setting("key", "", "A secret.", secret=True),
)
ADDED_LATER = [
    Hook(events.PreToolUse, "behaviour:before_tool", name="all", matcher=".*", guard=True),
    Hook(events.PostToolUse, "behaviour:count_call", name="count", matcher="Bash"),
    Hook(events.Stop, "behaviour:on_end", name="end"),
]
IS_LATER = os.path.exists(os.path.join(os.path.dirname(__file__), "later"))
INTEGRATION = Integration(
    name=__package__,
    package=__package__,
    version=os.environ.get("SAMPLE_VERSION", "1.0"),
    summary="Does as its input says.",
    hooks=[
        Hook(events.SessionStart, "behaviour:on_start"),
        Hook(events.UserPromptSubmit, "behaviour:on_prompt"),
        Hook(events.PreToolUse, "behaviour:before_tool", matcher="Bash", guard=True),
        Hook(events.PostToolUse, "behaviour:after_tool"),
        Hook(events.PostCompact),
        Hook(events.SessionEnd, "behaviour:on_end", timeout=10),
        *(ADDED_LATER if IS_LATER else []),
    ],
    tools="behaviour:TOOLS",
    settings=SETTINGS,
    env_vars=["SAMPLE_LATER"] if IS_LATER else [],
    shares=["common"],
    jobs={"wait": "behaviour:wait_for_file"},
    extension="extension:SampleExtension",
)


def main():
    run(INTEGRATION)
