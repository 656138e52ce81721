"""Rewrites zsh's own syntax as the Bash that touches the same files, line for line."""

from __future__ import annotations

import re

from ..._hookline.core import deadline

# Text that is left alone, and then a double-quoted string, in which only parameters change.
_QUOTED = re.compile(
    r"""(?s)(\\.|'[^']*'|(?<![^\s;])#[^\n]*|<<-?\s*['"\\]?(\w+)['"]?[^\n]*\n.*?(?:\n\t*\2(?=\n)|$))"""
    r"""|("(?:[^"\\]|\\.)*+")"""
)
_SLOT = "\ue000"  # Stands on both sides of the index of such a text.
_START = r"(^|[;&|(\n{]|\b(?:then|do|else) )([ \t]*)"
_BODY = r"(\{[ \t\n](?:[^{}]|\{[^{}]*\})*\}|(?!do\b)[^\s;{][^;\n]*)"
_PATTERN = r"(?<![^\s=(])((?:[^\s;&|<>()$=]|\$\w+|\$\{\w+\}|\([\w.*-]*\|[\w.*|-]*\))++)"
_MODIFIERS = {
    "h": '$(dirname "{}")',
    "t": '$(basename "{}")',
    "a": '$(realpath "{}")',
    "A": '$(realpath "{}")',
    "P": '$(realpath "{}")',
    "r": '$(_="{}"; echo "${{_%.*}}")',
    "e": '$(_="{}"; echo "${{_##*.}}")',
    "l": '$(_="{}"; echo "${{_,,}}")',
    "u": '$(_="{}"; echo "${{_^^}}")',
}
_PLAIN = (
    (r"&[!|](?=\s|$)", "&"),
    (r">>[!|]", ">>"),
    (r">&?!", ">|"),
    (r"(?<=\s)=\(", "<("),
    (r"<\d*-\d*>", "[0-9]*"),
    (r"\(#[iIlq]\)", ""),
    (r"(?<=[\s/])\^([\w.*]+|\([\w.*|]+\))(?![\w.*]*[{:])", lambda m: f"!({m[1].strip('()')})"),
    (r"(?<=\*)([\w.]*)~[^\s;&|(]+", r"\1"),
    (r"\}\s*always\s*\{", "}; {"),
    (_START + r"=(?=\w)", r"\1\2"),
    (_START + r"(?:-|nocorrect) ", r"\1\2"),
    (_START + r"<(?= *[^\s(<;|&)]+ *(?:$|[;|\n]))", r"\1\2cat <"),
    (_START + r"print(?: +-[a-zA-Z]*)*(?: +--)?(?= |$)", r"\1\2echo"),
    (_START + r"(?:function *|\(\) *)\{", r"\1\2{"),
    (_START + r"repeat +\S+[ ;]+", r"\1\2for _ in 1; "),
    (r"(?s)\bforeach +(\w+) +\(([^\n;]*)\)[ ;]*(.{0,5000}?)\bend\b", r"for \1 in \2; do \3done"),
    (r"\bfor +(\w+) +\(((?:[^()\n]|\([^()\n]*\))*)\)[ ;]*", r"for \1 in \2; "),
    (r"\b(for +\w+ +in [^;\n]*;) *+" + _BODY, r"\1 do \2; done"),
    (r"\b(while [^;\n{]{1,300};) *(\{ [^{}]*\})", r"\1 do \2; done"),
    (
        r"\bif +(\[\[.{0,300}?\]\]|\(\(.{0,300}?\)\)) *(\{[^{}]*\})(?: *else *(\{[^{}]*\}))?",
        lambda m: f"if {m[1]}; then {m[2]}; else {m[3] or ':'}; fi",
    ),
    (r"(?<=[^\s;&]) +\}(?=$|[\s;&|)])", "; }"),
)


def to_bash(source: str) -> str:
    """The same text if it has none of zsh's own syntax."""
    arrays = set(re.findall(r"\b(\w+)\+?=\(", source))
    kept: list[str] = []

    def keep(match: re.Match[str]) -> str:
        kept.append(match[1] or _parameters(match[3], arrays))
        return f"{_SLOT}{len(kept) - 1}{_SLOT}"

    text = _parameters(_QUOTED.sub(keep, source.replace(_SLOT, "")), arrays)
    text = re.sub(rf"\$\{{\([^()]*\)({_SLOT}\d+{_SLOT}|\$\([^()]*\))\}}", r"$(echo \1)", text)
    for pattern, replacement in _PLAIN:
        deadline.check()
        text = re.sub(pattern, replacement, text)
    text = re.sub(_PATTERN + r"(?:\(([^\s()|]+)\))?", _glob, text)
    return re.sub(rf"{_SLOT}(\d+){_SLOT}", lambda match: kept[int(match[1])], text)


def _parameters(text: str, arrays: set[str]) -> str:
    def rewrite(match: re.Match[str]) -> str:
        flags, name, index, modifiers = (
            match.groups()[:4] if match[2] else ("", *match.groups()[4:])
        )
        if not (flags or modifiers or name in arrays):
            return match[0]
        # Arrays count from one, and a bare name stands for all the elements.
        place = str(int(index) - 1) if re.fullmatch(r"[1-9]\d{0,8}", index or "") else "@"
        value = f"${{{name}[{place}]}}" if name in arrays else f"${{{name}}}"
        for letter in modifiers[1::2]:
            value = _MODIFIERS[letter].format(value)
        return value

    tail = r"(\w+)(?:\[([^][]{1,40})\])?((?::[htaAPrelu](?![a-zA-Z])){0,9})"
    return re.sub(rf"\$\{{((?:\([^()]*\))?[=~^]*){tail}\}}|\${tail}", rewrite, text)


def _glob(match: re.Match[str]) -> str:
    """A pattern's alternatives become braces, and its qualifiers a `find`."""
    pattern = re.sub(r"\(([^()]*)\)", lambda m: "{" + m[1].replace("|", ",") + "}", match[1])
    if pattern[0] in "!@+" or match[1][0] == "(" == match[1][-1].replace(")", "("):
        return match[0]
    if not match[2]:
        return match[0] if re.search(r"[*?+@!]\(", match[1]) else pattern
    qualifiers = match[2].removeprefix("#q")
    folder, _, name = pattern.rpartition("/")
    kinds = {".": "f", "/": "d", "@": "l"}
    kind = "" if "^" in qualifiers else next((kinds[q] for q in qualifiers if q in kinds), "")
    if "{" in name or not (kind or "D" in qualifiers or "L0" in qualifiers):
        return pattern
    root, is_deep, _ = folder.partition("**")
    tests = ["-mindepth 1", "" if is_deep else "-maxdepth 1", f"-name '{name}'"]
    tests += [f"-type {kind}" * bool(kind), "-empty" * ("L0" in qualifiers or "^F" in qualifiers)]
    if "D" not in qualifiers and name[:1] != ".":
        tests.append("! -name '.*' ! -path '*/.git/*'")
    return f"$(find {root or '.'} {' '.join(tests)})"
