import json
import subprocess
import sys

import pytest

LIBRARY = {"lib.py": "def load(): ...\ndef plot(): ...", "lib.js": "exports.load = () => 1"}


@pytest.mark.parametrize(
    ("script", "callee"),
    [
        ("#!/usr/bin/env python3.12\nfrom lib import load\nload()", "lib.py:load"),
        ("#!/usr/bin/env -S uv run --script\nimport lib\nlib.load()", "lib.py:load"),
        ("#!/usr/bin/node\nrequire('../lib').load()", "lib.js:load"),
    ],
)
def test_a_script_is_read_by_its_first_line(project, script, callee):
    report = project.build(LIBRARY | {"bin/run": "load()", "LICENSE": "MIT", "x": "#!/bin/sh"})
    assert (report.files, report.skipped) == (2, {})
    project.build({"bin/run": script})
    assert project.callees("bin/run") == {callee}


def notebook(*cells, language="python", indent=1):
    return json.dumps(
        {
            "cells": [
                {
                    "cell_type": kind,
                    "metadata": {"source": "load()"},
                    "source": source.splitlines(keepends=True),
                }
                for kind, source in cells
            ],
            "metadata": {"kernelspec": {"language": language}},
        },
        indent=indent,
    )


CELLS = [
    ("markdown", "load()"),
    ("code", "%matplotlib inline\n!pip install x\nfrom lib import load, plot"),
    ("code", "%%bash\nload()"),
    ("code", "%%time\nif True:\n    !ls\n    %time plot()"),
]


def test_a_notebooks_calls_are_at_the_lines_of_its_json(project):
    written = notebook(*CELLS)
    assert project.build(LIBRARY | {"study.ipynb": written}).with_errors == 0
    assert project.callees("study.ipynb") == {"lib.py:plot"}
    ((line,),) = project.rows("SELECT line FROM edges WHERE kind = 'calls'")
    assert "%time plot()" in written.splitlines()[line - 1]


def test_a_notebook_on_one_line_is_read(project):
    project.build(LIBRARY | {"study.ipynb": notebook(*CELLS, indent=None)})
    assert project.callees("study.ipynb") == {"lib.py:plot"}


def test_other_notebooks_are_named_as_unread(project):
    report = project.build({"a.ipynb": notebook(language="R"), "b.ipynb": "{", "c.ipynb": "[]"})
    assert report.skipped == {"unsupported": 1, "unparsable": 2}


def index_without(project, *modules):
    code = (
        f"import sys; sys.modules.update(dict.fromkeys({modules!r}))\n"
        "from codex_graph_memory.__main__ import main; main()"
    )
    command = [sys.executable, "-c", code, "index", project.root]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_missing_grammar_leaves_out_its_language_until_it_is_installed(project):
    project.write(LIBRARY | {"A.java": "class A {}", "a.c": "int a;"})
    done = index_without(project, "tree_sitter_typescript", "tree_sitter_java", "tree_sitter_cpp")
    assert "2 files" in done.stdout
    assert "for lack of tree-sitter-typescript, tree-sitter-java" in done.stdout
    assert project.build().files == 4


def test_without_the_parser_the_refusal_names_it(project):
    done = index_without(project, "tree_sitter")
    assert done.returncode == 1
    assert "for lack of tree-sitter: python" in done.stderr
