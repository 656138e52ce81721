"""Finds what is known about a program. A module is imported when a command first needs it."""

from __future__ import annotations

from importlib import import_module

from .._hookline.core import deadline
from .._hookline.core.shell.argv import LAUNCHERS, WRAPPERS, Wrapped, program_name
from . import word_set
from .effects import Reveal, Run
from .markers import DOWNLOAD, UNKNOWN, derived, is_download, is_known
from .state import Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .state import Shell

    # Records the call's effects, and returns its output if that can be known.
    Handler = Callable[[Call], str | None]

# The others have more jobs than running a command, and are described in `specs`.
PLAIN_WRAPPERS = [*LAUNCHERS, *(name for name, wrapper in WRAPPERS.items() if not wrapper.verbs)]
# Each module has a `HANDLERS` dictionary with these names.
MODULES = {
    "programs.builtins": (
        "cd pushd popd pwd echo printf read mapfile readarray set shift unset eval source . trap"
        " printenv test [ true : false dirname basename realpath readlink mktemp mkdir"
    ),
    "programs.wrappers": (
        "sh bash zsh dash ksh ash fish su runuser watch script parallel hyperfine concurrently"
        f" nix-shell ssh tmux screen {' '.join(PLAIN_WRAPPERS)}"
    ),
    "programs.files": (
        "rm unlink rmdir shred srm rimraf del-cli trash trash-put truncate chmod chown chgrp"
        " setfacl chattr dd remove-item crontab cp mv install ln rsync scp tee sponge touch tar"
        " bsdtar zip 7z unzip"
    ),
    "programs.reading": (
        "cat tac nl head tail less more most bat batcat view od xxd hexdump strings base64 base32"
        " sort uniq cut paste join comm column fold fmt rev expand pr tr diff sdiff colordiff delta"
        " iconv zcat zless xzcat bzcat envsubst pbcopy xclip xsel wl-copy get-content wc cmp file"
        " md5sum sha1sum sha256sum sha512sum shasum cksum md5 vi vim nvim nano emacs ed ex dos2unix"
        " gzip bzip2 xz zstd pygmentize highlight glow pv hd shuf split basenc uuencode gron jless"
        " tomlq mail sendmail"
    ),
    "programs.searching": "grep egrep fgrep zgrep rg ag ack sed gsed awk gawk mawk jq yq sd",
    "programs.listing": "find fd fdfind ls",
    "programs.network": "curl wget http https xh fetch aria2c openssl ssh-keygen",
    "programs.patching": "apply_patch applypatch patch",
    "programs.git": "git git-filter-repo bfg",
    "programs.databases": (
        "psql pgcli mysql mariadb mycli sqlite3 sqlite litecli duckdb sqlcmd clickhouse"
        " clickhouse-client cqlsh cockroach snowsql trino usql sqlplus mongo mongosh redis-cli"
        " valkey-cli keydb-cli cypher-shell pg_dump pg_dumpall mysqldump"
    ),
    "programs.interpreters": "python pypy py node nodejs tsx ts-node deno bun ruby perl php java",
}
_MODULE_OF = {name: module for module, names in MODULES.items() for name in names.split()}

# Programs that take names and text but open nothing. Knowing them saves loading the tables.
_HARMLESS = word_set("""
    exit return break continue wait sleep date which type whereis man stat du df uname whoami id
    hostname seq alias tree ps lsof hash
""")


def is_worth_checking(word: str) -> bool:
    name = program_name(word.strip("'\"\\"))
    if name in _MODULE_OF:
        return name not in ("echo", "printf")
    from .specs import is_listed

    return name == "export" or is_listed(name)


def run_program(shell: Shell, argv: list[str], stdin: str | None, start: int | None = None) -> str:
    """Record a program's effects and return its output. Its pipeline began at effect `start`."""
    if not argv:
        return ""
    trace = shell.trace
    deadline.check()
    start = len(trace.effects) if start is None else start
    before = len(trace.effects)
    call = Call(shell, program_name(argv[0]), argv[1:], stdin)
    call.start, handler = start, _handler(call.name)
    is_local = argv[0].rpartition("/")[0] not in ("", "/bin", "/usr/bin")
    trace.effects.append(Run([call.name, *call.args], shell.cwd, handler is None, is_local))
    if argv[0].startswith(DOWNLOAD) and "/" not in argv[0]:
        shell.record("run-download", "the output of a download")
    if "/" in argv[0] and (script := shell.content(argv[0])) != UNKNOWN:
        return _run_file(call, script)
    if handler is None:
        from . import specs

        handler = specs.handle
    if "xtrace" in shell.options:
        trace.show(" ".join(argv), only_certain=True)
    trace.descend()
    output = None if call.args[:1] == ["--help"] else handler(call)
    trace.depth -= 1
    if call.hides_input:
        trace.unseen_since(start)
    elif stdin is not None and call.name not in _MODULE_OF:
        # A secret is piped to a program such as `docker login` for use, and not for show.
        for effect in trace.effects[start:before]:
            if isinstance(effect, Reveal):
                effect.is_shown = False
    return derived(stdin) if output is None else output


def run_wrapped(call: Call, wrapped: Wrapped) -> str:
    shell = call.shell if call.name in ("command", "builtin") else call.shell.fork()
    shell.cwd = shell.path(wrapped.folder) if wrapped.folder else shell.cwd
    shell.variables |= {name: [value] for name, value in wrapped.variables.items()}
    argv = wrapped.command
    if wrapped.script is not None or (len(argv) == 1 and " " in argv[0]):
        argv = ["sh", "-c", wrapped.script or "".join(argv)]
    return run_program(shell, argv, call.stdin)


def _run_file(call: Call, content: str) -> str:
    """Run a file that an earlier part of the same command wrote."""
    first_line = content.partition("\n")[0].split()
    interpreter = "sh"
    if content.startswith("#!") and not is_download(content):
        is_env = first_line[0].endswith("/env") and len(first_line) > 1
        interpreter = program_name(first_line[1 if is_env else 0])
    return run_program(call.shell, [interpreter, "/dev/stdin", *call.args], content)


def _handler(name: str) -> Handler | None:
    if name in _HARMLESS or not is_known(name):
        return _do_nothing
    if (module := _MODULE_OF.get(name)) is None:
        return None
    handlers: dict[str, Handler] = import_module(f".{module}", __package__).HANDLERS
    return handlers[name]


def _do_nothing(call: Call) -> None:
    return None
