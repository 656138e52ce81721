"""The integration's declaration."""

from . import __version__
from ._hookline.core.integration import Integration
from ._hookline.memory.declaration import COMMANDS, hooks
from ._hookline.memory.replica import JOB, NETWORK_VARIABLES
from .settings import NAME, SETTINGS

INTEGRATION = Integration(
    name=NAME,
    package="codex_crosmos_recall",
    version=__version__,
    summary="Recalls before each Codex prompt and saves the conversation, locally or with crosmos.",
    hooks=hooks("profile:handle", tool_calls=False),
    tools="profile:tools",
    instructions="This project's memory of earlier conversations, to search and to add notes to.",
    settings=SETTINGS,
    env_vars=("CROSMOS_API_KEY", "CROSMOS_CREDENTIALS_DIR", *NETWORK_VARIABLES),
    default_parts=("hooks", "skills"),
    shares=("memory",),
    jobs={JOB: "profile:deliver", "catch-up": "profile:catch_up"},
    commands={**COMMANDS, "sync": "extension:SYNC"},
    extension="extension:CrosmosExtension",
)
