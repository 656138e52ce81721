def test_a_prototype_is_no_symbol_and_a_macro_is_one(sample):
    project = sample("c")
    in_header = project.rows(
        "SELECT name, kind FROM symbols JOIN files ON files.id = file_id"
        " WHERE path = 'include/shop.h' AND kind != 'file'"
    )
    assert dict(in_header) == {
        "TWICE": "macro",
        "LOCK": "macro",
        "item": "struct",
        "price": "field",
        "item_t": "type",
    }


def test_a_system_header_is_not_the_projects_namesake(sample):
    assert sample("c").imports() == {
        ("src/cart.c", "include/shop.h"),
        ("src/price.c", "include/shop.h"),
    }


def test_a_function_passed_as_a_value_is_referenced(project):
    project.build({"a.c": "static void done(void) {}\nvoid run(void) { start(done); }"})
    assert project.edges("references") == {("run", "done")}


def test_cpp_calls_a_function_defined_in_c(project):
    project.build({"a.c": "int add(int a) { return a; }", "b.cpp": "int main() { add(1); }"})
    assert project.callees("main") == {"a.c:add"}


def test_a_method_defined_outside_its_class_overrides(sample):
    project = sample("cpp")
    assert project.edges("inherits") == {("Item", "Priced"), ("Sale", "Item")}
    assert project.edges("overrides") == {("Item.Price", "Priced.Price")}


def test_macros_that_derail_the_grammar_are_passed_over(project):
    source = """
        BEGIN_NAMESPACE
        class API_EXPORT Button : public Widget {
            Q_OBJECT
        public:
            void press() REQUIRES(lock) { paint(); }
            void paint() {}
        };
        EXPORT int WINAPI start(Button* button) { button->press(); }
        static DWORD WINAPI work(void* data) { start(0); }
        END_NAMESPACE
    """
    project.build({"a.cpp": source})
    assert project.edges() == {
        ("Button.press", "Button.paint"),
        ("start", "Button.press"),
        ("work", "start"),
    }


def test_one_of_several_definitions_side_by_side_is_only_possible(project):
    body = "int poll_once(void) { return 0; }"
    project.build({"aix.c": body, "bsd.c": body, "linux.c": "void run(void) { poll_once(); }"})
    assert project.edges() == set()
    assert project.edges(known=False) == {("run", "poll_once")}


def test_a_stand_in_for_a_standard_function_is_only_possible(project):
    project.build(
        {"compat.c": "char* strdup(char* s) { return s; }", "a.c": 'void run(void) { strdup(""); }'}
    )
    assert project.edges() == set()
    assert project.edges(known=False) == {("run", "strdup")}
