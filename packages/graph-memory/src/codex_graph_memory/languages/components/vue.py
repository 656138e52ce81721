"""Vue's single-file components, with templates in HTML or Pug."""

from __future__ import annotations

import re

from . import language
from .script import ATTRIBUTES, EACH, INSTANCE, MODULE, OPAQUE, Writer, pascal_case

_MUSTACHE = r"\{\{(?P<shown>(?:[^}]|\}(?!\})){0,5000}+\}*?)\}\}(?!\})"
_HTML = re.compile(
    rf"{OPAQUE}|</(?P<closed>[\w.:-]+)|<(?P<tag>[A-Za-z][\w.:-]*+)(?P<given>{ATTRIBUTES})>?"
    rf"|{_MUSTACHE}",
    re.DOTALL,
)
_PUG = re.compile(
    r"^(?P<indent>[ \t]*)(?://.*|(?=[\w.#])(?P<tag>[\w-]*+)[\w.#-]*+"
    r"""(?:\((?P<given>(?:[^)"'`]++|"[^"]*+"|'[^']*+'|`[^`]*+`)*+))?)|"""
    rf"{_MUSTACHE}",
    re.MULTILINE,
)
_ATTRIBUTE = re.compile(r"""([^\s=/,"'`]++)(?:\s*=\s*(?:(["'`])(.*?)\2|([^\s"']+)))?""", re.DOTALL)
_LOOP = re.compile(r"\s*\(?(.*?)\)?\s+(?:in|of)\s(.*)", re.DOTALL)
_VOID_TAGS = "area base br col embed hr img input link meta source track wbr"
# Vue takes these as they are, even if a component has the same name with a capital.
_OTHER_TAGS = """a abbr address article aside audio b blockquote body button canvas caption circle
    code component data dd details dialog div dl dt ellipse em fieldset figure filter footer form g
    h1 h2 h3 h4 h5 h6 head header i iframe image label legend li line main map mark marker mask menu
    meter nav object ol option output p path pattern picture polygon polyline pre progress rect
    search section select slot small span stop strong summary svg switch symbol table tbody td
    template text textarea tfoot th thead time title tr transition ul use video view"""
_VOID = frozenset(_VOID_TAGS.split())
_ELEMENTS = _VOID.union(_OTHER_TAGS.split())
_DIRECTIVES = frozenset(
    {"", "v-bind", "v-cloak", "v-else", "v-else-if", "v-html", "v-if", "v-memo", "v-model"}
    | {"v-on", "v-once", "v-pre", "v-show", "v-text"}
)


class _Template:
    def __init__(self, source: str) -> None:
        self.out = Writer(source)
        # Each open element's name or indentation, and how many blocks it has opened.
        self._open: list[tuple[str, int]] = []

    def translate(self) -> str:
        source, position = self.out.source, 0
        while token := _HTML.search(source, position):
            position = token.end()
            if token["raw"] and not self._open:
                self.out.script(token, INSTANCE if "setup" in token["options"].split() else MODULE)
            elif token["shown"] and self._open:
                self.out.expression(token.start(), token["shown"])
            elif token["closed"]:
                names = [name for name, _ in self._open]
                if token["closed"] in names:
                    self._close(token.start(), len(names) - names[::-1].index(token["closed"]) - 1)
            elif token["tag"]:
                position = self._start_tag(token)
        self._close(position, 0)
        return self.out.finish()

    def _start_tag(self, token: re.Match[str]) -> int:
        """Gives the position from which to go on."""
        name, given = token["tag"], token["given"]
        is_empty = given.endswith("/") or name in _VOID
        is_pug = not self._open and re.search(r"""lang=["']?(pug|jade)""", given)
        is_text = "v-pre" in given.split() or not (self._open or name == "template")
        if not is_empty and (is_pug or is_text):
            end = self.out.source.find(f"</{name}", token.end())
            end = len(self.out.source) if end < 0 else end
            if is_pug:
                self._pug(token.end(), end)
            return end + 1
        self._element(token, name)
        self._close(token.end(), len(self._open) - is_empty)
        return token.end()

    def _pug(self, start: int, end: int) -> None:
        for token in _PUG.finditer(self.out.source, start, end):
            if token["shown"]:
                self.out.expression(token.start(), token["shown"])
            elif token["tag"] is not None:
                indent = token["indent"]
                self._close(token.start(), sum(len(each) < len(indent) for each, _ in self._open))
                self._element(token, indent)
        self._close(end, 0)

    def _close(self, position: int, depth: int) -> None:
        self.out.write(position, "}" * sum(blocks for _, blocks in self._open[depth:]))
        del self._open[depth:]

    def _element(self, token: re.Match[str], key: str) -> None:
        out, name = self.out, token["tag"]
        if name not in _ELEMENTS:
            steps = name.split(".")
            if (written := ".".join([pascal_case(steps[0]), *steps[1:]]))[:1].isalpha():
                out.tag(token.start(), written)
        found = _ATTRIBUTE.finditer(out.source, *token.span("given")) if token["given"] else ()
        self._open.append((key, sum(self._attribute(each) for each in found)))

    def _attribute(self, attribute: re.Match[str]) -> int:
        """Gives the number of blocks that it opens."""
        out, name, start = self.out, attribute[1], attribute.start()
        code = (attribute[3] or attribute[4] or "").replace("\\\n", "\n")
        if name == "v-for":
            if not (loop := _LOOP.fullmatch(code)):
                return 0
            out.write(start, f"for (const [{loop[1]}] of {EACH}({loop[2]})) {{")
            return 1
        if name.startswith(("v-slot", "#")) or name == "slot-scope":
            pattern = re.sub(r"(?s)(?<=\}):.*", "", code) if code[:1] == "{" else code.split(":")[0]
            out.write(start, f"{{ let [{pattern}] = {EACH}();")
            return 1
        if name.startswith(("@", "v-on:")):
            out.write(start, f"{{{code}}};")
        elif name.startswith((":", "v-")):
            directive = re.split(r"[:.]", name)[0]
            if directive not in _DIRECTIVES:
                out.tag(start, f"V{pascal_case(directive[2:])}")
            if not code and name[0] == ":":  # `:item` is short for `:item="item"`
                code = re.sub(r"-(\w)", lambda letter: letter[1].upper(), name[1:].split(".")[0])
            out.expression(start, code)
        return 0


LANGUAGE = language(lambda source: _Template(source).translate(), "ts", "tsx")
