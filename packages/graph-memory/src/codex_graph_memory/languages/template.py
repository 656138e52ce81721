"""Django's and Jinja's templates. They share Python's spaces, where its rules publish for them."""

from __future__ import annotations

import re

from .. import expressions as ex
from ..expressions import UNKNOWN, Expr
from ..facts import Facts
from ..wiring import NAMED, Request
from .base import Language

# The space of the templates, and of the filters, tags and libraries, each after its prefix.
TEMPLATES = "templates"
FILTER, TAG, LIBRARY = "filter ", "tag ", "library "
# With a template's name after it: the space of the variables that views give it.
CONTEXT = "context "

_BLOCK = re.compile(
    r"\{%[-+]?\s*+(\w++)((?:[^%{]|%(?!\})|\{(?!%)){0,2000}+)%\}"
    r"|\{\{((?:[^{}]|\}(?!\})|\{(?!\{)){0,2000}+)\}\}"
    r"|\{#[^#]{0,2000}+#\}"
)
_TOKEN = re.compile(r"""(["'])(.*?)\1|\|\s*(\w+)|(?<![\w.])([A-Za-z_]\w*(?:\.\w+){0,8})(\()?""")
_BINDING = re.compile(r"(\w+)\s*(?:=|\bin\b)\s*([A-Za-z_][\w.]*)|([A-Za-z_][\w.]*)\s+as\s+(\w+)")
_NAMES_A_TEMPLATE = ("extends", "include", "import", "from")


def template_named(name: str) -> Expr:
    return ex.nearest(ex.member(ex.space(TEMPLATES), name))


class _Reader:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.name = re.split(r"(?:^|/)(?:templates|jinja2)/", facts.path, maxsplit=1)[-1]
        self.variables: dict[str, Expr] = {}
        self.line = 1

    def read(self) -> None:
        self.facts.publish(TEMPLATES, self.name, self.facts.file.expr)
        source, position, is_comment = self.facts.source.decode(), 0, False
        for block in _BLOCK.finditer(source):
            self.line += source.count("\n", position, block.start())
            position = block.start()
            tag = block[1] or ""
            if tag in ("comment", "endcomment", "raw", "endraw", "verbatim", "endverbatim"):
                is_comment = not tag.startswith("end")
            elif not is_comment:
                self._block(tag, block[2] or block[3] or "")

    def _block(self, tag: str, code: str) -> None:
        if tag == "load":
            for library in code.split():
                self._link(template_named(LIBRARY + library), "template:library")
            return
        if tag and not tag.startswith("end"):
            self._link(template_named(TAG + tag), "template:tag")
        names_route = tag == "url"
        for _, string, name, path, is_called in _TOKEN.findall(code):
            if string and names_route:
                self.facts.wiring.append(
                    Request("", self.line, "", ex.string(NAMED + string), "link")
                )
            elif string and (tag in _NAMES_A_TEMPLATE or string.endswith(".html")):
                self._link(template_named(string), "template:name")
            elif name or (tag == "filter" and path):
                self._link(template_named(FILTER + (name or path)), "template:filter")
            elif "." in path:
                self._value(path)
            elif is_called:
                self._link(template_named(TAG + path), "template:global")
            names_route = path.endswith("url_for")
        if tag in ("for", "with", "set"):
            for name, given, aliased, alias in _BINDING.findall(code):
                held = self._value(given or aliased)
                self.variables[name or alias] = ex.element(held) if tag == "for" else held

    def _value(self, path: str) -> Expr:
        first, *names = path.split(".")
        value = self.variables.get(first) or ex.first(
            UNKNOWN, ex.member(ex.space(CONTEXT + self.name), first)
        )
        for name in names:
            found = ex.item(value) if name.isdigit() else ex.member(value, name)
            self._link(found, "template:variable", "" if name.isdigit() else name)
            # Django calls whatever can be called.
            value = ex.bounded(ex.first(ex.call(found), found), 2000)
        return value

    def _link(self, target: Expr, how: str, name: str = "") -> None:
        self.facts.add_link(self.facts.file, self.line, target, how, name)


LANGUAGE = Language(family="python", grammar=None, extract=lambda facts, _: _Reader(facts).read())
