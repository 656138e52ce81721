def test_properties_are_used_across_both_languages(sample):
    project = sample("kotlin")
    assert project.edges("references") >= {
        ("Till.ring", "Item.name"),
        ("Cart.run", "Till.getLast"),
        ("Cart.run", "twin"),
    }
    assert project.edges("inherits") == {("Item", "Base"), ("Item", "Priced")}
    assert project.edges("overrides") == {("Item.price", "Priced.price")}
    assert project.rows("SELECT * FROM mismatches") == []


def test_a_renamed_java_method_is_missing_in_kotlin(project):
    main = {"Main.kt": "fun main() { println(Price.total()) }"}
    project.build(main | {"Price.java": "class Price { static int total() { return 1; } }"})
    assert project.edges() == {("main", "Price.total")}
    project.build({"Price.java": "class Price { static int sum() { return 1; } }"})
    assert ("total", "missing") in project.unresolved()


def test_valid_code_that_the_grammar_misreads(project):
    source = """
        class A { companion object { fun make() = A() } }

        @Preview(dark = true)
        @Composable
        private fun Page(open: A) {
            val title = text
            get("/a") { A.make() }
            open.toString()
        }
    """
    assert project.build({"a.kt": source}).with_errors == 0
    assert project.edges() == {("A.Companion.make", "A"), ("Page", "A.Companion.make")}


def test_springs_annotations_make_routes(project):
    source = """
        import org.springframework.web.bind.annotation.*

        @RestController
        @RequestMapping("/items")
        class Items {
            @GetMapping(value = ["/{id}"])
            fun show() { }
        }
    """
    project.build({"Items.kt": source})
    assert project.routes() == {"GET /items/{id} Items.show"}
