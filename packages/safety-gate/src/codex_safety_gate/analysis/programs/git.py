"""Git: what each subcommand pushes, discards, saves or prints."""

from __future__ import annotations

import os

from ..._hookline.core import deadline
from ..._hookline.core.project import find_project, is_within
from ..._hookline.core.shell.argv import GIT_VALUED, Options
from ..._hookline.core.text import word_set
from ...git import ask
from ..effects import (
    IGNORED,
    MODIFIED,
    STAGED,
    TRACKED_WORK,
    UNTRACKED,
    Commit,
    DeleteBranches,
    Discard,
    FileEffect,
    Overreach,
    Push,
    Reveal,
    Save,
    Selection,
    Target,
    Unstash,
)
from ..interpreter import run_text
from ..markers import CHANGES, CHECKED, COMMITTED, UNKNOWN, is_known
from ..paths import has_glob, matcher, matches, relpath, resolve
from ..registry import run_program
from ..state import Call, Shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from ..registry import Handler


def _top(shell: Shell) -> str:
    """The root of the worktree. A folder that is not there yet is taken to be a new one."""
    return find_project(shell.cwd).root if os.path.isdir(shell.cwd) else shell.cwd


def _current_branch(shell: Shell) -> str:
    if branch := shell.trace.branches.get(_top(shell)):
        return branch
    return (find_project(shell.cwd).branch if os.path.isdir(shell.cwd) else None) or UNKNOWN


def _pathspecs(shell: Shell, words: list[str]) -> list[Target]:
    """Unlike the shell's, git's `*` crosses folders."""
    excluded = [_without_magic(word) for word in words if _is_exclusion(word)]
    included = [word for word in words if not _is_exclusion(word)] or ["."]
    targets = []
    for word in included:
        deadline.check()
        base = _top(shell) if word.startswith((":/", ":(top")) else shell.cwd
        word = _without_magic(word) or "."
        if is_known(word) and (excluded or has_glob(word)):
            targets.append(Target(base, _selection(base, word, excluded)))
        else:
            targets += resolve(shell, word if base == shell.cwd else os.path.join(base, word))
    return targets


def _is_exclusion(word: str) -> bool:
    return word.startswith((":!", ":^", ":(exclude"))


def _without_magic(word: str) -> str:
    if word.startswith(":("):
        return word.partition(")")[2]
    return word[2:] if word[:2] in (":/", ":!", ":^") else word


def _selection(base: str, included: str, excluded: list[str]) -> Selection:
    def covering(word: str) -> Callable[[str], object]:
        pattern = os.path.normpath(os.path.join(base, word))
        itself, below = matcher(pattern), matcher(os.path.join(pattern, "*"))
        return lambda path: itself(path) or below(path)

    is_included, exclusions = covering(included), [covering(word) for word in excluded]

    def accepts(path: str, state: str) -> bool:
        if not is_included(path) or any(is_excluded(path) for is_excluded in exclusions):
            return False
        return not os.path.isdir(path)

    return Selection(accepts, [os.path.basename(included)])


def _push(call: Call) -> None:
    options = Options(call.args, "-o --push-option --repo --receive-pack --exec")
    if options.has("-n --dry-run"):
        return
    if options.has("--mirror") or (options.has("--prune") and "*" in "".join(options.operands)):
        call.record("mirror-push")
    mode = "lease" if options.has("--force-with-lease") else "plain"
    mode = "force" if options.has("-f --force") else mode
    mode = "delete" if options.has("-d --delete") else mode
    shell, refspecs = call.shell, options.operands[1:]
    current = _current_branch(shell)
    if options.has("--all --branches") or shell.value("git push.default") == "matching":
        refspecs = refspecs or ["*"]
    elif not refspecs and options.has("--tags"):
        refspecs = ["refs/tags/*"]
    if not refspecs:
        shell.trace.effects.append(Push(shell.cwd, mode, None, current))
    for refspec in refspecs[2:] if refspecs[:1] == ["tag"] else refspecs:
        source, colon, destination = refspec.lstrip("+").partition(":")
        how = "force" if refspec[:1] == "+" else "delete" if destination and not source else mode
        branch = (destination or source or "*" * len(colon)).removeprefix("refs/")
        branch = current if branch in ("HEAD", "@") else branch.removeprefix("heads/")
        shell.trace.effects.append(Push(shell.cwd, how, branch, current, source))


def _subtree(call: Call) -> None:
    operands = Options(call.args, "-P --prefix").operands
    if operands[:1] == ["push"]:
        _push(Call(call.shell, call.name, operands[1:], None))


def _branch(call: Call) -> str | None:
    options = Options(call.args, "-u --format --sort --contains --points-at")
    trace, names = call.shell.trace, options.operands
    is_forced = options.has("-D") or (options.has("-d --delete") and options.has("-f --force"))
    if is_forced and not options.has("-r --remotes"):
        _delete(call, names)
    elif options.has("-m -M -C --move") and names:
        if options.has("-M -C -f --force") and names[-1] != _current_branch(call.shell):
            trace.effects.append(DeleteBranches(call.shell.cwd, names[-1:], is_overwrite=True))
        if len(names) == 1 and not options.has("-C"):
            trace.branches[_top(call.shell)] = names[0]
    elif options.has("-f --force") and names:
        _move_branch(call, names[0], "".join(names[1:2]))
    elif options.has("--show-current"):
        return _current_branch(call.shell) + "\n"
    elif options.has("--merged"):
        return ""  # Whatever is done to these loses no commit.
    elif not options.found:
        trace.new_branches.update(names[:1])
    return None


def _move_branch(call: Call, name: str, start: str) -> None:
    """Point a branch elsewhere. For the current one that is a reset, which is allowed."""
    shell = call.shell
    if name not in shell.trace.new_branches and name != _current_branch(shell):
        kept = start or _current_branch(shell)
        shell.trace.effects.append(DeleteBranches(shell.cwd, [name], is_overwrite=True, kept=kept))


def _delete(call: Call, names: list[str]) -> None:
    trace = call.shell.trace
    if older := [name for name in names if name not in trace.new_branches]:
        trace.effects.append(DeleteBranches(call.shell.cwd, older))


def _update_ref(call: Call) -> None:
    options = Options(call.args, "-m")
    ref = "".join(options.operands[:1])
    if options.has("-d") and ref == "refs/stash":
        call.record("git-drop-stash")
    elif options.has("-d") and ref == "HEAD":
        call.record("git-rewrite-history")
    elif options.has("-d") and ref.startswith("refs/heads/"):
        _delete(call, [ref.removeprefix("refs/heads/")])


def _expire(call: Call) -> None:
    options = Options(call.args)
    if options.has("-n --dry-run"):
        return
    settings = [call.shell.value(f"git gc.{name}expire") for name in ("prune", "reflog")]
    prunes_now = bool({"now", "all"} & {options.value("--prune"), *settings})
    expires_reflog = call.name == "git reflog" and call.args[:1] in (["expire"], ["delete"])
    if expires_reflog or call.name == "git prune" or prunes_now:
        call.record("git-expire-history")


def _rewrite(call: Call) -> None:
    if not Options(call.args).has("--analyze --dry-run --help -h --version"):
        call.record("git-rewrite-history")


def _rebase(call: Call) -> None:
    for text in Options(call.args, "-x --exec").values("-x --exec"):
        run_text(call.shell.fork(), text)


def _bisect(call: Call) -> None:
    if call.args[:1] == ["run"]:
        run_program(call.shell, call.args[1:], None)


def _clone(call: Call) -> None:
    operands = Options(call.args, "-b -o -c --branch --depth --filter --origin").operands
    if operands:
        name = operands[1:] or [os.path.basename(operands[0].rstrip("/")).removesuffix(".git")]
        call.shell.trace.folders.add(call.shell.path(name[0]))
        call.shell.touch("mkdir", name[0])


_NEW_BRANCH = "-b -B -c -C --orphan --create --force-create"


def _discard_all(call: Call) -> None:
    call.shell.trace.effects.append(Discard("git-discard", Target(_top(call.shell)), TRACKED_WORK))


def _discard(call: Call, words: list[str], states: Sequence[str], revision: str = "") -> None:
    for target in _pathspecs(call.shell, words):
        call.shell.trace.effects.append(Discard("git-discard", target, states, revision))


def _reset(call: Call) -> None:
    options = Options(call.args)
    if options.has("--hard") or (options.has("--reset") and options.has("-u")):
        _discard_all(call)
    elif call.name == "git reset" and options.has("--merge") and not _is_merging(call.shell):
        _discard(call, [":/"], [STAGED])


def _is_merging(shell: Shell) -> bool:
    if shell.trace.may_have_conflicts or not is_known(shell.cwd):
        return True
    return bool(ask(shell.cwd, "ls-files", "--unmerged", ":/"))


def _with_listed_paths(shell: Shell, args: list[str]) -> list[str]:
    """Put the paths of `--pathspec-from-file` in its place. Unknown ones stand for all."""
    option = "--pathspec-from-file"
    if not any(arg.startswith(option) for arg in args):
        return args
    name = Options(args, option).value(option) or "-"
    text = UNKNOWN if name == "-" else shell.code_in(name)
    paths = list(filter(None, text.split("\n"))) if is_known(text) else ["."]
    others = [arg for arg in args if not arg.startswith("--pathspec-") and arg not in (name, "--")]
    return [*others, "--", *paths]


def _checkout(call: Call) -> None:
    options = Options(call.args, f"{_NEW_BRANCH} --conflict")
    operands, dashes = options.operands, options.before_dashes
    if options.has("-p --patch --conflict") or _picks_a_side(call, options):
        return
    if dashes is not None and operands[dashes:]:
        _discard(call, operands[dashes:], TRACKED_WORK if dashes else [MODIFIED])
        return
    if call.name == "git switch" or options.has(_NEW_BRANCH) or not operands:
        _switch(call, options)
    elif len(operands) > 1 or _may_be_path(call, operands[0]):
        _discard(call, operands[:1], [MODIFIED], revision=operands[0])
        if operands[1:]:
            _discard(call, operands[1:], TRACKED_WORK)
    else:
        _switch(call, options)


def _picks_a_side(call: Call, options: Options) -> bool:
    """Outside a merge, `--ours` and `--theirs` overwrite a file as a plain checkout does."""
    return options.has("--ours --theirs") and _is_merging(call.shell)


def _may_be_path(call: Call, word: str) -> bool:
    if word in (UNKNOWN, CHECKED):
        return False
    is_pattern = has_glob(word) or word[:1] == ":" or not is_known(word)
    return is_pattern or os.path.lexists(call.shell.path(word))


def _switch(call: Call, options: Options) -> None:
    trace = call.shell.trace
    if options.has("-f --force --discard-changes"):
        _discard_all(call)
    if created := options.value(_NEW_BRANCH):
        if options.has("-B -C --force-create"):
            _move_branch(call, created, "".join(options.operands[:1]))
        trace.new_branches.add(created)
    if name := created or "".join(options.operands[:1]):
        is_tracked = options.has("-t --track") and not created
        trace.branches[_top(call.shell)] = name.partition("/")[2] if is_tracked else name


def _restore(call: Call) -> None:
    options = Options(call.args, "-s --source")
    only_index = options.has("-S --staged") and not options.has("-W --worktree")
    if only_index or options.has("-p --patch") or _picks_a_side(call, options):
        return
    if options.operands:
        _discard(call, options.operands, TRACKED_WORK if options.has("-S --staged") else [MODIFIED])


def _checkout_index(call: Call) -> None:
    options = Options(call.args)
    if options.has("-f --force") and not options.has("--prefix"):
        _discard(call, options.operands, [MODIFIED])


def _clean(call: Call) -> None:
    options = Options(call.args, "-e --exclude")
    is_forced = options.has("-f --force") or call.shell.value("git clean.requireforce") == "false"
    if not is_forced or options.has("-n --dry-run -i --interactive"):
        return
    states = [] if options.has("-X") else [UNTRACKED]
    states += [IGNORED] * options.has("-x -X")
    kept = [pattern.strip("!/") for pattern in options.values("-e --exclude")]
    for target in _pathspecs(call.shell, options.operands):
        if kept and not target.selection:
            target = Target(target.path, Selection(_all_but(target.path, kept)))
        call.shell.trace.effects.append(Discard("git-clean", target, states))
        if IGNORED in states and len(options.values("-f --force")) > 1:
            # Only when it is forced twice does git remove the repositories that it meets.
            ignored = Selection(lambda path, state: state == IGNORED and os.path.isdir(path))
            call.shell.trace.effects.append(FileEffect("unlink", Target(target.path, ignored)))
    if IGNORED in states and options.operands and is_known(call.shell.cwd + "".join(call.args)):
        _clean_parents(call, options)


def _clean_parents(call: Call, options: Options) -> None:
    """Asked for one ignored file, git may remove the whole ignored folder around it."""
    shell = call.shell
    flags = [flag for flag in ("-d", "-x", "-X") if options.has(flag)]
    flags += [f"--exclude={pattern}" for pattern in options.values("-e --exclude")]
    answer = ask(shell.cwd, "clean", "-n", *flags, "--", *options.operands) or ""
    named = [shell.path(word) for word in options.operands]
    for line in answer.splitlines():
        folder = shell.path(line.removeprefix("Would remove "))
        if line.endswith("/") and any(path.startswith(folder + os.sep) for path in named):
            shell.trace.effects.append(Overreach(folder, named))
            shell.trace.effects.append(Discard("git-clean", Target(folder), [IGNORED]))


def _all_but(folder: str, patterns: list[str]) -> Callable[[str, str], bool]:
    def accepts(path: str, state: str) -> bool:
        relative = relpath(path, folder)
        names = [relative, *relative.split(os.sep)]
        is_kept = any(matches(name, pattern) for name in names for pattern in patterns)
        return not is_kept and not os.path.isdir(path)

    return accepts


def _rm(call: Call) -> None:
    options = Options(call.args)
    if options.has("--cached -n --dry-run") or not options.operands:
        return
    # Without force, git itself refuses to remove a file that has changes.
    _discard(call, options.operands, TRACKED_WORK if options.has("-f --force") else [])
    for target in _pathspecs(call.shell, options.operands):
        call.shell.trace.effects.append(FileEffect("git-remove", target))


def _mv(call: Call) -> None:
    options = Options(call.args)
    if not options.has("-n --dry-run"):
        call.shell.touch("move", *options.operands[:-1])
        call.shell.touch("write", *options.operands[-1:])


def _apply(call: Call) -> None:
    from .patching import apply_diff

    options = Options(call.args, "-p --directory --exclude --include")
    if not options.has("--check --stat --numstat --summary --cached"):
        apply_diff(call.shell, call.text_of(options.operands), options.has("-R --reverse"))


def _worktree(call: Call) -> None:
    options = Options(call.args, "-b -B --reason")
    verb, *paths = options.operands or [""]
    if verb == "add" and paths:
        folder = call.shell.path(paths[0])
        call.shell.trace.folders.add(folder)
        call.shell.touch("mkdir", folder)
        call.shell.trace.branches[folder] = options.value("-b -B") or paths[-1]
    elif verb == "remove" and options.has("-f --force"):
        for path in paths:
            target, states = Target(call.shell.path(path)), [*TRACKED_WORK, UNTRACKED]
            call.shell.trace.effects.append(Discard("git-remove-worktree", target, states))


def _submodule(call: Call) -> None:
    verb, *rest = Options(call.args, stop=True).operands or [""]
    if verb == "foreach":
        call.shell.cwd = CHECKED
        run_text(call.shell, " ".join(Options(rest, stop=True).operands))
    elif verb in ("deinit", "update") and Options(rest).has("-f --force"):
        folders = Selection(lambda path, state: os.path.lexists(os.path.join(path, ".git")))
        for target in _pathspecs(call.shell, Options(rest).operands):
            only_submodules = Target(target.path, folders)
            call.shell.trace.effects.append(Discard("git-discard", only_submodules, TRACKED_WORK))


def _add(call: Call) -> None:
    options = Options(call.args)
    if options.has("-n --dry-run") or not (options.operands or options.has("-A --all -u --update")):
        return
    effects = call.shell.trace.effects
    only_tracked = options.has("-u --update -p --patch")
    for target in _pathspecs(call.shell, options.operands or [":/"]):
        if not only_tracked:
            action = "force-stage" if options.has("-f --force") else "stage"
            effects.append(FileEffect(action, target))
        if not target.selection and not options.has("-p --patch -N --intent-to-add"):
            effects.append(Save(target.path, [MODIFIED] + [UNTRACKED] * (not only_tracked), STAGED))


def _commit(call: Call) -> None:
    valued = "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer"
    options = Options(call.args, valued)
    if options.has("--dry-run"):
        return
    call.shell.touch("read", *options.values("-F --file"))
    call.shell.publish(options.values("-m --message"))
    states = TRACKED_WORK if options.has("-a --all") or options.operands else [STAGED]
    for word in options.operands or [_top(call.shell)]:
        call.shell.trace.effects.append(Commit(call.shell.path(word), states))


def _credential(call: Call) -> None:
    if "fill" in call.args or "get" in call.args:
        call.shell.trace.effects.append(Reveal(f"{call.name} {call.args[-1]}"))


def _stash(call: Call) -> None:
    options = Options(call.args, "-m --message")
    trace = call.shell.trace
    verb = options.operands[0] if options.operands and options.before_dashes != 0 else "push"
    # Applying a stash and then dropping it is what `pop` does.
    if verb == "clear" or (verb == "drop" and not trace.stash_is_applied):
        call.record("git-drop-stash")
    elif verb in ("pop", "apply"):
        trace.effects.append(Unstash(call.shell.cwd))
    elif verb in ("push", "save") and not options.has("-p --patch -S --staged"):
        states = [MODIFIED] + [STAGED] * (not options.has("-k --keep-index"))
        states += [UNTRACKED] * options.has("-u --include-untracked -a --all")
        paths = [word for word in options.operands if word != verb] if verb == "push" else []
        # This loses no work, but stashing a rules file by name would take its rules away.
        for path in paths:
            trace.effects.append(Discard("git-discard", Target(call.shell.path(path)), []))
        trace.effects.extend(
            [Save(call.shell.path(p), states) for p in paths or [_top(call.shell)]]
        )
    trace.stash_is_applied = verb == "apply"


_SHOW_VALUED = "-S -G -n -L -e -A -B -C --grep --author --since --until --format --diff-filter"
_NO_CONTENT = "--stat --name-only --name-status --numstat --shortstat --quiet -s --no-patch --check"


def _listing(call: Call, words: list[str], states: Sequence[str]) -> str:
    def narrow(target: Target) -> Target:
        within = target.selection

        def accepts(path: str, state: str) -> bool:
            return state in states and (within is None or within.accepts(path, state))

        return Target(target.path, Selection(accepts, within.names if within else ()))

    return call.shell.trace.listing([narrow(t) for t in _pathspecs(call.shell, words)]) + "\n"


def _ls_files(call: Call) -> str:
    options = Options(call.args, "-x --exclude")
    states = [*TRACKED_WORK] if options.has("-m --modified") else [*TRACKED_WORK, "clean"]
    if options.has("-o --others"):
        states = [IGNORED] if options.has("-i --ignored") else [UNTRACKED]
        states += [IGNORED] * (not options.has("--exclude-standard"))
        states += TRACKED_WORK * options.has("-m --modified -c --cached")
    elif options.has("-d --deleted -i --ignored"):
        states = []
    return _listing(call, options.operands, states)


def _status(call: Call) -> str | None:
    if Options(call.args).has("-s --short --porcelain"):
        return _listing(call, [], [*TRACKED_WORK, UNTRACKED])
    return None


def _show(call: Call) -> str | None:
    """`diff`, `show`, `log`, `blame`, `grep` and `cat-file`."""
    options = Options(call.args, _SHOW_VALUED)
    operands = options.operands
    if call.name == "git diff" and options.has("--name-only"):
        dashes = options.before_dashes
        return _listing(call, [] if dashes is None else operands[dashes:], TRACKED_WORK)
    if options.has(_NO_CONTENT) or (call.name == "git log" and not options.has("-p -u --patch")):
        return None
    if call.name == "git grep":
        if options.has("-l -L -c -q"):
            return None
        operands = operands[not options.has("-e") :]
    paths = [word.partition(":")[2] or word for word in operands if word[:2] not in (":!", ":(")]
    call.shell.touch("read", *[path for path in paths if "*" not in os.path.dirname(path)])
    if call.name == "git diff":
        return None if any(".." in word for word in operands) else CHANGES
    return COMMITTED if any(":" in word for word in operands) else None


def _rev_parse(call: Call) -> str | None:
    if "--show-toplevel" in call.args:
        return _top(call.shell) + "\n"
    if call.args in (["--git-dir"], ["--absolute-git-dir"], ["--git-common-dir"]):
        return os.path.join(_top(call.shell), ".git") + "\n"
    if set(call.args) in ({"--abbrev-ref", "HEAD"}, {"--short", "HEAD"}):
        is_name = "--abbrev-ref" in call.args or call.name == "git symbolic-ref"
        return _current_branch(call.shell) + "\n" if is_name else None
    return None


_ON_HISTORY: dict[str, Handler] = {
    **dict.fromkeys(["reflog", "gc", "prune"], _expire),
    **dict.fromkeys(["filter-branch", "filter-repo"], _rewrite),
    "push": _push,
    "subtree": _subtree,
    "branch": _branch,
    "update-ref": _update_ref,
    "rebase": _rebase,
    "bisect": _bisect,
    "clone": _clone,
}
_SUBCOMMANDS: dict[str, Handler] = {
    **_ON_HISTORY,
    "reset": _reset,
    "read-tree": _reset,
    "checkout": _checkout,
    "switch": _checkout,
    "restore": _restore,
    "checkout-index": _checkout_index,
    "clean": _clean,
    "rm": _rm,
    "mv": _mv,
    "apply": _apply,
    "worktree": _worktree,
    "submodule": _submodule,
    "add": _add,
    "stage": _add,
    **dict.fromkeys(["credential", "credential-store", "credential-osxkeychain"], _credential),
    "commit": _commit,
    "stash": _stash,
    **dict.fromkeys(["diff", "show", "log", "blame", "grep", "cat-file"], _show),
    **dict.fromkeys(["rev-parse", "symbolic-ref"], _rev_parse),
    "ls-files": _ls_files,
    "status": _status,
    "archive": lambda call: COMMITTED,
}

# Anything else may be an alias, which costs a question to git.
_HARMLESS = word_set("""
    fetch pull merge cherry-pick revert am init config remote tag describe shortlog help version
    check-ignore check-attr merge-base rev-list ls-remote ls-tree for-each-ref show-ref fsck
    format-patch bundle count-objects notes lfs sparse-checkout range-diff name-rev
    diff-tree diff-index update-index hash-object repack maintenance cherry var rerere
""")
_MERGING = ("merge", "pull", "rebase", "cherry-pick", "revert", "am")
_DECISIVE = ("--hard", "--force", "--delete", "--mirror", "--dry-run", "--discard-changes")


def _git(call: Call) -> str | None:
    options = Options(call.args, GIT_VALUED, stop=True)
    if not options.operands or options.has("--help --version"):
        return None
    name, *args = options.operands
    call.shell.trace.may_have_conflicts |= name in _MERGING
    if name in ("clone", "remote", "push", "worktree"):
        call.shell.trace.has_new_remote |= name in ("clone", "worktree") or any(
            ":" in arg or not is_known(arg) for arg in args
        )
    if args[:1] in (["--help"], ["-h"]) or args[-1:] == ["--help"] or name in _HARMLESS:
        return None
    shell = call.shell.fork()
    for folder in options.values("-C"):
        shell.cwd = shell.path(folder or ".")
    git_dir = options.value("--git-dir") or shell.value("GIT_DIR")
    if tree := options.value("--work-tree") or shell.value("GIT_WORK_TREE"):
        shell.cwd = shell.path(tree)
    elif git_dir and name in _ON_HISTORY:
        shell.cwd = os.path.dirname(shell.path(git_dir))
    for setting in options.values("-c"):
        key, _, value = setting.partition("=")
        shell.variables[f"git {key.lower()}"] = [value]
    inner = Call(shell, f"git {name}", _unabbreviated(_with_listed_paths(shell, args)), call.stdin)
    if name not in _SUBCOMMANDS:
        return _alias(inner, name)
    if shell.trace.running and _is_scratch_repository(shell) and name != "clone":
        return None
    output = _SUBCOMMANDS[name](inner)
    call.hides_input = inner.hides_input
    return output


def _is_scratch_repository(shell: Shell) -> bool:
    """A test script makes one in a temp folder. Without a remote, nothing gets out of it."""
    is_inside = any(is_within(shell.cwd, folder) for folder in shell.trace.temporary)
    return is_inside and not shell.trace.has_new_remote and not find_project(shell.cwd).git_dir


def _unabbreviated(args: list[str]) -> list[str]:
    """Git takes any unambiguous start of a long option for the whole of it."""
    return [
        next((name for name in _DECISIVE if name.startswith(arg)), arg)
        if arg.startswith("--") and len(arg) > 3
        else arg
        for arg in args
    ]


def _alias(call: Call, name: str) -> str | None:
    shell, key = call.shell, f"git alias.{name}"
    if not is_known(shell.cwd + name):
        return None
    if key not in shell.variables:
        shell.variables[key] = [(ask(shell.cwd, "config", "--get", key[4:]) or "").strip()]
    text, shell.variables[key] = shell.variables[key][0], [""]
    shell.arguments = call.args
    if not text:
        return None
    return run_text(shell, f'{text[1:] if text[0] == "!" else "git " + text} "$@"', call.stdin)


HANDLERS = {"git": _git, "git-filter-repo": _rewrite, "bfg": _rewrite}
