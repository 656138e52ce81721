"""Cuts JavaScript, Ruby, Perl and PHP into tokens, and takes their named functions out."""

from __future__ import annotations

import re

from ..._hookline.core.text import word_set

_STRING = r""""(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|`(?:[^`\\]|\\.)*`?"""
_REGEX = r"(?<![\w)\]] )(?<![\w)\]])/(?![/*])(?:[^/\\\n]|\\.){1,200}/"
_SUBSTITUTION = (
    r"\bs([/|!#])(?:\\.|(?!\1)[^\\\n]){0,200}\1[^\n]{0,200}?\1"
    r"|\bs\{[^}]{0,200}\}\{[^}]{0,200}\}"
)
_OPERATOR = r"=>|[=!]==?|[<>]=|&&|\|\||\?\?|\?\.|\.\.\."
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
# A line goes on after one of these, and before one of the others.
_JOINS_NEXT = word_set("+ && || ?? ? = => ( == === != !==")
_JOINS_LAST = word_set(". ?. + && || ?? ? : ) else")
_BEFORE_A_METHOD = word_set("{ } ; , async static public private protected") | {"\n"}
_NOT_A_METHOD = word_set(
    "if unless elsif elseif for foreach while until switch catch with function"
)
_RUBY_BLOCK = r"(\s*)(def|if|unless|elsif|case|when|else|end)\b\s*(.*?)(?:\s+then)?\s*"


class Token(str):
    origin = ""  # `file:line`


class Definition:
    def __init__(self, parameters: list[Token], body: list[Token], file: str) -> None:
        self.parameters = parameters
        self.body = body
        self.file = file


def tokenise(code: str, language: str, file: str) -> list[Token]:
    if file and language in ("ruby", "perl"):
        code = _in_braces(code, language)
    comment = {"javascript": r"//[^\n]*|/\*.*?(?:\*/|$)|^#![^\n]*"}.get(language, r"#[^\n]*")
    comment += r"|//[^\n]*|/\*.*?(?:\*/|$)" * (language == "php")
    pattern = rf"(?s)({comment})|{_STRING}|{_REGEX}|{_SUBSTITUTION}|[\w$]+|{_OPERATOR}|[^ \t]"
    # The patterns count their groups from 1.
    pattern = pattern.replace(r"\1", r"\2")
    tokens: list[Token] = []
    line, origin = 1, file and f"{file}:1"
    for match in re.finditer(pattern, code):
        text, last = match[0], tokens[-1] if tokens else "\n"
        if last == "\n" and text in _JOINS_LAST and tokens:
            tokens.pop()
        if not match[1] and not (text == "\n" and (last == "\n" or last in _JOINS_NEXT)):
            tokens.append(Token("." if text == "?." else text))
            tokens[-1].origin = origin
        if "\n" in text:
            line += text.count("\n")
            origin = file and f"{file}:{line}"
    return tokens


def _in_braces(code: str, language: str) -> str:
    """Write conditions after a statement, and Ruby's blocks, as JavaScript would."""
    lines, open_indents = [], list[str]()
    for line in code.split("\n"):
        block = (
            re.fullmatch(_RUBY_BLOCK, line[:500].partition(" #")[0]) if language == "ruby" else None
        )
        if block:
            line = _ruby_block(block, open_indents) or line
        elif after := re.fullmatch(
            r"""\s*([^#\s}].*?)\s(if|unless)\s([^{}#]*?);?\s*""", line[:500]
        ):
            is_in_text = after[1].count('"') % 2 or after[1].count("'") % 2
            line = line if is_in_text else f"{after[2]} ({after[3]}) {{ {after[1]} }}"
        lines.append(line)
    return "\n".join(lines)


def _ruby_block(match: re.Match[str], open_indents: list[str]) -> str:
    indent, word, rest = match.groups()
    is_open = open_indents[-1:] == [indent]
    if word in ("def", "if", "unless", "case") and not rest.endswith("end"):
        open_indents.append(indent)
        name, _, parameters = rest.removeprefix("self.").replace("(", " ").partition(" ")
        if word == "def":
            return f"function {name.rstrip('?!')} ({parameters.rstrip(')')}) {{"
        return f"{word.replace('case', 'switch')} ({rest}) {{"
    if word == "when":
        labels, _, statement = rest.partition(" then ")
        return "break; " + "".join(f"case {label}: " for label in labels.split(",")) + statement
    if is_open and word == "end":
        open_indents.pop()
    return {"end": "}", "else": "} else {", "elsif": f"}} elsif ({rest}) {{"}.get(
        word, ""
    ) * is_open


def take_functions(tokens: list[Token], file: str, found: dict[str, Definition]) -> list[Token]:
    """Move the definitions into `found`, by their bare names, and return what is left."""
    ends, stack = {}, []
    for index, token in enumerate(tokens):
        if token in _CLOSERS:
            stack.append(index)
        elif stack and token == _CLOSERS[tokens[stack[-1]]]:
            ends[stack.pop()] = index

    def between(start: int, end: int) -> list[Token]:
        kept, index = list[Token](), start
        while index < end:
            if place := _definition_at(tokens, ends, index):
                parameters, body, after = place
                found[tokens[index]] = Definition(tokens[parameters], between(*body), file)
                if kept and kept[-1] in ("function", "sub"):
                    kept.pop()
                index = after
            else:
                kept.append(tokens[index])
                index += 1
        return kept

    return between(0, len(tokens))


def _definition_at(
    tokens: list[Token], ends: dict[int, int], index: int
) -> tuple[slice, tuple[int, int], int] | None:
    """If a function's name stands here: where its parameters and its body are, and its end."""

    def at(position: int) -> str:
        return tokens[position] if 0 <= position < len(tokens) else "\n"

    before, position = at(index - 1), index + 1
    if at(position) not in ("(", "=", ":", "{") or not tokens[index].lstrip("$").isidentifier():
        return None
    if before == "sub" and at(position) == "{" and position in ends:
        return slice(0), (position + 1, ends[position]), ends[position] + 1
    if is_assigned := at(position) in ("=", ":"):
        position += 1 + (at(position + 1) == "async")
        if at(position) == "function":
            position += 1 + (at(position + 1) != "(")
    elif tokens[index] in _NOT_A_METHOD or before not in {*_BEFORE_A_METHOD, "function"}:
        return None
    last = ends.get(position, position) if at(position) == "(" else position
    parameters = slice(position + (last > position), last + (last == position))
    body = last + 1
    if at(body) == ":" and last > position:  # A return type.
        body = next((one for one in range(body, body + 12) if at(one) in ("{", "=>", "\n")), body)
    is_arrow = at(body) == "=>" and is_assigned
    body += is_arrow or (at(body) == "\n" and before == "function")
    if at(body) == "{" and body in ends and (is_arrow or last > position):
        return parameters, (body + 1, ends[body]), ends[body] + 1
    if not is_arrow:
        return None
    end = body
    while at(end) not in (",", ";", "\n", ")", "]", "}"):
        end = ends.get(end, end) + 1
    return parameters, (body, end), end
