"""Finds what is known about a program. A module is imported when a command first needs it."""

from __future__ import annotations

import re
from importlib import import_module

from .._hookline.core.shell.argv import LAUNCHERS, WRAPPERS, Wrapped, program_name
from .._hookline.core.text import word_set
from .effects import Operation, Reveal, Run
from .environment import print_from_code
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
GNU_ON_MACOS = "grm gcp gmv gln gcat ghead gtail gtee gdd gshred gtruncate gfind gxargs ggrep gtar"
# Each module has a `HANDLERS` dictionary with these names.
MODULES = {
    "programs.builtins": (
        "cd pushd popd pwd echo printf read mapfile readarray set shift unset eval source . trap"
        " exit return break continue getopt getopts let yes"
        " which type hash printenv true : false dirname basename realpath readlink mktemp mkdir"
    ),
    "programs.wrappers": (
        "sh bash zsh dash ksh ash fish su runuser watch script parallel hyperfine concurrently"
        f" nix-shell ssh tmux screen {' '.join(PLAIN_WRAPPERS)}"
    ),
    "programs.files": (
        "rm unlink rmdir shred srm rimraf del-cli trash trash-put truncate chmod chown chgrp"
        " setfacl chattr dd crontab cp mv install ln rsync scp tee sponge touch tar"
        " bsdtar zip 7z unzip"
    ),
    "programs.reading": (
        "cat tac nl head tail less more most bat batcat view od xxd hexdump strings base64 base32"
        " sort uniq cut paste join comm column fold fmt rev expand pr tr diff sdiff colordiff delta"
        " iconv zcat zless xzcat bzcat envsubst pbcopy xclip xsel wl-copy clip wc cmp file"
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
    "programs.packages": (
        "npm pnpm yarn turbo lerna npm-run-all npm-run-all2 run-s run-p composer prisma"
    ),
    "programs.windows": (
        "pwsh powershell cmd robocopy xcopy findstr forfiles icacls takeown certutil diskpart"
    ),
    "programs.macos": f"ditto osascript chflags plutil textutil {GNU_ON_MACOS}",
    "programs.make": "make gmake",
    "programs.just": "just",
    "programs.interpreters": "python pypy py node nodejs tsx ts-node deno bun ruby perl php java",
}
# These do more than the tasks that we read.
_TASK_RUNNERS = ("programs.packages", "programs.make", "programs.just")
_MODULE_OF = {name: module for module, names in MODULES.items() for name in names.split()}

_TAKES_SECRETS = word_set("clip pbcopy xclip xsel wl-copy curl psql mysql ssh")
# Programs that take names and text but open nothing. Knowing them saves loading the tables.
_HARMLESS = word_set("""
    test [ wait sleep date whereis man stat du df uname whoami id
    hostname seq alias tree ps lsof
""")


# Launchers that a tool writes into a project, and that do what the tool does.
_GENERATED = ("gradlew", "mvnw", "configure")
_BY_SUFFIX = {"py": "python", "js": "node", "mjs": "node", "ts": "node", "rb": "ruby", "pl": "perl"}
_BY_SUFFIX |= {"zsh": "zsh", "ps1": "pwsh", "bat": "cmd", "cmd": "cmd"}
_RESETS = ("database-drop", "database-delete-rows", "container-delete")
_ENVIRONMENTS = ("NODE_ENV", "RAILS_ENV", "APP_ENV", "MIX_ENV", "ENV")


def has_handler(name: str) -> bool:
    return name in _MODULE_OF or name in _HARMLESS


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
    trace.step()
    start = len(trace.effects) if start is None else start
    before = len(trace.effects)
    call = Call(shell, program_name(argv[0]), argv[1:], stdin)
    call.start, handler = start, _handler(call.name)
    code = shell.code_in(argv[0]) if "/" in argv[0] and call.name not in _GENERATED else UNKNOWN
    is_opaque = handler is None or code != UNKNOWN or _MODULE_OF.get(call.name) in _TASK_RUNNERS
    is_local = argv[0].rpartition("/")[0] not in ("", "/bin", "/usr/bin")
    trace.effects.append(Run([call.name, *call.args], shell.cwd, is_opaque, is_local))
    if argv[0].startswith(DOWNLOAD) and "/" not in argv[0]:
        shell.record("run-download", "the output of a download")
    _show_secrets(call)
    trace.descend()
    if code != UNKNOWN:
        output: str | None = run_program(shell, [*_interpreter(argv[0], code), *argv], stdin)
    else:
        output = None if call.args[:1] == ["--help"] else (handler or by_spec)(call)
    trace.depth -= 1
    if call.hides_input:
        trace.unseen_since(start)
    elif stdin is not None and (is_opaque or call.name in _TAKES_SECRETS):
        # A secret is piped to a program such as `docker login` for use, and not for show.
        for effect in trace.effects[start:before]:
            if isinstance(effect, Reveal):
                effect.is_shown = False
    if trace.running:
        _spare_test_data(call, before)
    return derived(stdin) if output is None else output


def _show_secrets(call: Call) -> None:
    """A filter prints its input, inline code may print variables, and `set -x` prints all."""
    trace, module = call.shell.trace, _MODULE_OF.get(call.name)
    is_filter = module in ("programs.reading", "programs.searching") or call.name == "tee"
    if is_filter and call.name not in _TAKES_SECRETS:
        trace.show(call.stdin or "")
    elif module == "programs.interpreters":
        for text in [*call.args, call.stdin or ""]:
            print_from_code(call.shell, text)
    if "xtrace" in call.shell.options:
        trace.show(" ".join(call.args), only_certain=True)


def by_spec(call: Call) -> str | None:
    from . import specs

    return specs.handle(call)


def _interpreter(name: str, code: str) -> list[str]:
    """The command that the system would start for a script."""
    if not code.startswith("#!") or is_download(code):
        return [_BY_SUFFIX.get(name.rpartition(".")[2], "sh")]
    words = code[2:200].partition("\n")[0].split() or ["sh"]
    if program_name(words[0]) == "env":
        words = [word for word in words[1:] if word != "-S"] or ["sh"]
    return [program_name(words[0]), *words[1:]]


def _spare_test_data(call: Call, first: int) -> None:
    """A project's scripts may reset the database or containers that are there for its tests."""
    effects = call.shell.trace.effects
    resets = [e for e in effects[first:] if isinstance(e, Operation) and e.rule in _RESETS]
    if not resets:
        return
    words = set(re.split(r"[\W_]", " ".join(a for a in call.args if " " not in a).lower()))
    is_named = not words.isdisjoint(("test", "tests", "e2e")) and not words & {"prod", "production"}
    is_testing = any(call.shell.variables.get(name) == ["test"] for name in _ENVIRONMENTS)
    made = (
        e.argv for e in effects[:first] if isinstance(e, Run) and "create" in " ".join(e.argv[:3])
    )
    is_own = any(argv[-1] == "".join(call.args[-1:]) for argv in made)
    for reset in resets:
        if is_testing or ((is_named or is_own) and reset.origin == effects.origin):
            effects.remove(reset)


def run_wrapped(call: Call, wrapped: Wrapped) -> str:
    shell = call.shell if call.name in ("command", "builtin") else call.shell.fork()
    shell.cwd = shell.path(wrapped.folder) if wrapped.folder else shell.cwd
    shell.variables |= {name: [value] for name, value in wrapped.variables.items()}
    argv = wrapped.command
    if wrapped.script is not None or (len(argv) == 1 and " " in argv[0]):
        argv = ["sh", "-c", wrapped.script or "".join(argv)]
    return run_program(shell, argv, call.stdin)


def _handler(name: str) -> Handler | None:
    if name in _HARMLESS or not is_known(name):
        return _do_nothing
    if (module := _MODULE_OF.get(name)) is None:
        return None
    handlers: dict[str, Handler] = import_module(f".{module}", __package__).HANDLERS
    return handlers[name]


def _do_nothing(call: Call) -> None:
    return None
