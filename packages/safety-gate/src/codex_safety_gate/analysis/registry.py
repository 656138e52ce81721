"""Finds what is known about a program. A module is imported when a command first needs it."""

from __future__ import annotations

from .._hookline.core import deadline
from ..wordlists import word_set
from .call import Call
from .effects import Run
from .markers import DOWNLOAD, UNKNOWN, derived, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .state import Shell

    # Records the call's effects, and returns its output if that can be known.
    Handler = Callable[[Call], str | None]

# Each module has a `HANDLERS` dictionary with these names.
MODULES = {
    "programs.builtins": (
        "cd pushd popd pwd echo printf read mapfile readarray set shift unset eval source . trap"
        " printenv test [ true : false dirname basename realpath readlink mktemp mkdir"
    ),
    "programs.wrappers": (
        "sh bash zsh dash ksh ash fish sudo doas su runuser env command builtin exec nohup time"
        " timeout gtimeout nice ionice chrt taskset stdbuf setsid unbuffer caffeinate flock watch"
        " strace ltrace busybox chronic xvfb-run script xargs parallel hyperfine entr npx pnpx bunx"
        " uvx dotenv cross-env concurrently nix-shell ssh sshpass tmux screen pkexec"
        " fakeroot noglob chroot systemd-run nsenter unshare firejail bwrap proxychains torsocks"
        " faketime valgrind cpulimit gosu su-exec tini rlwrap arch wsl retry shx"
    ),
    "programs.removal": (
        "rm unlink rmdir shred srm rimraf del-cli trash trash-put truncate chmod chown chgrp"
        " setfacl chattr dd remove-item crontab"
    ),
    "programs.copying": "cp mv install ln rsync scp tee sponge touch tar bsdtar zip 7z unzip",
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
_SUFFIXES = (".exe", ".cmd")


def program_name(word: str) -> str:
    name = word.rpartition("/")[2].lower()
    if name.endswith(_SUFFIXES):
        name = name[:-4]
    return name.rstrip("0123456789.") if name.startswith(("python", "pypy", "pip3")) else name


def is_worth_checking(word: str) -> bool:
    name = program_name(word.strip("'\"\\"))
    if name in _MODULE_OF:
        return name not in ("echo", "printf")
    from .tools import is_listed

    return name == "export" or is_listed(name)


def run_program(shell: Shell, argv: list[str], stdin: str | None, start: int | None = None) -> str:
    """Record a program's effects and return its output. Its pipeline began at effect `start`."""
    if not argv:
        return ""
    trace = shell.trace
    deadline.check()
    start = len(trace.effects) if start is None else start
    call = Call(shell, program_name(argv[0]), argv[1:], stdin)
    handler = _handler(call.name)
    trace.effects.append(Run([call.name, *call.args], shell.cwd, handler is None))
    if argv[0].startswith(DOWNLOAD) and "/" not in argv[0]:
        shell.operate("run-download", "the output of a download")
    if "/" in argv[0] and (script := shell.content(argv[0])) != UNKNOWN:
        from .programs.wrappers import run_file

        return run_file(call, script)
    if handler is None:
        from . import tools

        handler = tools.handle
    trace.descend()
    output = None if call.args[:1] == ["--help"] else handler(call)
    trace.depth -= 1
    if call.is_blind:
        trace.unseen_since(start)
    return derived(stdin) if output is None else output


def _handler(name: str) -> Handler | None:
    if name in _HARMLESS or not is_known(name):
        return _do_nothing
    if (module := _MODULE_OF.get(name)) is None:
        return None
    handlers: dict[str, Handler] = __import__(module, globals(), None, ["HANDLERS"], 1).HANDLERS
    return handlers[name]


def _do_nothing(call: Call) -> None:
    return None
