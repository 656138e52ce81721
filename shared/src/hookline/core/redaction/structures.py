"""Secrets that a structure points out: a block, a sibling field or the heading of a column.

`{"value": "…", "sensitive": true}` and a Kubernetes Secret have no secret-like name beside the
value. The JSON and YAML are read loosely, since output is often cut short or mixed with other text.
"""

from __future__ import annotations

import re

from ..text import word_set
from .classify import (
    MASK,
    has_digit,
    is_placeholder,
    kind_of,
    looks_random,
    mask_group,
    mask_spans,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .classify import Hints

    Span = tuple[int, int]


_PRIVATE_TAG = r"(?i)<(/?)private(?: \w{1,20}=[^<>\n]{1,100}| ?)>"
_KEY_LABEL = r"[A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_BASE64_RUN = r"[A-Za-z\d+/]{20,}+=*"
# What lies between two lines of a key that was quoted, escaped, numbered or shown in a diff.
_LINE_BREAK = r"(?:\\[nr]|[^A-Za-z]){0,40}?"
_KEY_HEADERS = r"(?:\s{1,8}[A-Z][\w-]{1,20}: [^\n]{1,100}){0,4}"
_WHOLE_KEY = rf"(?s)-{{4,5}} ?BEGIN {_KEY_LABEL}(?P<body>(?:(?!BEGIN ).)*?)END {_KEY_LABEL}"
_KEY_WITH_NO_END = (
    rf"BEGIN {_KEY_LABEL}{_KEY_HEADERS}{_LINE_BREAK}"
    rf"(?P<secret>{_BASE64_RUN}(?:{_LINE_BREAK}{_BASE64_RUN})*+)"
)
_BASE64_LINES = rf"(?m)^(?:[A-Za-z\d+/=]++\r?\n)++(?P<end>-{{4,5}}END {_KEY_LABEL})?"
_PUTTY_KEY = rf"Private-Lines: \d+\s+(?P<secret>(?:{_BASE64_RUN}\s?\s?)++)"


_FLAGS = word_set("sensitive secret masked secure secured encrypted concealed hidden")
_TYPES = word_set("securestring concealed secret secret_text sensitive encrypted password")
_VALUE_KEYS = word_set("value data stringdata secretstring secretbinary plaintext result")
_FIELDS = (
    *(key + end for key in ("value", "data") for end in (":", '":', '\\":', "':")),
    *("secretstring", "secretbinary", "random_password", "plaintext"),
)
_MARKER = (
    r"(?:sensitive|secret|masked|secured?|encrypted|concealed|hidden)\\?[\"']?: ?true"
    r"|(?:kind|type)\\?[\"']?: ?\\?[\"']?(?:secret|securestring|concealed|sensitive|encrypted|pass)"
    r"|(?:name|key|id|label)\\?[\"']?: [^\n]{0,120}?(?:pass|secret|token|key)"
    r"|keyname|secretstring|secretbinary|random_password"
)
_JSON_TOKEN = (
    r"[{}]|(?P<quote>\\?[\"'])(?P<key>[\w./:-]{1,200})(?P=quote): ?"
    r"(?:(?P=quote)(?P<value>(?:(?!(?P=quote))(?:\\.|[^\n]))*+)|(?P<word>\w+)|(?P<object>\{))"
)
_YAML_LINE = (
    r"(?m)^(?P<indent>\+? *+(?P<item>- +)?)(?:(?P<key>[\w./-]{1,200}):(?: +|\r?$))?"
    r"[\"']?(?P<value>[^\r\n]*?)[\"']?\r?$"
)
_HEADING = (
    r"(?m)^[\"|]? {0,40}[A-Za-z_][\w\"/() .-]{0,60}(?P<mark>[,;\t|])[\w\"/() .,;\t|-]{1,600}\r?$"
)
_VAULT_TABLE = r"= Data =+\s+Key +Value\s+-+ +-+\r?\n(?P<rows>(?:\S++ ++[^\n]++\n?)++)"


def redact_blocks(text: str, hints: Hints) -> str:
    if "private" not in hints.found:
        return text
    if "<private" in hints.lowered:
        text = mask_spans(text, (block[:2] for block in private_blocks(text)))
    if "PRIVATE KEY" in text:
        text = re.sub(_WHOLE_KEY, _mask_key, text)
        text = re.sub(_KEY_WITH_NO_END, mask_group, text)
        text = re.sub(_BASE64_LINES, _mask_end_of_key, text)
    if "Private-Lines: " in text:
        text = re.sub(_PUTTY_KEY, mask_group, text)
    return text


def _mask_key(match: re.Match[str]) -> str:
    # Code that parses keys holds both markers too, with no key between them.
    body = match["body"]
    is_key = re.search(_BASE64_RUN, body) or re.fullmatch(r"[\w\s+/=\\]{8,}-*", body)
    return MASK if is_key else match[0]


def _mask_end_of_key(match: re.Match[str]) -> str:
    return MASK if match["end"] else match[0]


def private_blocks(text: str) -> Iterator[tuple[int, int, str]]:
    """Each block's span and content. Blocks may nest, and an unclosed one runs to the end."""
    depth = start = inside = 0
    is_closed = "</private" in text.lower()
    for tag in re.finditer(_PRIVATE_TAG, text):
        if not tag[1]:
            if depth == 0 and not _is_mention(tag) and (is_closed or not _is_type_argument(tag)):
                depth, (start, inside) = 1, tag.span()
            elif depth:
                depth += 1
        elif depth:
            depth -= 1
            if depth == 0:
                yield start, tag.end(), re.sub(_PRIVATE_TAG, "\n", text[inside : tag.start()])
    if depth:
        yield start, len(text), re.sub(_PRIVATE_TAG, "\n", text[inside:])


def _is_mention(tag: re.Match[str]) -> bool:
    return tag.string[max(tag.start() - 1, 0) : tag.end() + 1] == f"`{tag[0]}`"


def _is_type_argument(tag: re.Match[str]) -> bool:
    """`PKey<Private>` must not take the rest of a source file with it."""
    before = tag.string[max(tag.start() - 1, 0) : tag.start()]
    return tag[0] == "<Private>" and before.isascii() and (before.isalnum() or before == ":")


class _Object:
    """A JSON object or YAML mapping. `name` is its key in the one that holds it."""

    def __init__(self, name: str, indent: int = 0) -> None:
        self.name = name
        self.indent = indent
        self.fields: dict[str, str] = {}
        self.spans: dict[str, list[Span]] = {}

    def add(self, key: str, match: re.Match[str]) -> None:
        self.fields[key] = match["value"]
        self.spans.setdefault(key, []).append(match.span("value"))


def redact_structures(text: str, hints: Hints) -> str:
    spans: list[Span] = []
    lowered = hints.lowered
    if any(field in lowered for field in _FIELDS) and re.search(_MARKER, lowered):
        is_generated = "random_password" in lowered
        for found in (*_json_objects(text), *_yaml_mappings(text)):
            spans += _marked_spans(found, is_generated)
    if "\n" in text:
        spans += _column_spans(text, hints.name_positions(text))
    if "= Data =" in text:
        for table in re.finditer(_VAULT_TABLE, text):
            rows = re.compile(r"\S+ +([^\r\n]+)").finditer(text, *table.span("rows"))
            spans += [row.span(1) for row in rows]
    return mask_spans(text, sorted(s for s in spans if not is_placeholder(text[s[0] : s[1]])))


def _marked_spans(found: _Object, is_generated: bool) -> list[Span]:
    fields = found.fields
    keys = ["secretstring", "secretbinary", *(["result"] if is_generated else [])]
    if fields.get("kind") == "Secret":
        keys += ["data", "stringdata"]
    is_flagged = any(
        value.lower() == "true" and key.removeprefix("is").lstrip("_") in _FLAGS
        for key, value in fields.items()
    )
    if is_flagged or fields.get("type", "").lower() in _TYPES or _is_named_secret(fields):
        keys += ["value", "plaintext"]
    return [span for key in keys for span in found.spans.get(key, ())]


def _is_named_secret(fields: dict[str, str]) -> bool:
    value = fields.get("value", "")
    if len(value) < 8 or " " in value:
        return False
    if "/secrets/" in fields.get("id", ""):
        return True
    names = (fields.get(key, "") for key in ("name", "key", "keyname", "label"))
    kinds = {kind_of(name) for name in names if " " not in name} - {""}
    return bool(kinds) and (looks_random(value) or ("password" in kinds and has_digit(value)))


def _close(stack: list[_Object]) -> _Object:
    """All that stands inside `value` or `data` counts as that field."""
    inner = stack.pop()
    if stack and inner.name in _VALUE_KEYS:
        spans = [span for spans in inner.spans.values() for span in spans]
        stack[-1].spans.setdefault(inner.name, []).extend(spans[:1000])
    return inner


def _json_objects(text: str) -> Iterator[_Object]:
    stack = [_Object("")]
    for token in re.finditer(_JSON_TOKEN, text):
        key = (token["key"] or "").lower()
        if token[0] == "{" or token["object"]:
            stack.append(_Object(key))
        elif token[0] == "}":
            yield _close(stack)
            stack = stack or [_Object("")]
        elif token["word"]:
            stack[-1].fields[key] = token["word"]
        else:
            stack[-1].add(key, token)
    while stack:
        yield _close(stack)


def _yaml_mappings(text: str) -> Iterator[_Object]:
    stack: list[_Object] = []
    key, in_block = "", False
    for line in re.finditer(_YAML_LINE, text):
        indent = len(line["indent"])
        if not line[0].strip():
            continue
        if in_block and indent > stack[-1].indent:
            stack[-1].spans.setdefault(key, []).append((line.end("indent"), line.end("value")))
            continue
        starts_anew = line["item"] or line["value"] == "---"
        while stack and stack[-1].indent >= indent + (not starts_anew):
            yield _close(stack)
        in_block = False
        if line["key"]:
            if not stack or stack[-1].indent < indent:
                stack.append(_Object(key, indent))
            key, in_block = line["key"].lower(), line["value"] in ("|", "|-", ">", ">-")
            if line["value"] and not in_block:
                stack[-1].add(key, line)
    while stack:
        yield _close(stack)


def _column_spans(text: str, name_positions: list[int]) -> Iterator[Span]:
    """The cells under a heading such as `Password`, in CSV or a printed table."""
    position = 0
    for at in name_positions:
        if at < position:
            continue
        heading = re.compile(_HEADING).match(text, text.rfind("\n", position, at) + 1)
        position = text.find("\n", at) % (len(text) + 1)  # the end of the line
        if heading is None:
            continue
        mark = heading["mark"]
        names = heading[0].split(mark)
        if mark in ",;" and (f"{mark} " in heading[0] or not names[-1].strip()):
            continue  # code or prose
        kinds = [kind_of(name) for name in names]
        if not {"password", "token"}.intersection(kinds):
            continue
        while row := re.compile(r"\n([^\r\n]+)\r?").match(text, position):
            cell = rf'(?:^|(?<=[\n{mark}])) *+(?:"((?:[^"\n]|"")*+)"|([^{mark}\r\n]*+))'
            cells = list(re.compile(cell).finditer(text, *row.span(1)))
            is_rule = not row[1].strip("-+|=: ")
            if len(cells) != len(kinds) and not is_rule:
                break
            position = row.end()
            for kind, match in zip(kinds, () if is_rule else cells, strict=False):
                group = match.lastindex or 0
                value = match[group].rstrip()
                is_sure = kind == "password" and mark != "|" and len(value) > 3
                if is_sure or (kind in ("password", "token") and _is_no_word(value)):
                    yield match.start(group), match.start(group) + len(value)


def _is_no_word(value: str) -> bool:
    return len(value) >= 6 and " " not in value and has_digit(value) and not value.isdigit()
