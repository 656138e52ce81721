"""Questions to git, which may take all the time that the call has left."""

from ._hookline.core import deadline, git


def ask(folder: str, *arguments: str, input: str = "") -> str | None:
    """Git's answer, or None if it has none. Running out of time is not taken for an answer."""
    try:
        answer = git.output(
            folder,
            *arguments,
            timeout=deadline.remaining(),
            input=input.encode(errors="surrogateescape"),
            env={"LC_ALL": "C"},  # `git clean` has no output that is made for programs.
        )
    except git.GitError:
        answer = None
    deadline.check()
    return answer
