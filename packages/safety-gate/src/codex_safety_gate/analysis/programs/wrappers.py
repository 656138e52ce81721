"""Programs that run another command."""

from __future__ import annotations

from ...wordlists import word_set
from ..call import Call, Options
from ..interpreter import run_text
from ..markers import CHECKED, UNKNOWN, is_download
from ..registry import is_worth_checking, program_name, run_program
from ..state import Shell
from .builtins import set_options

# For each: its options that take a value, and how many operands stand before the command.
_PREFIXES = {
    "sudo doas pkexec": ("-u -g -h -p -C -D -R -T -U --user --group --chdir", 0),
    "env": ("-u -C -S --unset --chdir --split-string", 0),
    "command builtin nohup setsid unbuffer busybox chronic fakeroot noglob": ("", 0),
    "cross-env shx": ("", 0),
    "exec": ("-a", 0),
    "time": ("-f -o --format --output", 0),
    "timeout gtimeout": ("-k -s --kill-after --signal", 1),
    "nice": ("-n --adjustment", 0),
    "ionice": ("-c -n --class --classdata", 0),
    "chrt taskset": ("", 1),
    "stdbuf": ("-i -o -e", 0),
    "caffeinate": ("-t -w", 0),
    "flock": ("-w -E --timeout --wait", 1),
    "strace ltrace": ("-e -o -p -s -u -E", 0),
    "xvfb-run": ("-n -s -f -e -w --server-args", 0),
    "sshpass": ("-p -f -d", 0),
    "dotenv": ("-e -f -v -c", 0),
    "npx pnpx bunx uvx": ("-p -c -w --package --call --workspace --from --with --python", 0),
    "entr": ("", 0),
}
_PREFIX_OF = {name: shape for names, shape in _PREFIXES.items() for name in names.split()}
# These have too many options to list. Their command starts at the first program that we know.
_LAUNCHERS = word_set("""
    chroot systemd-run nsenter unshare firejail bwrap proxychains torsocks faketime valgrind
    cpulimit gosu su-exec tini rlwrap arch wsl retry
""")
_SSH_VALUED = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"


def _prefix(call: Call) -> str | None:
    valued, skipped = _PREFIX_OF[call.name]
    options = Options(call.args, valued, stop=True)
    if call.name == "command" and options.has("-v -V"):
        return None
    argv = options.operands[skipped:]
    shell = call.shell if call.name in ("command", "builtin") else call.shell.fork()
    if folder := options.value("--chdir -C" if call.name == "env" else "--chdir -D"):
        shell.cwd = shell.path(folder)
    if call.name == "env":
        argv = (options.value("-S --split-string") or "").split() + argv
    if call.name == "dotenv" and argv[:1] == ["run"]:
        argv = argv[1:]
    argv = _after_assignments(shell, argv)
    if call.name == "env" and not argv:
        argv = ["printenv"]
    if argv[:1] in (["-c"], ["--command"]):
        return run_text(shell, " ".join(argv[1:]), call.stdin)
    if call.name == "npx" and (text := options.value("-c --call")):
        return run_text(shell, text, call.stdin)
    if call.name == "sudo" and options.has("-s -i") and len(argv) < 2:
        return run_text(shell, argv[0] if argv else call.stdin or "")
    if argv and call.name.endswith("x"):
        argv[0] = argv[0][:1] + argv[0][1:].partition("@")[0]  # `rimraf@5` runs `rimraf`.
    return run_program(shell, argv, call.stdin)


def _after_assignments(shell: Shell, argv: list[str]) -> list[str]:
    for index, word in enumerate(argv):
        name, equals, value = word.partition("=")
        if equals and name.isidentifier():
            shell.variables[name] = [value]
        elif word not in ("-", "--"):
            return argv[index:]
    return []


def _launcher(call: Call) -> str | None:
    for index, word in enumerate(call.args[:100]):
        if is_worth_checking(word):
            return run_program(call.shell.fork(), call.args[index:], call.stdin)
    return None


def _shell(call: Call) -> str | None:
    args = [arg for arg in call.args if arg[:1] != "+"]
    options = Options(args, "-o -O --rcfile --init-file", stop=True)
    operands = options.operands
    if options.has("-n --version"):
        return None
    child = Call(call.shell.fork(), call.name, call.args, call.stdin)
    set_options(child, args[: len(args) - len(operands)])
    if options.has("-c"):
        child.shell.arguments = operands[2:]
        return run_text(child.shell, "".join(operands[:1]), call.stdin)
    files = [] if options.has("-s") else operands[:1]
    child.shell.arguments = operands[len(files) :]
    call.shell.touch("use", *files)
    return run_text(child.shell, call.text_of(files))


def run_file(call: Call, content: str) -> str:
    """Run a file that an earlier part of the same command wrote."""
    first_line = content.partition("\n")[0].split()
    interpreter = "sh"
    if content.startswith("#!") and not is_download(content):
        is_env = first_line[0].endswith("/env") and len(first_line) > 1
        interpreter = program_name(first_line[1 if is_env else 0])
    return run_program(call.shell, [interpreter, "/dev/stdin", *call.args], content)


def _command_option(call: Call) -> str | None:
    """`su -c`, `script -c` and `nix-shell --run` take a command line as one argument."""
    options = Options(call.args, "-c --command --run -u -s -g")
    if text := options.value("-c --command --run"):
        return run_text(call.shell.fork(), text, call.stdin)
    if call.name == "runuser" and options.has("-u"):
        return run_program(call.shell, Options(call.args, "-u", stop=True).operands, call.stdin)
    return run_text(call.shell.fork(), call.stdin or "")


def _watch(call: Call) -> str:
    operands = Options(call.args, "-n --interval", stop=True).operands
    return run_text(call.shell.fork(), " ".join(operands))


def _each_argument(call: Call) -> None:
    """`hyperfine` and `concurrently` take several command lines."""
    scripts = "-p -s -c --prepare --setup --cleanup --conclude"
    options = Options(call.args, f"{scripts} -w -r -n --warmup --runs --names --command-name")
    for text in options.operands + options.values(scripts):
        run_text(call.shell.fork(), text)


def _multiplexer(call: Call) -> None:
    if call.name == "screen":
        run_program(call.shell.fork(), Options(call.args, "-S -p", stop=True).operands, None)
    elif call.args and call.args[0].startswith(("new", "send", "split", "run")):
        operands = Options(call.args[1:], "-s -t -n -c -x -y -e", stop=True).operands
        typed = [word for word in operands if word not in ("Enter", "C-m")]
        run_text(call.shell.fork(), " ".join(typed))


def _ssh(call: Call) -> str | None:
    after_host = Options(call.args, _SSH_VALUED, stop=True).operands[1:]
    command = Options(after_host, _SSH_VALUED, stop=True).operands
    # Absolute paths are judged as they would be here. Where relative ones lead is unknown.
    remote = call.shell.fork()
    remote.cwd, remote.may_have_unseen_variables = CHECKED, True
    if command:
        return run_text(remote, " ".join(command), call.stdin)
    return run_text(remote, call.stdin or "")


def _xargs(call: Call) -> str:
    valued = "-I -J -L -n -P -s -d -E -a --max-args --max-procs --delimiter --arg-file"
    options = Options(call.args, valued, stop=True)
    call.shell.touch("read", *options.values("-a --arg-file"))
    text = call.text_of(options.values("-a --arg-file")).replace("\0", "\n")
    slot = options.value("-I -J --replace") or ("{}" if options.has("-i --replace") else "")
    whole_lines = slot or options.has("-0 -d --null --delimiter")
    items = text.split("\n") if whole_lines else [word.strip("'\"") for word in text.split()]
    command = options.operands or ["echo"]
    items = list(dict.fromkeys(filter(None, items)))
    if not slot:
        return run_program(call.shell.fork(), command + items, None)
    filled = ([word.replace(slot, item) for word in command] for item in items)
    return "".join([run_program(call.shell.fork(), argv, None) for argv in filled])


def _parallel(call: Call) -> None:
    words = Options(call.args, "-j -n -P -S --jobs", stop=True).operands
    end = words.index(":::") if ":::" in words else len(words)
    template = " ".join(words[:end])
    for item in words[end + 1 :] or (call.stdin or UNKNOWN).splitlines():
        text = template.replace("{}", item) if "{}" in template else f"{template} {item}"
        run_text(call.shell.fork(), text)


HANDLERS = {
    **dict.fromkeys(_PREFIX_OF, _prefix),
    **dict.fromkeys(["sh", "bash", "zsh", "dash", "ksh", "ash", "fish"], _shell),
    **dict.fromkeys(["su", "runuser", "script", "nix-shell"], _command_option),
    **dict.fromkeys(["hyperfine", "concurrently"], _each_argument),
    **dict.fromkeys(["tmux", "screen"], _multiplexer),
    **dict.fromkeys(_LAUNCHERS, _launcher),
    "watch": _watch,
    "ssh": _ssh,
    "xargs": _xargs,
    "parallel": _parallel,
}
