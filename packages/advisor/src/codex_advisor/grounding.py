"""Checking the files, lines and quotations in a review against what the reviewer was sent."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .transcript.fitting import MARK

_SUFFIXES = """astro bash c cc cfg cjs clj conf cpp cs css csv dart env erl ex exs go gradle h hpp
    hs html ini ipynb java js json jsonl jsx kt kts lock log lua md mjs mod php pl proto ps1 py pyi
    rb rs rst scala scss sh sql svelte swift tf toml ts tsx txt vue xml yaml yml zig"""
_FILE = re.compile(
    rf"""(?x) (?<![\w./:@*-]) (?P<path> /? (?:[\w.@-]+/)* (?:
        [\w.-]*\w\.(?:{"|".join(_SUFFIXES.split())}) | Dockerfile | Makefile ) ) (?![\w(-]|\.\w)"""
)
_PRODUCTS = re.compile(r"(?i)(?:node|next|nuxt|vue|react|express|three|d3|chart|nest)\.js")
_LINE_AFTER = re.compile(r"[`*]*(?::|#L|,? ?\(?(?:at |on )?lines? )(\d+)")
_LINE_BEFORE = re.compile(r"(?i)\blines? (\d+)(?:[-–]\d+)? (?:of|in) [`*]*$")
_QUOTATION = re.compile(r"`([^`]+)`|\"([^\"]+)\"|“([^”]+)”|(?<!\w)'(\S[^']*\S)'(?!\w)")
# What follows these words is something to write, and no claim about what is there.
_PROPOSAL = re.compile(
    r"""(?ix)
    (?: \b(?: use|using|run|add|adding|try|create|write|raise|prefer|like|such\ as|e\.g\.,?
        | should\ \w+|new\ (?:test\ )?(?:file|module|function|test) ) (?:\ an?)?
    | \b(?:replace|wrap|guard)\b.*\b(?:with|by|in)
    | \b(?:change|rename|set|switch)\b.*\bto ) :?\ [`*]*$"""
)
_MARKED = re.compile(r" \[unverified, not in what the reviewer was sent: (.*?)\](?= |$)")
_SHORTEST_QUOTATION = 4
_LONGEST_SHOWN = 60


def mark_unverified(review: str, prompt: str) -> str:
    """The review, with a mark on each line that cites what the prompt does not hold."""
    material, lines, in_code = _Material(prompt), [], False
    for line in review.split("\n"):
        in_code ^= line.lstrip().startswith("```")  # A fenced block is code to write.
        missing = [] if in_code else list(dict.fromkeys(material.missing_from(line)))
        if missing:
            line += f" [unverified, not in what the reviewer was sent: {'; '.join(missing)}]"
        lines.append(line)
    return "\n".join(lines)


def unverified_in(finding: str) -> list[str]:
    return [item for listed in _MARKED.findall(finding) for item in listed.split("; ")]


class _Material:
    """The prompt, without earlier advice: an invention does not come true by being repeated."""

    def __init__(self, prompt: str) -> None:
        parts = (part.partition("\n") for part in f"\n{prompt}".split(f"\n{MARK}"))
        self._blocks = [(label, body) for label, _, body in parts if label != "earlier advice"]
        self._text = "\n".join(body for label, body in self._blocks if label != "request")
        self._flat = _flat(self._text) + _flat(re.sub(r"(?m)^[-+]", "", self._text))

    def missing_from(self, line: str) -> Iterator[str]:
        for file in _FILE.finditer(line):
            path, before = file["path"].removeprefix("./"), line[: file.start()]
            number = _LINE_AFTER.match(line, file.end()) or _LINE_BEFORE.search(before)
            if not self._names(self._text, path):
                if not (_PRODUCTS.fullmatch(path) or _PROPOSAL.search(before)):
                    yield path
            elif number and not self._shows_line(path, int(number[1])):
                yield f"{path}:{number[1]}"
        proposed = False
        for quotation in _QUOTATION.finditer(line):
            text, before = quotation[quotation.lastindex or 0], line[: quotation.start()]
            continues = proposed and re.search(r"[`\"'”],? (?:(?:or|and) )?$", before)
            proposed = bool(continues or _PROPOSAL.search(before))
            is_file = _FILE.fullmatch(re.sub(r"[:#]L?[\d:-]+$", "", text))
            if not (proposed or is_file or self._quotes(text)):
                yield f"`{text[:_LONGEST_SHOWN].replace('; ', ', ')}`"

    @staticmethod
    def _names(text: str, path: str) -> bool:
        pattern = rf"{re.escape(path)}(?<![\w-]{re.escape(path)})(?!\w)"
        return bool(re.search(pattern, text))

    def _quotes(self, quotation: str) -> bool:
        # A reviewer shortens with "...", and writes `Cart.total()` for a method of a class.
        is_name = re.fullmatch(r"[\w.:]+(?:\(\))?", quotation)
        pieces = re.split(r"\W+" if is_name else r"\.\.\.|…", quotation)
        flat = (_flat(piece).strip(".,;:()") for piece in pieces)
        return all(len(piece) < _SHORTEST_QUOTATION or piece in self._flat for piece in flat)

    def _shows_line(self, path: str, number: int) -> bool:
        # In the output of grep, a compiler or a traceback.
        if re.search(rf"{re.escape(path)}(?:[:(-]|\", line ){number}\b", self._text):
            return True
        for section in self._text.split("diff --git ")[1:]:
            if self._names(section.partition("\n")[0], path) and _in_hunks(section, number):
                return True
        results = dict(self._blocks)
        for label, call in self._blocks:
            if label.startswith("tool call ") and self._names(call, path):
                output = results.get(f"tool result {label.split()[2].rstrip(':')}", "")
                if _prints_line(call, output, number):
                    return True
        return False


def _in_hunks(section: str, number: int) -> bool:
    _, *parts = re.split(r"(?m)^@@ -(\d+)\S* \+(\d+)\S* @@.*\n", section)
    for old, new, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        hunk = re.split(r"(?m)^[^-+ \\]", body, maxsplit=1)[0].splitlines()
        for start, other_side in ((int(old), "+"), (int(new), "-")):
            if start <= number < start + sum(not line.startswith(other_side) for line in hunk):
                return True
    return False


def _prints_line(call: str, output: str, number: int) -> bool:
    """Whether a call that names a file writes or prints that line of it."""
    if re.search(rf"(?m)^\s*{number}[:\t|-]", output):
        return True
    starts = [int(start) for start in re.findall(r"(\d+),\d+p", call)] or [1]
    shown = call if "*** Add File" in call else output.partition("Output:\n")[2] or output
    return any(start <= number < start + len(shown.splitlines()) for start in starts)


def _flat(text: str) -> str:
    """Without what a reviewer changes in quoting: spaces, case, and the kind of quote."""
    return re.sub(r"[\s\"'`“”‘’\\]+", "", text.lower())
