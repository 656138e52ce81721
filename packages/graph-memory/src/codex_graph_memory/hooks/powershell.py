"""PowerShell's searches, reads and writes, put as the POSIX commands that do the same."""

from __future__ import annotations

import os
from shlex import quote

from .._hookline.core.shell import powershell

_VALUED = (
    *("path", "literalpath", "filepath", "pattern", "destination", "newname", "value", "filter"),
    *("include", "exclude", "encoding", "context", "totalcount", "head", "tail", "first", "last"),
    *("skip", "index", "depth", "erroraction", "itemtype", "readcount", "delimiter", "inputobject"),
)
_SWITCHES = ("recurse", "raw", "force", "file", "list", "simplematch", "append", "whatif")
_UNKNOWN = "$"


def as_bash(command: str) -> str:
    """Raises ShellError."""
    lines = [_pipeline([_Cmdlet(argv) for argv in one]) for one in powershell.pipelines(command)]
    if ">" in command:
        redirects = (node for node in powershell.parse(command).walk() if node.kind == "redirect")
        files = [child for node in redirects for child in node.children]
        names = [file.text for file in files if file.kind in ("bare", "string")]
        lines += [_line("tee", *_paths([name])) for name in names if name.lower() != "nul"]
    return "\n".join(filter(None, lines))


class _Cmdlet:
    def __init__(self, argv: list[str]) -> None:
        self.name, *self.words = argv
        self.named: dict[str, list[str]] = {}
        self.operands: list[str] = []
        taker = self.operands
        for word in self.words:
            if word[:1] == "-" and word[1:2].isalpha():
                # A parameter may be cut short.
                typed = word[1:].rstrip(":").lower()
                name = next((one for one in _SWITCHES + _VALUED if one.startswith(typed)), typed)
                values = self.named.setdefault(name, [])
                taker = values if name in _VALUED else self.operands
            else:
                taker.append(word)
                taker = self.operands

    def take(self, *names: str, most: int | None = None) -> list[str]:
        """The values of a parameter, or else of the next operands."""
        if values := [value for name in names for value in self.named.get(name, ())]:
            return values
        values, self.operands = self.operands[:most], self.operands[most:] if most else []
        return values

    def paths(self, most: int | None = None) -> list[str]:
        return _paths(self.take("path", "literalpath", "filepath", most=most))

    def count(self, *names: str) -> int | None:
        values = [value for name in names for value in self.named.get(name, ())]
        return int(values[0][:9]) if values and values[0].isdecimal() else None


def _pipeline(stages: list[_Cmdlet]) -> str:
    if any("whatif" in stage.named for stage in stages):
        return ""
    lines = []
    for before, stage, after in zip([None, *stages], stages, [*stages[1:], None], strict=False):
        if stage.name == "select-string":
            lines.append(_search(stage, before, stages[0]))
        elif stage.name == "get-content":
            lines.append(_read(stage, after))
        elif stage.name != "get-childitem":
            lines.append(_change(stage))
    return " | ".join(filter(None, lines))


def _search(stage: _Cmdlet, feeder: _Cmdlet | None, first: _Cmdlet) -> str:
    patterns, paths = stage.take("pattern", most=1), stage.paths()
    if feeder and not paths and first.name == "get-childitem":
        paths = first.paths(most=1) or ["."]
    options = [word for pattern in patterns for word in ("-e", pattern)]
    return _line("grep", *options, *paths) if paths and patterns else ""


def _read(stage: _Cmdlet, following: _Cmdlet | None) -> str:
    paths = stage.paths()
    first, last, skipped = (
        stage.count("totalcount", "head", "first"),
        stage.count("tail", "last"),
        0,
    )
    if following and following.name == "select-object":
        first, last = following.count("first") or first, following.count("last") or last
        skipped = following.count("skip") or 0
    if last:
        return _line("tail", "-n", str(last), *paths)
    if first or skipped:
        return _line("sed", "-n", f"{skipped + 1},{skipped + first if first else '$'}p", *paths)
    return _line("cat", *paths)


def _change(stage: _Cmdlet) -> str:
    name = stage.name
    if name in ("set-location", "push-location"):
        return _line("cd", *stage.paths())
    if name == "remove-item":
        return _line("rm", *(stage.paths() or [_UNKNOWN]))
    if name in ("set-content", "add-content", "clear-content", "out-file", "tee-object"):
        return _line("tee", *(stage.paths(most=1) or [_UNKNOWN]))
    if name in ("copy-item", "move-item", "rename-item"):
        sources = stage.paths(most=1)
        targets = _paths(stage.take("destination", "newname"))
        if name == "rename-item" and sources:
            targets = [os.path.join(os.path.dirname(sources[0]), one) for one in targets]
        return _line("cp" if name == "copy-item" else "mv", *sources, *targets)
    # A program such as `rg`, to which a backslash may mean something else, as in `\bname`.
    words = [word.replace("\\", "/") if word[:2] == ".\\" else word for word in stage.words]
    return _line(name.removesuffix(".exe"), *words)


def _paths(words: list[str]) -> list[str]:
    return [word.replace("\\", "/") for word in words]


def _line(*words: str) -> str:
    return " ".join('"$unknown"' if word == _UNKNOWN else quote(word) for word in words)
