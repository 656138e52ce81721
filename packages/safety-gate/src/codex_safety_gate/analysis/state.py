"""The state of the imagined shell, and the record of what it has done."""

from __future__ import annotations

import os

from .._hookline.core import deadline
from .._hookline.core.shell import MAX_DEPTH, ShellLimitError
from .._hookline.core.text import word_set
from .effects import REMOVALS, Effect, FileEffect, Operation, Reveal, Target
from .environment import secret_in
from .forks import Alternatives
from .markers import CHECKED, HELD, LISTING, UNKNOWN, is_known
from .paths import has_glob, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from .._hookline.core.shell import Script

_MANY_WORDS = 500
_PRINTS = ("read", "search")
_WRITES = ("write", "append", "create")
_SET_BY_THE_SHELL = ("RANDOM", "SRANDOM", "BASHPID", "PPID", "SECONDS", "EPOCHSECONDS", "LINENO")
_ALWAYS_SET = word_set("""
    USER LOGNAME UID EUID HOSTNAME OLDPWD REPLY OSTYPE MACHTYPE PIPESTATUS FUNCNAME BASH_SOURCE
    BASH_VERSION BASH_VERSINFO BASH_REMATCH
""")


class Effects(list[Effect]):
    """Marks each new effect with the place in a script that is being read."""

    origin = ""

    def append(self, effect: Effect) -> None:
        effect.origin = effect.origin or self.origin
        super().append(effect)

    def extend(self, effects: Iterable[Effect]) -> None:
        for effect in effects:
            self.append(effect)


class Trace:
    """What all the processes of one call have in common."""

    def __init__(self, watched_programs: Sequence[str] = (), undone: int | None = None) -> None:
        self.watched_programs = watched_programs  # Those that a rules file names.
        self.alternatives = Alternatives(undone)
        self.effects = Effects()
        self.file_names: dict[str, str] = {}  # By content, for the files that have been read.
        self.running: list[object] = []  # The scripts and tasks that are being followed.
        self.steps = 0  # Taken inside them.
        self.step_limit = 0
        self.listings: list[list[Target]] = []
        self.contents: dict[str, str] = {}  # Files that the call has written, by path.
        self.added: dict[str, str] = {}  # The lines that its patches add to other files.
        self.published: list[str] = []  # Texts that it posts for others to read.
        self.held: list[list[Effect]] = []  # What showing each captured output would do.
        self.folders: set[str] = set()  # Folders that it has made.
        self.removed: set[str] = set()  # Paths at or below which it has removed something.
        self.temporary: list[str] = []  # Those of them that `mktemp` or the like has made.
        self.widened: dict[str, str] = {}  # Words with an empty variable, and its name.
        self.branches: dict[str, str] = {}  # The branch that it has switched each worktree to.
        self.new_branches: set[str] = set()
        self.new_tables: set[str] = set()  # Those that its SQL has made, which it may drop again.
        self.has_new_remote = False
        self.stash_is_applied = False
        self.may_have_conflicts = False
        self.has_background = False
        # A folder or variable had several possible values, and only one of them was followed.
        self.is_ambiguous = False
        self.traps: list[tuple[Shell, str, str]] = []
        self.depth = 0
        self.notes: list[str] = []

    def step(self) -> None:
        """Scripts can loop and fan out without end, and must not use up the call's time."""
        deadline.check()
        if self.running:
            self.steps += 1
            if self.steps > self.step_limit:
                raise ShellLimitError("it does too much")

    def descend(self) -> None:
        """Count a program that another one runs."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise ShellLimitError(f"the command is nested more than {MAX_DEPTH} levels deep")

    def may_have_removed(self, path: str) -> bool:
        while path not in self.removed:
            path, name = os.path.split(path)
            if not name:
                return False
        return True

    def listing(self, targets: list[Target]) -> str:
        """One word that stands for many paths."""
        self.listings.append(targets)
        return f"{LISTING}{len(self.listings) - 1}{LISTING}"

    def output_since(self, start: int) -> list[FileEffect | Reveal]:
        """The effects since `start` that may put a secret into the output."""
        return [
            effect
            for effect in self.effects[start:]
            if (isinstance(effect, Reveal) and effect.is_shown and not effect.sink)
            or (isinstance(effect, FileEffect) and effect.action in _PRINTS and not effect.sink)
        ]

    def unseen_since(self, start: int) -> None:
        """Nobody sees the output since `start`, unless it has gone into a file as well."""
        files = [effect for effect in self.effects[start:] if isinstance(effect, FileEffect)]
        written = [e.target.path for e in files if e.action in _WRITES]
        if sink := next((path for path in written if path != os.devnull), ""):
            self.send_since(start, sink)
        else:
            _hide(self.output_since(start))

    def send_since(self, start: int, path: str) -> None:
        """The output since `start` goes into a file."""
        for effect in self.output_since(start):
            effect.sink = path

    def hold(self, effects: list[Effect]) -> str:
        """A word that stands for a value which may be secret. Showing it has these effects."""
        self.held.append(effects)
        return f"{UNKNOWN}{HELD}{len(self.held) - 1}{HELD}"

    def capture_since(self, start: int) -> str:
        """The output since `start` becomes a value. Returns its word, if it may be secret."""
        if not (effects := self.output_since(start)):
            return ""
        from copy import copy

        word = self.hold([copy(effect) for effect in effects])
        _hide(effects)
        return word

    def show(self, text: str, *, only_certain: bool = False) -> None:
        """The values in a text are printed."""
        if HELD not in text:
            return
        from copy import copy

        for index in dict.fromkeys(text.split(HELD)[1::2]):
            if index.isdecimal() and int(index[:9]) < len(self.held):
                effects = self.held[int(index)]
                self.effects.extend(
                    copy(e) for e in effects if getattr(e, "is_certain", True) or not only_certain
                )


def _hide(effects: list[FileEffect | Reveal]) -> None:
    for effect in effects:
        if isinstance(effect, Reveal):
            effect.is_shown = False
        else:
            effect.action = "use"


class Shell:
    """One shell process. `succeeded` is the last exit status, or None if it cannot be known."""

    def __init__(self, trace: Trace, cwd: str) -> None:
        self.trace = trace
        self.cwd = cwd
        self.cwd_if_cd_failed: str | None = None
        self.folder_stack: list[str] = []
        self.variables: dict[str, list[str]] = {}
        self.functions: dict[str, Script] = {}
        self.arguments: list[str] = []
        self.options: frozenset[str] = frozenset()
        self.succeeded: bool | None = None
        self.expected: bool | None = None  # The same, if guessed variables hold what they seem to.
        self.halted = ""  # exit, return, break or continue, once it is certain to have run.
        self.early_exits = 0  # How many of the last three may have run.
        self.guessed: frozenset[str] = frozenset()  # Set in a branch that may not have run.
        self.has_guessed = False  # Whether the present command has used one of these.
        self.unset_names: tuple[str, ...] = ()  # Those that the last test found to be unset.
        self.locals: dict[str, list[str] | None] | None = None  # What a function must restore.
        self.may_have_unseen_variables = False
        self.sourced: tuple[str, ...] = ()
        self.environment: Mapping[str, str] | None = os.environ  # None if it cannot be seen.
        # In a container: the host folder behind each of its mount points.
        self.mounts: dict[str, str] | None = None

    def fork(self) -> Shell:
        child = Shell(self.trace, self.cwd)
        vars(child).update(vars(self))
        child.variables = self.variables.copy()
        child.functions = self.functions.copy()
        child.folder_stack = self.folder_stack.copy()
        child.halted, child.locals = "", None
        return child

    @property
    def home(self) -> str:
        return self.value("HOME") or os.path.expanduser("~")

    def lookup(self, name: str) -> list[str] | None:
        """A variable's elements, or None if it is not set."""
        if name in self.variables:
            return self.variables[name]
        if name in ("@", "*"):
            return self.arguments
        if name.isdecimal() and name != "0" and len(name) < 9:
            return self.arguments[int(name) - 1 : int(name)] or None
        if name == "#":
            return [str(len(self.arguments)) if is_known("".join(self.arguments)) else CHECKED]
        if name == "PWD":
            return [self.cwd]
        if effects := secret_in(self, name):
            return [self.trace.hold(effects)]
        if name in os.environ and name not in ("OLDPWD", "_"):
            return [os.environ[name]]
        if name == "TMPDIR":
            return ["/tmp"]
        if name in _SET_BY_THE_SHELL or name in _ALWAYS_SET or not name.isidentifier():
            return [CHECKED]
        return [UNKNOWN] if self.may_have_unseen_variables else None

    def value(self, name: str) -> str:
        return " ".join(self.lookup(name) or ())

    def path(self, word: str) -> str:
        """The absolute form of a word that names one path."""
        targets = resolve(self, word, expand=False)
        return targets[0].path if targets else UNKNOWN

    def touch(self, action: str, *words: str, excluded: Sequence[str] = ()) -> None:
        """Record a file effect on each path that the words name."""
        for word in words if len(words) < _MANY_WORDS else self._representatives(words):
            deadline.check()
            for target in resolve(self, word, removing=action in ("delete", "unlink")):
                self.trace.effects.append(FileEffect(action, target, excluded))
                if action in REMOVALS:
                    self.trace.removed.add(target.path)

    def make_temporary(self, folder: str | None, name: str) -> str:
        """A path that nothing had before, as `mktemp` gives."""
        folder = folder or self.value("TMPDIR") or "/tmp"
        path = os.path.join(folder, f"{name}{len(self.trace.folders)}")
        self.trace.folders.add(self.path(path))
        self.trace.temporary.append(self.path(path))
        self.touch("create", path)
        return path

    def _representatives(self, words: Sequence[str]) -> list[str]:
        """Of very many names, those that exist and one other for each folder and type."""
        present, absent = [], {}
        for word in dict.fromkeys(words):
            path = os.path.join(self.cwd, word)
            if has_glob(word) or "\0" in word or os.access(path, os.F_OK):
                present.append(word)
            else:
                folder, _, name = word.rpartition("/")
                absent[folder, name.partition(".")[2]] = word
        return [*present, *absent.values()]

    def write(self, word: str, content: str, action: str = "write") -> None:
        self.touch(action, word)
        path = self.path(word)
        if path != os.devnull:
            before = self.trace.contents.get(path, "") if action == "append" else ""
            if action == "append" and path not in self.trace.contents and path.endswith(".sh"):
                before = self.code_in(path).removesuffix(UNKNOWN)
            self.trace.contents[path] = before + content

    def content(self, word: str, suffixes: tuple[str, ...] = (".sql", ".cql", ".sh")) -> str:
        """What a file holds, if the call itself wrote it or one of `suffixes` shows it is code."""
        if word == "/dev/null":
            return ""
        if word.endswith(suffixes):
            return self.code_in(word)
        return self.trace.contents.get(self.path(word), UNKNOWN) if self.trace.contents else UNKNOWN

    def publish(self, texts: Sequence[str]) -> None:
        """Post texts for others to read."""
        self.trace.published += texts
        self.trace.show(" ".join(texts), only_certain=True)

    def code_in(self, word: str) -> str:
        """The text of a file that is about to be run, or UNKNOWN."""
        from .scripts import read_script

        path = self.path(word)
        if path in self.trace.contents:
            return self.trace.contents[path]
        text = read_script(path, self.trace.notes)
        if text not in ("", UNKNOWN):
            self.trace.file_names[text] = path
        return text

    def record(self, rule: str, subject: str) -> None:
        self.trace.effects.append(Operation(rule, subject))


class Call:
    """A handler sets `hides_input` when the program shows nothing of what it reads."""

    __slots__ = ("args", "hides_input", "name", "shell", "start", "stdin")

    def __init__(self, shell: Shell, name: str, args: list[str], stdin: str | None) -> None:
        self.shell = shell
        self.name = name
        self.args = args
        self.stdin = stdin
        self.hides_input = False
        self.start = len(shell.trace.effects)  # Where the effects of its pipeline begin.

    def record(self, rule: str) -> None:
        """Record that this call is what `rule` is about."""
        self.shell.record(rule, " ".join([self.name, *self.args[:12]]))

    def code_in(self, files: list[str]) -> str:
        """The code of an interpreter that reads these files, or else its standard input."""
        if files[:1] in ([], ["-"], ["/dev/stdin"]):
            return self.text_of([])
        return self.shell.code_in(files[0])

    def text_of(self, files: list[str]) -> str:
        """What a filter with these operands takes in."""
        stdin = UNKNOWN if self.stdin is None else self.stdin
        parts = [stdin if f in ("-", "/dev/stdin") else self.shell.content(f) for f in files]
        return "".join(parts) if files else stdin
