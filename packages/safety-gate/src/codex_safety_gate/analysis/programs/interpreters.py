"""Interpreters: where each takes its code from."""

from __future__ import annotations

from ..._hookline.core.shell.argv import Options
from ..markers import UNKNOWN, is_download
from ..registry import by_spec, has_handler, is_worth_checking, run_program
from ..state import Call

# For each: the options that hold code, and the others that take a value.
_OPTIONS = {
    "node nodejs tsx ts-node bun deno": (
        "-e -p --eval --print",
        "-r -P --require --import --loader --input-type --env-file --project --tsconfig",
    ),
    "ruby": ("-e", "-r -I -C"),
    "perl": ("-e -E", "-I -M -m"),
    "php": ("-r", "-d -c"),
}
_OPTIONS_OF = {name: options for names, options in _OPTIONS.items() for name in names.split()}


def _code(call: Call, inline: list[str], operands: list[str]) -> tuple[str, list[str]]:
    """The code that runs, or "" if it cannot be seen, and the arguments that it gets."""
    if inline:
        code, arguments = "\n".join(inline), operands
    else:
        call.shell.touch("use", *operands[:1])
        code, arguments = call.code_in(operands[:1]), operands[1:]
    if is_download(code):
        call.shell.record("run-download", f"a download that {call.name} would run")
        return "", arguments
    return "" if code == UNKNOWN else code, arguments


def _python(call: Call) -> str | None:
    ends = (i + 2 for i, arg in enumerate(call.args) if arg in ("-c", "-m"))
    end = next(ends, len(call.args))
    options = Options(call.args[:end], "-c -m -W -X", stop=True)
    operands = options.operands + call.args[end:]
    if options.has("-V --version"):
        return None
    if module := options.value("-m"):
        if module in ("json.tool", "base64"):
            return run_program(call.shell, ["nl", *Options(operands).operands[:1]], call.stdin)
        stem = module.replace(".", "/")
        for path in (
            f"{stem}.py",
            f"{stem}/__main__.py",
            f"src/{stem}.py",
            f"src/{stem}/__main__.py",
        ):
            if not is_worth_checking(module) and (code := call.shell.code_in(path)) != UNKNOWN:
                _run_python(call, code, operands)
                break
        return run_program(call.shell, [module.replace("_", "-"), *operands], call.stdin)
    code, arguments = _code(call, options.values("-c"), operands)
    if code:
        _run_python(call, code, arguments)
    if operands and not options.has("-c") and operands[0] != "-":
        return _by_name(call, operands[0], arguments)
    return None


def _run_python(call: Call, code: str, arguments: list[str]) -> None:
    from ..languages.python import run_python

    run_python(call, code, arguments)


def _by_name(call: Call, script: str, arguments: list[str]) -> str | None:
    """A script may be known by its name as well, as `manage.py` and `artisan` are."""
    name = script.rpartition("/")[2]
    if "." in name or not has_handler(name):
        return run_program(call.shell, [name, *arguments], call.stdin)
    return None


def _runs_task(call: Call) -> bool:
    """`bun run`, `deno task` and `node --run` run a manifest's scripts."""
    if call.name not in ("bun", "deno") and call.args[:1] != ["--run"]:
        return False
    from .packages import run_task

    args = ["run" if arg == "--run" else arg for arg in call.args]
    task = Call(call.shell, call.name, args, call.stdin)
    return run_task(task) or (call.name == "deno" and run_task(task, "deno.json"))


def _as_plain_options(name: str, args: list[str]) -> list[str]:
    """Without the subcommands and joined options that getopt would misread."""
    verb = "".join(args[:1])
    if name == "deno" and verb in ("eval", "run"):
        args = ["-e", *Options(args[1:]).operands] if verb == "eval" else args[1:]
    elif name in ("bun", "tsx") and verb in ("run", "watch") and "." in "".join(args[1:2]):
        args = args[1:]
    if name in ("perl", "ruby"):
        return ["-pi" if arg.startswith(("-i.", "-pi.")) else arg for arg in args]
    return ["-e" if arg == "-pe" else arg for arg in args]


def _other(call: Call) -> str | None:
    if _runs_task(call):
        return None
    inline, valued = _OPTIONS_OF[call.name]
    options = Options(_as_plain_options(call.name, call.args), f"{inline} {valued}", stop=True)
    only_checks = "-l" if call.name == "php" else "-c"
    if options.has(f"-v --version --check {only_checks}") and not options.has(inline):
        return None
    operands = options.operands
    if call.name == "deno" and "".join(operands[:1]).startswith(("http://", "https://")):
        call.record("run-download")
    if call.name == "php" and options.before_dashes == 0:
        operands = []
    code, arguments = _code(call, options.values(inline), operands)
    if call.name in ("perl", "ruby") and options.has("-n -p -i"):
        call.shell.touch("edit" if options.has("-i") else "read", *arguments)
    if code:
        from ..languages.tokens import run_script

        run_script(call, code, arguments)
    elif call.name in ("bun", "deno"):
        return by_spec(call)
    if operands and not options.has(inline) and operands[0] != "-" and call.name != "perl":
        return _by_name(call, operands[0], arguments)
    return None


def _java(call: Call) -> str | None:
    if "-jar" not in call.args[:-1]:
        return None
    jar, *arguments = call.args[call.args.index("-jar") + 1 :]
    name = jar.rpartition("/")[2].removesuffix(".jar").rstrip("0123456789.-")
    return run_program(call.shell, [name, *arguments], call.stdin)


HANDLERS = {
    "java": _java,
    **dict.fromkeys(["python", "pypy", "py"], _python),
    **dict.fromkeys(_OPTIONS_OF, _other),
}
