"""Programs that delete, copy, move and pack files, or change who may use them."""

from __future__ import annotations

import os
import sys

from ..._hookline.core import deadline
from ..._hookline.core.shell.argv import Options
from ..effects import TRACKED_WORK, Discard, FileEffect, Overwrite, Selection, Target
from ..markers import COMMITTED, UNKNOWN, derived, is_known
from ..paths import matches, relpath, resolve
from ..state import Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
_MAX_MERGED = 500
_RSYNC_VALUED = (
    "-e -f -T --rsh --exclude --include --filter --exclude-from --files-from --chmod --chown"
    " --link-dest --backup-dir --log-file --password-file --rsync-path"
)


def _rm(call: Call) -> None:
    options = Options(call.args)
    if not options.has("--help --version"):
        recursive = call.name != "rm" or options.has("-r -R --recursive")
        call.shell.touch("delete" if recursive else "unlink", *options.operands)


def _rmdir(call: Call) -> None:
    """It removes empty folders only, so nothing is lost."""


def _trash(call: Call) -> None:
    call.shell.touch("move", *Options(call.args).operands)


def _erase(call: Call) -> None:
    options = Options(call.args, "-n -s -r --iterations --size --reference")
    grows = (options.value("-s --size") or "").startswith(("+", ">"))
    call.shell.touch("append" if grows else "erase", *options.operands)


def _permissions(call: Call) -> None:
    options = Options(call.args, "-m -x" if call.name == "setfacl" else "")
    # The mode or owner comes first, unless it looked like an option, as `-x` does.
    operands = options.operands
    has_mode = len(operands) > 1 and call.name != "setfacl" and not options.has("--reference")
    has_mode &= not (call.name == "chmod" and options.has("-r -w -x -X -s -t"))
    action = "chmod-tree" if options.has("-R --recursive") else "chmod"
    call.shell.touch(action, *operands[has_mode:])


def _dd(call: Call) -> str | None:
    settings = dict(arg.partition("=")[::2] for arg in call.args)
    sources = [settings["if"]] if "if" in settings else []
    call.shell.touch("read", *sources)
    if "of" not in settings:
        return call.text_of(sources)
    is_blank = settings.get("if") in ("/dev/zero", "/dev/null", "/dev/urandom", "/dev/random")
    call.shell.write(settings["of"], call.text_of(sources), "erase" if is_blank else "write")
    return None


def _crontab(call: Call) -> None:
    options = Options(call.args, "-u")
    # A new table that is wholly known cannot have the old one's jobs in it.
    replaces = not options.has("-l -e") and is_known(call.text_of(options.operands))
    if options.has("-r") or replaces:
        call.record("system")


def _cp(call: Call) -> None:
    """`cp`, `mv`, `install` and `ln`, which place their operands in the same way."""
    shell = call.shell
    options = Options(call.args, "-t -S -m -o -g --target-directory --suffix --mode")
    sources, folder = options.operands, options.value("-t --target-directory")
    if call.name == "install" and options.has("-d"):
        return
    if folder is None and len(sources) < 2:
        if call.name != "ln":
            return
        folder = "."
    destination = folder or sources.pop()
    # `yes | cp -i` answers the question, and `mv -if` does not ask it.
    asks = options.has("-i --interactive") and call.stdin is None and not options.has("-f --force")
    keeps = asks or options.has("-n --no-clobber") or options.value("--update") == "none"
    if call.name == "ln":
        keeps = not options.has("-f --force")
    as_file = options.has("-T") or (call.name == "ln" and options.has("-n"))
    is_folder = not as_file and _is_folder(call, destination)
    if call.name == "mv":
        shell.touch("delete" if destination == "/dev/null" else "move", *sources)
    elif call.name != "ln":
        start = len(shell.trace.effects)
        shell.touch("copy", *sources)
        for effect in shell.trace.effects[start:]:
            if isinstance(effect, FileEffect) and not os.path.isdir(effect.target.path):
                name = os.path.basename(effect.target.path) if is_folder else ""
                effect.sink = shell.path(os.path.join(destination, name))
    for source in sources:
        action = "create" if keeps else "erase" if source == "/dev/null" else "write"
        if folder or is_folder or len(sources) > 1:
            _place_in(call, source, destination, action)
        else:
            shell.write(destination, shell.content(source), action)
        if action == "write" and not options.has("-b --backup"):
            _overwrite(call, source, destination, bool(folder or is_folder or len(sources) > 1))


def _overwrite(call: Call, source: str, destination: str, is_folder: bool) -> None:
    place = call.shell.path(destination)
    for target in resolve(call.shell, source):
        path = os.path.join(place, os.path.basename(target.path)) if is_folder else place
        if not target.selection or not is_folder:
            call.shell.trace.effects.append(Overwrite(path, target.path, call.name == "mv"))


def _is_folder(call: Call, word: str) -> bool:
    path = call.shell.path(word)
    return word.endswith("/") or os.path.isdir(path) or path in call.shell.trace.folders


def _place_in(call: Call, source: str, folder: str, action: str) -> None:
    deadline.check()
    # To the `cp` of macOS, a slash after a folder means its contents.
    endings = ("/.", "/") if (call.name, sys.platform) == ("cp", "darwin") else ("/.",)
    for target in resolve(call.shell, source):
        is_contents = target.selection or source.endswith(endings) or source == "."
        name = UNKNOWN if is_contents else os.path.basename(target.path)
        content = call.shell.trace.contents.get(target.path, UNKNOWN)
        call.shell.write(os.path.join(folder, name), content, action)
        if action == "write" and not target.selection:
            _merge(call, target.path, os.path.join(folder, "" if is_contents else name))


def _merge(call: Call, source: str, destination: str, excluded: Sequence[str] = ()) -> None:
    """Copying a folder onto another replaces the files that both have."""
    pending, budget = [(source, call.shell.path(destination))], _MAX_MERGED
    while pending and (budget := budget - 1):
        origin, place = pending.pop()
        if os.path.isdir(origin) and os.path.isdir(place) and os.access(origin, os.R_OK):
            names = [n for n in os.listdir(origin) if not any(matches(n, e) for e in excluded)]
            pending += [(os.path.join(origin, n), os.path.join(place, n)) for n in names]
        elif os.path.isfile(place) and os.path.isfile(origin) and origin != source:
            call.shell.touch("write", place)
            if call.name == "cp":
                call.shell.trace.effects.append(Overwrite(place, origin))


def _is_remote(word: str) -> bool:
    return ":" in word.partition("/")[0][2:]


def _transfer(call: Call) -> None:
    """`rsync` and `scp`."""
    is_rsync = call.name == "rsync"
    options = Options(call.args, _RSYNC_VALUED if is_rsync else "-i -P -o -F -J -c -l -S")
    if len(options.operands) < 2 or (is_rsync and options.has("-n --dry-run --list-only")):
        return
    *sources, destination = options.operands
    excluded = options.values("--exclude")
    if options.has("--exclude-from --files-from --filter -f"):
        excluded = [*excluded, ".env*"]
    local = [source for source in sources if not _is_remote(source)]
    call.shell.touch("upload" if _is_remote(destination) else "copy", *local, excluded=excluded)
    if options.has("--remove-source-files"):
        call.shell.touch("move", *local)
    deletes = any(name.startswith("--del") for name in options.found)
    if _is_remote(destination):
        if deletes and not destination.partition(":")[2].startswith("/tmp/"):
            call.shell.record("delete-outside", destination)
        return
    for source in sources:
        name = "" if source.endswith(("/", "/.")) or source == "." else os.path.basename(source)
        place = os.path.join(destination, name) if _is_folder(call, destination) else destination
        if deletes:
            _delete_extras(call, call.shell.path(source), call.shell.path(place), excluded)
        call.shell.touch("write", place if name else os.path.join(place, UNKNOWN))
        if not options.has("--ignore-existing"):
            _merge(call, call.shell.path(source), place, [one.strip("/") for one in excluded])


def _delete_extras(call: Call, source: str, destination: str, excluded: list[str]) -> None:
    def accepts(path: str, state: str) -> bool:
        relative = relpath(path, destination)
        names = relative.split(os.sep)
        if any(matches(name, pattern.strip("/")) for name in names for pattern in excluded):
            return False
        return not os.path.lexists(os.path.join(source, relative))

    call.shell.trace.effects.append(FileEffect("unlink", Target(destination, Selection(accepts))))


def _tee(call: Call) -> str:
    options = Options(call.args)
    text = call.text_of([])
    for word in options.operands:
        call.shell.write(word, text, "append" if options.has("-a --append") else "write")
    return text


def _touch(call: Call) -> None:
    call.shell.touch("create", *Options(call.args, "-d -t -r --date --reference").operands)


def _tar(call: Call) -> str | None:
    args = call.args
    if args and args[0][:1] != "-":
        args = ["-" + args[0].replace("f", "") + "f" * ("f" in args[0]), *args[1:]]
    options = Options(args, "-f -C -T -X -I --file --directory --exclude --transform")
    archive = options.value("-f --file") or "-"
    inside = call.shell.fork()
    inside.cwd = inside.path(options.value("-C --directory") or ".")
    if options.has("-c -r -u --create --append --update"):
        excluded = options.values("--exclude")
        if options.has("-X --exclude-from --exclude-vcs-ignores"):
            excluded = [*excluded, ".env*"]
        action = "upload" if archive == "-" else "copy"
        inside.touch(action, *options.operands, excluded=excluded)
        call.shell.touch("write", archive)
        if options.has("--remove-files"):
            inside.touch("move", *options.operands)
    elif options.has("-x --extract") and call.stdin == COMMITTED:
        call.shell.trace.effects.append(Discard("git-discard", Target(inside.cwd), TRACKED_WORK))
    elif options.has("-x --extract") and not options.has("-O --to-stdout"):
        inside.touch("write", *options.operands or [os.path.join(".", UNKNOWN)])
    return derived(call.text_of([archive]))


def _zip(call: Call) -> None:
    args = call.args[1:] if call.name == "7z" else call.args
    if call.name == "7z" and call.args[:1] != ["a"]:
        return
    end = next((i for i, arg in enumerate(args) if arg in ("-x", "--exclude")), len(args))
    operands = Options(args[:end], "-P").operands
    call.shell.touch("append", *operands[:1])
    call.shell.touch("copy", *operands[1:], excluded=args[end + 1 :])


def _unzip(call: Call) -> None:
    options = Options(call.args, "-d -P")
    if options.has("-o"):
        folder = options.value("-d") or "."
        members = options.operands[1:] or [UNKNOWN]
        call.shell.touch("write", *[os.path.join(folder, member) for member in members])


HANDLERS = {
    **dict.fromkeys(["rm", "unlink", "srm", "rimraf", "del-cli"], _rm),
    **dict.fromkeys(["trash", "trash-put"], _trash),
    **dict.fromkeys(["shred", "truncate"], _erase),
    **dict.fromkeys(["chmod", "chown", "chgrp", "setfacl", "chattr"], _permissions),
    "rmdir": _rmdir,
    "dd": _dd,
    "crontab": _crontab,
    **dict.fromkeys(["cp", "mv", "install", "ln"], _cp),
    **dict.fromkeys(["rsync", "scp"], _transfer),
    **dict.fromkeys(["tee", "sponge"], _tee),
    **dict.fromkeys(["tar", "bsdtar"], _tar),
    **dict.fromkeys(["zip", "7z"], _zip),
    "touch": _touch,
    "unzip": _unzip,
}
