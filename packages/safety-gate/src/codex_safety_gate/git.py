"""Questions to git, which may take all the time that the call has left."""

from ._hookline.core import deadline, git


def ask(folder: str, *arguments: str) -> str | None:
    """Git's answer, or None if it has none. Running out of time is not taken for an answer."""
    answer = git.ask(folder, *arguments, timeout=deadline.remaining())
    deadline.check()
    return answer
