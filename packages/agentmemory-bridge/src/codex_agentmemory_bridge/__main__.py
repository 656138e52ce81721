"""The `agentmemory-bridge` command."""

from . import __version__
from ._hookline.core.main import run
from ._hookline.memory.package import declare
from .profile import PROFILE, accepts
from .settings import SETTINGS

INTEGRATION = declare(
    PROFILE,
    accepts=accepts,
    package="codex_agentmemory_bridge",
    version=__version__,
    summary="Records a Codex session's work and recalls it, locally or with agentmemory.",
    instructions="Saved notes, past sessions.",
    settings=SETTINGS,
    env_vars=("AGENTMEMORY_SDK_CHILD",),
    extension="extension:BridgeExtension",
)


def main() -> None:
    run(INTEGRATION)


if __name__ == "__main__":
    main()
