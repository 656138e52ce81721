def test_extensions_add_members_and_conformances(sample):
    project = sample("swift")
    assert project.symbols()["Item.price"] == "method"
    assert project.edges("inherits") == {("Item", "Base"), ("Item", "Priced")}
    assert project.edges("overrides") == {("Item.price", "Priced.price")}
    assert project.edges("references") >= {
        ("Cart.run", "Event.closed"),
        ("Item.parse", "Item.init"),
    }


def test_of_two_modules_types_the_nearer_is_taken(project):
    store = "struct Store { func save() {} }"
    project.build({"A/S.swift": store, "B/S.swift": store, "B/m.swift": "Store().save()"})
    assert project.callees("B/m.swift") == {"B/S.swift:Store", "B/S.swift:Store.save"}


def test_what_a_librarys_class_may_inherit_is_a_possible_call(project):
    source = "extension Shape { func pin() {} }\nfunc run(circle: Circle) { circle.pin() }"
    project.build({"a.swift": source})
    assert (project.edges(), project.unresolved()) == (set(), {("pin", "receiver")})


def test_a_librarys_nested_type_can_be_extended(project):
    source = """
        extension Device.Format { func fits() {} }
        func run(format: Device.Format) { format.fits() }
    """
    project.build({"a.swift": source})
    assert project.edges() == {("run", "Device.Format.fits")}
