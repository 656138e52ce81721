"""Finds a command among the arguments of a program that we do not know to be a wrapper."""

from __future__ import annotations

from .._hookline.core.shell.argv import Options, program_name
from .._hookline.core.text import word_set
from .effects import Save
from .registry import is_worth_checking, run_program
from .state import Call

_MAX_POSITION = 20
_BEFORE_A_COMMAND = word_set("""
    -- -c --command --cmd --exec --run --shell exec run x proxy wrap shell ssh exec-env dev:exec
""")
_BEFORE_TEXT = _BEFORE_A_COMMAND | {"-x", "-C", "--onchange", "--do"}
# No other program has a subcommand or a usual operand of these names.
_UNMISTAKABLE = word_set("""
    git gh sudo bash sh zsh npm npx pnpm yarn bunx uvx docker docker-compose podman kubectl helm
    terraform tofu terragrunt pulumi cdk aws gcloud gsutil az heroku flyctl wrangler psql mysql
    sqlite3 mongosh redis-cli dropdb prisma drizzle-kit supabase rails rake alembic rsync rclone
    rimraf twine cargo restic borg python node make
""")
# Programs and subcommands that talk about a command, or fetch it.
_MENTIONING = word_set("""
    tldr tlrc cheat explainshell help info explain apropos whatis logger say notify-send cowsay
    figlet llm claude gemini copilot aider ollama sgpt brew apt apt-get dnf yum apk pacman port
    install uninstall add search show view describe check lint note task todo commit comment log
    history alias allow deny approve ask suggest translate complete completion dcg rewrite
""")


def run_embedded(call: Call, is_listed: bool = False) -> str | None:
    """Judge the command that the arguments plainly hold, as in `tool exec prod git reset --hard`.

    A program that `is_listed` in a table has subcommands of its own, and needs a verb like `run`.
    """
    argv = _command_in(call, is_listed)
    if not argv:
        return None
    effects = call.shell.trace.effects
    start = len(effects)
    output = run_program(call.shell.fork(), argv, call.stdin)
    # It may not run after all, and then it has put no work in a safe place.
    effects[start:] = [effect for effect in effects[start:] if type(effect) is not Save]
    return output


def _command_in(call: Call, is_listed: bool) -> list[str]:
    is_announced = False
    for index, word in enumerate(call.args[:_MAX_POSITION]):
        before, rest = call.args[index - 1] if index else call.name, call.args[index + 1 :]
        if before in _MENTIONING or call.name in _MENTIONING:
            break
        is_announced = is_announced or before in _BEFORE_A_COMMAND
        if word.startswith("--") and word.partition("=")[0] in _BEFORE_TEXT:
            before, _, word = word.partition("=")
        if " " in word.strip():
            is_text = before in _BEFORE_TEXT or (is_announced and before[:1] != "-" and not rest)
            # What a script does with text is seen by reading it.
            if is_text and "." not in call.name and _is_unmistakable(word.split(), True):
                return ["sh", "-c", word]
        elif rest and before in ("--", "-c", "--command", "exec") and not is_listed:
            if is_worth_checking(word):
                return [word, *rest]
        else:
            is_in_place = is_announced or (not is_listed and before[:1] != "-" and index < 4)
            if is_in_place and _is_unmistakable([word, *rest], is_announced):
                return [word, *rest]
    return []


def _is_unmistakable(argv: list[str], is_announced: bool) -> bool:
    name = program_name(argv[0])
    if name == "rm":  # Many tools have an `rm` of their own, but few take `-rf`.
        options = Options(argv[1:])
        return options.has("-r -R") and (is_announced or options.has("-f"))
    if is_announced and name in ("printenv", "cat", "cd", "find", "shred", "dd", "bundle"):
        return len(argv) > 1 or name == "printenv"
    return name in _UNMISTAKABLE and len(argv) > 1
