def test_a_method_belongs_to_its_type_from_any_file(sample):
    symbols = sample("go").symbols()
    assert symbols["Disk"] == "struct"
    assert symbols["Saver"] == "interface"
    assert symbols["Disk.Save"] == symbols["Item.Price"] == "method"


def test_an_import_leads_to_the_package_without_its_tests(sample):
    assert sample("go").imports() == {
        ("main.go", "go-store/disk.go"),
        ("main.go", "go-store/save.go"),
    }


def test_a_call_through_an_interface_may_reach_any_method_of_that_name(sample):
    assert ("Save", "receiver") in sample("go").unresolved()


def test_the_module_with_the_longest_name_has_the_package(project):
    project.build(
        {
            "go.mod": "module example.test/a",
            "v2/a.go": "package a\nfunc F() {}",
            "next/go.mod": 'module "example.test/a/v2" // moved',
            "next/a.go": "package a\nfunc F() {}",
            "main.go": 'package main\nimport "example.test/a/v2"\nfunc main() { a.F() }',
        }
    )
    assert project.callees("main") == {"next/a.go:F"}


def test_a_renamed_function_leaves_its_callers_missing(sample):
    project = sample("go")
    project.build({"go-store/disk.go": "package storage\nfunc Start() {}"})
    assert ("Open", "missing") in project.unresolved()


def test_the_least_deeply_embedded_method_is_promoted(project):
    code = """
        package a
        type Deep struct{}
        func (Deep) Close() {}
        type Outer struct{ Deep }
        type Near struct{}
        func (Near) Close(code int) {}
        type Both struct { Outer; Near }
        func stop(both Both) { both.Close(1) }
    """
    project.build({"a.go": code})
    assert project.edges() == {("stop", "Near.Close")}


def test_a_bare_constant_has_the_type_of_the_last_with_a_value(project):
    code = """
        package a
        type Op int
        func (Op) Name() {}
        const (
            First Op = iota
            // The rest.
            Second
            Third
        )
        func show() { Third.Name() }
    """
    project.build({"a.go": code})
    assert project.edges() == {("show", "Op.Name")}
