"""Random edits, turns, kills, undos and redos never lose a byte."""

import contextlib
import itertools
import os
import shutil
import stat
from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from codex_safety_gate.checkpoints import store, writer

PATHS = st.sampled_from(["a", "b", "d", "d/a", "d/e", "d/e/a", "f/a"])
EDITS = st.lists(
    st.tuples(
        st.sampled_from(["write", "write", "delete", "link", "mkdir", "chmod", "move"]),
        PATHS,
        PATHS,
    ),
    min_size=1,
    max_size=4,
)
STEPS = st.lists(
    st.one_of(
        st.tuples(st.just("turn"), st.lists(EDITS, min_size=1, max_size=2), st.integers(0, 1)),
        st.tuples(st.sampled_from(["user", "killed turn"]), EDITS),
        st.tuples(st.sampled_from(["killed hook", "killed undo"]), st.integers(0, 30)),
        st.tuples(st.sampled_from(["undo", "undo", "redo"])),
    ),
    max_size=10,
)
COUNTER = itertools.count()


class Killed(BaseException):
    pass


def clear(path):
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


def make_way(path):
    parts = path.split("/")
    for folder in ("/".join(parts[:depth]) for depth in range(1, len(parts))):
        if os.path.islink(folder) or not os.path.isdir(folder):
            clear(folder)
            os.mkdir(folder)


def edit(edits):
    for action, path, other in edits:
        make_way(path)
        if action == "chmod" and os.path.exists(path) and not os.path.islink(path):
            os.chmod(path, stat.S_IMODE(os.stat(path).st_mode) ^ 0o055)
        elif action == "move" and os.path.lexists(path) and path[0] != other[0]:
            make_way(other)
            clear(other)
            os.rename(path, other)
        elif action == "write":
            if os.path.islink(path) or os.path.isdir(path):
                clear(path)
            with open(path, "w") as file:  # Always the same size, so only its times give it away.
                file.write(f"{next(COUNTER):08}")
        elif action in ("delete", "link", "mkdir"):
            clear(path)
            if action != "delete":
                os.mkdir(path) if action == "mkdir" else os.symlink(os.path.abspath("d"), path)


@contextlib.contextmanager
def killed_at(target, name, count):
    original, calls = getattr(target, name), itertools.count()

    def dying(*arguments):
        if next(calls) == count:
            raise Killed
        return original(*arguments)

    with mock.patch.object(target, name, dying), contextlib.suppress(Killed):
        yield


def contents(state):
    return {data for mode, data in state.values() if stat.S_ISREG(int(mode, 8))}


@given(start=EDITS, steps=STEPS)
def test_no_byte_is_lost(folder, start, steps):
    for name in os.listdir():
        clear(name)
    clear(store.folder())
    edit(start)
    sessions = [folder.session(f"s{next(COUNTER)}") for _ in range(2)]
    # While only whole turns, undos and redos have happened, each state is known exactly.
    past, future, is_exact = [], [], True
    for kind, *arguments in steps:
        before = folder.state()
        if kind == "turn":
            session = sessions[arguments[1]]
            for edits in arguments[0]:
                session.program(lambda edits=edits: edit(edits))
            session.stop()
            if folder.state() != before:
                past, future = [*past, before], []
        elif kind == "user":
            edit(arguments[0])
            past, future = [], []
        elif kind == "killed turn":
            sessions[0].begin("mytool")
            edit(arguments[0])
            sessions[0].turn += 1
            is_exact = False
        elif kind == "killed hook":
            with killed_at(store.Store, "run", arguments[0]):
                sessions[1].whole_turn("true")
            sessions[1].stop()
        elif kind == "killed undo":
            with killed_at(writer.Writer, "_checked", arguments[0] % 4):
                folder.undo()
            is_exact = False
        elif kind == "undo":
            folder.undo()
            if is_exact and past:
                assert folder.state() == past.pop()
                future.append(before)
            else:
                past, future = [], []
        else:
            folder.cli("redo", "--yes")
            if is_exact and future:
                assert folder.state() == future.pop()
                past.append(before)
            else:
                past, future = [], []
        if kind != "user":
            with store.Store() as opened:
                ids = opened.tuples("SELECT before FROM changes UNION SELECT after FROM changes")
                held = {opened.read(version[-40:]) for (version,) in ids}
            if kind != "killed turn":
                assert contents(before) <= contents(folder.state()) | held
            else:
                sessions[0].fire("UserPromptSubmit")
