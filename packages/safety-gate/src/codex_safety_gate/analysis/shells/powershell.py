"""Walks a PowerShell script, recording effects in place of having them.

What may be secret travels in values, and counts as shown when it reaches the output.
"""

from __future__ import annotations

import os

from ..._hookline.core.shell import ShellBudgetError, ShellSyntaxError
from ..._hookline.core.shell.powershell import Node, parse
from ..conditions import negated
from ..markers import CHECKED, HELD, LISTING, UNKNOWN, is_download, is_known
from ..paths import narrowed
from ..registry import run_program
from ..scripts import follow
from ..state import Shell, Trace
from . import cmdlets, values
from .values import File, derive, text, texts
from .windows import act_as, native_argv, path_of, variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .values import Item, Value

    Arguments = list[tuple[str, Value | None]]  # Each with the name of its parameter, or "".

_MAX_ROUNDS = 50
_SET_BY_THE_SHELL = ("last", "ps", "is", "error", "host", "pid", "myinvocation", "execution", "?")


class Session:
    """One PowerShell process."""

    def __init__(self, shell: Shell) -> None:
        self.shell = shell
        self.variables: dict[str, Value] = {"true": ["True"], "false": ["False"], "null": []}
        self.functions: dict[str, Node] = {}
        self.aliases: dict[str, str] = {}
        self.source = self.file = ""
        self._halted = ""  # exit or return, once it is certain to have run.
        self._doubt = 0  # How many branches that may not run lie around the present statement.
        self._may_have_left = False
        self._guessed: set[str] = set()  # The variables that were set in such a branch.
        self._has_guessed = False

    def run_text(self, source: str, arguments: Arguments | None = None, file: str = "") -> Value:
        """Run code in this scope. Text that does not parse gets the word-level check."""
        trace = self.shell.trace
        if is_download(source):
            self.shell.record("run-download", "a download that PowerShell would run")
        if not is_known(source.strip()[:1]):
            trace.notes.append("PowerShell runs code that cannot be seen.")
        try:
            script = parse(source)
        except (ShellSyntaxError, ShellBudgetError) as error:
            from .choice import check_words

            trace.notes.append(f"Checked piece by piece: {error}.")
            check_words(self.shell, source)
            return [UNKNOWN]
        outer, self.source, self.file = (self.source, self.file), source, file
        output = self.call(script, arguments, None)
        self.source, self.file = outer
        return output

    def run_file(self, word: str, arguments: Arguments, in_own_scope: bool = True) -> Value:
        shell, path, output = self.shell, self.shell.path(word), []
        shell.touch("use", word)
        source, outer = shell.code_in(word), self.variables
        self.variables = outer | {"psscriptroot": [os.path.dirname(path)], "pscommandpath": [path]}

        def run() -> None:
            output.extend(self.run_text(source, arguments, path))

        follow(shell.trace, (path, shell.cwd), path, run)
        self._halted = ""
        self.variables = outer if in_own_scope else self.variables
        return output

    def call(self, body: Node, arguments: Arguments | None, piped: Value | None) -> Value:
        """Run a script, a function or a script block in this scope."""
        self.shell.trace.descend()
        if arguments is not None:
            self._bind(body, arguments, piped)
        output = self._block(body)
        self._halted = "" if self._halted == "return" else self._halted
        self.shell.trace.depth -= 1
        return output

    def _bind(self, body: Node, arguments: Arguments, piped: Value | None) -> None:
        declared = [
            one for first in body.children[:1] if first.kind == "param" for one in first.children
        ]
        switches = [one.text for one in declared if "switch" in one.children[0].text.lower()]
        valued = [one.text for one in declared if one.text not in switches]
        bound = cmdlets.bind(f"{' '.join(valued)}||{' '.join(switches)}", arguments)
        for one in declared:
            name = one.text.lower()
            default = self.evaluate(one.children[1]) if one.children[1:] else None
            self.variables[name] = (
                bound.get(name) or default or (piped if one.text in valued else []) or []
            )
        self.variables["args"] = bound.get("", [])
        if "whatif" in bound:
            self.variables["whatifpreference"] = bound["whatif"]
        if piped is not None:
            self.variables["input"] = self.variables["_"] = piped

    def evaluate(self, node: Node) -> Value:
        """Each kind of node has a method of its name below, such as `_foreach`."""
        if node.kind in ("bare", "string", "number"):
            return [node.text]
        handler: Callable[[Node], Value] | None = getattr(self, f"_{node.kind}", None)
        return handler(node) if handler else [CHECKED]

    # Statements

    def _block(self, node: Node) -> Value:
        trace = self.shell.trace
        output: Value = []
        outer = trace.effects.origin
        for statement in node.children:
            if self._halted:
                break
            trace.step()
            if self.file and statement.end:
                line = self.source.count("\n", 0, statement.start) + 1
                trace.effects.origin = f"{self.file}:{line}"
            output += self.evaluate(statement)
        trace.effects.origin = outer
        return output if len(output) <= values.MAX_ITEMS else output[:_MAX_ROUNDS] + derive(output)

    def maybe(self, node: Node) -> Value:
        before = self.variables.copy(), self._guessed.copy()
        self._doubt += 1
        output = self.evaluate(node)
        self._doubt -= 1
        if self.shell.trace.alternatives.undoes(before[0], self.variables):
            self.variables, self._guessed = before
        return output

    def _condition(self, node: Node) -> bool | None:
        self._has_guessed = False
        outcome = values.truth(self.evaluate(node))
        return None if self._has_guessed else outcome

    def _if(self, node: Node) -> Value:
        condition, *rest = node.children
        if not rest:
            return self.evaluate(condition)
        otherwise = Node("if", "", rest[1:]) if rest[1:] else Node("block")
        if (outcome := self._condition(condition)) is not None:
            return self.evaluate(rest[0] if outcome else otherwise)
        # In a loop over files, each branch gets those that can reach it.
        names = {one.text.lower() for one in condition.walk() if one.kind == "variable"}
        lists = {n: self.variables[n] for n in names if LISTING in text(self.variables.get(n, []))}
        self.shell.cwd_if_cd_failed, output = None, []
        for branch, wanted in ((rest[0], True), (otherwise, False)):
            self.variables |= {n: self.where(old, condition, n, wanted) for n, old in lists.items()}
            output += self.maybe(branch)
            self.variables |= lists
        return output

    def _foreach(self, node: Node) -> Value:
        return self.each(self.evaluate(node.children[0]), node.children[1], node.text.lower())

    def each(self, items: Value, body: Node, name: str = "_") -> Value:
        outer, output = self.variables.get("_", []), []
        # Too many for a pass each: the rest go through together.
        for batch in [*([one] for one in items[:_MAX_ROUNDS]), items[_MAX_ROUNDS:]]:
            if batch:
                self.variables[name] = batch
                output += self.maybe(Node("block", "", body.children))
        self.variables["_"] = outer
        return output

    def where(self, items: Value, test: Node, name: str = "_", wanted: bool = True) -> Value:
        """The items for which a test may come out as wanted."""
        variables, guessed = self.variables.copy(), self._guessed - {name}

        def keeps(item: Item) -> bool:
            trial = Session(Shell(Trace(), self.shell.cwd))
            trial.shell.variables = self.shell.variables.copy()
            trial.variables, trial._guessed = variables | {name: [item]}, guessed
            return trial._condition(Node("block", "", [test])) in (wanted, None)

        kept: Value = []
        for item in items:
            if isinstance(item, str) and LISTING in item:
                kept.append(narrowed(self.shell, item, lambda path: keeps(File(path))))
            elif isinstance(item, str) and HELD in item:
                kept.append(cmdlets.filter_variables(self.shell, item, keeps))
            elif keeps(item):
                kept.append(item)
        return kept

    def _switch(self, node: Node) -> Value:
        subject, *arms = node.children
        items, output = self.evaluate(subject), []
        is_plain = is_known(text(items)) and len(items) == 1
        labels = [one.text.lower() if one.text.isalnum() else "" for one in arms[::2]]
        chosen = text(items).lower() if text(items).lower() in labels else "default"
        for label, body in zip(labels, arms[1::2], strict=True):
            if not (is_plain and all(labels)) or label == chosen:
                output += self.each(items or [""], body)
        return output

    def _branches(self, node: Node) -> Value:
        parts = [self.maybe(part) for part in node.children]
        if node.text in ("while", "for", "do"):
            del parts[node.text == "do"]  # Its condition is not output.
        return [item for part in parts for item in part]

    def _function(self, node: Node) -> Value:
        self.functions[node.text.lower()] = node.children[0]
        return []

    def _param(self, node: Node) -> Value:
        return []

    def _flow(self, node: Node) -> Value:
        output = self._block(node)
        if node.text == "&":
            self.shell.trace.has_background = True
        elif self._doubt or self._may_have_left:
            self._may_have_left = True
        elif node.text in ("exit", "return"):
            self._halted = node.text
        return output

    def _assign(self, node: Node) -> Value:
        self._has_guessed = False
        target, value = node.children[0].children or [], self.evaluate(node.children[1])
        place = target[0] if node.children[0].kind == "cast" else node.children[0]
        if node.text != "=":
            old = self.evaluate(place)
            is_list = node.text == "+=" and (
                len(old) != 1 or f"{place.text.lower()}[]" in self.variables
            )
            value = old + value if is_list else values.operate(node.text[:-1], old, value)
        elif self.source.startswith("@(", node.children[1].start):
            self.variables[f"{place.text.lower()}[]"] = []  # A list, whatever its length.
        if place.kind == "variable":
            self.set(place.text, value[: values.MAX_ITEMS])
        for one in place.children if place.kind == "array" else ():
            self.set(one.text, derive(value) if one is not place.children[0] else [CHECKED])
        if place.kind in ("member", "index"):
            key = place.text or text(self.evaluate(place.children[1]))
            for table in self.evaluate(place.children[0]):
                if isinstance(table, dict):
                    table[key.lower()] = [*texts(value)]
        return []

    def set(self, typed: str, value: Value) -> None:
        scope, _, name = typed.lower().rpartition(":")
        if scope == "env":
            self.shell.variables[name.upper()] = [text(value)]
        # `$home = 'scratch'` fails, and the script goes on with the real home folder.
        elif name not in ("home", "null", "true", "false"):
            self.variables[name] = value
            self.shell.trace.is_ambiguous |= self._doubt > 0
            is_guess = self._doubt or self._has_guessed
            (self._guessed.add if is_guess else self._guessed.discard)(name)
        if (name, text(value).lower()) == ("erroractionpreference", "stop"):
            self.shell.options |= {"errexit"}

    # Commands

    def _pipeline(self, node: Node) -> Value:
        if node.text:
            risk, self.shell.cwd_if_cd_failed = self.shell.cwd_if_cd_failed, None
            output = self.maybe(node.children[0])
            if node.text == "&&":
                self.shell.cwd_if_cd_failed = risk or self.shell.cwd_if_cd_failed
            return output
        piped: Value | None = None
        for stage in node.children:
            if stage.kind == "redirect":
                piped = self._redirect(stage, piped or [])
            elif stage.kind == "command":
                piped = self._command(stage, piped)
            else:
                piped = self.evaluate(stage)
        return piped or []

    def _redirect(self, node: Node, output: Value) -> Value:
        if not node.children:
            return output
        is_output = node.text[0] in ">1*"
        if path := self.path(self.evaluate(node.children[0])):
            self.write(path, output if is_output else [UNKNOWN], appends=">>" in node.text)
        return [] if is_output else output

    def show(self, output: Value) -> None:
        self.shell.trace.show(text(derive(output)))

    def path(self, value: Value) -> str:
        return path_of(self.shell, text(value))

    def write(self, path: str, content: Value, *, appends: bool = False) -> None:
        trace, written = self.shell.trace, text(content, "\n")
        if path != os.devnull:
            start = len(trace.effects)
            trace.show(written)
            trace.send_since(start, self.shell.path(path))
            action = "append" if appends else "write" if written else "erase"
            self.shell.write(path, values.without_held(written) + "\n", action)

    def _command(self, node: Node, piped: Value | None = None) -> Value:
        target, arguments = self.evaluate(node.children[0]), self._arguments(node.children[1:])
        if target and isinstance(target[0], Node):
            return self.call(target[0], arguments, piped)
        typed = text(target)
        typed = self.aliases.get(typed.lower(), typed)
        if body := self.functions.pop(typed.lower(), None):  # Its absence ends any recursion.
            outer, self.variables = self.variables, self.variables.copy()
            output = self.call(body, arguments, piped)
            self.variables, self.functions[typed.lower()] = self.variables | outer, body
            return output
        if typed.lower().endswith(".ps1"):
            self.shell.trace.effects.append(cmdlets.opaque(self.shell, typed))
            return self.run_file(self.path(target), arguments, node.text != ".")
        return cmdlets.run(self, typed, arguments, piped) if typed else []

    def _arguments(self, nodes: list[Node]) -> Arguments:
        found: Arguments = []
        for node in nodes:
            if node.kind == "parameter":
                found.append((node.text, self._block(node) if node.children else None))
            elif node.kind != "splat":
                found.append(("", self.evaluate(node)))
            else:
                for item in self._variable(node):
                    if isinstance(item, dict):
                        found += [(f"-{key}", value) for key, value in item.items()]
                    else:
                        found.append(("", [item]))
        return found

    def native(self, words: list[str], piped: Value | None) -> Value:
        return self.program(native_argv(self.shell, words), piped, run_program)

    def program(
        self,
        argv: list[str],
        piped: Value | None = None,
        run: Callable[[Shell, list[str], str | None, int], str] = act_as,
    ) -> Value:
        """The lines that a program prints. By default it only stands in for a cmdlet."""
        trace = self.shell.trace
        start, stdin = len(trace.effects), None if piped is None else text(piped, "\n") + "\n"
        trace.show(stdin or "")
        output = run(self.shell, argv, stdin and values.without_held(stdin), start)
        held = trace.capture_since(start)
        lines = output.splitlines() if output.count("\n") < _MAX_ROUNDS else [output]
        return [held] if held and output.strip() == UNKNOWN else [*lines, *filter(None, [held])]

    # Expressions

    def _variable(self, node: Node) -> Value:
        scope, _, name = node.text.lower().replace("psitem", "_").rpartition(":")
        if scope == "env":
            found = variable(self.shell, node.text[4:])
            return [found] if found else []
        self._has_guessed |= name in self._guessed
        if name in self.variables:
            return self.variables[name]
        if name in ("home", "pwd", "profile"):
            profile = f"{self.shell.home}/Documents/PowerShell/Microsoft.PowerShell_profile.ps1"
            return [{"home": self.shell.home, "pwd": self.shell.cwd}.get(name, profile)]
        is_automatic = name.startswith(_SET_BY_THE_SHELL) and name != "psscriptroot"
        return [CHECKED] if is_automatic or self.shell.may_have_unseen_variables else []

    def _expand(self, node: Node) -> Value:
        parts = [text(self.evaluate(part)) for part in node.children]
        word = text([*parts], "")
        for part, value in zip(node.children, parts, strict=True):
            if part.kind == "variable" and not value:
                self.shell.trace.widened[word] = part.text
        return [word]

    def _array(self, node: Node) -> Value:
        return [item for child in node.children for item in self.evaluate(child)]

    def _script(self, node: Node) -> Value:
        return [node]

    def _hash(self, node: Node) -> Value:
        parts = [self.evaluate(child) for child in node.children]
        return [{text(k).lower(): v for k, v in zip(parts[::2], parts[1::2], strict=True)}]

    def _cast(self, node: Node) -> Value:
        value, name = self.evaluate(node.children[0]), node.text.lower()
        if name == "void":
            return []
        return values.boolean(values.truth(value)) if name == "bool" else value

    def _unary(self, node: Node) -> Value:
        operand = node.children[0]
        value = self.evaluate(operand)
        if node.text in ("!", "-not"):
            return values.boolean(negated(values.truth(value)))
        if node.text in ("++", "--"):
            self.set(operand.text, [CHECKED])
        return value if node.text in (",", "-join") else derive(value)

    def _binary(self, node: Node) -> Value:
        left, right = map(self.evaluate, node.children)
        if node.text == "-match":
            self.variables["matches"] = derive(left)
        is_filter = node.text.endswith(("match", "like")) and node.children[0].kind == "block"
        return derive(left) if is_filter else values.operate(node.text, left, right)

    def _index(self, node: Node) -> Value:
        owner = node.children[0]
        value, key = self.evaluate(owner), text(self.evaluate(node.children[1])).lower()
        # The name of a setting, as in `$line.Split('=')[0]`, is no secret.
        is_split = any(one.text.lower() in ("split", "-split") for one in owner.walk())
        if (is_split and key == "0") or (owner.text.lower(), key) == ("matches", "1"):
            return [CHECKED]
        if value and isinstance(value[0], dict):
            return value[0].get(key) or derive(value)
        is_exact = key.isdecimal() and is_known(text(value))
        return value[int(key[:9]) :][:1] if is_exact else value

    def _member(self, node: Node) -> Value:
        if node.children[0].kind == "type":
            return [self.shell.cwd if node.text.lower() == "currentdirectory" else CHECKED]
        items = self.evaluate(node.children[0])
        return [one for item in items for one in values.member(item, node.text.lower())]

    def _invoke(self, node: Node) -> Value:
        from . import dotnet

        owner, *rest = node.children
        if owner.kind == "type":
            arguments = [self.evaluate(one) for one in rest]
            return dotnet.static(self, owner.text.lower(), node.text.lower(), arguments)
        items = self.evaluate(owner)
        return dotnet.method(self, items, node.text.lower(), [self.evaluate(one) for one in rest])
