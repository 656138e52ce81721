"""The PreToolUse hook, and what it keeps: denials and one-time allowances."""
