"""Changes to the rules files. They keep the comments and the order of what is there."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from .. import NAME
from .._hookline.core import dirs, files
from .._hookline.core.errors import HooklineError
from .._hookline.core.project import Project, find_project, is_within
from .._hookline.core.text import decode
from . import stored
from .commands import words_of
from .layers import project_file, user_file
from .parsing import FORMAT, parse_rules
from .stored import TIGHTENING
from .trust import Owner


def add_rule(
    project_root: str, kind: str, value: str, reason: str | None = None, decision: str | None = None
) -> bool:
    """Tighten the project's rules. Returns False if the rule is there already."""
    value = value.strip()
    if fault := rule_error(kind, value):
        raise HooklineError(fault)
    path = Path(project_file(project_root))
    if not is_within(str(path.resolve()), str(Path(project_root).resolve())):
        raise HooklineError(f"{path} is a link that leaves the project; add the rule by hand.")
    with _editing(path, 0o644) as document:
        is_new = _append(document, kind, value, reason=reason, decision=decision)
    stored.read(str(path), find_project(project_root))  # These are the last good rules now.
    return is_new


def rule_error(kind: str, value: str) -> str | None:
    """Why `add_rule` would refuse a rule."""
    if kind not in TIGHTENING:
        return f"A rule's kind must be one of {', '.join(TIGHTENING)}, not {kind!r}."
    if not value.strip() or not value.isprintable() or len(value) > 500:
        return "A rule's value must be one line of at most 500 characters."
    if kind == "denied_commands" and not words_of(value):
        return "A denied command must be one command, without pipes or lists."
    return None


def switch_rule(rule: str, project: Project | None, *, off: bool) -> bool:
    """Switch a rule off or on in the user's file, for one project or for all."""
    with _editing(Path(user_file()), 0o600) as document:
        table = _table_of(document, project)[1] if project else document
        if off:
            return _append(table, "disabled_rules", rule)
        items = _list_of(table, "disabled_rules")
        found = [item for item in items if _value_of(item) == rule]
        for item in found:
            items.remove(item)
        return bool(found)


def set_trust(project: Project, lines: list[str] | None) -> None:
    """Trust these lines of `trust.loosening`, or with None nothing."""
    with _editing(Path(user_file()), 0o600) as document:
        name, table = _table_of(document, project)
        table["trusted"] = lines is not None
        Owner(name).trust(lines or [])


def _table_of(document: Any, project: Project) -> tuple[str, Any]:
    projects = document.setdefault("projects", tomlkit.table(is_super_table=True))
    for name in projects:
        if Owner(name).is_project(project):
            return name, projects[name]
    # A project that was here before keeps its table, wherever it has gone.
    names = (project.main_root + f"#{number}" * (number > 1) for number in count(1))
    name = next(name for name in names if name not in projects)
    Owner(name).claim(project)
    is_inline = isinstance(projects, tomlkit.items.InlineTable)
    projects[name] = tomlkit.inline_table() if is_inline else tomlkit.table()
    return name, projects[name]


def _value_of(item: Any) -> Any:
    return item.get("value") if isinstance(item, dict) else item


def _list_of(table: Any, kind: str) -> Any:
    if kind not in table:
        table[kind] = tomlkit.array().multiline(True)
    elif not isinstance(table[kind], list):
        table[kind] = [table[kind].unwrap()]
    return table[kind]


def _append(table: Any, kind: str, value: str, **details: str | None) -> bool:
    items = _list_of(table, kind)
    if value in map(_value_of, items):
        return False
    is_sections = isinstance(items, tomlkit.items.AoT)
    item = tomlkit.table() if is_sections else tomlkit.inline_table()
    item.update({"value": value} | {key: text for key, text in details.items() if text})
    items.append(item if len(item) > 1 or is_sections else value)
    return True


@contextmanager
def _editing(path: Path, mode: int) -> Iterator[Any]:
    busy = f"Another process is changing {path}; try again."
    with files.locked(Path(dirs.cache_dir(NAME), "rules.lock"), 10, busy):
        content = path.read_bytes() if path.exists() else f"version = {FORMAT}\n".encode()
        document, newline = _parse(content, path)
        before = tomlkit.dumps(document)
        yield document
        if (text := tomlkit.dumps(document)) != before:
            if mode & 0o044:
                path.parent.mkdir(exist_ok=True)
            mode = path.stat().st_mode & 0o777 if path.exists() else mode
            files.write(str(path), text.replace("\n", newline), mode)


def _parse(content: bytes, path: Path) -> tuple[Any, str]:
    table, problems = parse_rules(content, str(path), is_users=str(path) == user_file())
    if not table or any("each project" in problem for problem in problems):
        raise HooklineError(problems[0])
    text = decode(content)
    try:
        return tomlkit.parse(text.replace("\r\n", "\n")), "\r\n" if "\r\n" in text else "\n"
    except TOMLKitError as error:
        raise HooklineError(f"Cannot edit {path}: {error}.") from error
