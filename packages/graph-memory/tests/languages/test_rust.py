import pytest


def test_a_method_belongs_to_its_type_from_any_file(sample):
    project = sample("rust")
    assert project.symbols()["Item.price"] == "method"
    assert project.edges("inherits") == {("Item", "Priced")}
    assert project.edges("overrides") == {("Item.price", "Priced.price")}


def test_mod_and_use_are_imports(sample):
    assert sample("rust").imports() >= {
        ("src/lib.rs", "src/goods/mod.rs"),
        ("src/goods/mod.rs", "src/goods/price.rs"),
        ("src/cart.rs", "src/goods/mod.rs"),
        ("tests/outside.rs", "src/lib.rs"),
    }


def test_modules_are_found_by_path_attribute_and_inside_macros(project):
    project.build(
        {
            "main.rs": """
                #[path = "sys/unix.rs"]
                mod sys;
                with_feature! { mod net; }
                fn main() { sys::start(); net::start(); }
            """,
            "sys/unix.rs": "pub fn start() {}",
            "net.rs": "pub fn start() {}",
        }
    )
    assert project.callees("main") == {"sys/unix.rs:start", "net.rs:start"}


@pytest.mark.parametrize(
    "manifest", ["[workspace]", "[package", "package = 1", "[package]\nname=1"]
)
def test_a_manifest_with_no_library_name_is_passed_over(project, manifest):
    project.build({"Cargo.toml": manifest, "src/lib.rs": "pub fn f() { other::f(); }"})
    assert project.edges() == set()


def test_a_macro_of_one_module_does_not_replace_the_standard_one_in_others(project):
    project.build(
        {
            "lib.rs": "mod a; fn f() { assert_eq!(1, 1); check!(); }",
            "a.rs": """
                macro_rules! assert_eq { () => {} }
                mod tests { macro_rules! check { () => {} } }
            """,
        }
    )
    assert project.edges() == set()


def test_a_use_starts_at_the_root_until_the_2018_edition(project):
    project.build(
        {
            "Cargo.toml": '[package]\nname = "x"',
            "src/lib.rs": "mod util; mod app;",
            "src/util.rs": "pub fn help() {} pub fn more() {}",
            "src/app.rs": "use util::help; use util; fn run() { help(); util::more() }",
        }
    )
    assert project.edges() == {("run", "help"), ("run", "more")}
    project.build({"Cargo.toml": '[package]\nname = "x"\nedition = "2021"'})
    assert project.edges() == set()


def test_a_bound_types_the_parameters_of_a_closure(project):
    source = """
        struct A; impl A { fn go(&self) {} }
        fn each<F>(f: F) where F: Fn(&A) {}
        fn run() { each(|a| a.go()) }
    """
    project.build({"src/lib.rs": source})
    assert ("run", "A.go") in project.edges()
