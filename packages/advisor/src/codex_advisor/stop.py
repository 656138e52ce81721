"""A `stop` verdict holds a session's edits, its subagents' too, until the user's next message.

The message is looked for in the rollout, because a turn can also begin without one.
"""

from __future__ import annotations

import os

from ._hookline.core import dirs
from .cache import Cached

_READERS = """[ basename cat cd cut date df diff dirname du echo false fd file find grep head jq ls
    nl printf pwd readlink realpath rg sed sleep sort stat tail test tr true wc which"""
_GIT_READERS = "blame describe diff grep log ls-files ls-tree rev-list rev-parse show status"
# With these, a program that otherwise only reads will write or run another.
_WRITING_OPTIONS = {
    "fd": "-x -X --exec --exec-batch",
    "find": "-delete -exec -execdir -ok -okdir -fls -fprint -fprint0 -fprintf",
    "git": "--output",
    "rg": "--pre",
    "sed": "-i --in-place",
    "sort": "-o --output",
}


def hold(session_id: str, own_rollout: str) -> None:
    from ._hookline.core.rollout import find_live

    path = find_live(dirs.codex_home(), session_id) or own_rollout
    Cached("stops", session_id).save(f"{os.path.getsize(path)} {path}")


def is_held(session_id: str) -> bool:
    stop = Cached("stops", session_id)
    if not (stored := stop.load()):
        return False
    offset, _, path = stored.partition(" ")
    if _user_spoke(session_id, path, int(offset)):
        stop.remove()
        return False
    return True


def _user_spoke(session_id: str, path: str, offset: int) -> bool:
    from ._hookline.core.rollout import Rollout, UserText, find_live

    # A thread gets another file when the user takes a turn back.
    if not os.path.exists(path) or find_live(dirs.codex_home(), session_id) not in (path, None):
        return True
    if any(isinstance(record, UserText) for record in Rollout(path).read(offset)):
        return True
    with open(path, "rb") as file:  # The user may also answer a `request_user_input` form.
        file.seek(offset)
        return any(b'"verified_answer"' in line for line in file)


def only_reads(command: str, cwd: str) -> bool:
    """Whether a shell command is known to change no file."""
    from ._hookline.core import shell

    try:
        calls = shell.calls(command, cwd)
    except shell.ShellError:
        return False
    return all(set(call.writes) <= {"/dev/null"} and _is_reader(call.argv) for call in calls)


def _is_reader(argv: list[str]) -> bool:
    from ._hookline.core.shell.argv import GIT_VALUED, Options, program_name, unwrap

    wrappers, command = unwrap(argv)
    if not command:
        return not any(wrapper.script for wrapper in wrappers)
    name, args = program_name(command[0]), command[1:]
    if Options(args).has(_WRITING_OPTIONS.get(name, "")):
        return False
    if name == "git":
        return "".join(Options(args, GIT_VALUED, stop=True).operands[:1]) in _GIT_READERS.split()
    return name in _READERS.split()
