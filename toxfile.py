"""Gives tox.ini an environment for each package under packages/, on each Python."""

from pathlib import Path

from tox.config.loader.memory import MemoryLoader
from tox.config.sets import ConfigSet, EnvConfigSet
from tox.config.types import EnvList
from tox.plugin import impl

ROOT = Path(__file__).parent
FOLDERS = {
    path.parent.name.replace("-", "_"): path.parent.name
    for path in sorted(ROOT.glob("packages/*/pyproject.toml"))
}
CONTAINERS = [f"container-{module}" for module in FOLDERS]


@impl
def tox_extend_envs() -> list[str]:
    return CONTAINERS


@impl
def tox_add_core_config(core_conf: ConfigSet) -> None:
    names = [f"{python}-{module}" for python in ("py311", "py315") for module in FOLDERS]
    lists = MemoryLoader(
        env_list=EnvList([*names, "py315-shared"]), labels={"container": EnvList(CONTAINERS)}
    )
    core_conf.loaders.insert(0, lists)


@impl
def tox_add_env_config(env_conf: EnvConfigSet) -> None:
    module = env_conf.name.rpartition("-")[2]
    env_conf.add_constant("module", "the integration's name with underscores", module)
    env_conf.add_constant("integration", "its folder under packages/", FOLDERS.get(module, ""))
