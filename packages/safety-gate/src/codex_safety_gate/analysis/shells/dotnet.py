"""The .NET calls that PowerShell users make. One that is not known here may do anything."""

from __future__ import annotations

import os

from ..._hookline.core.shell.powershell import Node
from ..._hookline.core.text import word_set
from ..environment import list_variables
from ..markers import CHECKED, DOWNLOAD, LISTING, is_known
from .cmdlets import opaque
from .values import boolean, derive, member, text, texts
from .windows import ANY_DEPTH, Query, path_of, variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .powershell import Session
    from .values import Value

_PURE_TYPES = word_set("""
    math string regex convert encoding utf8encoding datetime guid int char timespan uri version
    path environment bitconverter
""")
_PURE_METHODS = word_set("""
    split substring replace tolower toupper padleft padright getstring getbytes insert remove
    adddays addhours addminutes readtoend readline getenumerator
""")
_TESTS = word_set("startswith endswith contains containskey equals indexof gettype exists")
_FOLDERS = {"userprofile": "", "mydocuments": "Documents", "personal": "Documents"}
_FOLDERS |= {"desktop": "Desktop", "mypictures": "Pictures", "applicationdata": "AppData/Roaming"}
_FOLDERS |= {"localapplicationdata": "AppData/Local"}


def _padded(arguments: list[Value]) -> list[Value]:
    return [*arguments, [], [], []]


def static(session: Session, typed: str, name: str, arguments: list[Value]) -> Value:
    """`[type]::name(arguments)`."""
    shell, kind = session.shell, typed.rpartition(".")[2]
    first, second, *_ = _padded(arguments)
    is_on_files = kind in ("file", "directory", "filesystem")
    if is_on_files and (result := _on_files(session, name, arguments)) is not None:
        return result
    match kind, name:
        case "path", "combine" | "join":
            return [os.path.join("", *map(session.path, arguments))]
        case "path", "getfullpath":
            return [shell.path(session.path(first))]
        case "path", "getdirectoryname":
            return member(session.path(first), "parent")
        case "path", "gettemppath":
            return [f"{variable(shell, 'TEMP')}/"]
        case "path", "gettempfilename":
            return [shell.make_temporary(None, "tmp")]
        case "environment", "getenvironmentvariable":
            return [variable(shell, text(first)) or ""]
        case "environment", "getenvironmentvariables":
            start = len(shell.trace.effects)
            list_variables(shell)
            return [shell.trace.capture_since(start) or CHECKED]
        case "environment", "getfolderpath" if text(first).lower() in _FOLDERS:
            return [os.path.join(shell.home, _FOLDERS[text(first).lower()])]
        case "string", "isnullorempty" | "isnullorwhitespace":
            return boolean(not text(first) if is_known(text(first)) else None)
        case "scriptblock", "create":
            code = Node("string", text(first, "\n"))
            return [Node("script", "", [Node("command", "", [Node("bare", "iex"), code])])]
        case "process", "start":
            return session.native([text(first), *text(second).split()], None)
        case "environment", "setenvironmentvariable":
            session.set(f"env:{text(first)}", second)
            return []
        case "console", _:
            return first
        case "streamreader", "new":
            return session.program(["cat", "--", session.path(first)])
        case "fileinfo" | "directoryinfo", "new":
            return first
    if kind not in _PURE_TYPES and name not in _TESTS:
        shell.trace.effects.append(opaque(shell, f"[{typed}]::{name}"))
    return derive(*arguments)


def _on_files(session: Session, name: str, arguments: list[Value]) -> Value | None:
    first, second, *rest = _padded(arguments)
    path = session.path(first)
    if name.startswith("delete"):
        is_recycled = any("recycle" in text(one).lower() for one in arguments[1:])
        session.shell.touch("move" if is_recycled else "delete", path)
    elif name.startswith(("writeall", "appendall")) or name in ("create", "createtext"):
        session.write(path, second, appends=name.startswith("append"))
    elif name.startswith("read") or name in ("openread", "opentext"):
        return session.program(["cat", "--", path])
    elif name.startswith(("copy", "move")):
        keeps = ["-n"] * (text(rest[0]) != "True")
        session.program(
            ["cp" if name[0] == "c" else "mv", *keeps, "--", path, session.path(second)]
        )
    elif name == "createdirectory":
        session.program(["mkdir", "--", path])
    elif name.startswith(("get", "enumerate")) and name.endswith(("files", "directories")):
        kind = "file" if name.endswith("files") else "folder"
        query = Query(depth=ANY_DEPTH if rest[0] else 1, kind=kind, shows_hidden=True)
        query.required = [texts(second)]
        return [query.listing(session.shell, [path])]
    else:
        return None
    return []


def method(session: Session, items: Value, name: str, arguments: list[Value]) -> Value:
    """`$object.name(arguments)`."""
    shell, (first, second, *_) = session.shell, _padded(arguments)
    paths = [path_of(shell, one) for one in texts(items)]
    block = next((one for one in [*first, *items] if isinstance(one, Node)), None)
    if block and name == "where":
        return session.where(items, Node("block", "", block.children))
    if block and name == "foreach":
        return session.each(items, block)
    if block and name.startswith("invoke"):
        return session.call(block, [("", one) for one in arguments], None)
    if name in ("trim", "trimend", "trimstart", "tostring", "toarray"):
        return items
    if name in _TESTS:
        subject, part = (text(one).lower().replace("\\", "/") for one in (items, first))
        tests = {"startswith": subject.startswith, "endswith": subject.endswith}
        test = {**tests, "contains": subject.__contains__}.get(name)
        return boolean(test(part) if test and is_known(subject + part) else None)
    if name in ("downloadstring", "downloaddata", "getstringasync"):
        return [DOWNLOAD]
    if name == "delete":
        shell.touch("delete", *paths)
    elif name in ("moveto", "copyto"):
        session.program(["mv" if name == "moveto" else "cp", "--", *paths, session.path(first)])
    elif name == "downloadfile":
        shell.write(session.path(second), DOWNLOAD)
    elif name == "uploadfile":
        shell.touch("upload", session.path(arguments[-1] if arguments else []))
    elif name in ("opentext", "openread"):
        return session.program(["cat", "--", *paths])
    elif name == "add":
        items += first
    elif name == "substring" and text(first) == "0" and len(text(second)) == 1:
        return [CHECKED]  # A key's first characters tell which key it is, and no more.
    else:
        if name not in _PURE_METHODS:
            shell.trace.effects.append(opaque(shell, f".{name}()"))
        return items if LISTING in text(items) else derive(items, *arguments)
    return []
