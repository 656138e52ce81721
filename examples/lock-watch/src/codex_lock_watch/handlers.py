import os

from .__main__ import SETTINGS
from ._hookline.core.events import PostToolUse, PreToolUse, ToolEvent
from ._hookline.core.mcp.tools import Call, Tool
from ._hookline.core.patch import parse_patch
from ._hookline.core.replies import Context, Deny


def touches(event: ToolEvent, ending: str) -> bool:
    changes = parse_patch(event.patch or "")
    return any(path.endswith(ending) for change in changes for path in change.paths)


def refuse_hand_edit(event: PreToolUse) -> Deny | None:
    if touches(event, ".lock"):
        return Deny(f"Lock files are generated. Run `{SETTINGS.load().text('command')}`.")
    return None


def remind(event: PostToolUse) -> Context | None:
    if touches(event, "pyproject.toml") and event.marks.first("reminded"):
        return Context(f"If requirements changed, run `{SETTINGS.load().text('command')}`.")
    return None


def list_locks(call: Call) -> str:
    names = [name for name in os.listdir(call.project.root) if name.endswith(".lock")]
    return "\n".join(sorted(names)) or "None."


TOOLS = [Tool("lock_files", "List this project's lock files.", list_locks, read_only=True)]
