"""Which of the project's paths a call may change.

A program counts as harmless only if it is listed here. Any other may change anything.
"""

from __future__ import annotations

import os

from .._hookline.core.project import Project, is_within
from .._hookline.core.shell.argv import GIT_VALUED, Options
from .._hookline.core.spelling import folded, real_path
from .._hookline.core.text import word_set
from ..analysis import effects
from ..analysis.markers import is_known
from ..analysis.paths import has_glob
from ..policy import names
from ..policy.places import Places, is_harmless_device

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..policy.context import PolicyContext

# Traits of a call.
OPAQUE = "opaque"  # It runs something whose effects are not known.
DETACHES = "detaches"  # It starts something that outlives it.
IMPORTS = "imports"  # It brings in files that it did not make, as `git stash pop` does.
KEEPS = "keeps"  # What it takes away it keeps, as `git stash` does.

EVERYTHING = ""

# These change no file, or only those that their effects name.
_TRANSPARENT = word_set("""
    cd pushd popd pwd echo printf read set shift unset export printenv test [ true : false exit
    return break continue wait sleep date which type whereis stat du df uname whoami id hostname
    seq ps lsof hash dirname basename realpath readlink ls cat tac nl head tail od hexdump strings
    cut paste join comm column fold rev tr diff cmp file wc md5sum sha1sum sha256sum sha512sum
    shasum cksum grep egrep fgrep jq nproc
    rm unlink tee touch mkdir chmod truncate apply_patch applypatch
""")
# The same, unless given one of these options.
_UNLESS = {
    **dict.fromkeys(["cp", "mv", "ln"], ("-b", "-S", "--b", "--su", "--parents", "--exchange")),
    "rg": ("--pre", "--hostname-bin"),
    "sort": ("-o", "--o", "--compress-program"),
    "tree": ("-o",),
    "find": ("-fprint", "-fls", "-ok"),
    "fd": ("-x", "-X", "--exec"),
}
# These only run the command in their arguments, which is judged in its turn.
_WRAPPERS = "env command builtin exec time timeout nice stdbuf sudo xargs rtk sh bash zsh dash"
_DETACHING = ("nohup", "setsid", "disown", "tmux", "screen", "at")
_GIT_KEEPS_FILES = """
    status diff log show blame grep ls-files ls-tree ls-remote rev-parse rev-list cat-file describe
    shortlog branch tag remote reflog merge-base for-each-ref show-ref check-ignore check-attr
    name-rev symbolic-ref diff-tree diff-index count-objects version add fetch
"""
_MAX_PATHS = 2000


class Scope:
    """`paths` holds, for the root of each worktree, the paths in it that the call may change."""

    def __init__(self, project: Project, cwd: str, context: PolicyContext | None) -> None:
        self.paths: dict[str, set[str]] = {}
        self.traits: set[str] = set()
        self.is_home_left_out = False
        self.programs = ""
        self._places = context.places if context else Places(project)
        if context:
            self._add_call(context, cwd)
        else:
            self._add_everything([cwd])

    def _add_call(self, context: PolicyContext, cwd: str) -> None:
        trace = context.trace
        runs = [one for one in trace.effects if isinstance(one, effects.Run)]
        # No argument is kept: it may be a secret, and masking it would slow every call.
        self.programs = ", ".join(
            dict.fromkeys(r.argv[0][:40] for r in runs if is_known(r.argv[0]))
        )
        opaque = [
            run
            for index, run in enumerate(runs)
            if not _is_transparent(run, runs[index + 1 : index + 2])
        ]
        if opaque or trace.notes:
            self._add_everything([cwd, *(run.cwd for run in opaque)])
        for effect in trace.effects:
            if isinstance(effect, effects.FileEffect) and effect.action not in effects.READS:
                self._add_effect(context, effect, cwd)
            elif isinstance(effect, effects.Unstash):
                self.traits.add(IMPORTS)
        if trace.has_background or any(run.argv[0] in _DETACHING for run in runs):
            self.traits.add(DETACHES)
        if opaque and all(_git_command(run)[:1] == ["stash"] for run in opaque):
            self.traits.add(KEEPS)

    def _add_everything(self, folders: list[str]) -> None:
        self.traits.add(OPAQUE)
        places = self._places
        for folder in dict.fromkeys([places.project.root, *filter(is_known, folders)]):
            real = real_path(folder)
            if root := places.project.worktree_of(real):
                is_too_wide = is_within(places.home, root)
                self._add(real if is_too_wide else root)

    def _add_effect(self, context: PolicyContext, effect: effects.FileEffect, cwd: str) -> None:
        path, selection, places = effect.target.path, effect.target.selection, self._places
        may_be_another = context.trace.is_ambiguous and not is_harmless_device(path)
        # A variable that looks empty from here may be set in the agent's shell.
        if may_be_another or not os.path.isabs(path) or effect.target.widened:
            self._add_everything([cwd])
            return
        if selection and selection.names and all(map(names.is_rebuilt, selection.names)):
            return
        while not is_known(path) or (has_glob(path) and not os.path.lexists(path)):
            # The name may be meant as it stands, as in `app/[id]/page.tsx`.
            if is_known(path) and not set("*?") & set(path):
                break
            path = os.path.dirname(path)
        link = places.real(path, follow=False)
        is_from_outside = effect.action == "move" and not places.worktree_of(link)
        if is_from_outside and not context.is_new(link):
            self.traits.add(IMPORTS)
        self._add(link)
        if folder := _folder_of_other_spelling(path, link, places.worktree_of(link)):
            self._add(folder)
        if effect.action not in effects.REMOVALS or selection:
            self._add(places.real(path, follow=True))

    def _add(self, path: str) -> None:
        places = self._places
        inside = [root for root in places.worktrees if root != path and is_within(root, path)]
        for root in [*inside, *[one for one in places.worktrees if is_within(path, one)][:1]]:
            wanted = root if root in inside else path
            if is_within(places.home, wanted):
                self.is_home_left_out = True
                continue
            relative = relative_to(root, wanted)
            if ".git" not in relative.split("/"):
                paths = self.paths.setdefault(root, set())
                paths.add(relative if len(paths) < _MAX_PATHS else relative.partition("/")[0])


def _folder_of_other_spelling(typed: str, real: str, root: str | None) -> str:
    """Where a call that spells a name otherwise than the disk may rename it, as `mv src SRC`."""
    found = ""
    while root and typed != real and len(real) > len(root):
        (typed, typed_name), (real, name) = os.path.split(typed), os.path.split(real)
        if typed_name != name and folded(typed_name) == folded(name):
            found = real
    return found


def relative_to(root: str, path: str) -> str:
    """A path as the store spells it: with `/`, and empty for the worktree itself."""
    return path[len(root) :].strip(os.sep).replace(os.sep, "/")


def _is_transparent(run: effects.Run, following: list[effects.Run]) -> bool:
    name, *args = run.argv
    if run.is_local:
        return False
    if name in _TRANSPARENT or isinstance(run, effects.Builtin):
        return True
    if name in _UNLESS:
        return not any(_may_be_option(arg, option) for arg in args for option in _UNLESS[name])
    if name in _WRAPPERS.split():
        text = " ".join(args)
        is_followed = bool(following) and following[0].argv[0] in text
        is_script = name.endswith("sh") and not Options(args).has("-c")
        return is_followed and not is_script and (is_known(text) or name == "xargs")
    if name == "git":
        command = _git_command(run)
        is_listing = command[:2] in (["stash", "list"], ["stash", "show"], ["worktree", "list"])
        is_quiet = bool(command) and command[0] in _GIT_KEEPS_FILES.split()
        return (is_listing or is_quiet) and not any(arg.startswith("--output") for arg in args)
    if name == "sed":
        return _only_edits_lines(args)
    if name == "awk":
        return not any(word in arg for arg in args for word in (">", "|", "system", "-i", "-f"))
    return name == "uniq" and len(Options(args, "-f -s -w").operands) < 2


def _may_be_option(argument: str, option: str) -> bool:
    is_cluster = len(option) == 2 and argument[:1] == "-" != argument[1:2]
    return argument.startswith(option) or (is_cluster and option[1] in argument)


def _git_command(run: effects.Run) -> list[str]:
    return Options(run.argv[1:], GIT_VALUED, stop=True).operands if run.argv[0] == "git" else []


def _only_edits_lines(args: list[str]) -> bool:
    """Whether a `sed` script surely has no `w` or `e`, which write a file and run a command."""
    options = Options(args, "-e -f --expression --file")
    scripts = options.values("-e --expression") or options.operands[:1]
    has_backup = any(arg.startswith(("-i", "--in-place=")) and arg != "-i" for arg in args)
    if options.has("-f --file") or has_backup:
        return False
    return all(_is_plain_sed(script) for script in scripts)


def _is_plain_sed(script: str) -> bool:
    if script[:1] == "s" and len(script) > 3 and script.count(script[1]) == 3:
        script = script.rpartition(script[1])[2]
    return set(script) <= set("0123456789,;$+~pdqg= ")
