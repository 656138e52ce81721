import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codex_graph_memory.extraction import extract
from codex_graph_memory.index import Index, parsing, pool

PYTHON = "def café(): ...\ndef main():\n    café()\n"
TYPESCRIPT = "function café() {}\nfunction main() {\n  café() }\n"
SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize(("name", "text"), [("a.py", PYTHON), ("a.ts", TYPESCRIPT)])
def test_encodings_and_line_ends(project, name, text, save):
    assert project.build({name: save(text)}).with_errors == 0
    assert project.edges() == {("main", "café")}
    assert project.rows("SELECT line FROM edges") == [(3,)]


@pytest.mark.parametrize(
    "comment", [b"# coding: latin-1", b"# coding: nonsense", b"# coding: hex", b"# \xe9"]
)
def test_python_that_is_not_utf8(project, comment):
    project.build({"a.py": comment + b"\ndef f(): return '\xe9'\ndef main(): f()\n"})
    assert project.edges() == {("main", "f")}


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.py", "def f(): ...\ndef broken(:\n    )\ndef main(): f()\n"),
        ("a.ts", "function f() {}\nconst = ;;)\nfunction main() { f() }\n"),
    ],
)
def test_a_syntax_error_costs_only_the_code_around_it(project, name, code):
    assert project.build({name: code}).with_errors == 1
    assert ("main", "f") in project.edges()


def test_what_cannot_be_indexed_is_counted(project):
    root = project.root
    (root / "loop").symlink_to(root)
    (root / "self.py").symlink_to("self.py")
    (root / "folder.py").mkdir()
    os.mkfifo(root / "pipe.py")
    report = project.build(
        {
            "good.py": PYTHON,
            "empty.py": "",
            "video.ts": b"\x47\x00\x11" * 100,
            "bundle.js": "var a=1;" * 2000,
            "lib.min.js": "var a=1;",
            "data.py": "x = 1\n" * parsing.MAX_FILE_BYTES,
        }
    )
    assert report.files == 2
    assert report.skipped == {"binary": 1, "huge": 1, "link": 1, "minified": 2, "unreadable": 1}
    assert not project.index.is_stale()


def test_a_file_that_vanishes_during_a_run(project):
    project.write({"a.py": PYTHON, "b.py": PYTHON})
    report = project.index.update(
        progress=lambda *_: (project.root / "b.py").unlink(missing_ok=True)
    )
    assert (report.files, report.skipped) == (1, {"unreadable": 1})
    assert project.build().skipped == {}


def test_odd_names_stay_text(tmp_path):
    root = tmp_path / "a?mode=rw#%41 'é'"
    root.mkdir()
    (root / "x'); DROP TABLE files;--\n.py").write_text(PYTHON, "utf-8")
    index = Index(root)
    index.update()
    assert index.status()["symbols"] == 2


def test_a_name_that_is_not_unicode_is_skipped(project):
    project.write(
        {"good.py": PYTHON, os.fsdecode(b"\xff.py"): PYTHON, os.fsdecode(b"\xfe/a.py"): PYTHON}
    )
    assert project.build().skipped == {"unreadable": 2}
    assert not project.index.is_stale()


@pytest.mark.parametrize(
    "line",
    [
        "x = " + "(" * 5000 + "f" + ")" * 5000,
        "x = f" + ".g()" * 5000,
        "x = 1" + " + f()" * 5000,
        "x = f()\n" + "x = x.g(x, x)\n" * 3000 + "x.h()",
        "x = f\n" + "x = [x, x]\n" * 3000 + "x[0]()",
        "x = f" + ".call(f)" * 60,
        "a = b\nb = a\na()",
    ],
    ids=["parentheses", "chain", "sum", "doubling calls", "doubling lists", "call", "cycle"],
)
@pytest.mark.parametrize("suffix", ["py", "ts"])
def test_code_of_any_depth_leaves_the_rest_of_its_file_indexed(project, suffix, line):
    code = {"py": PYTHON, "ts": TYPESCRIPT}[suffix]
    project.build({f"a.{suffix}": code + "\n" * 500 + line})
    assert ("main", "café") in project.edges()


def test_cycles_of_imports_bases_and_aliases(project):
    project.build(
        {
            "a.py": "from b import *\nclass A(B): ...\nA().go(); lost()",
            "b.py": "from a import *\nclass B(A):\n    def go(self): ...",
            "a.ts": "export * from './b'; export type T = U | T[]; (0 as T).go()",
            "b.ts": "export * from './a'; import { T, lost } from './a'; type U = T; lost()",
            "tsconfig.json": '{"extends": ["./tsconfig.json", 1], "compilerOptions": {"paths": 1}}',
            "c.ts": "import x from 'anything'",
        }
    )
    assert ("a.py", "B.go") in project.edges()


@pytest.mark.parametrize(
    ("stage", "outcome"), [("parse", (49, 0, {"unparsable": 1})), ("resolve", (50, 1, {}))]
)
def test_a_file_that_kills_its_worker_costs_only_itself(project, monkeypatch, stage, outcome):
    crash = (
        f"import os; from codex_graph_memory.index import worker; work = worker.{stage}; "
        f"worker.{stage} = lambda *a: os._exit(1) if 'm7.py' in a else work(*a); worker.main()"
    )
    command = [sys.executable, "-c", crash]
    monkeypatch.setattr(pool.jobs, "python_command", lambda _, *arguments: [*command, *arguments])
    report = project.build({f"m{n}.py": PYTHON for n in range(50)})
    assert (report.files, report.with_errors, report.skipped) == outcome
    assert project.rows("SELECT count(*) FROM edges") == [(49,)]


WORDS = """
    def class import from as lambda async await with for in if else try except match case yield
    function const export default extends new this super interface type typeof namespace return
    x y T self isinstance require module.exports 1 'a' `${
    ( ) ( ) [ ] { } { } < > , . : ; = => -> * @ ? | ...
"""


@given(
    words=st.lists(st.sampled_from([*WORDS.split(), "\n", "\n    "]), max_size=60),
    suffix=st.sampled_from(["py", "ts", "tsx"]),
)
def test_any_jumble_of_words_is_read_without_a_fault(words, suffix):
    assert extract(f"a.{suffix}", " ".join(words).encode()).faults == []
