from codex_lock_watch._hookline.core.events import PreToolUse
from codex_lock_watch.handlers import refuse_hand_edit


def test_a_lock_file_cannot_be_made_by_moving_another_file():
    patch = "*** Begin Patch\n*** Update File: a\n*** Move to: uv.lock\n@@\n+x\n*** End Patch"
    event = PreToolUse({"tool_name": "apply_patch", "tool_input": {"command": patch}}, "lock-watch")
    assert "Run `uv lock`" in refuse_hand_edit(event).text
