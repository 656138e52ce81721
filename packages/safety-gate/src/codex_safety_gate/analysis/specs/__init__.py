"""Programs that a table can describe. To add one, add a `ProgramSpec` to its family's module."""

from __future__ import annotations

from ..._hookline.core.shell.argv import WRAPPERS, Options, unwrap_once
from ..effects import Reveal
from ..embedded import run_embedded
from ..markers import CHECKED
from ..registry import is_worth_checking, run_program, run_wrapped
from ..state import Call
from . import cloud, containers, data, packages, secrets, storage, system
from .spec import CommandLine, ProgramSpec

_FAMILIES = (cloud, containers, data, packages, secrets, storage, system)
SPECS = [spec for family in _FAMILIES for spec in family.SPECS]
_BY_NAME = {name: spec for spec in SPECS for name in spec.names}
_SETS_SECRETS = ("doppler", "infisical", "chamber", "aws-vault", "dotenvx", "railway", "heroku")
_DOES_NOTHING = "--help|-help|--dry-run|--dryrun|--dryRun|--what-if|--generate-cli-skeleton"


def _spec(name: str) -> ProgramSpec | None:
    return _BY_NAME.get(name) or _BY_NAME.get(name.partition(".")[0] + ".*") or _helper(name)


def _helper(name: str) -> ProgramSpec | None:
    owner, is_helper, _ = name.partition("-credential-")
    return _BY_NAME.get(f"{owner}-credential-*") if is_helper else None


def is_listed(name: str) -> bool:
    return _spec(name) is not None


def handle(call: Call) -> str | None:
    if (spec := _spec(call.name)) is None:
        return run_embedded(call)
    line = CommandLine(call.args, spec.naming)
    if call.name in _SETS_SECRETS:
        call.shell = call.shell.fork()
        call.shell.environment = None
    if (rest := line.first_match(spec.enters)) is not None:
        return _enter(call, spec, rest)
    if not _is_dry_run(spec, line):
        for rule, patterns in spec.dangers.items():
            if line.first_match(patterns) is None:
                continue
            if rule in ("secret-read", "secret-output"):
                subject = " ".join([call.name, *call.args[:12]])
                call.shell.trace.effects.append(Reveal(subject, rule))
            else:
                call.record(rule)
        if _confirms_data_loss(call, line):
            call.record("database-drop")
        if line.first_match(spec.posts) is not None:
            call.shell.publish(call.args)
        _move_files(call, spec, line)
        _query(call, line.first_match(spec.queries))
    if call.name in WRAPPERS and (wrapped := unwrap_once([call.name, *call.args])):
        return run_wrapped(call, wrapped)
    if (rest := line.first_match(spec.runs)) is not None:
        return _run(call, _command_in(rest, spec))
    call.hides_input = line.first_match(spec.hides_input) is not None
    printed = (text for pattern, text in spec.prints.items() if line.match(pattern) is not None)
    return next(printed, None) or run_embedded(call, is_listed=True)


def _confirms_data_loss(call: Call, line: CommandLine) -> bool:
    """These ask before they drop a column or table, and `yes |` answers for the user."""
    is_push = call.name in ("prisma", "drizzle-kit") and line.match("... push") is not None
    return is_push and call.stdin is not None


def _is_dry_run(spec: ProgramSpec, line: CommandLine) -> bool:
    args = line.args
    if "help" in args[:1] + args[-1:] or (args[-1:] == ["-h"] and "shutdown" not in spec.names):
        return True
    options = "|".join([_DOES_NOTHING, *spec.dry_run.split()])
    return line.match(f"{options} !--dry-run=none") is not None


def _command_in(rest: list[str], spec: ProgramSpec) -> list[str]:
    operands = Options(rest, spec.valued, stop=True).operands
    # In `aws-vault exec prod -- command`, only the dashes show where the command starts.
    if "--" in operands[1:4] and not is_worth_checking(operands[0]):
        return operands[operands.index("--") + 1 :]
    return operands


def _run(call: Call, argv: list[str]) -> str:
    if len(argv) == 1 and " " in argv[0]:
        argv = ["sh", "-c", *argv]
    return run_program(call.shell.fork(), argv, call.stdin)


def _enter(call: Call, spec: ProgramSpec, rest: list[str]) -> str:
    options = Options(rest, spec.valued, stop=True)
    argv = options.operands[1:]
    if "kubectl" in spec.names and "--" in rest:
        argv = rest[rest.index("--") + 1 :]
    inside = Call(call.shell.fork(), call.name, call.args, call.stdin)
    mounts = [volume.split(":") for volume in options.values("-v --volume")]
    inside.shell.mounts = {
        parts[1].rstrip("/"): call.shell.path(parts[0])
        for parts in mounts
        if len(parts) > 1 and parts[0].startswith(("/", ".", "~")) and parts[2:] != ["ro"]
    }
    inside.shell.cwd = options.value("-w --workdir") or CHECKED
    inside.shell.may_have_unseen_variables = True
    is_bare = call.args[0] == "run" and not options.has("--env-file")
    inside.shell.environment = {} if is_bare else None
    return _run(inside, options.values("--entrypoint") + argv)


def _query(call: Call, rest: list[str] | None) -> None:
    if rest is None:
        return
    from ..languages.queries import judge_models, judge_sql

    texts = [arg.partition("=")[2] if arg.startswith("--") else arg for arg in rest]
    files = [text for text in texts if text.endswith((".sql", ".rb", ".php"))]
    for text in [*texts, *map(call.shell.code_in, files), call.stdin or ""]:
        judge_sql(call.shell, text)
        judge_models(call.shell, text)


def _move_files(call: Call, spec: ProgramSpec, line: CommandLine) -> None:
    if spec.sends:
        values = Options(call.args, spec.sends).values(spec.sends)
        call.shell.touch("upload", *[value.rpartition("@")[2] for value in values])
    if (rest := line.first_match(spec.writes)) is not None:
        call.shell.touch("write", *Options(rest, "--environment").operands[:1])
    if (rest := line.first_match(spec.uploads)) is not None:
        call.shell.touch("upload", *Options(rest, "-d --desc -f --filename").operands)
    if (rest := line.first_match(spec.copies)) is not None:
        options = Options(rest, "--exclude --include --profile --region --acl -c -n -x")
        *sources, destination = options.operands or [""]
        local = [source for source in sources if ":" not in source]
        call.shell.touch("upload", *local, excluded=options.values("--exclude"))
        if ":" not in destination:
            call.shell.touch("write", destination)
