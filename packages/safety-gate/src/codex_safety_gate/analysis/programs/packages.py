"""The scripts of `package.json` and its relatives, and the programs that run them."""

from __future__ import annotations

import json
import os
import re

from ..._hookline.core.shell.argv import Options
from ..._hookline.core.text import word_set
from ..effects import Operation, Run
from ..interpreter import run_text
from ..markers import UNKNOWN, is_known
from ..paths import matches, resolve
from ..registry import by_spec
from ..scripts import follow
from ..state import Call, Shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_FOLDER = "--prefix -C --dir --cwd"
_FILTER = "-w --workspace -F --filter --scope"
_VALUED = f"{_FOLDER} {_FILTER} --loglevel --registry --concurrency --script-shell"
_RUN = ("run", "run-script", "rum", "urn", "task")
_SHORTCUTS = {"t": "test", "tst": "test", "test": "test", "start": "start", "stop": "stop"}
_INSTALL = ("preinstall", "install", "postinstall", "prepare")
_LIFECYCLES = {
    **dict.fromkeys(["install", "i", "ci", ""], _INSTALL),
    "version": ("preversion", "version", "postversion"),
    "pack": ("prepack", "prepare", "postpack"),
    "publish": ("prepublishOnly", "prepack", "prepare", "postpack", "postpublish"),
    "restart": ("prerestart", "restart", "postrestart"),
}
# The package managers' own commands, which a script of the same name does not replace.
_BUILT_IN = word_set("add remove rm update upgrade link unlink list outdated audit exec dlx x init")
_MAX_WORKSPACES = 100


class Package:
    """A folder with a manifest. A missing or broken one has no scripts."""

    def __init__(self, shell: Shell, folder: str, file: str = "package.json") -> None:
        self.shell = shell
        self.folder = folder
        self.path = os.path.join(folder, file)
        self.text = shell.code_in(self.path)
        try:
            manifest = json.loads(self.text)
        except (ValueError, RecursionError):
            manifest = None
        self.manifest: dict[str, Any] = manifest if isinstance(manifest, dict) else {}
        scripts = self.manifest.get("scripts") or self.manifest.get("tasks")
        self.scripts: dict[str, Any] = scripts if isinstance(scripts, dict) else {}

    @classmethod
    def around(cls, shell: Shell, folder: str, file: str = "package.json") -> Package:
        start = folder
        while is_known(folder) and folder != os.path.dirname(folder):
            path = os.path.join(folder, file)
            if os.path.exists(path) or path in shell.trace.contents:
                return cls(shell, folder, file)
            folder = os.path.dirname(folder)
        return cls(shell, start, file)

    def run(self, name: str, arguments: Sequence[str] = (), with_steps: bool = True) -> None:
        """Run a script between its `pre` and `post` steps."""
        if name in self.scripts:
            self.run_alone(f"pre{name}" * with_steps)
            self.run_alone(name, arguments)
            self.run_alone(f"post{name}" * with_steps)

    def run_alone(self, name: str, arguments: Sequence[str] = ()) -> None:
        script = self.scripts.get(name)
        if isinstance(script, dict):
            script = script.get("command")
        if isinstance(script, list):  # Composer's, where `@` names another script or a program.
            script = "\n".join(map(str, script))
        if not isinstance(script, str):
            return
        script = re.sub(r"(?m)^@(?!php )", "composer ", script).replace("@php ", "php ")
        shell = self.shell.fork()
        shell.cwd, shell.arguments, shell.functions = self.folder, list(arguments), {}
        shell.variables |= {"INIT_CWD": [self.shell.cwd], "npm_lifecycle_event": [name]}
        for variable in re.findall(r"npm_\w+", script):
            shell.variables.setdefault(variable, [UNKNOWN])
        text = script.encode(errors="replace").decode() + ' "$@"' * bool(arguments)
        key = self.path, name, shell.arguments
        # A rules file may deny the script, however it comes to be run.
        shell.trace.effects.append(Run(["npm", "run", name, *arguments], self.folder, True))
        follow(shell.trace, key, f"{self.path}:{self._line(name)}", lambda: run_text(shell, text))

    def _line(self, name: str) -> int:
        table = re.search(r'"(scripts|tasks)"\s*:', self.text)
        key = re.compile(rf'"{re.escape(name)}"\s*:').search(self.text, table.end() if table else 0)
        return self.text.count("\n", 0, key.start() if key else 0) + 1

    def workspaces(self, filters: Sequence[str]) -> list[Package]:
        """The members of a monorepo that fit one of the filters, or without any, all."""
        patterns = self.manifest.get("workspaces", [])
        patterns = patterns.get("packages") if isinstance(patterns, dict) else patterns
        listed = self.shell.code_in(os.path.join(self.folder, "pnpm-workspace.yaml"))
        patterns = [*map(str, patterns)] if isinstance(patterns, list) else []
        patterns += re.findall(r"""(?m)^\s*-\s*["']?([^"'#\s!][^"'#\s]*)""", listed)
        globs = [os.path.join(self.folder, p.replace("**", "*"), "package.json") for p in patterns]
        found = [target.path for pattern in globs for target in resolve(self.shell, pattern)]
        members = [Package(self.shell, os.path.dirname(path)) for path in found[:_MAX_WORKSPACES]]
        wanted = [one.replace("...", "").strip("^{}").removeprefix("./") for one in filters]
        wanted = [one for one in wanted if one[:1] not in "!["]
        return [member for member in members if not wanted or member.fits(wanted, self.folder)]

    def fits(self, filters: Sequence[str], root: str) -> bool:
        name = str(self.manifest.get("name", ""))
        names = name, name.rpartition("/")[2], os.path.relpath(self.folder, root)
        return any(matches(one, pattern.rstrip("/")) for one in names for pattern in filters)


def run_task(call: Call, file: str = "package.json") -> bool:
    """Follow the scripts that a package manager's call runs. Says whether that is all it does."""
    shell, is_npm = call.shell, call.name == "npm"
    valued = _VALUED if is_npm else _VALUED.replace(" -w ", " ")
    options = Options(call.args, valued, stop=not is_npm)
    verb, *words = options.operands or [""]
    filters = options.values(_FILTER if is_npm else _FILTER.removeprefix("-w "))
    is_recursive = options.has("-r --recursive -ws --workspaces")
    if verb == "workspace" and words[1:]:
        filters, verb, words = words[:1], words[1], words[2:]
    elif verb == "workspaces" and "run" in words:
        is_recursive, verb, words = True, "run", words[words.index("run") + 1 :]
    package = Package.around(shell, shell.path(options.value(_FOLDER) or "."), file)
    if verb in _RUN and not is_npm:
        after = Options(words, valued, stop=True)
        filters, words = filters + after.values("-F --filter"), after.operands
        is_recursive = is_recursive or after.has("-r --recursive")
    packages = package.workspaces(filters) if filters or is_recursive else [package]
    with_steps = not options.has("--ignore-scripts")
    if verb in _LIFECYCLES:
        if with_steps and _runs_lifecycle(call.name, verb, words, options):
            for step in _LIFECYCLES[verb]:
                package.run_alone(step)
        return False
    if verb in _RUN:
        name, *words = words or [""]
    else:
        name = _SHORTCUTS.get(verb, "" if is_npm or verb in _BUILT_IN else verb)
    start = len(shell.trace.effects)
    for member in packages:
        member.run(name, words[1:] if words[:1] == ["--"] else words, with_steps)
    if is_npm and options.has("--dry-run"):  # It reaches an inner npm through the environment.
        for effect in shell.trace.effects[start:]:
            if isinstance(effect, Operation) and effect.subject.startswith("npm "):
                shell.trace.effects.remove(effect)
    return any(name in member.scripts for member in packages)


def _runs_lifecycle(program: str, verb: str, words: list[str], options: Options) -> bool:
    if options.has("--dry-run"):
        return False
    if not verb:
        return program == "yarn" and not options.found  # Only yarn installs when run bare.
    if _LIFECYCLES[verb] is _INSTALL:
        return not words  # Adding a dependency runs none of the project's own steps.
    return verb != "version" or bool(words)


def _manager(call: Call) -> str | None:
    file = "composer.json" if call.name == "composer" else "package.json"
    return None if run_task(call, file) else by_spec(call)


def _monorepo(call: Call) -> str | None:
    """`turbo` and `lerna`."""
    options = Options(call.args, _VALUED)
    names = options.operands[: options.before_dashes]
    is_run = names[:1] == ["run"] or call.name == "turbo"
    if is_run and not options.has("--dry --dry-run"):
        package = Package.around(call.shell, call.shell.cwd)
        for member in package.workspaces(options.values(_FILTER)):
            for name in names:
                member.run(name, options.operands[len(names) :])
    return by_spec(call)


def _prisma(call: Call) -> str | None:
    """A reset seeds the database too, but is denied already."""
    package = Package.around(call.shell, call.shell.cwd)
    if call.args[:2] == ["db", "seed"] and isinstance(
        tasks := package.manifest.get("prisma"), dict
    ):
        package.scripts = tasks
        package.run_alone("seed")
    return by_spec(call)


def _run_all(call: Call) -> None:
    """Here `*` matches one part of a name, between colons, and `**` any number."""
    package = Package.around(call.shell, call.shell.cwd)
    options = Options(call.args, "--max-parallel --npm-path")
    for task in options.operands[: options.before_dashes]:
        pattern, *arguments = task.split() or [""]
        for name in package.scripts:
            if matches(name, pattern) and (
                "**" in pattern or name.count(":") == pattern.count(":")
            ):
                package.run(name, [word for word in arguments if word != "--"])


HANDLERS = {
    **dict.fromkeys(["npm", "pnpm", "yarn", "composer"], _manager),
    "prisma": _prisma,
    **dict.fromkeys(["turbo", "lerna"], _monorepo),
    **dict.fromkeys(["npm-run-all", "npm-run-all2", "run-s", "run-p"], _run_all),
}
