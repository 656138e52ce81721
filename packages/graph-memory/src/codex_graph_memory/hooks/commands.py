"""The searches, reads and writes in a shell command."""

from __future__ import annotations

import os
import re

from .._hookline.core import shell
from .._hookline.core.shell.argv import GIT_VALUED, Options, program_name, unwrap
from ..actions import Actions, Edit, Search, names_in
from . import programs

_MOST_MATCHES = 200
_SEARCH_VALUED = """-e -f -m -A -B -C -d --regexp --file --max-count --context --after-context
    --before-context --max-depth"""
_GREP_VALUED = f"{_SEARCH_VALUED} -D --include --exclude --exclude-dir"
_RG_VALUED = f"""{_SEARCH_VALUED} -g -t -T -r -j -E -M --glob --iglob --type --type-not --type-add
    --replace --color --colors --sort --sortr --max-columns --max-filesize --threads --encoding
    --engine --ignore-file"""
_SCRIPT_VALUED = "-e -f -v -F --expression --file"


def actions_of(command: str, cwd: str) -> Actions:
    actions = Actions()
    try:
        calls = shell.calls(_in_bash(command), cwd)
    except shell.ShellError:
        return actions  # The shell will refuse it too, or Stop's refresh will find its edits.
    for call in calls:
        _Command(call).add_to(actions)
    return actions


def _in_bash(command: str) -> str:
    """The payload does not name the shell, so the system and the text decide."""
    if not programs.may_be_powershell(command):
        return command
    from .powershell import as_bash

    try:
        return as_bash(command)
    except shell.ShellError:
        return command


class _Command:
    def __init__(self, call: shell.Call) -> None:
        self.call = call
        wrappers, argv = unwrap(call.argv)
        self.is_given_files = any(wrapper.name == "xargs" for wrapper in wrappers)
        folders = [wrapper.folder for wrapper in wrappers if wrapper.folder]
        if argv and program_name(argv[0]) == "find" and "-exec" in argv:
            argv, self.is_given_files = unwrap(argv[argv.index("-exec") + 1 :])[1], True
        self.in_git = bool(argv) and program_name(argv[0]) == "git"
        if self.in_git:
            options = Options(argv[1:], GIT_VALUED, stop=True)
            argv, folders = options.operands, folders + options.values("-C")
        self.program = program_name(argv[0]) if argv else ""
        self.words = argv[1:]
        self.folder = os.path.join("", *folders)

    def add_to(self, actions: Actions) -> None:
        self._redirects(actions)
        program = self.program
        if program in programs.SEARCHERS:
            self._search(actions)
        elif program in programs.STREAM_EDITORS and self._edits_in_place():
            self._script(actions)
        elif program in programs.READERS:
            self._read(actions)
        elif program in programs.COPIERS:
            self._copy(actions)
        elif program in programs.REMOVERS and "--cached" not in self.words:
            actions.edits += [Edit(path, "remove") for path in self._targets()]
        elif program in programs.OVERWRITERS:
            actions.edits += [Edit(path, "replace") for path in self._targets()]
        elif program in programs.PATCHERS and self.call.cwd:
            actions.add_patch(self._input() or "".join(self.words[:1]), self.call.cwd)
        elif program in programs.INTERPRETERS and "write" in (script := self._inline_script()):
            actions.edits.append(Edit(None, "script", script))
        elif self._rewrites():
            actions.edits.append(Edit(None, "script", self._input()))

    def _redirects(self, actions: Actions) -> None:
        for redirect in self.call.command.redirects:
            if redirect.writes_file and not redirect.target.text.startswith("/dev/"):
                is_whole = self.program == "cat" and not self.words and redirect.operator == ">"
                content = self._input() if is_whole else ""
                actions.edits.append(Edit(self._path(redirect.target.text), "replace", content))

    def _search(self, actions: Actions) -> None:
        given = Options(self.words, _RG_VALUED if self.program == "rg" else _GREP_VALUED)
        if given.has("--files --type-list -f --file"):
            return
        patterns, places = given.values("-e --regexp"), given.operands
        if not patterns:
            patterns, places = places[:1], places[1:]
        if self.is_given_files or self.in_git:  # git's operands may be revisions
            places = []
        elif not places and (self._is_fed() or self.call.reads):
            return  # It filters a file, or another command's output.
        names = [name for pattern in patterns for name in names_in(pattern)]
        paths = [path for place in places or ["."] if (path := self._path(place))]
        # One who searches a single file knows where to look.
        paths = [os.path.dirname(p) if "*" in p else p for p in paths if not os.path.isfile(p)]
        if names and paths:
            actions.searches.append(Search(names, paths))

    def _read(self, actions: Actions) -> None:
        if any(r.writes_file and r.descriptor != "2" for r in self.call.command.redirects):
            return
        parts = _parts_shown(self.program, self.words)
        # An option's value or a script is no file, so they need not be told from operands.
        for path in self._paths([*self.words, *self._piped_files()]) if parts else ():
            if path and os.path.isfile(path):
                actions.reads.setdefault(path, []).extend(parts)

    def _edits_in_place(self) -> bool:
        if self.program.endswith("awk"):
            return "inplace" in self.words
        valued = "-e -f -M -I" if self.program == "perl" else "-e -f"
        return Options(self.words, valued).has("-i --in-place")

    def _script(self, actions: Actions) -> None:
        # What follows `-i` in the same word is a backup's suffix, and not more options.
        words = [word for word in self.words if word not in ("", "inplace") and word[:2] != "-i"]
        given = Options(words, _SCRIPT_VALUED)
        scripts, files = given.values("-e --expression"), given.operands
        if not scripts and not given.has("-f --file"):
            scripts, files = files[:1], files[1:]
        paths = [None] if self.is_given_files else self._paths(files)
        actions.edits += [Edit(path, "script", "\n".join(scripts)) for path in paths]

    def _copy(self, actions: Actions) -> None:
        given = Options(self.words, "-t --target-directory")
        operands = [*given.operands, *given.values("-t --target-directory")]
        if self.is_given_files or len(operands) < 2:
            actions.edits.append(Edit(None, "replace"))
            return
        last = self._path(operands[-1])
        for source in self._paths(operands[:-1]):
            destination = last
            if source and last and os.path.isdir(last):
                inside = os.path.join(last, os.path.basename(source))
                # Once a folder has been renamed, its new name is a folder too.
                destination = inside if os.path.exists(source) or os.path.exists(inside) else last
            if self.program == "mv":
                actions.add_move(source, destination)
            else:
                actions.edits.append(Edit(destination, "replace"))

    def _rewrites(self) -> bool:
        if self.in_git:
            return self.program in programs.GIT_REWRITES
        if self.program in ("echo", "printf") or "--check" in self.words:
            return False
        return self.program in programs.REWRITERS or bool(programs.REWRITING_WORDS & {*self.words})

    def _inline_script(self) -> str:
        return "\n".join([*self.words, self._input()])

    def _input(self) -> str:
        feeder = self.call.piped_from
        return self.call.input or (feeder and feeder.program == "cat" and feeder.input) or ""

    def _is_fed(self) -> bool:
        return self.call.piped_from is not None or self.call.input is not None

    def _piped_files(self) -> list[str]:
        feeder = self.call.piped_from
        if feeder and feeder.program in ("cat", "nl"):
            return Options(feeder.argv[1:]).operands
        return self.call.reads

    def _targets(self) -> list[str | None]:
        operands = Options(self.words, "-s" if self.program == "truncate" else "").operands
        return [None] if self.is_given_files else self._paths(operands)

    def _path(self, word: str) -> str | None:
        return self.call.resolve(os.path.join(self.folder, word))

    def _paths(self, words: list[str]) -> list[str | None]:
        """With wildcards filled in. None stands for files that cannot be known."""
        paths: list[str | None] = []
        for word in words:
            path = self._path(word)
            if path and ("*" in word or "?" in word):
                from glob import iglob
                from itertools import islice

                paths += sorted(islice(iglob(path), _MOST_MATCHES)) or [None]
            else:
                paths.append(path)
        return paths


def _parts_shown(program: str, words: list[str]) -> list[slice]:
    """The lines that a reader prints: none listed if all, and an empty slice if unknown."""
    given = Options(words, "-n --lines -c" if program in ("head", "tail") else "-e")
    if program in ("head", "tail"):
        count = given.value("-n --lines") or next((w[1:] for w in words if w[1:].isdecimal()), "10")
        if given.has("-c") or not count.lstrip("+-").isdecimal():
            return [slice(0)]
        number = int(count[:9])
        if program == "head":
            return [slice(number)]
        return [slice(max(number - 1, 0) if count[0] == "+" else -abs(number), None)]
    if program != "sed":
        return [slice(0)]
    script = ";".join(given.values("-e") or given.operands[:1])
    ranges = re.findall(r"(?:^|;) *(\d{1,9})(?:,(\d{1,9}|\$))? *p", script)
    parts = [slice(max(int(a) - 1, 0), None if b == "$" else int(b or a)) for a, b in ranges]
    return (parts or [slice(0)]) if given.has("-n --quiet") else []
