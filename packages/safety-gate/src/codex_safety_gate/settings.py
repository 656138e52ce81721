"""The settings. What the guard denies is set in rules files instead."""

from . import NAME
from ._hookline.core.settings import Setting, Settings

SETTINGS = Settings(
    NAME,
    Setting("checkpoints", True, "Save files before a call changes them, so that `undo` works."),
    Setting("checkpointFileMb", 50, "The largest file that is saved.", minimum=1, maximum=500),
    Setting("checkpointTotalMb", 1024, "The size of all checkpoints together.", minimum=1),
    Setting("checkpointDays", 14, "How long a turn can be undone.", minimum=1),
)
