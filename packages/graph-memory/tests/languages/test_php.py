def test_classes_inherit_from_parents_interfaces_and_traits(sample):
    project = sample("php")
    assert project.edges("inherits") == {("Item", "Base"), ("Item", "Priced"), ("Item", "Tagged")}
    assert project.edges("overrides") == {("Item.price", "Priced.price")}


def test_use_and_require_are_imports(sample):
    assert sample("php").imports() == {
        ("src/Cart.php", "src/Goods/Item.php"),
        ("src/Cart.php", "helpers.php"),
    }


def test_each_namespace_in_a_file_has_its_own_names(project):
    source = """
        <?php
        namespace One { class A { function go() {} } function one(A $a) { $a->go(); } }
        namespace Two { function two(A $a) { $a->go(); } }
    """
    project.build({"a.php": source})
    assert project.edges() == {("one", "A.go")}


def test_code_inside_a_page_is_indexed(project):
    project.build({"a.php": "<?php function title() {} ?>\n<h1>title()<?= title() ?></h1>"})
    assert project.edges() == {("a.php", "title")}
