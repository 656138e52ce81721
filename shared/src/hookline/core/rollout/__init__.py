"""Read the session logs ("rollouts") that Codex keeps under `$CODEX_HOME/sessions`.

rollout = Rollout(event.transcript_path)
for record in rollout.read(saved_offset):
    if isinstance(record, UserText):
        ...
saved_offset = rollout.offset
"""

from .decode import typed_text
from .reader import Rollout, Segment, find_live, read_thread
from .records import (
    Answer,
    Change,
    Choice,
    Compaction,
    FileChange,
    HookContext,
    McpCall,
    Record,
    ShellCall,
    Task,
    Thread,
    TurnEnded,
    TurnStarted,
    UserText,
)

__all__ = [
    "Answer",
    "Change",
    "Choice",
    "Compaction",
    "FileChange",
    "HookContext",
    "McpCall",
    "Record",
    "Rollout",
    "Segment",
    "ShellCall",
    "Task",
    "Thread",
    "TurnEnded",
    "TurnStarted",
    "UserText",
    "find_live",
    "read_thread",
    "typed_text",
]
