"""PowerShell's values, and its operators and properties as far as they choose files.

Every value is a list, as in a pipeline. Text may hold the markers for what is not known.
"""

from __future__ import annotations

import os
import re
from typing import TypeAlias

from ..._hookline.core.shell import MAX_BYTES
from ..._hookline.core.shell.powershell import Node
from ..._hookline.core.text import word_set
from ..conditions import all_of, any_of, negated
from ..markers import CHECKED, DOWNLOAD, HELD, LISTING, UNKNOWN, is_known
from ..paths import matches

Item: TypeAlias = "str | Node | dict[str, Value]"  # Text, a script block or a hash table.
Value: TypeAlias = "list[Item]"

MAX_ITEMS = 1000
_PATHS = word_set("fullname path pspath providerpath name source")
_NO_CONTENT = word_set("""
    length count name key keys lines linenumber filename path success statuscode exitcode
""")


class File(str):
    """The path of an entry that `Get-ChildItem` gave."""


def texts(value: Value) -> list[str]:
    return [item if isinstance(item, str) else _inside(item) for item in value]


def _inside(item: Node | dict[str, Value]) -> str:
    return UNKNOWN if isinstance(item, Node) else text(derive(*item.values()))


def text(value: Value, separator: str = " ") -> str:
    joined = separator.join(texts(value))
    return joined if len(joined) <= MAX_BYTES else text(derive(value))


def held_words(source: str) -> list[str]:
    return [f"{UNKNOWN}{HELD}{index}{HELD}" for index in dict.fromkeys(source.split(HELD)[1::2])]


def without_held(source: str) -> str:
    return "".join(source.split(HELD)[::2])


def derive(*sources: Value) -> Value:
    """Something unknown that was made from these, and is as secret or as foreign as they are."""
    joined = "".join(one for source in sources for one in texts(source))
    return [DOWNLOAD * (DOWNLOAD in joined) + "".join(held_words(joined)) or CHECKED]


def boolean(outcome: bool | None) -> Value:
    return [CHECKED if outcome is None else str(outcome)]


def truth(value: Value) -> bool | None:
    if not all(map(is_known, items := texts(value))):
        return None
    return len(items) > 1 or "".join(items) not in ("", "False", "0")


def member(item: Item, name: str) -> Value:
    if isinstance(item, dict):
        return item.get(name, [CHECKED])
    if isinstance(item, Node) or HELD in item or DOWNLOAD in item:
        return [CHECKED] if name in _NO_CONTENT else derive([item])
    if name in _PATHS and (name != "name" or LISTING in item):
        return [item]
    if not is_known(item):
        return [CHECKED]
    folder, base = os.path.split(item)
    if name in ("parent", "directory", "directoryname"):
        return [File(folder)]
    if name == "psiscontainer":
        return boolean(os.path.isdir(item))
    if name == "length" and isinstance(item, File) and os.path.isfile(item):
        return [str(os.path.getsize(item))]
    stem, dot, suffix = base.rpartition(".")
    parts = {"name": base, "extension": dot and dot + suffix, "basename": stem if dot else base}
    return [parts.get(name, CHECKED)]


def operate(operator: str, left: Value, right: Value) -> Value:
    """The value of a binary operator."""
    if operator in ("-and", "-or"):
        return boolean((any_of if operator == "-or" else all_of)([truth(left), truth(right)]))
    if operator == "+":
        if len(left) != 1 or text(left).isdecimal():
            return [CHECKED] if len(left) == 1 else (left + right)[:MAX_ITEMS]
        return [text([*left, text(right)], "")]
    if operator == "-join":
        return [text(left, text(right))]
    if operator == "-f":
        slots = {str(index): one for index, one in enumerate(texts(right))}
        filled = re.split(r"\{(\d+)[^{}]*\}", text(left))
        filled[1::2] = [slots.get(index, CHECKED) for index in filled[1::2]]
        return [text([*filled], "")]
    if operator == "??":
        return left or right
    if operator == "-as":
        return left
    if operator == "-replace" and re.fullmatch(r"\(?=\)?\.[*+]\$?", text(right[:1])):
        return [CHECKED]  # The names of settings are no secret.
    if operator in ("-replace", "-split", "-", "*", "/", "%", ".."):
        return left if LISTING in text(left) else derive(left, right)
    return boolean(_compare(operator[1:], texts(left), texts(right)))


def _compare(name: str, left: list[str], right: list[str]) -> bool | None:
    if name.startswith("not") or name == "ne":
        return negated(_compare(name.removeprefix("not").replace("ne", "eq"), left, right))
    if name == "contains":
        name, left, right = "in", right, left
    if len(left) > 1 or not is_known("".join(left + right)):
        return None
    subject, *others = (one.lower().replace("\\", "/") for one in ["".join(left), *right])
    if name in ("eq", "in"):
        return subject in (others or [""])
    if name == "like":
        return matches(subject, "".join(others))
    if name == "match":
        try:
            pattern = re.compile("".join(right), re.IGNORECASE)
        except (re.error, Warning, OverflowError):
            return None
        return any(pattern.search(one[:500]) for one in (subject, subject.replace("/", "\\")))
    return None
