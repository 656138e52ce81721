"""Prints the call edges in a folder's .py files, by pyright's go-to-definition on every call.

Usage: python python.py PATH_TO_PYRIGHT_LANGSERVER FOLDER. The format is in ../data/graph/README.md.
"""

import ast
import json
import subprocess
import sys
from pathlib import Path

KEYWORDS = {ast.FunctionDef: "def ", ast.AsyncFunctionDef: "async def ", ast.ClassDef: "class "}


class Pyright:
    def __init__(self, server, root):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([server, "--stdio"], stdin=pipe, stdout=pipe)
        folders = [{"uri": root.as_uri(), "name": "project"}]
        self.ask("initialize", {"processId": None, "capabilities": {}, "workspaceFolders": folders})
        self.send({"method": "initialized", "params": {}})
        self.send({"method": "workspace/didChangeConfiguration", "params": {"settings": {}}})

    def send(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def ask(self, method, params):
        self.send({"id": 0, "method": method, "params": params})
        while True:
            length = int(self.process.stdout.readline().split(b":")[1])
            self.process.stdout.readline()
            message = json.loads(self.process.stdout.read(length))
            if "method" not in message:
                return message.get("result")

    def open(self, path):
        document = {"uri": path.as_uri(), "languageId": "python", "version": 1}
        document["text"] = path.read_text("utf-8")
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})

    def definitions(self, path, line, column):
        position = {"line": line - 1, "character": column}
        params = {"textDocument": {"uri": path.as_uri()}, "position": position}
        found = self.ask("textDocument/definition", params) or []
        starts = [(place["uri"], place["range"]["start"]) for place in found]
        return [(uri, start["line"] + 1, start["character"]) for uri, start in starts]


def place_of(path, definition):
    return path.as_uri(), definition.lineno, definition.col_offset + len(KEYWORDS[type(definition)])


def define(trees):
    """The definitions, and the number of each by the place of its name."""
    defs, numbers = [], {}
    for file, (path, tree) in enumerate(trees.items()):
        latest = {}
        for parent in ast.walk(tree):
            for node in ast.iter_child_nodes(parent):
                if type(node) not in KEYWORDS:
                    continue
                lines = [min(part.lineno for part in [node, *node.decorator_list]), node.lineno]
                earlier, was_overload = latest.get((parent, node.name), (None, False))
                if not was_overload:
                    earlier = len(defs)
                    kind = "c" if isinstance(node, ast.ClassDef) else "f"
                    defs.append([file, node.lineno, kind, node.name, [], []])
                defs[earlier][4] += lines
                numbers[place_of(path, node)] = earlier
                is_overload = any("overload" in ast.unparse(d) for d in node.decorator_list)
                latest[parent, node.name] = (earlier, is_overload)
                if node.name == "__init__" and isinstance(parent, ast.ClassDef):
                    defs[numbers[place_of(path, parent)]][5].append(earlier)
    return defs, numbers


def site(pyright, root, numbers, path, call):
    callee = call.func
    name = getattr(callee, "id", None) or getattr(callee, "attr", "")
    places = pyright.definitions(path, callee.end_lineno, callee.end_col_offset - 1) if name else []
    targets = sorted({numbers[place] for place in places if place in numbers})
    is_outside = places and not any(uri.startswith(root.as_uri()) for uri, _, _ in places)
    form = "n"
    if isinstance(callee, ast.Attribute):
        form = "s" if ast.unparse(callee.value) in ("self", "cls", "super()") else "a"
    return [call.lineno, callee.end_lineno, name, form, -1, targets or ([] if is_outside else None)]


def sites_in(pyright, root, numbers, path, tree):
    pyright.open(path)
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            yield site(pyright, root, numbers, path, node)
        for decorator in getattr(node, "decorator_list", []):
            if not isinstance(decorator, ast.Call):  # a call too, but left unjudged
                yield [decorator.lineno, decorator.lineno, "", "n", -1, None]


def main():
    root = Path(sys.argv[2]).resolve()
    trees = {path: ast.parse(path.read_bytes()) for path in sorted(root.rglob("*.py"))}
    defs, numbers = define(trees)
    pyright = Pyright(sys.argv[1], root)
    sites = [list(sites_in(pyright, root, numbers, path, tree)) for path, tree in trees.items()]
    pyright.process.kill()
    files = [path.relative_to(root).as_posix() for path in trees]
    json.dump({"files": files, "defs": defs, "sites": sites}, sys.stdout)


if __name__ == "__main__":
    main()
