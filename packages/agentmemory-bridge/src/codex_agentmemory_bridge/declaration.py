"""The integration's declaration."""

from . import __version__
from ._hookline.core.integration import Integration
from ._hookline.memory.declaration import COMMANDS, hooks
from ._hookline.memory.replica import JOB, NETWORK_VARIABLES
from .settings import NAME, SETTINGS

INTEGRATION = Integration(
    name=NAME,
    package="codex_agentmemory_bridge",
    version=__version__,
    summary="Records a Codex session's work and recalls it, locally or with agentmemory.",
    hooks=hooks("profile:handle", tool_calls=True),
    tools="profile:tools",
    instructions=(
        "This project's memory of earlier sessions. Search it when the user refers to earlier"
        " work, and save what they ask you to remember."
    ),
    settings=SETTINGS,
    env_vars=("AGENTMEMORY_SDK_CHILD", *NETWORK_VARIABLES),
    shares=("memory",),
    jobs={JOB: "profile:deliver", "catch-up": "profile:catch_up"},
    commands={**COMMANDS, "sync": "extension:SYNC"},
    extension="extension:BridgeExtension",
)
