"""A command's arguments: its options, and the wrappers that stand in front of it.

Lists of options are strings, split at spaces.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

# Git's own options that take a value: `Options(args, GIT_VALUED, stop=True)` finds the subcommand.
GIT_VALUED = "-C -c --git-dir --work-tree --namespace --config-env"
_MAX_CLUSTER = 40
_MAX_LAUNCHER_WORDS = 100


class Options:
    """Arguments as getopt would see them.

    `valued` are the options that take a value. With `stop`, the first operand ends the options.
    `found` maps each option to its values, which are empty text for a plain flag.
    """

    __slots__ = ("before_dashes", "found", "operands")

    def __init__(self, args: Sequence[str], valued: str = "", stop: bool = False) -> None:
        self.found: dict[str, list[str]] = {}
        self.operands: list[str] = []
        self.before_dashes: int | None = None  # How many operands stand in front of `--`.
        takes_value = valued.split()
        remaining = iter(args)
        for arg in remaining:
            if arg == "--":
                self.before_dashes = len(self.operands)
                self.operands += remaining
            elif arg[:1] != "-" or arg == "-":
                self.operands.append(arg)
                if stop:
                    self.operands += remaining
            elif arg in takes_value:
                self._add(arg, next(remaining, ""))
            elif arg[1] == "-" or (arg[2:3] != "=" and arg.partition("=")[0] in takes_value):
                name, _, value = arg.partition("=")
                self._add(name, value)
            elif wanting := self._cluster(arg, takes_value):
                self._add(wanting, next(remaining, ""))

    def _cluster(self, arg: str, takes_value: list[str]) -> str | None:
        """Add the letters of `-xvf`. Return the last if its value is the next argument."""
        if len(arg) > 2:
            self._add(arg, "")  # It may be one long option, as in `-delete`.
        for index, letter in enumerate(arg[1:_MAX_CLUSTER], 2):
            if f"-{letter}" not in takes_value:
                self._add(f"-{letter}", "")
            elif index == len(arg):
                return f"-{letter}"
            else:
                self._add(f"-{letter}", arg[index:])
                break
        return None

    def _add(self, name: str, value: str) -> None:
        self.found.setdefault(name, []).append(value)

    def has(self, names: str) -> bool:
        return any(name in self.found for name in names.split())

    def values(self, names: str) -> list[str]:
        return [value for name in names.split() for value in self.found.get(name, ())]

    def value(self, names: str) -> str | None:
        values = self.values(names)
        return values[-1] if values else None


class Wrapper:
    """How a program that runs the rest of its command line is called.

    The command follows one of the `verbs`, if there are any, and then `skipped` operands. `chdir`
    are the options that name its folder, and `script` those that give it as shell text.
    """

    __slots__ = ("chdir", "script", "skipped", "valued", "verbs")

    def __init__(
        self,
        valued: str = "",
        *,
        skipped: int = 0,
        verbs: str = "",
        chdir: str = "",
        script: str = "",
    ) -> None:
        self.valued = f"{valued} {chdir} {script}"
        self.skipped = skipped
        self.verbs = verbs.split()
        self.chdir = chdir
        self.script = script


_PACKAGE_VALUED = "-p -w --package --workspace --from --with --python"
_PYTHON_VALUED = "-p --python --with --with-requirements --extra --group --package --env-file"
_TABLE = {
    "sudo doas pkexec": Wrapper("-u -g -h -p -C -R -T -U --user --group", chdir="--chdir -D"),
    "env": Wrapper("-u -S --unset --split-string", chdir="--chdir -C"),
    "command builtin nohup setsid unbuffer busybox chronic fakeroot noglob": Wrapper(),
    "cross-env shx entr": Wrapper(),
    "rtk": Wrapper(),  # It shortens a command's output, and has verbs of its own.
    "snip chop": Wrapper(),
    "env-cmd": Wrapper("-f -e -r --file --environments --rc-file"),
    "exec": Wrapper("-a"),
    "time": Wrapper("-f -o --format --output"),
    "timeout gtimeout": Wrapper("-k -s --kill-after --signal", skipped=1),
    "nice": Wrapper("-n --adjustment"),
    "ionice": Wrapper("-c -n --class --classdata"),
    "chrt taskset": Wrapper(skipped=1),
    "stdbuf": Wrapper("-i -o -e"),
    "nocorrect gsudo": Wrapper(),
    "xcrun": Wrapper("-sdk --sdk --toolchain -f --find"),
    "sandbox-exec": Wrapper("-f -n -p -D"),
    "taskpolicy": Wrapper("-c -d -g -t -l"),
    "caffeinate": Wrapper("-t -w"),
    "flock": Wrapper("-w -E --timeout --wait", skipped=1),
    "strace ltrace": Wrapper("-e -o -p -s -u -E"),
    "xvfb-run": Wrapper("-n -s -f -e -w --server-args"),
    "sshpass": Wrapper("-p -f -d"),
    "dotenv": Wrapper("-e -f -v -c"),
    "xargs": Wrapper("-I -J -L -n -P -s -d -E -a --max-args --max-procs --delimiter --arg-file"),
    "npx": Wrapper(_PACKAGE_VALUED, script="-c --call"),
    "pnpx bunx uvx": Wrapper(f"{_PACKAGE_VALUED} -c --call"),
    # These have other jobs as well.
    "uv": Wrapper(f"{_PYTHON_VALUED} --project", verbs="run", chdir="--directory"),
    "poetry pdm hatch rye pipenv pipx pixi": Wrapper("-e -p -C --spec --python", verbs="run"),
    "conda mamba micromamba": Wrapper("-n -p --name --prefix", verbs="run", chdir="--cwd"),
    "npm": Wrapper(_PACKAGE_VALUED, verbs="exec x", script="-c --call"),
    "pnpm yarn bun": Wrapper(
        "-p -F --package --filter", verbs="exec dlx x", chdir="-C --dir --cwd"
    ),
    "bundle rbenv pyenv asdf": Wrapper(verbs="exec"),
    "tokf": Wrapper(verbs="run err test summary"),
    "direnv aws-vault": Wrapper(verbs="exec", skipped=1),
    "doppler op dotenvx": Wrapper("-p -c -f -e --project --config --env-file", verbs="run"),
}
WRAPPERS = {name: wrapper for names, wrapper in _TABLE.items() for name in names.split()}
# These have too many options to list. Their command starts at the first program that is known.
LAUNCHERS = (
    *("chroot", "systemd-run", "nsenter", "unshare", "firejail", "bwrap", "proxychains"),
    *("torsocks", "faketime", "valgrind", "cpulimit", "gosu", "su-exec", "tini", "rlwrap"),
    *("arch", "wsl", "retry"),
)
_VERSIONED = ("npx", "pnpx", "bunx", "uvx", "npm", "pnpm", "yarn", "bun")


class Wrapped:
    """One wrapper's use. It runs `command`, or else the shell text `script`.

    `folder` is where, as typed, and `variables` are what it sets.
    """

    __slots__ = ("command", "folder", "name", "options", "script", "variables")

    def __init__(self, name: str, options: Options, command: Sequence[str]) -> None:
        self.name = name
        self.options = options
        self.command = list(command)
        self.script: str | None = None
        self.folder: str | None = None
        self.variables: dict[str, str] = {}


def program_name(word: str) -> str:
    """`python` for `/usr/bin/Python3.12.exe`."""
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    if name.endswith((".exe", ".cmd", ".bat")):
        name = name[:-4]
    return name.rstrip("0123456789.") if name.startswith(("python", "pypy", "pip3")) else name


def unwrap(
    argv: Sequence[str], is_program: Callable[[str], bool] | None = None
) -> tuple[list[Wrapped], list[str]]:
    """The wrappers in front of a command, outermost first, and the command."""
    wrappers, command = [], list(argv)
    while command and (wrapped := unwrap_once(command, is_program)):
        wrappers.append(wrapped)
        command = wrapped.command
    return wrappers, command


def unwrap_once(
    argv: Sequence[str], is_program: Callable[[str], bool] | None = None
) -> Wrapped | None:
    """What `argv[0]` runs, or None if it wraps nothing here, as in `uv sync` or `command -v`.

    `python -m pytest` runs `pytest`. Only `is_program` can find the command of a launcher.
    """
    name, args = program_name(argv[0]), argv[1:]
    if name == "rtk":
        return _read_rtk(args)
    if name in WRAPPERS:
        return _read(name, WRAPPERS[name], args)
    if name in ("python", "pypy", "py") and "-m" in args:
        start = args.index("-m")
        options = Options(args[:start], "-W -X", stop=True)
        return None if options.operands else Wrapped(name, options, args[start + 1 :])
    if name in LAUNCHERS and is_program:
        for start, word in enumerate(args[:_MAX_LAUNCHER_WORDS]):
            if is_program(word):
                return Wrapped(name, Options(args[:start]), args[start:])
    return None


def _read_rtk(args: Sequence[str]) -> Wrapped:
    """Its own verbs are given as the standard commands that do the same."""
    wrapped = Wrapped("rtk", options := Options(args, stop=True), options.operands)
    verb, *rest = options.operands or [""]
    if verb in ("proxy", "run", "err", "test", "summary"):
        inner = Options(rest, "-c --command", stop=True)
        wrapped.command, wrapped.script = inner.operands, inner.value("-c --command")
    elif verb in ("read", "smart", "log", "json") and "--keys-only" not in rest:
        valued = "-l -m -d --level --max-lines --tail-lines --depth --model"
        wrapped.command = ["cat", *Options(rest, valued).operands]
    elif verb == "grep":
        wrapped.command = ["grep", "-r", *rest]
    elif verb == "env":
        name = "".join(filter(str.isidentifier, Options(rest, "-f --filter").values("-f --filter")))
        wrapped.command, wrapped.script = [], f"printenv | grep -i {name}" if name else "printenv"
    return wrapped


def _read(name: str, wrapper: Wrapper, args: Sequence[str]) -> Wrapped | None:
    options = Options(args, wrapper.valued, stop=True)
    verb = "".join(options.operands[:1])
    if verb in wrapper.verbs or (name, verb) == ("dotenv", "run"):
        position = len(args) - len(options.operands)
        options = Options([*args[:position], *args[position + 1 :]], wrapper.valued, stop=True)
    elif wrapper.verbs or (name == "command" and options.has("-v -V")):
        return None

    words = options.operands[wrapper.skipped :]
    if name == "env":
        words = (options.value("-S --split-string") or "").split() + words
    wrapped = Wrapped(name, options, [])
    wrapped.folder = options.value(wrapper.chdir)
    wrapped.script = options.value(wrapper.script)
    for start, word in enumerate(words):
        variable, equals, value = word.partition("=")
        if equals and variable.isidentifier():
            wrapped.variables[variable] = value
        elif word in ("-c", "--command"):  # as in `flock FILE -c TEXT`
            wrapped.script = " ".join(words[start + 1 :])
            break
        elif word not in ("-", "--"):
            # `npx rimraf@5` runs `rimraf`.
            program = word[:1] + word[1:].partition("@")[0] if name in _VERSIONED else word
            wrapped.command = [program, *words[start + 1 :]]
            break
    return wrapped
