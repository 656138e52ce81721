"""`just`: reads a justfile, and follows the recipes that are asked for."""

from __future__ import annotations

import os
import re
import textwrap

from ..._hookline.core.shell.argv import Options
from ..interpreter import run_text
from ..markers import CHECKED, UNKNOWN, is_known
from ..registry import run_program
from ..scripts import follow
from ..state import Call, Shell

_STRING = r""""(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`"""
_TOKEN = rf"{_STRING}|[\w-]+|[=!]=|&&|\S"
_RECIPE = rf"""@?([A-Za-z_][\w-]*)((?:{_STRING}|[^:'"`#])*):(?!=)([^#]*).*"""
_PARAMETER = rf"([*+]?)\$?([\w-]+)(?:\s*=\s*({_STRING}|\(.*?\)|[\w-]+))?"
_ONLY_SHOWS = "-n --dry-run -l --list -s --show --summary --evaluate --dump --fmt --variables -V"


class _Recipe:
    def __init__(self, parameters: str, dependencies: str, attributes: str) -> None:
        self.parameters: list[tuple[str, str, str]] = re.findall(_PARAMETER, parameters)
        self.dependencies = dependencies
        self.attributes = attributes
        self.lines: list[tuple[str, str]] = []  # Each with its origin.


class Justfile:
    def __init__(self, shell: Shell, overrides: dict[str, str]) -> None:
        self.shell = shell
        self.values = overrides
        self.expressions: dict[str, str] = {}
        self.recipes: dict[str, _Recipe] = {}
        self.aliases: dict[str, str] = {}
        self.modules: dict[str, list[str]] = {}  # The files in which each may be.
        self._done: list[tuple[str, list[str]]] = []

    def read(self, path: str) -> None:
        follow(self.shell.trace, ("import", path), path, lambda: self._read(path))

    def _read(self, path: str) -> None:
        recipe, attributes, folder = None, "", os.path.dirname(path)
        for number, line in enumerate(self.shell.code_in(path).split("\n"), 1):
            if not line.strip() or line[0] == "#":
                continue
            self.shell.trace.step()
            if line[0] in " \t":
                if recipe:
                    recipe.lines.append((f"{path}:{number}", line))
                continue
            recipe = None
            if line[0] == "[":
                attributes += line
            elif match := re.match(r"alias\s+([\w-]+)\s*:=\s*([\w-]+)", line):
                self.aliases[match[1]] = match[2]
            elif match := re.match(r"""import\??\s+["'](.*)["']""", line):
                self.read(os.path.join(folder, match[1]))
            elif match := re.fullmatch(r"""mod\??\s+([\w-]+)(?:\s+["'](.*)["'])?\s*""", line):
                base = os.path.join(folder, match[2] or match[1])
                self.modules[match[1]] = [
                    base,
                    f"{base}.just",
                    f"{base}/mod.just",
                    f"{base}/justfile",
                ]
            elif line.startswith("set "):
                self.shell.may_have_unseen_variables |= "dotenv" in line or "export" in line
            elif match := re.match(r"(export\s+)?([\w-]+)\s*:=\s*(.*)", line):
                self.expressions[match[2]] = match[3]
                if match[1]:
                    self.shell.variables[match[2]] = [self._variable(match[2], {})]
            elif match := re.fullmatch(_RECIPE, line[:1000]):
                recipe = _Recipe(match[2], match[3], attributes)
                if "windows" not in attributes or os.name == "nt":
                    self.recipes[match[1]] = recipe
                attributes = ""

    def run_all(self, words: list[str]) -> None:
        """A recipe takes as many of the words after it as it has parameters."""
        words = words or [*self.recipes][:1]
        while words:
            name, _, inner = words[0].partition("::")
            if name in self.modules:
                rest = [inner, *words[1:]] if inner else words[1:]
                return _run_file(self.shell, self.modules[name], rest, {})
            name = self.aliases.get(name, name)
            if name not in self.recipes:
                return None
            parameters = self.recipes[name].parameters
            count = len(words) if any(star for star, _, _ in parameters) else len(parameters)
            self._run(name, words[1 : count + 1])
            words = words[count + 1 :]
        return None

    def _run(self, name: str, arguments: list[str]) -> None:
        if name not in self.recipes or (name, arguments) in self._done:
            return
        self.shell.trace.step()
        self._done.append((name, arguments))
        recipe, scope = self.recipes[name], dict[str, str]()
        for index, (star, parameter, default) in enumerate(recipe.parameters):
            given = arguments[index:] if star else arguments[index : index + 1]
            scope[parameter] = " ".join(given) if given else self._value(default, scope)
        before, _, after = recipe.dependencies.partition("&&")
        self._run_dependencies(before, scope)
        self._run_body(recipe, arguments, scope)
        self._run_dependencies(after, scope)

    def _run_dependencies(self, text: str, scope: dict[str, str]) -> None:
        for call, plain in re.findall(rf"\(((?:{_STRING}|[^)])*)\)|([\w-]+)", text):
            name, *arguments = re.findall(_TOKEN, call or plain) or [""]
            self._run(name, [self._value(argument, scope) for argument in arguments])

    def _run_body(self, recipe: _Recipe, arguments: list[str], scope: dict[str, str]) -> None:
        shell, effects = self.shell.fork(), self.shell.trace.effects
        shell.arguments = arguments
        shell.variables |= {name: [value] for name, value in scope.items()}
        if folder := re.search(r"""working-directory[(:]\s*["'](.*?)["']""", recipe.attributes):
            shell.cwd = shell.path(folder[1])
        origins = [origin for origin, _ in recipe.lines]
        body = textwrap.dedent("\n".join(line for _, line in recipe.lines))
        body = re.sub(r"\{\{(?!\{)(.*?)\}\}", lambda match: self._value(match[1], scope), body)
        if origins and (body.startswith("#!") or "script" in recipe.attributes):
            effects.origin = origins[0]
            shell.trace.contents[script := "/dev/fd/recipe"] = body
            run_program(shell, [script, *arguments], None)
            return
        number = 0
        for line in re.split(r"(?<!\\)\n", body) if origins else ():
            effects.origin = origins[min(number, len(origins) - 1)]
            run_text(shell.fork(), line.lstrip("@- \t"))
            number += line.count("\n") + 1

    def _variable(self, name: str, scope: dict[str, str]) -> str:
        if name not in scope and name not in self.values:
            self.values[name] = CHECKED  # For a definition that names itself.
            self.values[name] = self._value(self.expressions.get(name, name), {})
        return scope.get(name, self.values.get(name, CHECKED))

    def _value(self, expression: str, scope: dict[str, str]) -> str:
        tokens = re.findall(_TOKEN, expression[:1000])[::-1]
        return self._expression(tokens, scope) if tokens else ""

    def _expression(self, tokens: list[str], scope: dict[str, str]) -> str:
        """Read from the end of `tokens`."""
        self.shell.trace.step()
        value = self._term(tokens, scope)
        while tokens[-1:] in (["+"], ["/"]):
            value += tokens.pop().strip("+") + self._term(tokens, scope)
        return value[:10_000]

    def _term(self, tokens: list[str], scope: dict[str, str]) -> str:
        token = tokens.pop() if tokens else CHECKED
        if token[0] in "\"'":
            return token[1:-1]
        if token[0] == "`":
            return run_text(self.shell.fork(), token[1:-1]).strip().replace(UNKNOWN, CHECKED)
        if token in ("(", "{"):
            value = self._expression(tokens, scope)
            del tokens[-1:]
            return value
        if token == "if":
            left, sign = self._expression(tokens, scope), tokens.pop() if tokens else ""
            right, then = self._expression(tokens, scope), self._term(tokens, scope)
            del tokens[-1:]
            otherwise = self._term(tokens, scope)
            if sign not in ("==", "!=") or not is_known(left + right):
                return CHECKED
            return then if (left == right) == (sign == "==") else otherwise
        if tokens[-1:] != ["("]:
            return self._variable(token, scope)
        arguments = []
        while tokens and tokens.pop() != ")":
            if tokens[-1:] != [")"]:
                arguments.append(self._expression(tokens, scope))
        if token.startswith("env") and arguments:
            return self.shell.value(arguments[0]) or "".join(arguments[1:]) or CHECKED
        known = {"just_executable": "just", "home_dir": self.shell.home}
        known |= {"justfile_dir": self.shell.cwd, "quote": f"'{''.join(arguments)}'"}
        return known.get(token.replace("directory", "dir"), CHECKED)


def _run_file(
    shell: Shell, paths: list[str], words: list[str], overrides: dict[str, str], folder: str = ""
) -> None:
    """Run recipes from the first of `paths` that can be read."""
    if not (path := next((one for one in paths if shell.code_in(one) != UNKNOWN), "")):
        return
    path, shell = shell.path(path), shell.fork()
    shell.cwd, shell.functions = shell.path(folder or os.path.dirname(path)), {}
    justfile = Justfile(shell, overrides)

    def run() -> None:
        justfile.read(path)
        justfile.run_all(words)

    follow(shell.trace, (path, words), path, run)


def _just(call: Call) -> None:
    args, overrides = list(call.args), {}
    while "--set" in args[:-2]:
        at = args.index("--set")
        overrides[args[at + 1]] = args[at + 2]
        del args[at : at + 3]
    options = Options(args, "-f -d --justfile --working-directory --shell --color", stop=True)
    words = options.operands
    if options.has(_ONLY_SHOWS):
        return
    while words and "=" in words[0]:
        name, _, overrides[name] = words.pop(0).partition("=")
    folders = [call.shell.cwd]
    if words and "/" in words[0]:  # `just web/build`
        inner, _, words[0] = words[0].rpartition("/")
        folders, words = [call.shell.path(inner)], list(filter(None, words))
    while (parent := os.path.dirname(folders[-1])) not in folders:
        folders.append(parent)
    usual = [
        os.path.join(f, name) for f in folders for name in ("justfile", "Justfile", ".justfile")
    ]
    paths, folder = (
        options.values("-f --justfile") or usual,
        options.value("-d --working-directory"),
    )
    _run_file(call.shell, paths, words, overrides, folder or "")


HANDLERS = {"just": _just}
