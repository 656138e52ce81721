"""The hooks that check a call and its output, their denials, and the commit gate."""
