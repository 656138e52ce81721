"""Astro's components. Markup within their expressions is read as JSX."""

from __future__ import annotations

import re

from . import language
from .script import INSTANCE, OPAQUE, Writer, end_of_braces

_FRONTMATTER = re.compile(r"\s*---(.*?)^[ \t]*---", re.DOTALL | re.MULTILINE)
_TOKEN = re.compile(rf"{OPAQUE}|<(?P<tag>[A-Z][\w.]*)|(?P<brace>\{{)", re.DOTALL)
# HTML that JSX lacks.
_OPAQUE = re.compile(OPAQUE, re.DOTALL)
_VOID = re.compile(r"<(?:br|hr|img|input|link|meta|source)\b(?:[^<>{}]|\{[^{}]*\})*+(?<!/)(?=>)")


def _translate(source: str) -> str:
    out, position = Writer(source), 0
    if frontmatter := _FRONTMATTER.match(source):
        out.write(frontmatter.start(1), f"{INSTANCE}: {{{frontmatter[1]}}};")
        position = frontmatter.end()
    while token := _TOKEN.search(source, position):
        position = token.end()
        if token["raw"]:
            out.script(token, "")
        elif token["tag"]:
            out.tag(token.start(), token["tag"])
        elif token["brace"]:
            end = end_of_braces(source, token.start())
            code = _OPAQUE.sub(_emptied, source[position:end])
            out.expression(position, _VOID.sub(r"\g<0>/", code))
            position = end
    return out.finish()


def _emptied(element: re.Match[str]) -> str:
    return "<i/>" * bool(element["raw"]) + "\n" * element[0].count("\n")


LANGUAGE = language(_translate, "tsx", "ts")
