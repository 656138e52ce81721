"""What the queries must know of languages that are laid out unlike Python."""

GO = {
    "go.mod": "module shop",
    "cart/cart.go": "package cart\ntype Cart struct{}\nfunc (c *Cart) Total() {}",
    "cart/pay.go": "package cart\nfunc (c *Cart) Pay() { c.Total() }",
    "cart/use.go": "package cart\nvar c Cart\nfunc Use() { c.Pay() }",
    "old/cart.go": "package old\ntype Cart struct{}",
    "old/more.go": "package old\nfunc (c *Cart) Empty() {}",
}
RUST = """
    impl Bag {
        pub fn size(&self) {}
    }
    pub struct Bag;
    pub fn weigh(bag: Bag) { bag.size(); }
    #[cfg(test)]
    mod tests {
        use super::*;
        #[test]
        fn weighs() { weigh(Bag); }
    }
"""


def test_a_type_has_its_methods_from_other_files(project, ask, names):
    project.build(GO)
    assert names(ask("contains", "cart/cart.go::Cart")["results"]) == ["Cart.Total", "Cart.Pay"]
    users = names(ask("impact", "cart/cart.go::Cart")["callerList"])
    assert "Use" in users
    assert "Cart.Pay" not in users


def test_a_class_in_a_header_has_its_methods_from_the_source_file(project, ask, names):
    project.build(
        {"w.h": "class W { public: void run(); };", "w.cpp": '#include "w.h"\nvoid W::run() {}'}
    )
    assert names(ask("contains", "W")["results"]) == ["W.run"]


def test_rust_methods_and_tests_stand_in_blocks_of_their_own(project, ask, names):
    project.build({"Cargo.toml": '[package]\nname = "bag"', "src/lib.rs": RUST})
    assert names(ask("impact", "crate::Bag")["topImpactedMembers"]) == ["Bag.size"]
    (test,) = ask("tests-for", "Bag::size")["tests"]
    assert (test["path"], test["cases"]) == ("src/lib.rs", ["tests.weighs"])


def test_each_language_may_spell_a_name_its_own_way(project, ask):
    project.build(
        {
            "a.rb": "module Shop\n  class Cart\n    def empty?; end\n  end\nend",
            "a.php": "<?php\nnamespace App\\Models;\nclass User { function save() {} }",
            "a.cs": "namespace Acme.Web { class Page { void Show() {} } }",
            "a.ts": "class Box { #open() {} }",
            "a.py": "def join(): ...",
        }
    )
    spellings = {"Shop::Cart#empty?": "a.rb", "App\\Models\\User::save": "a.php"}
    for target, path in {**spellings, "Acme.Web.Page.Show": "a.cs", "Box.#open": "a.ts"}.items():
        assert ask("locate", target)["resolvedTarget"]["path"] == path
    assert ask("locate", "os.path.join", exit_code=1)["error"] == "unresolved_target"


def test_overloads_are_told_apart_by_their_signatures(project, ask):
    project.build({"Log.java": "class Log {\nvoid put(int n) {}\nvoid put(String s) {}\n}"})
    candidates = ask("callers", "Log.put", exit_code=1)["candidates"]
    assert [found["signature"] for found in candidates] == ["void put(int n)", "void put(String s)"]
