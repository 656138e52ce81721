"""Uses that are no calls, and calls that do not fit: fields, variables, protocols, registries."""

import pytest

FIELDS = {
    "a.py": "class User:\n def __init__(self): self.email = 1\ndef mail(u: User): return u.email",
    "b.py": "class User:\n email: str\ndef mail(u: User): u.email = ''",
    "c.py": "class User(Model):\n email = Field()\ndef mail(): User(email='')",
    "a.ts": "interface User { email: string }\nfunction mail(u: User) { return u.email }",
    "b.ts": "class User { constructor(public email) {} }\nfunction mail(u: User) { u.email = '' }",
    "a.java": "class User { String email; String mail() { return email; } }",
    "a.cs": "class User { string email; string mail() { return this.email; } }",
    "a.go": "package a\ntype User struct { email string }\nfunc mail(u *User) { print(u.email) }",
    "a.rs": "struct User { email: u8 }\nfn mail(u: &User) -> u8 { u.email }",
    "a.c": "struct User { int email; };\nint mail(struct User *u) { return u->email; }",
    "a.php": "<?php class User { public $email; }\nfunction mail(User $u) { return $u->email; }",
}


@pytest.mark.parametrize(("path", "code"), FIELDS.items(), ids=list(FIELDS))
def test_a_field_is_a_symbol_with_users(project, path, code):
    project.build({path: code})
    (field,) = [name for name, kind in project.symbols().items() if kind == "field"]
    assert field.replace("$", "") == "User.email"
    users = {source for source, target in project.edges("references") if target == field}
    assert {user.removeprefix("User.") for user in users} == {"mail"}


@pytest.mark.parametrize(
    ("bases", "reason"),
    [("", "missing"), ("(pydantic.Model)", "inherited"), ("(base())", "inherited")],
)
def test_a_renamed_field_leaves_its_uses_on_record(project, bases, reason):
    model = f"import pydantic\nfrom orm import base\nclass User{bases}:\n    email: str"
    project.build({"a.py": model, "b.py": "from a import User\ndef mail(u: User): return u.email"})
    assert project.unresolved() == set()
    project.build({"a.py": model.replace("email", "address")})
    query = "SELECT u.name, reason, s.name FROM unresolved u JOIN symbols s ON id = owner_id"
    assert project.rows(query) == [("email", reason, "User")]


def test_a_module_variable_uses_what_makes_it(project):
    project.build({"a.py": "def build(): ...\nCLIENT = build()\ndef use(): return CLIENT"})
    assert project.edges() == {("CLIENT", "build")}
    assert project.edges("references") == {("use", "CLIENT")}


PROTOCOLS = {
    "with box: ...": {"__enter__", "__exit__"},
    "for _ in box: ...": {"__iter__"},
    "[_ for _ in box]": {"__iter__"},
    "box[0] = box[1]": {"__getitem__", "__setitem__"},
    "1 in box": {"__contains__"},
    "box + box == 1": {"__add__"},
    "len(box)": {"__len__"},
    "box": set(),
}


@pytest.mark.parametrize(("code", "methods"), PROTOCOLS.items())
def test_syntax_calls_special_methods(project, code, methods):
    special = "".join(f" def {name}(self): ...\n" for name in set().union(*PROTOCOLS.values()))
    project.build({"a.py": f"class Box:\n{special}def main(box: Box):\n {code}"})
    assert project.links("protocol") == {("main", f"Box.{name}") for name in methods}


def test_a_registry_uses_what_it_is_given(project):
    registry = """
        import click
        HANDLERS = {}
        def handles(name):
            def add(function):
                HANDLERS[name] = function
                return function
            return add
        def timed(function): return function
        @click.group()
        def cli(): ...
    """
    plugins = """
        from registry import HANDLERS, cli, handles, timed
        @handles("a")
        def first(): ...
        def second(): ...
        HANDLERS["b"] = second
        @timed
        def plain(): ...
        @cli.command()
        def sync(): ...
    """
    project.build({"registry.py": registry, "plugins.py": plugins})
    expected = {("HANDLERS", "first"), ("HANDLERS", "second"), ("cli", "sync")}
    assert project.links("python:registry") == expected


LIBRARY = """
from dataclasses import dataclass
def price(item, /, tax, *, unit, note=""): ...
def anything(*args, **keywords): ...
@wrapped
def changed(item): ...
@dataclass
class Item:
    name: str
    size: int = 0
class Cart:
    def __init__(self, owner): ...
    def add(self, item): ...
    @classmethod
    def of(cls, item): ...
class Basket(Cart): ...
"""
CALLS = {
    "price(1, 2, unit=3)": None,
    "price(1, unit=3)": "missing argument 'tax'",
    "price(1, 2)": "missing argument 'unit'",
    "price(1, 2, 3)": "takes 2 arguments, given 3",
    "price(1, 2, unit=3, size=4)": "no parameter 'size'",
    "price(1, 2, tax=2, unit=3)": "'tax' is given twice",
    "price(*given)": None,
    "price(1,  # why\n 2, unit=3)": None,
    "anything(1, a=2)": None,
    "changed()": None,
    "Item('a')": None,
    "Item(title='a')": "no parameter 'title'",
    "Basket()": "missing argument 'owner'",
    "Cart(1).add()": "missing argument 'item'",
    "Cart.add(cart, 1)": None,
    "Cart.of(1, 2)": "takes 1 argument, given 2",
}


@pytest.mark.parametrize(("code", "problem"), CALLS.items())
def test_a_python_call_is_a_mismatch_only_if_it_surely_fails(project, code, problem):
    project.build({"lib.py": LIBRARY, "app.py": f"from lib import *\n{code}"})
    assert project.rows("SELECT problem FROM mismatches") == ([(problem,)] if problem else [])


@pytest.mark.parametrize(
    ("path", "code", "added", "problem"),
    [
        ("a.ts", "function f(a: A{}) {{}}\nf(1)", ", b: B", "missing argument 'b'"),
        ("a.ts", "function f(a: A{}) {{}}\nf(1)", ", b?: B", None),
        ("a.ts", "function f(a: A{}) {{ const g = f.bind(1, 1); g() }}", ", b: B", None),
        ("a.js", "function f(a{}) {{}}\nf(1)", ", b", None),
        ("A.java", "class A {{ void f(int a{}) {{ f(1); }} }}", ", int b", "takes 2 arguments"),
        ("A.java", "class A extends B {{ void f(int a{}) {{ f(1); }} }}", ", int b", None),
        ("a.go", "package a\nfunc f(a int{}) {{ f(1) }}", ", b int", "takes 2 arguments"),
    ],
)
def test_a_new_parameter_makes_old_calls_mismatches(project, path, code, added, problem):
    project.build({path: code.format("")})
    assert project.rows("SELECT problem FROM mismatches") == []
    project.build({path: code.format(added)})
    found = [row[0].partition(",")[0] for row in project.rows("SELECT problem FROM mismatches")]
    assert found == ([problem] if problem else [])


ABSTRACT = {
    "base.py": """
        class Field:
            def hidden(self):
                raise NotImplementedError
            def shown(self): ...
            def render(self):
                self.hidden(only_initial=True)
                self.shown(only_initial=True)
    """,
    "middle.py": "from base import Field as Base\nclass Middle(Base): ...",
    "bound.py": """
        from middle import Middle
        class Bound(Middle):
            def hidden(self, only_initial): ...
            def shown(self, only_initial): ...
    """,
}


def test_a_call_of_an_abstract_method_may_fit_an_override(project):
    query = "SELECT name FROM mismatches JOIN symbols ON id = target_id ORDER BY name"
    project.build(ABSTRACT)
    assert project.rows(query) == [("shown",)]
    project.build({"bound.py": ABSTRACT["bound.py"].replace("only_initial", "initial")})
    assert project.rows(query) == [("hidden",), ("shown",)]


FITTING = {
    "an enum's lookup": {
        "a.py": "import enum\nclass P(enum.Enum):\n def __init__(self, a, b): ...\nP((1, 2))"
    },
    "a replaced method": {
        "a.py": "class A:\n def f(self, a):\n  self.f = partial(self.f, 1)\nA().f()"
    },
    "a generated constructor": {
        "A.java": "class A { A() { new B(1); } }",
        "B.java": "import lombok.*;\n@AllArgsConstructor class B extends A { int x; }",
    },
    "Kotlin's constructor": {
        "A.java": "class A { A(int a) { new B(); } }",
        "B.kt": "class B : A(1)\n",
    },
    "a script whose name ends in ts": {"stats": "#!/usr/bin/env node\nfunction f(a) {}\nf()"},
}


@pytest.mark.parametrize("files", FITTING.values(), ids=list(FITTING))
def test_a_call_that_works_is_no_mismatch(project, files):
    project.build(files)
    assert project.edges()
    assert project.rows("SELECT problem FROM mismatches") == []
