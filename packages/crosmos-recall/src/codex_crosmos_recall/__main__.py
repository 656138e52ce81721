"""The `crosmos-recall` command."""

from . import __version__
from ._hookline.core.main import run
from ._hookline.memory.package import declare
from .profile import PROFILE, accepts
from .settings import SETTINGS

INTEGRATION = declare(
    PROFILE,
    accepts=accepts,
    package="codex_crosmos_recall",
    version=__version__,
    summary="Recalls before each Codex prompt and saves the conversation, locally or with crosmos.",
    instructions="Saved notes, past conversations.",
    yields_to=("agentmemory-bridge",),
    settings=SETTINGS,
    env_vars=(
        "CROSMOS_API_KEY",
        "CROSMOS_CREDENTIALS_DIR",
    ),
    default_parts=("hooks", "skills"),
    commands={"share": "commands:share"},
    extension="extension:CrosmosExtension",
)


def main() -> None:
    run(INTEGRATION)


if __name__ == "__main__":
    main()
