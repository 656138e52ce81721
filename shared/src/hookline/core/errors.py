"""The one kind of error that we expect."""


class HooklineError(Exception):
    """A failure that the user can fix. Its text is one sentence with the cause and the fix."""
