"""An updated index equals a rebuilt one, and an update redoes no more than it must."""

import os
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from unittest import mock

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from codex_graph_memory.index import Index

# Few names and files, so that nearly every edit changes what another file means.
PYTHON = [
    "from {m} import {F}, {f}",
    "from {m} import {f} as {g}",
    "from .{m} import *",
    "from pkg import {m}",
    "import {m}",
    "def {f}(): return {g}()",
    "def {f}(): return {F}()",
    "def {f}(x: {F}) -> {G}: x.{g}().{f}()",
    "class {F}({G}):\n    def {f}(self): return self.{g}()",
    "class {F}:\n    def __init__(self): self.{f} = {G}()\n    def {g}(self): ...",
    "{f} = {g}()",
    "{m}.{f}().{g}()",
    "{F}().{f}.{g}()",
    "def broken(:",
]
TYPESCRIPT = [
    "import {{ {F}, {f} }} from './{m}';",
    "import {{ {f} as {g} }} from '~/{m}';",
    "import * as {m} from 'pkg';",
    "export * from './{m}';",
    "export function {f}() {{ return {g}() }}",
    "export const {f} = (x: {F}): {G} => x.{g}().{f}();",
    "export class {F} extends {G} {{ {f}() {{ return this.{g}() }} }}",
    "export class {F} {{ {f} = new {G}(); {g}() {{}} }}",
    "export type {F} = {G};",
    "{m}.{f}().{g}();",
    "new {F}().{f}.{g}();",
]
JAVA = [
    "package {m};",
    "import {m}.*;",
    "class {F} extends {G} {{ {G} {f}() {{ return {g}().{f}(); }} }}",
    "class {F} {{ {G} {f}() {{ return new {G}(); }} }}",
]
CONFIGS = {
    "tsconfig.json": [
        '{"compilerOptions": {"paths": {"~/*": ["./*"]}}}',
        '{"compilerOptions": {"paths": {"~/*": ["pkg/*"]}}}',
    ],
    "pkg/package.json": ['{"name": "pkg", "main": "a.js"}', '{"name": "pkg"}', "{"],
    ".gitignore": ["pkg/", "b.*", "*\n!a.*"],
}
LANGUAGES = {
    "py": (PYTHON, ["a", "b", "c", "pkg/__init__", "pkg/a", "src/b", "b/__init__"]),
    "ts": (TYPESCRIPT, ["a", "b", "c", "pkg/index", "pkg/a", "b/index"]),
    "java": (JAVA, ["a", "b", "pkg/c"]),
}

SYMBOL = """(SELECT path || ':' || qualified_name || ':' || s.line || ':' || s.kind
             FROM symbols AS s JOIN files ON files.id = s.file_id WHERE s.id = t.{0})"""
FILE = "(SELECT path FROM files WHERE id = t.{0})"
TABLES = {
    "files": "path, language, lines, is_test, has_errors",
    "symbols": f"{SYMBOL.format('id')}, {SYMBOL.format('parent_id')}, end_line, signature",
    "edges": f"{SYMBOL.format('source_id')}, {SYMBOL.format('target_id')}, kind, line, resolution",
    "imports": f"{FILE.format('file_id')}, {FILE.format('target_file_id')}, line, module, name",
    "unresolved": f"{SYMBOL.format('source_id')}, {SYMBOL.format('owner_id')}, name, line, reason",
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
    def __init__(self, root, suffix, random):
        self.root, self.random = root, random
        self.templates, stems = LANGUAGES[suffix]
        self.paths = [root / f"{stem}.{suffix}" for stem in stems]
        self.branch = 0
        self.git("init", "-qb", "0")
        for path in self.paths[:4]:
            self.put(path, [self.statement() for _ in range(8)])

    def git(self, *arguments):
        subprocess.run(["git", *arguments], cwd=self.root, check=True, capture_output=True)

    def statement(self):
        pick = self.random.choice
        names = {key: pick("fg") for key in "fg"} | {key: pick("FG") for key in "FG"}
        return pick(self.templates).format(m=pick("abc"), **names)

    def put(self, path, statements):
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n\n".join(statements))

    def edit(self):
        path = self.random.choice(self.paths)
        statements = path.read_text().split("\n\n") if path.exists() else []
        start = self.random.randrange(len(statements) + 1)
        new = [self.statement() for _ in range(self.random.randrange(3))]
        statements[start : start + self.random.randrange(3)] = new
        self.put(path, statements)

    def rename(self):
        old, new = self.random.sample(self.paths, 2)
        if old.exists():
            new.parent.mkdir(exist_ok=True)
            old.replace(new)

    def delete(self):
        self.random.choice([*self.paths, *map(self.root.joinpath, CONFIGS)]).unlink(missing_ok=True)

    def configure(self):
        name = self.random.choice(list(CONFIGS))
        self.put(self.root / name, [self.random.choice(CONFIGS[name])])

    def switch_branch(self):
        self.git("add", "--all", "--force")
        self.git("commit", "--allow-empty", "-qm", "work")
        self.branch = 1 - self.branch
        is_new = not (self.root / ".git/refs/heads" / str(self.branch)).exists()
        self.git("checkout", "-q", *["-b"] * is_new, str(self.branch))


ACTIONS = ["edit", "edit", "edit", "rename", "delete", "configure", "switch_branch"]


@settings(
    max_examples=settings().max_examples // 2,
    suppress_health_check=[HealthCheck.too_slow],
    deadline=None,
)
@given(
    suffix=st.sampled_from(list(LANGUAGES)),
    random=st.randoms(use_true_random=True),
    steps=st.lists(
        st.lists(st.sampled_from(ACTIONS), min_size=1, max_size=2), min_size=3, max_size=6
    ),
)
def test_an_updated_index_equals_a_rebuilt_one(suffix, random, steps):
    with tempfile.TemporaryDirectory() as folder:
        editor = Editor(Path(folder), suffix, random)
        index = Index(folder)
        index.update()
        for actions in steps:
            before = graph(index)
            for action in actions:
                getattr(editor, action)()
            expected = rebuilt(folder)
            assert index.is_stale() or before == expected
            assert index.update().faults == []
            assert graph(index) == expected
            assert not index.is_stale()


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
