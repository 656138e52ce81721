def test_included_modules_and_superclasses_are_inherited(sample):
    project = sample("ruby")
    assert project.edges("inherits") == {("Shop.Item", "Shop.Base"), ("Shop.Item", "Shop.Priced")}
    assert project.edges("overrides") == {("Shop.Item.close", "Shop.Base.close")}


def test_require_searches_lib(sample):
    assert sample("ruby").imports() == {
        ("lib/shop.rb", "lib/shop/item.rb"),
        ("lib/shop.rb", "lib/shop/cart.rb"),
    }


def test_a_module_may_call_a_method_of_what_includes_it(sample):
    assert ("price", "receiver") in sample("ruby").unresolved()


def test_a_module_opened_in_many_files_is_still_found(project):
    files = {f"part{n}.rb": f"module Shop\n  class Part{n}; end\nend" for n in range(35)}
    project.build(files | {"use.rb": "def use\n  Shop::Part7.new\nend"})
    assert project.callees("use") == {"part7.rb:Shop.Part7"}


def test_a_variable_assigned_in_a_branch_may_hold_either_value(project):
    source = """
        class A; def go; end; end
        class B; def go; end; end
        def either(flag)
          x = A.new
          x = B.new if flag
          x.go
        end
        def replaced
          x = A.new
          x = B.new
          x.go
        end
    """
    project.build({"a.rb": source})
    assert project.callees("either") >= {"a.rb:A.go", "a.rb:B.go"}
    assert project.callees("replaced") == {"a.rb:A", "a.rb:B", "a.rb:B.go"}


def test_an_alias_does_not_follow_a_method_that_is_then_replaced(project):
    source = """
        class Stream
          alias old_read read
          def read
            old_read
          end
        end
    """
    project.build({"a.rb": source})
    assert project.edges() == set()
