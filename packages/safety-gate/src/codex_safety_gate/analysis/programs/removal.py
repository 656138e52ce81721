"""Programs that delete or empty files, or change who may use them."""

from __future__ import annotations

from ..call import Call, Options
from ..markers import is_known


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
    if not (options.value("-s --size") or "").startswith(("+", ">")):
        call.shell.touch("erase", *options.operands)


def _permissions(call: Call) -> None:
    options = Options(call.args, "-m -x" if call.name == "setfacl" else "")
    # The mode or owner comes first, unless it looked like an option, as `-x` does.
    operands = options.operands
    has_mode = len(operands) > 1 and call.name != "setfacl" and not options.has("--reference")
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
        call.operate("system")


HANDLERS = {
    **dict.fromkeys(["rm", "unlink", "srm", "rimraf", "del-cli", "remove-item"], _rm),
    **dict.fromkeys(["trash", "trash-put"], _trash),
    **dict.fromkeys(["shred", "truncate"], _erase),
    **dict.fromkeys(["chmod", "chown", "chgrp", "setfacl", "chattr"], _permissions),
    "rmdir": _rmdir,
    "dd": _dd,
    "crontab": _crontab,
}
