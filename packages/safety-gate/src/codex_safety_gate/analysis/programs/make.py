"""GNU make: reads a Makefile, and follows the recipes that the goals need.

A condition that cannot be decided takes both branches. What a function returns that is not
known here is a marker, never empty text.
"""

from __future__ import annotations

import os
import re

from ..._hookline.core.shell.argv import Options
from ..conditions import negated
from ..interpreter import run_text
from ..markers import CHECKED, UNKNOWN, is_known
from ..paths import resolve
from ..scripts import follow
from ..state import Call, Shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    Lines = Iterator[tuple[str, str]]  # Each line's origin and text.

_VALUED = "-C -f -I -o -W --directory --file --makefile --include-dir"
_ASSIGNMENT = r"((?:(?:export|override|private)\s+)*)([^\s:#=]+?)\s*(:{1,3}=|[?+!]?=)\s*(.*)"
_CONDITION = r"(else\b\s*)?(?:(ifn?eq|ifn?def)\b\s*(.*))?"
_DEFAULTS = {"MAKE": "make", "RM": "rm -f", "CC": "cc", "CXX": "c++", "AR": "ar", "SHELL": "sh"}
_OVERRIDES = "make overrides"  # The shell variable in which they reach an inner make.
_MAX_VALUE = 100_000


class _Target:
    def __init__(self) -> None:
        self.prerequisites: list[str] = []
        self.recipe: list[tuple[str, str]] = []
        self.variables: dict[str, str] = {}


class Makefile:
    """A variable is kept as text that is still to be expanded."""

    def __init__(self, shell: Shell, overrides: dict[str, str], goals: list[str]) -> None:
        self.shell = shell
        self.overrides = overrides
        self.variables = {"CURDIR": shell.cwd, "MAKECMDGOALS": " ".join(goals)}
        self.targets: dict[str, _Target] = {}
        self.exported: list[str] = []
        self.makes_all = False
        self.is_incomplete = shell.may_have_unseen_variables
        self._current: list[_Target] = []
        self._remade: dict[str, bool] = {}
        self._expanding: list[str] = []

    # Reading

    def read(self, name: str) -> None:
        # The values in a file of settings are not ours to carry into a denial or a log.
        text = UNKNOWN if ".env" in os.path.basename(name) else self.shell.code_in(name)
        self.is_incomplete |= text == UNKNOWN and os.path.exists(self.shell.path(name))
        self.is_incomplete |= not is_known(name)
        self.variables["MAKEFILE_LIST"] = f"{self.variables.get('MAKEFILE_LIST', '')} {name}"
        path = self.shell.path(name)
        follow(self.shell.trace, ("include", path), path, lambda: self._read(_lines(path, text)))

    def _read(self, lines: Lines) -> None:
        # For each open condition: whether this branch counts, and whether an earlier one did.
        conditions: list[tuple[bool, bool]] = []
        for origin, line in lines:
            self.shell.trace.step()
            self.shell.trace.effects.origin = origin
            is_active = all(counts for counts, _ in conditions)
            if line.startswith("\t") and self._current:
                for target in self._current if is_active else ():
                    target.recipe.append((origin, line[1:]))
                continue
            text = re.sub(r"(?<!\\)#.*", "", re.sub(r"\s*\\\n\s*", " ", line)).strip()
            if text == "endif":
                conditions = conditions[:-1]
            elif text and (match := re.fullmatch(_CONDITION, text)):
                is_over = conditions.pop()[1] if match[1] and conditions else False
                is_reached = not is_over and all(counts for counts, _ in conditions)
                outcome = is_reached and (self._holds(match[2], match[3]) if match[2] else True)
                conditions.append((outcome is not False, is_over or outcome is True))
            elif match := re.match(r"(?:(?:export|override)\s+)?define\s+([^\s=:?+]+)", text):
                body = "\n".join(_until_endef(lines))
                self.variables |= {match[1]: body} if is_active else {}
            elif text and is_active:
                self._statement(origin, text)

    def _holds(self, kind: str, text: str) -> bool | None:
        if kind.endswith("def"):
            value = self._raw(self.expand(text).strip())
            outcome = bool(value) if is_known(value) else None
        else:
            sides = (
                _arguments(text[1:-1]) if text[:1] == "(" else re.findall("[\"'](.*?)[\"']", text)
            )
            values = [self.expand(side).strip() for side in sides]
            outcome = len(set(values)) == 1 if is_known("".join(values)) else None
        return negated(outcome) if kind.startswith("ifn") else outcome

    def _statement(self, origin: str, text: str) -> None:
        word, _, rest = text.replace("\t", " ").partition(" ")
        self._current = []
        if match := re.fullmatch(_ASSIGNMENT, text):
            self._assign(self.variables, match)
        elif word in ("include", "-include", "sinclude"):
            for name in self._glob(self.expand(rest), keeps_missing=True):
                self.read(name)
        elif word == "export":
            self.exported += self.expand(rest).split()
            self.shell.may_have_unseen_variables |= not rest
        elif len(parts := _arguments(text, ":", 1)) == 2:
            self._rule(origin, self.expand(parts[0]).rstrip("& ").split(), parts[1].lstrip(":"))
        else:
            self.expand(text)

    def _assign(self, variables: dict[str, str], match: re.Match[str]) -> None:
        name, sign, value = self.expand(match[2]), match[3], match[4]
        self.exported += [name] * ("export" in match[1])
        if sign == "?=" and (name in self.variables or self.shell.value(name) not in ("", UNKNOWN)):
            return
        if sign[0] in ":!":
            value = self.expand(value)
            value = (self._shell(value) if sign == "!=" else value).replace("$", "$$")
        elif sign == "+=":
            value = f"{variables.get(name) or self._raw(name)} {value}".lstrip()
        variables[name] = value

    def _rule(self, origin: str, names: list[str], rest: str) -> None:
        targets = [self.targets.setdefault(name, _Target()) for name in names]
        if match := re.fullmatch(_ASSIGNMENT, rest.strip()):
            for target in targets:
                self._assign(target.variables, match)
            return
        needs, *recipe = _arguments(rest, ";", 1)
        prerequisites = self.expand(needs).rpartition(":")[2].replace("|", " ").split()
        for target in targets:
            target.prerequisites += prerequisites
            target.recipe += [(origin, line) for line in recipe]
        self._current = targets
        goals = [name for name in names if name[0] != "." and "%" not in name]
        if goals and not self.variables.get(".DEFAULT_GOAL"):
            self.variables[".DEFAULT_GOAL"] = goals[0]

    # Expanding

    def _raw(self, name: str) -> str:
        value = self.overrides.get(name, self.variables.get(name, _DEFAULTS.get(name)))
        if value is not None:
            return value
        value = self.shell.value(name) if name.isidentifier() and name != "TMPDIR" else ""
        return value.replace("$", "$$").replace(UNKNOWN, CHECKED) or CHECKED * self.is_incomplete

    def expand(self, text: str) -> str:
        parts, position = [], 0
        while (start := text.find("$", position)) >= 0:
            self.shell.trace.step()
            parts.append(text[position:start])
            opener = text[start + 1 : start + 2]
            if opener in ("(", "{"):
                position = _closing(text, start + 1)
                self.shell.trace.descend()
                parts.append(self._reference(text[start + 2 : position - 1]))
                self.shell.trace.depth -= 1
            else:
                position = start + 2
                parts.append("$" if opener == "$" else self._variable(opener))
        value = "".join(parts) + text[position:]
        return value if len(value) < _MAX_VALUE else CHECKED

    def _variable(self, name: str) -> str:
        if name in self._expanding or not is_known(name):
            return CHECKED
        self._expanding.append(name)
        value = self.expand(self._raw(name))
        self._expanding.pop()
        return value

    def _with(self, values: dict[str, str], action: Callable[[], str]) -> str:
        outer, self.variables = self.variables, self.variables | values
        result = action()
        self.variables = outer
        return result

    def _reference(self, text: str) -> str:
        if match := re.match(r"([a-z-]+)\s+", text):
            return self._function(match[1], text[match.end() :])
        name, colon, change = self.expand(text).partition(":")
        if not (colon and "=" in change):
            return self._variable(name)
        old, _, new = change.partition("=")
        old, new = (old, new) if "%" in old else (f"%{old}", f"%{new}")
        return " ".join(_replaced(old, new, word) for word in self._variable(name).split())

    def _function(self, name: str, text: str) -> str:
        if name == "shell":
            return self._shell(self.expand(text))
        if name == "eval":
            origin = self.shell.trace.effects.origin
            current = self._current
            self._read((origin, line) for _, line in _lines("", self.expand(text)))
            self._current = current
            return ""
        first, *others = _arguments(text)
        head = self.expand(first)
        if name == "if":
            branches = others[:1] if head.strip() else others[1:2]
            return " ".join(map(self.expand, branches if is_known(head) else others))
        if name == "foreach" and len(others) > 1:
            body = ",".join(others[1:])
            return " ".join(
                self._with({head.strip(): word}, lambda: self.expand(body))
                for word in self.expand(others[0]).split()
            )
        values = [self.expand(other) for other in others]
        if name == "call":
            numbered = {str(n): value.replace("$", "$$") for n, value in enumerate(values, 1)}
            return self._with(numbered, lambda: self._variable(head.strip()))
        if name == "wildcard":
            return " ".join(self._glob(head)) if is_known(head) else CHECKED
        if name in ("abspath", "realpath"):
            return " ".join(map(self.shell.path, head.split()))
        return _text_function(name, head, values)

    def _shell(self, command: str) -> str:
        effects = self.shell.trace.effects
        start = len(effects)
        output = run_text(self.shell.fork(), command)
        self.shell.trace.unseen_since(start)
        return " ".join(output.replace(UNKNOWN, CHECKED).split())

    def _glob(self, patterns: str, keeps_missing: bool = False) -> list[str]:
        targets = [target for word in patterns.split() for target in resolve(self.shell, word)]
        return [
            CHECKED if target.selection else target.path.removeprefix(self.shell.cwd + os.sep)
            for target in targets
            if keeps_missing or os.path.lexists(target.path)
        ]

    # Running

    def make(self, name: str, is_goal: bool = False) -> bool:
        """Follow a target and what it needs. Says whether it is remade."""
        if name in self._remade:
            return self._remade[name]
        self.shell.trace.step()
        self._remade[name] = False
        target, stem = self._target(name, is_goal)
        outer, self.variables = self.variables, self.variables | target.variables
        needs = [one.replace("%", stem) for one in target.prerequisites]
        remade = [self.make(one) for one in needs]
        is_stale = any(remade) or self._is_stale(name, needs)
        if is_stale and target.recipe:
            self._run(target.recipe, name, stem, needs)
        self.variables = outer
        self._remade[name] = is_stale
        return is_stale

    def _target(self, name: str, is_goal: bool) -> tuple[_Target, str]:
        target = self.targets.get(name, _Target())
        if target.recipe or not is_known(name):
            return target, os.path.splitext(name)[0]
        for pattern, rule in self.targets.items():
            is_fit = rule.recipe and "%" in pattern and (is_goal or pattern != "%")
            if is_fit and (stem := _stem(pattern, name)):
                both = _Target()
                both.prerequisites = rule.prerequisites + target.prerequisites
                both.recipe, both.variables = rule.recipe, rule.variables | target.variables
                return both, stem
        return target, ""

    def _is_stale(self, name: str, needs: list[str]) -> bool:
        if name in self.targets.get(".PHONY", _Target()).prerequisites or self.makes_all:
            return True
        try:
            own, *others = (os.path.getmtime(self.shell.path(one)) for one in (name, *needs))
        except OSError:
            return True
        return any(other > own for other in others)

    def _run(self, recipe: list[tuple[str, str]], name: str, stem: str, needs: list[str]) -> None:
        folder, file = os.path.split(name)
        self.variables |= {"@": name, "@D": folder or ".", "@F": file, "*": stem}
        self.variables |= {"<": "".join(needs[:1]), **dict.fromkeys("^+?", " ".join(needs))}
        if ".ONESHELL" in self.targets:
            recipe = [(recipe[0][0], "\n".join(line for _, line in recipe))]
        for origin, line in recipe:
            self.shell.trace.effects.origin = origin
            text = re.sub(r"(?m)(?<!\\\n)^[ \t@+-]+", "", self.expand(line))
            # Expanding a variable may run a command, so only those that can matter are passed on.
            used = [name for name in self.exported if name in text or name.endswith("ENV")]
            shell = self.shell.fork()
            shell.variables |= {name: [self._variable(name)] for name in used}
            run_text(shell, text)


def _lines(path: str, text: str) -> Lines:
    number = 1
    for line in re.split(r"(?<!\\)\n", text):
        if line:
            yield f"{path}:{number}", line
        number += line.count("\n") + 1


def _until_endef(lines: Lines) -> Iterator[str]:
    for _, line in lines:
        if line.strip() == "endef":
            return
        yield line


def _closing(text: str, start: int) -> int:
    """The position after the bracket that closes the one at `start`."""
    depth = 0
    for match in re.compile("[()]" if text[start] == "(" else "[{}]").finditer(text, start):
        depth += 1 if match[0] == text[start] else -1
        if not depth:
            return match.end()
    return len(text) + 1


def _arguments(text: str, separator: str = ",", limit: int = 99) -> list[str]:
    """Split at the separators that stand outside all brackets."""
    parts, depth, start = list[str](), 0, 0
    for match in re.finditer(rf"[(){{}}{separator}]", text):
        if match[0] != separator:
            depth += 1 if match[0] in "({" else -1
        elif not depth and len(parts) < limit:
            parts.append(text[start : match.start()])
            start = match.end()
    return [*parts, text[start:]]


def _stem(pattern: str, word: str) -> str | None:
    """What `%` stands for, if the word fits the pattern."""
    before, percent, after = pattern.partition("%")
    if not percent:
        return "" if word == pattern else None
    fits = word.startswith(before) and word[len(before) :].endswith(after)
    return word[len(before) : len(word) - len(after)] if fits else None


def _replaced(old: str, new: str, word: str) -> str:
    stem = _stem(old, word)
    if not is_known(word):
        return CHECKED  # It may have been a list of sources, and is now one of their products.
    return word if stem is None else new.replace("%", stem, 1)


def _text_function(name: str, head: str, values: list[str]) -> str:
    words, last = head.split(), "".join(values[-1:])
    if name in ("info", "warning", "error"):
        return ""
    if name in ("addprefix", "addsuffix"):
        form = "{1}{0}" if name == "addprefix" else "{0}{1}"
        return " ".join(form.format(word, head.strip()) for word in last.split())
    if name in ("strip", "sort"):
        return " ".join(words)
    if not is_known(head + "".join(values)):
        return CHECKED
    if name == "patsubst" and values:
        return " ".join(_replaced(head.strip(), values[0], word) for word in last.split())
    if name in ("filter", "filter-out"):
        fits = {word: any(_stem(p, word) is not None for p in words) for word in last.split()}
        return " ".join(word for word, is_fit in fits.items() if is_fit == (name == "filter"))
    results: dict[str, Callable[[], str]] = {
        "subst": lambda: last.replace(head, values[0]) if head and values else last,
        "findstring": lambda: head if head in last else "",
        "firstword": lambda: "".join(words[:1]),
        "lastword": lambda: "".join(words[-1:]),
        "dir": lambda: " ".join(f"{os.path.dirname(word) or '.'}/" for word in words),
        "notdir": lambda: " ".join(map(os.path.basename, words)),
        "basename": lambda: " ".join(os.path.splitext(word)[0] for word in words),
        "or": lambda: next(filter(str.strip, [head, *values]), ""),
        "and": lambda: last if all(map(str.strip, [head, *values])) else "",
    }
    return results[name]() if name in results else CHECKED


def _make(call: Call) -> None:
    options = Options(call.args, _VALUED)
    if options.has("-n -q -t -v -h --dry-run --just-print --recon --question --touch --version"):
        return
    shell = call.shell.fork()
    shell.arguments, shell.functions = [], {}
    for folder in options.values("-C --directory"):
        shell.cwd = shell.path(folder)
    settings = [*shell.variables.get(_OVERRIDES, ()), *(w for w in options.operands if "=" in w)]
    shell.variables[_OVERRIDES] = settings
    overrides = {
        name.rstrip(":?+"): value for name, _, value in (s.partition("=") for s in settings)
    }
    shell.variables |= {name: [value] for name, value in overrides.items()}
    goals = [word for word in options.operands if "=" not in word and not word.isdecimal()]
    usual = (
        name for name in ("GNUmakefile", "makefile", "Makefile") if shell.code_in(name) != UNKNOWN
    )
    files = options.values("-f --file --makefile") or [next(usual, "")]

    def run() -> None:
        makefile = Makefile(shell, overrides, goals)
        makefile.makes_all = options.has("-B --always-make")
        for file in files:
            makefile.read(file)
        for goal in goals or makefile.expand("$(.DEFAULT_GOAL)").split():
            makefile.make(goal, is_goal=True)

    if files[0]:
        path = shell.path(files[0])
        follow(shell.trace, (path, goals, overrides), path, run)


HANDLERS = dict.fromkeys(["make", "gmake"], _make)
