"""An updated index equals a rebuilt one, and an update redoes no more than it must."""

import os
import re
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codex_graph_memory.index import Index

# In each project `a` reaches `c` only through `b`, and every name has a twin. Swapping one name
# for its twin then changes what other files mean, more often than it breaks them.
PYTHON = {
    "a.py": """from b import f, g, F as G; import pkg.b; from pkg import a, c
        f().f().g(); g().g().f(); G().f.g(); pkg.b.f().g(); a.g(); c.f()
        class F(G):\n def f(self): self.g().f()""",
    "b.py": """from c import *
        from c import G
        def f() -> F: ...
        g = G
        class F(G):\n def g(self): return G()""",
    "c.py": """class F:\n def f(self): return self
        class G(F):\n def g(self) -> F: ...""",
    "pkg/__init__.py": "from . import b as a",
    "pkg/b.py": "from b import f\n        def g(): ...",
}
TYPESCRIPT = {
    "a.ts": """import { f, g, F as G } from '~/b'; import * as c from 'pkg'
        f().f().g(); g.g().f(); new G().f().g(); c.f().g(); c.g()
        class F extends G { f() { this.g().f() } }""",
    "b.ts": """import { G } from './c'
        export * from './c'
        export function f(): F {}
        export const g = new G()
        export class F extends G { g() { return new G() } }""",
    "c.ts": """export class F { f() { return this } }
        export class G extends F { g(): F {} }""",
    "pkg/b.ts": "export { f } from '../b'\n        export function g() {}",
    "pkg/package.json": '{"name": "pkg", "main": "b.js"}',
    "tsconfig.json": '{"compilerOptions": {"paths": {"~/b": ["./b"]}}}',
}
JAVA = {
    "a.java": "package a; import b.*; class F extends G { void f() { g().f().g(); } }",
    "b.java": "package b;\n        import c.F;\n        class G extends F { F g() {} }",
    "c.java": "package c;\n        class F { G f() {} }\n        class G { F g() {} }",
}
# A route's URL, its requests, a relation and a registry each span several files.
APPLICATION = {
    "a.py": """from fastapi import FastAPI, Depends; import b, c; from pkg.b import f
        app = FastAPI(); app.include_router(b.f, prefix=c.g, dependencies=[Depends(f)])
        app.include_router(b.g, prefix="/b")
        def g(x: c.F): x.f.g(); x.f.f.first().f; f(1); render(x, "a.html", {"f": x})""",
    "b.py": """from fastapi import APIRouter; from pkg.b import g as add
        f = APIRouter(prefix="/a"); g = APIRouter()
        @f.get("/c/{id}")\ndef a(): ...
        @add\n@g.get("/c")\ndef b(): ...""",
    "c.py": """from django.db import models
        f = "/a"; g = "/b"
        class F(models.Model):\n f = models.ForeignKey("G", related_name="f")
        class G(models.Model):\n def g(self): ...""",
    "pkg/b.py": "F = []\n        def f(): ...\n        def g(a): F.append(a)",
    "test_a.py": """import c
        def test_f(client): client.get(f"{c.g}/a/c/1"); client.get("/b/c"); url_for("a")""",
    "templates/a.html": "{{ f.f.g }}\n        {% url 'b' %}",
}
TWINS = ["abc", "fg", "FG"]
STEMS = ["a", "b", "c", "pkg/b", "pkg/c", "src/c", "c/__init__", "c/index"]

SYMBOL = """(SELECT path || ':' || qualified_name || ':' || s.line || ':' || s.kind
             FROM symbols AS s JOIN files ON files.id = s.file_id WHERE s.id = t.{0})"""
FILE = "(SELECT path FROM files WHERE id = t.{0})"
TABLES = {
    "files": "path, language, lines, is_test, has_errors",
    "symbols": f"{SYMBOL.format('id')}, {SYMBOL.format('parent_id')}, end_line, signature",
    "edges": f"{SYMBOL.format('source_id')}, {SYMBOL.format('target_id')}, kind, line, resolution"
    ", known",
    "imports": f"{FILE.format('file_id')}, {FILE.format('target_file_id')}, line, module, name",
    "unresolved": f"{SYMBOL.format('source_id')}, {SYMBOL.format('owner_id')}, name, line, reason",
    "mismatches": f"{SYMBOL.format('source_id')}, {SYMBOL.format('target_id')}, line, problem",
    "routes": f"{SYMBOL.format('handler_id')}, {FILE.format('file_id')}, method, path, name, line",
    "entry_points": f"{SYMBOL.format('symbol_id')}, reason",
}


def graph(index):
    with closing(index.open()) as db:
        return {
            table: sorted(map(repr, db.execute(f"SELECT {columns} FROM {table} AS t")))
            for table, columns in TABLES.items()
        }


def rebuilt(root):
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, HOOKLINE_HOME=cache):
        index = Index(root)
        index.update()
        return graph(index)


class Editor:
    def __init__(self, root, files, random):
        self.root, self.random = root, random
        self.original = {root / name: text.split("\n        ") for name, text in files.items()}
        self.suffix = next(iter(self.original)).suffix
        self.branch = 0
        self.git("init", "-qb", "0")
        for path, statements in self.original.items():
            self.put(path, statements)

    def git(self, *arguments):
        subprocess.run(["git", *arguments], cwd=self.root, check=True, capture_output=True)

    def put(self, path, statements):
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n\n".join(statements))

    def any_file(self):
        path = self.random.choice(list(self.original))
        return path, path.read_text().split("\n\n") if path.exists() else self.original[path]

    def swap_name(self):
        path, statements = self.any_file()
        text = "\n\n".join(statements)
        if names := list(re.finditer(r"\b[abcfgFG]\b", text)):
            name = self.random.choice(names)
            twin = self.random.choice(next(t for t in TWINS if name[0] in t).replace(name[0], ""))
            self.put(path, [text[: name.start()] + twin + text[name.end() :]])

    def replace_statement(self):
        path, statements = self.any_file()
        place = self.random.randrange(len(statements))
        new = self.random.choice(["", "", "broken(", *self.original[path]])
        self.put(path, [*statements[:place], new, *statements[place + 1 :]])

    def restore(self):
        for path, statements in self.original.items():
            if not path.exists() or path.read_text() != "\n\n".join(statements):
                self.put(path, statements)
                return

    def rename(self):
        old, new = self.any_file()[0], self.root / (self.random.choice(STEMS) + self.suffix)
        if old.exists():
            new.parent.mkdir(exist_ok=True)
            old.replace(new)

    def delete(self):
        self.any_file()[0].unlink(missing_ok=True)

    def ignore(self):
        self.put(self.root / ".gitignore", [self.random.choice(["pkg/", "c.*", "", ""])])

    def switch_branch(self):
        self.git("add", "--all", "--force")
        self.git("commit", "--allow-empty", "-qm", "work")
        self.branch = 1 - self.branch
        is_new = not (self.root / ".git/refs/heads" / str(self.branch)).exists()
        self.git("checkout", "-q", *["-b"] * is_new, str(self.branch))


ACTIONS = ["swap_name", "restore"] * 4 + ["replace_statement"] * 2
ACTIONS += ["rename", "delete", "ignore", "switch_branch"]


@pytest.mark.parametrize(
    "files", [PYTHON, TYPESCRIPT, JAVA, APPLICATION], ids=["python", "typescript", "java", "app"]
)
@settings(max_examples=settings().max_examples // 10, deadline=None)
@given(random=st.randoms(use_true_random=True))
def test_an_updated_index_equals_a_rebuilt_one(files, random):
    with tempfile.TemporaryDirectory() as folder:
        editor = Editor(Path(folder), files, random)
        index = Index(folder)
        index.update()
        for action in random.sample(ACTIONS, len(ACTIONS)):
            getattr(editor, action)()
            expected = rebuilt(folder)
            assert index.is_stale() or graph(index) == expected
            assert index.update().faults == []
            assert graph(index) == expected, action
            assert not index.is_stale()


def test_the_application_has_each_kind_of_link(project):
    Editor(project.root, APPLICATION, None)
    project.build()
    found = {how for (how,) in project.rows("SELECT resolution FROM edges")}
    assert found >= {"fastapi:request", "fastapi:depends", "fastapi:link", "python:registry"}
    assert found >= {"orm:relation", "template:name", "template:variable"}
    assert project.rows("SELECT problem FROM mismatches") == [("takes 0 arguments, given 1",)]


LIBRARY = {
    "lib.py": "def used(): ...\ndef other(): ...\n",
    "user.py": "from lib import used\nused()\n",
    "bystander.py": "from lib import other\nother()\n",
}


def test_moving_code_redoes_only_its_file(project):
    project.build(LIBRARY)
    report = project.build({"lib.py": "def new(): ...\n" + LIBRARY["lib.py"]})
    assert (report.parsed, report.resolved) == (1, 1)
    assert graph(project.index) == rebuilt(project.root)


def test_a_rename_redoes_its_users_and_leaves_their_calls_on_record(project):
    project.build(LIBRARY)
    report = project.build({"lib.py": LIBRARY["lib.py"].replace("used", "uzed")})
    assert (report.parsed, report.resolved) == (1, 2)
    query = "SELECT u.name, u.line, s.name FROM unresolved AS u JOIN symbols AS s ON id = owner_id"
    assert project.rows(query) == [("used", 1, "lib.py"), ("used", 2, "lib.py")]


def test_a_name_that_every_module_has_ties_no_files_together(project):
    module = "export default function () {}"
    project.build({"a.ts": module, "b.ts": "import a from './a'; a()"})
    assert project.build({"c.ts": module}).resolved == 1


def test_saving_the_same_text_redoes_nothing(project):
    project.build(LIBRARY)
    report = project.build(LIBRARY)
    assert (report.files, report.parsed, report.resolved) == (3, 0, 0)


def test_workers_build_the_same_graph_as_one_process(project):
    files = {
        f"m{n}.py": f"from m{n - 1} import C as B\nclass C(B): ...\nC().go()" for n in range(1, 50)
    }
    files["m0.py"] = "class C:\n    def go(self): ..."
    for start in (0, 25):
        project.build(dict(list(files.items())[start : start + 25]))
    assert graph(project.index) == rebuilt(project.root)
    assert ("m9.py", "C.go") in project.edges()
