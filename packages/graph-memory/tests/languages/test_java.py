def test_definitions_have_their_kinds(sample):
    symbols = sample("java").symbols()
    assert symbols["Priced"] == "interface"
    assert symbols["Item.Builder.build"] == "method"
    assert symbols["Item.constructor"] == "constructor"
    assert symbols["Item.FREE"] == "variable"


def test_classes_inherit_and_override(sample):
    project = sample("java")
    assert project.edges("inherits") == {("Item", "Base"), ("Item", "Priced")}
    assert project.edges("overrides") == {("Item.price", "Priced.price")}


def test_a_wildcard_imports_the_whole_package(sample):
    assert sample("java").imports() == {
        ("shop/Cart.java", "shop/goods/Item.java"),
        ("shop/Cart.java", "shop/goods/Priced.java"),
    }


def test_an_imported_outside_class_hides_the_one_in_the_package(project):
    project.build(
        {
            "a/Date.java": "package a; class Date { void set() {} }",
            "a/Use.java": "package a; import b.Date; class Use { void f(Date d) { d.set(); } }",
        }
    )
    assert project.edges() == set()


def test_an_array_fills_varargs_and_is_no_iterable(project):
    source = """
        class U {
            void check(Iterable<?> one) {}
            void check(Iterable<?>... many) {}
            void run(Iterable<?>... all) { check(all); }
        }
    """
    project.build({"U.java": source})
    query = (
        "SELECT s.line, known FROM edges JOIN symbols AS s ON id = target_id WHERE edges.kind = ?"
    )
    assert project.rows(query, "calls") == [(3, 1)]


def test_a_method_that_the_class_lacks_is_missing(project):
    project.build({"A.java": "class A { void f(A a) { a.gone(); a.hashCode(); } }"})
    assert project.unresolved() == {("gone", "missing")}
