"""The settings, under the names and in the file that crosmos's own plugin uses."""

import os

from ._hookline.core import dirs
from ._hookline.core.settings import Setting, Settings

NAME = "crosmos-recall"

SETTINGS = Settings(
    NAME,
    Setting(
        "baseUrl",
        "",
        "The API's address, if it is not the hosted service's.",
        env=("CROSMOS_API_BASE_URL", "CROSMOS_API_URL", "CROSMOS_BASE_URL"),
    ),
    Setting("spaceId", "", "The memory space to use, by id.", env="CROSMOS_SPACE_ID"),
    Setting("spaceName", "", "The memory space to use, by name.", env="CROSMOS_SPACE_NAME"),
    Setting(
        "visibility",
        "private",
        "Who can recall what is captured from now on: only you, or your crosmos organisation.",
        env="CROSMOS_VISIBILITY",
        choices=("private", "org"),
    ),
    Setting(
        "recallLimit",
        5,
        "The most memories to add to a prompt.",
        env="CROSMOS_RECALL_LIMIT",
        maximum=50,
    ),
    Setting(
        "recallMode",
        "auto",
        "auto does not ask crosmos the same thing twice, always does, and off recalls nothing.",
        env="CROSMOS_RECALL_MODE",
        choices=("auto", "always", "off"),
    ),
    Setting(
        "captureTurns",
        3,
        "How many messages of four words or more to gather before sending; 0 captures nothing.",
        env="CROSMOS_CAPTURE_TURNS",
    ),
    Setting("showRecall", True, "Show a line for each recall.", env="CROSMOS_SHOW_RECALL"),
    Setting("subagents", True, "Keep the answers of subagents.", env="CROSMOS_SUBAGENTS"),
    Setting("debug", False, "Write a log for each session.", env="CROSMOS_DEBUG"),
    file=lambda: os.path.join(dirs.codex_home(), "crosmos.json"),
)
