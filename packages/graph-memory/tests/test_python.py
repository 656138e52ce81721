"""Each case's `main` calls exactly the definitions listed with it."""

import pytest

PETS = """
    class Cat:
        def speak(self): ...
    class Dog:
        def speak(self): ...
"""
CAT = {"pets.py:Cat.speak"}
BOTH = {"pets.py:Cat.speak", "pets.py:Dog.speak"}

RECEIVERS = {
    "annotation": ("def main(pet: Cat): pet.speak()", CAT),
    "quoted optional": ("def main(pet: 'Cat | None'): pet.speak()", CAT),
    "union": ("def main(pet: Union[Cat, Dog]): pet.speak()", BOTH),
    "alias": ("Pet = Optional[Cat]\ndef main(pet: Pet): pet.speak()", CAT),
    "type statement": ("type Pet = Cat\ndef main(pet: Pet): pet.speak()", CAT),
    "class object": ("def main(kind: type[Cat]): kind.speak(None)", CAT),
    "untyped": ("def main(pet): pet.speak()", set()),
    "outside type": ("import io\ndef main(pet: io.StringIO): pet.speak()", set()),
    "module variable": ("pet = Cat()\ndef main(): pet.speak()", CAT),
    "global": (
        "pet = None\ndef adopt():\n global pet\n pet = Cat()\ndef main(): pet.speak()",
        CAT,
    ),
    "parameter hides a global": ("pet = Cat()\ndef main(pet): pet.speak()", set()),
    "reassigned": ("def main(a: Dog, b: Cat):\n a = b\n a.speak()", CAT),
    "branches": ("def main(a: Dog, b: Cat):\n if a: c = a\n else: c = b\n c.speak()", BOTH),
    "branch that returns": (
        "def main(a: Dog, b: Cat):\n if a:\n  b = a\n  return\n b.speak()",
        CAT,
    ),
    "isinstance": ("def main(pet):\n if isinstance(pet, Cat): pet.speak()", CAT),
    "isinstance ends with its branch": (
        "def main(pet):\n if isinstance(pet, Cat): pass\n pet.speak()",
        set(),
    ),
    "early return": (
        "def main(pet: Cat | Dog):\n if isinstance(pet, Dog): return\n pet.speak()",
        CAT,
    ),
    "assert on a path": ("def main(a):\n assert isinstance(a.pet, Cat)\n a.pet.speak()", CAT),
    "match": ("def main(pet):\n match pet:\n  case Cat() as cat: cat.speak()", CAT),
    "except": ("def main():\n try: pass\n except Cat as error: error.speak()", CAT),
    "cast": ("def main(pet): cast(Cat, pet).speak()", CAT),
    "loop": ("def main(pets: list[Cat]):\n for pet in sorted(pets): pet.speak()", CAT),
    "dict items": ("def main(d: dict[Dog, Cat]): [v.speak() for k, v in d.items()]", CAT),
    "enumerate": ("def main(pets: Sequence[Cat]): [p.speak() for _, p in enumerate(pets)]", CAT),
    "tuple": ("def main(pair: tuple[Dog, Cat]):\n _, pet = pair\n pet.speak()", CAT),
    "star arguments": ("def main(*pets: Cat): pets[0].speak()", CAT),
    "callable": ("def main(make: Callable[[], Cat]): make().speak()", CAT),
    "awaitable": ("async def main(later: Awaitable[Cat]): (await later).speak()", CAT),
    "walrus": ("def main(d: dict[str, Cat]):\n if pet := d.get(''): pet.speak()", CAT),
    "f-string": ("def main(pet: Cat): f'{pet.speak()}'", CAT),
    "bound variable": ("T = TypeVar('T', bound=Cat)\ndef main(pet: T): pet.speak()", CAT),
    "field": (
        "class Home:\n def __init__(self): self.pet = Cat()\ndef main(h: Home): h.pet.speak()",
        CAT,
    ),
    "property": (
        "class Home:\n @property\n def pet(self): return Cat()\ndef main(h: Home): h.pet.speak()",
        CAT,
    ),
    "generic base": (
        "T = TypeVar('T')\nclass Box(Generic[T]):\n item: T\nclass Basket(Box[Cat]): ...\n"
        "def main(basket: Basket): basket.item.speak()",
        CAT,
    ),
}

RESULTS = {
    "declared": "def get() -> Cat: ...\ndef main(): get().speak()",
    "inferred": "def get(): return Cat()\ndef main(): get().speak()",
    "generic": "def get[T](kind: type[T]) -> T: ...\ndef main(): get(Cat).speak()",
    "generator": "def get(): yield Cat()\ndef main(): next(get()).speak()",
    "coroutine": "async def get(): return Cat()\nasync def main(): (await get()).speak()",
    "context manager": "@contextmanager\ndef get(): yield Cat()\n"
    "def main():\n with get() as pet: pet.speak()",
    "overload": "@overload\ndef get() -> Dog: ...\n@overload\ndef get(a) -> Cat: ...\n"
    "def get(a=0): ...\ndef main(): get(1).speak()",
    "decorator": "def get(name=None) -> Callable[[Any], Cat]: ...\n"
    "def main():\n @get()\n def pet(): ...\n pet.speak()\n get()",
    "callback": "def get(visit: Callable[[Cat], None]): ...\n"
    "def main(): get(lambda pet: pet.speak())",
}


def callees(project, code):
    header = "from typing import *\nfrom typing import cast\nfrom pets import Cat, Dog\n"
    assert project.build({"pets.py": PETS, "app.py": header + code}).with_errors == 0
    return project.callees("main")


@pytest.mark.parametrize(("code", "expected"), RECEIVERS.values(), ids=RECEIVERS)
def test_receiver(project, code, expected):
    assert callees(project, code) == expected


@pytest.mark.parametrize("code", RESULTS.values(), ids=RESULTS)
def test_result_of_a_call(project, code):
    assert callees(project, code) == CAT | {"app.py:get"}


@pytest.mark.parametrize(
    "code",
    [
        "import shop.cart.totals\ndef main(): shop.cart.totals.add()",
        "import shop.cart.totals as t\ndef main(): t.add()",
        "from shop.cart import totals\ndef main(): totals.add()",
        "from shop import plus\ndef main(): plus()",
        "from shop.everything import *\ndef main(): add()",
        "def main():\n from shop.cart.totals import add as f\n f()",
        "try:\n from fast import add\nexcept ImportError:\n from shop import plus as add\n"
        "def main(): add()",
    ],
)
@pytest.mark.parametrize("root", ["", "src/", "packages/shop/src/"])
def test_imports(project, root, code):
    project.build(
        {
            f"{root}shop/__init__.py": "from .cart.totals import add as plus",
            f"{root}shop/everything.py": "from .cart.totals import *",
            f"{root}shop/cart/totals.py": "def add(): ...",
            "other/totals.py": "def add(): ...",
            "tests/check.py": code,
        }
    )
    assert project.callees("main") == {f"{root}shop/cart/totals.py:add"}


def test_a_module_in_a_package_does_not_hide_the_library_of_its_name(project):
    files = {"shop/__init__.py": "", "shop/json.py": "def loads(): ..."}
    project.build(files | {"shop/app.py": "import json\ndef main(): json.loads()"})
    assert project.edges() == project.imports() == project.unresolved() == set()


def test_a_package_may_import_its_own_submodule(project):
    project.build(
        {
            "shop/__init__.py": "from . import cart\ndef main(): cart.add()",
            "shop/cart.py": "def add(): ...",
        }
    )
    assert project.callees("main") == {"shop/cart.py:add"}
    assert project.imports() == {("shop/__init__.py", "shop/cart.py")}


def test_a_package_keeps_its_submodule_despite_a_wildcard_import(project):
    project.build(
        {
            "base/__init__.py": "",
            "base/tools.py": "def add(): ...",
            "maps/__init__.py": "from base import *",
            "maps/tools.py": "def add(): ...",
            "app.py": "from maps import tools\ndef main(): tools.add()",
        }
    )
    assert project.callees("main") == {"maps/tools.py:add"}


def test_a_mixin_is_a_possible_caller_of_what_it_lacks(project):
    project.build({"a.py": "class Mixin:\n    def run(self): self.step()"})
    assert project.unresolved() == {("step", "missing"), ("step", "receiver")}


def test_inheritance_follows_the_method_resolution_order(project):
    code = """
        class Base:
            def __init__(self): ...
            def save(self): ...
            def copy(self): return self
        class Left(Base): ...
        class Right(Base):
            def save(self): ...
        class Both(Left, Right):
            def save(self): super().save()
        def main(): Both().copy().save()
    """
    project.build({"a.py": code})
    assert project.callees("Both.save") == {"a.py:Right.save"}
    assert project.callees("main") == {"a.py:Both", "a.py:Base.copy", "a.py:Both.save"}
    assert ("main", "Base.__init__") in project.edges("references")
    assert {("Both", "Left"), ("Both", "Right")} < project.edges("inherits")
    assert {("Both.save", "Right.save"), ("Right.save", "Base.save")} < project.edges("overrides")


def test_scopes(project):
    code = """
        def helper(): ...
        def replaced(): ...
        def replaced(): ...
        class Job:
            def helper(self): ...
            def run(self): helper()
        def outer(flag):
            if flag:
                def first(): second()
                def second(): ...
                return first
        def main(): replaced()
    """
    project.build({"a.py": code})
    assert project.callees("Job.run") == {"a.py:helper"}
    assert project.callees("outer.first") == {"a.py:outer.second"}
    lines = project.rows(
        "SELECT s.line FROM edges JOIN symbols s ON id = target_id WHERE name = ?", "replaced"
    )
    assert lines == [(3,)]


def test_a_test_gets_its_arguments_from_the_nearest_fixture(project):
    fixture = "import pytest, pets\n@pytest.fixture\ndef pet(): yield pets.{}()"
    tests = """
        def test_one(pet): pet.speak()
        @pytest.mark.parametrize("pet", [1])
        def test_two(pet): pet.speak()
    """
    project.build(
        {
            "pets.py": PETS,
            "conftest.py": fixture.format("Dog"),
            "tests/conftest.py": fixture.format("Cat"),
            "tests/test_pets.py": tests,
        }
    )
    assert project.callees("test_one") == CAT
    assert project.callees("test_two") == set()
    assert ("test_one", "pet") in project.edges("references")


def test_symbols_and_call_sites(project):
    code = """
        LIMIT: int = 3
        @decorate
        async def fetch(url: str,
                        tries=LIMIT) -> bytes:
            return await (
                fetch(url))
    """
    project.build({"a.py": code})
    query = "SELECT kind, line, start_line, end_line, signature FROM symbols ORDER BY line, kind"
    assert project.rows(query) == [
        ("file", 1, 1, 6, ""),
        ("variable", 1, 1, 1, "LIMIT: int"),
        ("function", 3, 2, 6, "async def fetch(url: str, tries=LIMIT) -> bytes"),
    ]
    edges = project.rows("SELECT kind, line, resolution FROM edges ORDER BY line")
    assert edges == [("references", 4, "scope"), ("calls", 6, "scope")]


def test_calls_without_an_edge_are_kept_by_name(project):
    code = "import os\nfrom b import gone as g\ndef main(x): g(); x.save(); os.getcwd(); len(x)"
    project.build({"a.py": code, "b.py": ""})
    assert project.unresolved() == {("gone", "missing"), ("save", "receiver")}
