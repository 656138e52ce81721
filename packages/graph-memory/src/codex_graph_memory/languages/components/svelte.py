"""Svelte's components."""

from __future__ import annotations

import re

from . import language
from .script import EACH, INSTANCE, MODULE, OPAQUE, Writer, end_of_braces

_TOKEN = re.compile(
    rf"{OPAQUE}|<(?P<tag>[A-Z][\w.]*|\w+\.[\w.]+)|(?P<brace>\{{)"
    r"|\s(?:use|transition|in|out|animate):(?P<function>[\w$.]+)"
    r"|\s(?:bind|class):(?P<variable>[\w$]++)(?![=-])",
    re.DOTALL,
)
_KEYWORD = re.compile(r"\s*([#:/@]\w+(?: if\b)?)?(.*)", re.DOTALL)
_EACH = re.compile(r"(.*)\sas\s([^(]*)(?:\((.*)\))?\s*", re.DOTALL)
_AWAIT = re.compile(r"(.*?)(?:\s(?:then|catch)\b(.*))?", re.DOTALL)


def _translate(source: str) -> str:
    out, position, depth = Writer(source), 0, 0
    while token := _TOKEN.search(source, position):
        position = token.end()
        if token["raw"]:
            out.script(token, MODULE if "module" in token["options"] else INSTANCE)
        elif token["tag"]:
            out.tag(token.start(), token["tag"])
        elif name := token["function"] or token["variable"]:
            out.expression(token.end(), name)
        elif token["brace"]:
            end = end_of_braces(source, token.start())
            depth += _braces(out, position, source[position:end], depth)
            position = end
    return out.finish(depth)


def _braces(out: Writer, start: int, inside: str, depth: int) -> int:
    """Gives the number of blocks that they open, less those that they close."""
    found = _KEYWORD.match(inside)
    assert found
    keyword, code = found[1] or "", found[2]
    if keyword.startswith("/"):
        out.write(start, "}" if depth else "")
        return -bool(depth)
    if keyword == "#each" and (each := _EACH.fullmatch(code)):
        out.write(start, f"for (const [{each[2]}] of {EACH}({each[1]})) {{ [{each[3] or ''}];")
    elif keyword == "#await" and (awaited := _AWAIT.fullmatch(code)):
        out.write(
            start, f"{{ let $awaited = await ({awaited[1]}), [{awaited[2] or ''}] = [$awaited];"
        )
    elif keyword in (":then", ":catch"):
        out.write(start, f"let [{code}] = [{'$awaited' if keyword == ':then' else ''}];")
    elif keyword == "#snippet":
        out.write(start, f"function {code} {{")
    elif keyword == "@const":
        out.write(start, f"const {code};")
    else:
        out.write(start, "{" * keyword.startswith("#"))
        out.expression(start + found.start(2) * (not keyword), code)
    return keyword.startswith("#")


LANGUAGE = language(_translate, "ts", "tsx")
