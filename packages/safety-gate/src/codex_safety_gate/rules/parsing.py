"""Reads and checks the text of a rules file."""

from __future__ import annotations

import re
import tomllib
from difflib import get_close_matches
from typing import Any

from .._hookline.core.text import decode
from .catalog import RULES
from .commands import words_of
from .stored import LOOSENING, TIGHTENING

FORMAT = 1

_KINDS = TIGHTENING + LOOSENING
_DETAILS = ("value", "reason", "decision")


def parse_rules(content: bytes, path: str, is_users: bool) -> tuple[dict[str, Any], list[str]]:
    """The usable part of a file, with every item as a table, and a sentence for each fault."""
    try:
        text = decode(content)
        document = tomllib.loads(text)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        return {}, [f"{path}, line {line}: this is not UTF-8; save it as UTF-8."]
    except tomllib.TOMLDecodeError as error:
        message, _, place = str(error).partition(" (at ")
        line = (
            int(found[1]) if (found := re.match(r"line (\d+)", place)) else len(text.splitlines())
        )
        return {}, [f"{path}, line {line}: {message}."]
    checker = _Checker(path, text)
    if document.pop("version", FORMAT) != FORMAT:
        checker.fault("version", f"this release knows version {FORMAT}, and reads the file as that")
    projects = document.pop("projects", {}) if is_users else {}
    table = checker.lists(document)
    table["projects"] = checker.projects(projects)
    return table, checker.problems


class _Checker:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.lines = text.splitlines()
        self.problems: list[str] = []

    def fault(self, word: str, problem: str) -> None:
        numbers = (n for n, line in enumerate(self.lines, 1) if word in line.partition("#")[0])
        self.problems.append(f"{self.path}, line {next(numbers, 1)}: {problem}.")

    def projects(self, projects: object) -> dict[str, Any]:
        if not isinstance(projects, dict) or not all(
            isinstance(t, dict) for t in projects.values()
        ):
            self.fault("projects", 'write each project as a table, [projects."/its/path"]')
            return {}
        checked = {}
        for path, table in projects.items():
            trusted = table.pop("trusted", False)
            if not isinstance(trusted, bool):
                self.fault("trusted", "`trusted` must be true or false")
            checked[path.replace("\0", "")] = {**self.lists(table), "trusted": trusted is True}
        return checked

    def lists(self, table: dict[str, Any]) -> dict[str, Any]:
        checked = {}
        for kind, items in table.items():
            if kind not in _KINDS:
                self.fault(kind, f"`{kind}` is no setting here{_hint(kind, _KINDS)}")
                continue
            found = [
                self._item(kind, item) for item in (items if isinstance(items, list) else [items])
            ]
            checked[kind] = [item for item in found if item]
        return checked

    def _item(self, kind: str, item: object) -> dict[str, str] | None:
        details = item if isinstance(item, dict) else {"value": item}
        value = details.get("value")
        if not isinstance(value, str) or not value.strip() or "\0" in value:
            self.fault(kind, f"each item of `{kind}` must be text, or a table with a `value`")
            return None
        if kind == "disabled_rules" and value.strip() not in RULES:
            self.fault(value, f"there is no rule `{value}`{_hint(value, tuple(RULES))}")
            return None
        if kind == "denied_commands" and not words_of(value):
            self.fault(value, f"`{value}` must be one command, without pipes or lists")
            return None
        for key in details.keys() - set(_DETAILS):
            self.fault(key, f"`{key}` is no part of a rule{_hint(key, _DETAILS)}")
        return {key: str(details[key]).strip() for key in _DETAILS if key in details}


def _hint(word: str, choices: tuple[str, ...]) -> str:
    close = get_close_matches(word.lower(), choices, 1)
    return f" (did you mean `{close[0]}`?)" if close else ""
