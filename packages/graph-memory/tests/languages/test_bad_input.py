import random

import pytest

from codex_graph_memory.extraction import extract
from codex_graph_memory.languages import language_name

# For each suffix: what comes before and after the statements of a function `run`, beside `leaf`.
FUNCTIONS = {
    "go": ("package a\nfunc leaf() {}\nfunc run() {", "}"),
    "rs": ("fn leaf() {}\nfn run() {", "}"),
    "java": ("class A { void leaf() {}\nvoid run() {", "} }"),
    "c": ("void leaf() {}\nvoid run() {", "}"),
    "cpp": ("void leaf() {}\nvoid run() {", "}"),
    "cs": ("class A { void leaf() {}\nvoid run() {", "} }"),
    "kt": ("fun leaf() {}\nfun run() {", "}"),
    "swift": ("func leaf() {}\nfunc run() {", "}"),
    "rb": ("def leaf() end\ndef run\n", "\nend"),
    "php": ("<?php function leaf() {}\nfunction run() {", "}"),
}
DEPTH = 1000

NESTED = [
    ("go", "package a\nvar x ", "[]", "int", ""),
    ("go", "package a\ntype T ", "struct { a ", "int", "}"),
    ("rs", "", "mod a {", "fn f() {}", "}"),
    ("rs", "fn f() {", "m!(", "f()", ")"),
    ("rs", "use ", "a::{", "b", "}"),
    ("rs", "fn f() { let ", "A(", "b", ")"),
    ("rs", "fn f() { a", ".0", ".f()", ""),
    ("java", "", "class A {", "void f() { f(); }", "}"),
    ("java", "class A { ", "B<", "C", ">"),
    ("cpp", "", "namespace a {", "void f() { f(); }", "}"),
    ("cpp", "", "struct A {", "void f() { f(); }", "};"),
    ("c", "", "#if A\n", "void f() { f(); }\n", "#endif\n"),
    ("cs", "", "namespace A {", "class B {}", "}"),
    ("cs", "class A { void F() { ", "G(x => ", "x.F()", ")"),
    ("rb", "", "module A\n", "def f; f; end\n", "end\n"),
    ("php", "<?php ", "function f() {", "f();", "}"),
]


def names(edges):
    return {tuple(name.removeprefix("A.") for name in edge) for edge in edges}


def damaged(content, chance):
    start = chance.randrange(len(content))
    end = start + chance.choice([1, 2, 5, 30, len(content)])
    filler = chance.choice([b"", b"", b"(", b"}", b",", b"<", b" ", content[:start][-20:]])
    return content[:start] + filler + content[end:]


@pytest.mark.parametrize("suffix", FUNCTIONS)
def test_a_call_deep_inside_brackets_is_found(project, suffix):
    before, after = FUNCTIONS[suffix]
    project.build({f"a.{suffix}": f"{before}x = {'(' * DEPTH}leaf(){')' * DEPTH};{after}"})
    assert names(project.edges()) == {("run", "leaf")}


@pytest.mark.parametrize("link", [".next()", ".Next"])
@pytest.mark.parametrize("suffix", FUNCTIONS)
def test_the_call_that_starts_a_long_chain_is_found(project, suffix, link):
    before, after = FUNCTIONS[suffix]
    link = link.replace(".", "->") if suffix == "php" else link
    project.build({f"a.{suffix}": f"{before}leaf(){link * DEPTH};{after}"})
    assert names(project.edges()) == {("run", "leaf")}


@pytest.mark.parametrize("suffix", FUNCTIONS)
def test_code_before_a_syntax_error_is_indexed(project, suffix):
    before, after = FUNCTIONS[suffix]
    report = project.build({f"a.{suffix}": f"{before}leaf();\n) = ];\n{after}"})
    assert report.with_errors == 1
    # Kotlin's grammar gives up the function around an error.
    assert names(project.edges()) == {("a.kt" if suffix == "kt" else "run", "leaf")}


@pytest.mark.parametrize(("suffix", "start", "opening", "middle", "closing"), NESTED)
def test_deeply_nested_definitions_end_no_run(project, suffix, start, opening, middle, closing):
    source = start + f"{opening}\n" * DEPTH + middle + closing * DEPTH + ";}"
    project.build({f"deep.{suffix}": source, f"plain.{suffix}": "leaf();".join(FUNCTIONS[suffix])})
    assert ("run", "leaf") in names(project.edges())


def test_damaged_files_are_read_without_a_fault(project, files):
    chance = random.Random(1)
    sources = {path: content for path, content in files.items() if language_name(path)}
    for path, content in sources.items():
        for _ in range(25):
            facts = extract(path, damaged(content, chance))
            assert all(symbol.line <= symbol.end_line for symbol in facts.symbols)
    for _ in range(3):
        report = project.build({path: damaged(text, chance) for path, text in files.items()})
        assert report.files == len(sources)


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.go", "package a\ntype A struct{ B }\ntype B struct{ A }\nfunc f(a A) { a.g() }"),
        ("a.rs", "use a as b; use b as a; type T = T; fn f(t: T) { a::g(); t.g(); }"),
        ("a.java", "class A extends B { void f() { g(); } } class B extends A {}"),
        ("a.cpp", "typedef B A; typedef A B; struct C : C { void f(A a) { a.g(); g(); } };"),
        ("a.kt", "class A : B {\nval a = b\nval b = a\nfun f() = a.g()\n}\ninterface B : A"),
        ("a.swift", "typealias T = T\nextension T: T {}\nclass A: A { func f(t: T) { t.g() } }"),
        ("a.cs", "class A : B { void F() { G(); } } class B : A {}"),
        ("a.rb", "A = B\nB = A\nclass C < C\n  alias g g\n  def f; A.g; g; end\nend"),
        ("a.php", "<?php class A extends A { function f() { parent::g(); } }"),
    ],
)
def test_definitions_in_a_circle_lead_nowhere(project, path, source):
    project.build({path: source})
    assert project.edges() == set()
