def test_definitions_have_their_kinds(sample):
    symbols = sample("csharp").symbols()
    assert symbols["IPriced"] == "interface"
    assert symbols["Item.Next"] == "property"
    assert symbols["Cart.Run.Local"] == "function"


def test_a_part_of_a_class_overrides_the_base_that_another_names(sample):
    assert sample("csharp").edges("overrides") == {
        ("Item.Close", "Base.Close"),
        ("Item.Price", "IPriced.Price"),
    }


def test_a_using_imports_the_files_of_that_namespace(sample):
    imported = {target for source, target in sample("csharp").imports() if source == "Usings.cs"}
    assert imported == {"Goods/Item.cs", "Goods/Item.Closing.cs"}


def test_type_arguments_choose_the_generic_overload(project):
    source = """
        class Plain { public void Use() {} }
        class Typed { public void Use() {} }
        class A {
            Plain Read(string text) => null;
            T Read<T>(string text) => default;
            void One() { Read("").Use(); }
            void Two() { Read<Typed>("").Use(); }
        }
    """
    project.build({"A.cs": source})
    assert project.callees("A.One") == {"A.cs:A.Read", "A.cs:Plain.Use"}
    assert project.callees("A.Two") == {"A.cs:A.Read", "A.cs:Typed.Use"}


def test_every_branch_of_a_condition_is_indexed(project):
    source = """
        class A {
        #if OLD
            void Old() { Leaf(); }
        #elif NEWER
            void Newer() { Leaf(); }
        #else
            void Newest() { Leaf(); }
        #endif
        #if OLD
            internal void Split(int a) {
        #else
            public void Split() {
        #endif
                Leaf();
            }
            void Leaf() {}
        }
    """
    assert project.build({"A.cs": source}).with_errors == 0
    callers = {caller for caller, _ in project.edges()}
    assert callers == {"A.Old", "A.Newer", "A.Newest", "A.Split"}
