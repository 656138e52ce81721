"""The things that a call can do. The policy sees these and never the command's spelling."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

# How git sees a file that is not simply committed.
MODIFIED, STAGED, UNTRACKED, IGNORED = "modified", "staged", "untracked", "ignored"
TRACKED_WORK = (MODIFIED, STAGED)

# Actions of a FileEffect: those that change nothing, and those that take a name from its folder.
READS = ("use", "read", "search", "copy", "upload", "stage", "force-stage")
REMOVALS = ("delete", "unlink", "move", "git-remove")


class Selection:
    """Some of the paths below a folder, as `find` or `git ls-files` picks them.

    The folder is never walked. The policy asks `accepts(path, state)` about the few paths
    that matter. `names` are the patterns to which the command limits itself, if it does.
    """

    __slots__ = ("accepts", "names")

    def __init__(self, accepts: Callable[[str, str], bool], names: Sequence[str] = ()) -> None:
        self.accepts = accepts
        self.names = names


class Target:
    """An absolute path, or a selection below it. An empty variable may have `widened` it."""

    __slots__ = ("path", "selection", "widened")

    def __init__(self, path: str, selection: Selection | None = None, widened: str = "") -> None:
        self.path = path
        self.selection = selection
        self.widened = widened


class Effect:
    origin = ""  # `file:line`, if it comes from a script on disk.


class FileEffect(Effect):
    """Something done to a file or folder.

    use                   hand it to a program that shows nothing of it
    read                  show its content, or put it into the file `sink`
    search, copy, upload  the same, for all that is below it but `excluded`
    stage, force-stage    add it to git
    create, mkdir         make it, unless it exists
    append, write, edit   add to it, replace it, change what is there
    patch                 add it with `apply_patch`
    repatch               update, move or delete it with `apply_patch`
    erase                 empty it
    unlink, delete        remove a file; remove it with all that is below it
    git-remove            remove what git has committed of it
    move                  take it away, to another place
    chmod, chmod-tree     change permissions or the owner
    """

    __slots__ = ("action", "excluded", "sink", "target")

    def __init__(self, action: str, target: Target, excluded: Sequence[str] = ()) -> None:
        self.action = action
        self.target = target
        self.excluded = excluded
        self.sink = ""


class Search(FileEffect):
    """Prints the lines that `finds` accepts, if later `filters` keep them.

    `finds` is None when the pattern is not known. `included` are the names that it is limited to.
    """

    __slots__ = (
        "cwd",
        "filters",
        "finds",
        "included",
        "is_remote",
        "program",
        "skips_hidden",
        "skips_ignored",
    )

    def __init__(self, program: str, target: Target, cwd: str) -> None:
        super().__init__("search", target)
        self.program = program
        self.cwd = cwd
        self.finds: Callable[[str], bool] | None = None
        self.filters: list[Callable[[str], bool]] = []
        self.included: Sequence[str] = ()
        self.is_remote = self.skips_hidden = self.skips_ignored = False

    def label(self, path: str) -> str:
        """What stands before each line that is printed of a file."""
        return "" if path == self.target.path else f".{path.removeprefix(self.cwd)}:"

    def exclusion(self, name: str, is_folder: bool) -> str:
        """The option that leaves a name out."""
        option = {"rg": "-g '!{}'", "ag": "--ignore '{}'"}.get(self.program)
        return (option or ("--exclude-dir='{}'" if is_folder else "--exclude='{}'")).format(name)


class Reveal(Effect):
    """A secret that is in no file is printed, or put into the file `sink`.

    Of a list of variables, `lines` are those with a secret, and `filters` may drop them. It is not
    `is_certain` when there is only a name to go by.
    """

    __slots__ = ("filters", "is_certain", "is_shown", "lines", "rule", "sink", "subject")

    def __init__(
        self,
        subject: str,
        rule: str = "secret-output",
        *,
        lines: Sequence[str] = (),
        is_certain: bool = True,
    ) -> None:
        self.subject = subject
        self.rule = rule
        self.lines = lines
        self.is_certain = is_certain
        self.is_shown = True
        self.sink = ""
        self.filters: list[Callable[[str], bool]] = []


class Overwrite(Effect):
    """A file's whole content goes: another takes its place, or a patch deletes it.

    `source` is that other file, which `is_moved` or else copied.
    """

    __slots__ = ("is_moved", "path", "source")

    def __init__(self, path: str, source: str = "", is_moved: bool = False) -> None:
        self.path = path
        self.source = source
        self.is_moved = is_moved


class Operation(Effect):
    """Something that one rule is about, wherever it happens: a drop, a publish, a wipe.

    `database_file` is set when all of it happens inside that file.
    """

    __slots__ = ("database_file", "rule", "subject")

    def __init__(self, rule: str, subject: str, database_file: str = "") -> None:
        self.database_file = database_file
        self.rule = rule
        self.subject = subject


class Discard(Effect):
    """Git throws away the files in `states`, unless the word was the name of a revision."""

    __slots__ = ("rule", "states", "target", "unless_revision")

    def __init__(
        self, rule: str, target: Target, states: Sequence[str], unless_revision: str = ""
    ) -> None:
        self.rule = rule
        self.target = target
        self.states = states
        self.unless_revision = unless_revision


class Overreach(Effect):
    """`git clean` takes all of `folder`, although the command has `named` only paths inside it."""

    __slots__ = ("folder", "named")

    def __init__(self, folder: str, named: Sequence[str]) -> None:
        self.folder = folder
        self.named = named


class Save(Effect):
    """Git moves files from `states` to `result`. With no result they are safe in a commit."""

    __slots__ = ("path", "result", "states")

    def __init__(self, path: str, states: Sequence[str], result: str = "") -> None:
        self.path = path
        self.states = states
        self.result = result


class Commit(Save):
    """A save that others will get."""

    __slots__ = ()


class Unstash(Effect):
    """What an earlier part of the command had stashed is at risk again."""

    __slots__ = ("folder",)

    def __init__(self, folder: str) -> None:
        self.folder = folder


class Push(Effect):
    """`mode` is plain, lease, force or delete. With no `branch`, git's settings choose.

    `source` is the revision that is sent, if the command names one.
    """

    __slots__ = ("branch", "current", "folder", "mode", "source")

    def __init__(
        self, folder: str, mode: str, branch: str | None, current: str, source: str = ""
    ) -> None:
        self.source = source
        self.folder = folder
        self.mode = mode
        self.branch = branch
        self.current = current


class DeleteBranches(Effect):
    """With `is_overwrite`, another branch takes the name, which may well be free.

    `kept` is the revision that the name then points to.
    """

    __slots__ = ("folder", "is_overwrite", "kept", "names")

    def __init__(
        self, folder: str, names: list[str], is_overwrite: bool = False, kept: str = ""
    ) -> None:
        self.kept = kept
        self.folder = folder
        self.names = names
        self.is_overwrite = is_overwrite


class Run(Effect):
    """A program starts. `is_opaque` when we do not know what it does with its arguments.

    One that `is_local` was named by a path of its own, so its name proves nothing.
    """

    __slots__ = ("argv", "cwd", "is_local", "is_opaque")

    def __init__(self, argv: list[str], cwd: str, is_opaque: bool, is_local: bool = False) -> None:
        self.is_local = is_local
        self.argv = argv
        self.cwd = cwd
        self.is_opaque = is_opaque


class Builtin(Run):
    """A command of PowerShell or cmd that changes no file but those that its effects name."""

    __slots__ = ()
