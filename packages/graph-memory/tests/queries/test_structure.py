from hypothesis import given, settings
from hypothesis import strategies as st

from codex_graph_memory.queries.graph import Graph
from codex_graph_memory.queries.regions import Layout, communities

FOLDERS = st.lists(st.sampled_from(["a", "a-b", "ab", "c"]), max_size=3)
PATHS = FOLDERS.map(lambda folders: "/".join([*folders, "x.py"]))


def scores(answer):
    return [(entry["qualifiedName"], entry["score"]) for entry in answer["results"]]


def labels(answer):
    return {region["label"]: region["files"] for region in answer["regions"]}


def smelly(answer, smell):
    return [
        found["file"] for found in answer["candidates"] if found["smell"] == f"has_smell.{smell}"
    ]


def test_rank(shop, ask):
    assert scores(ask("rank", "--by", "callers", "--top", "2")) == [
        ("round_cents", 3),
        ("Gateway.charge", 2),
    ]
    assert scores(ask("rank", "--kind", "function", "--top", "1")) == [("round_cents", 4)]
    assert scores(ask("rank", "--by", "members", "--kind", "class"))[0] == ("Cart", 5)
    importers = ("--by", "importers", "--kind", "file", "--top", "1")
    assert scores(ask("rank", *importers)) == [("shop/money.py", 2)]
    assert scores(ask("rank", *importers, "--include-tests")) == [("shop/money.py", 4)]


def test_rank_filters(shop, ask):
    filters = ("--path", "pay", "--exclude-path", "card", "--exclude-kind", "class")
    assert scores(ask("rank", *filters)) == [("Gateway.charge", 3)]


def test_rank_and_impact_agree(shop, ask):
    for entry in ask("rank", "--top", "50")["results"]:
        assert ask("impact", entry["id"])["summary"]["directDependents"] == entry["score"]


def test_subsystems_at_each_level(shop, ask):
    assert labels(ask("subsystems", "--level", "3")) == {"shop": 6, "app": 1, "tools": 1}
    assert labels(ask("subsystems")) == {"shop": 3, "shop/pay": 3, "app": 1, "tools": 1}
    assert labels(ask("subsystems", "--include-tests"))["tests"] == 4


def test_one_subsystem_in_detail(shop, ask):
    region = ask("subsystems", "pay")["region"]
    # card.py uses base.py and money.py; cart.py uses base.py; main.py uses card.py.
    assert (region["cohesion"], region["coupling"]) == (0.25, 3)
    assert (region["dependsOn"], region["usedBy"]) == (["shop"], ["app", "shop"])
    assert region["keyFiles"][0] == "shop/pay/base.py"
    assert labels(ask("subsystems", "shop")) == {"shop": 3, "shop/pay": 3}
    assert ask("subsystems", "nowhere", exit_code=1)["error"] == "unresolved_target"
    assert ask("subsystems", "p", exit_code=1)["error"] == "ambiguous_target"


def test_large_folders_are_divided_and_small_ones_are_not(project, ask):
    sizes = {"db/models": 30, "db/backends": 15, "template/loaders": 3, "template": 4, "forms": 6}
    sizes |= {"contrib/admin": 12, "contrib/admin/views": 3, "contrib/gis": 16, "utils": 11}
    project.build({f"web/{name}/a.py": "x = 1\n" * size for name, size in sizes.items()})
    parts = (
        "db/models",
        "db/backends",
        "template",
        "forms",
        "contrib/admin",
        "contrib/gis",
        "utils",
    )
    assert set(labels(ask("subsystems"))) == {f"web/{part}" for part in parts}


def test_a_flat_project_is_divided_by_its_graph(project, ask):
    files = {}
    for group in "abc":
        files[f"{group}_hub.py"] = "def run(): ...\n" + "\n" * 9
        files |= {f"{group}{n}.py": f"from {group}_hub import run\nrun()" for n in range(11)}
    files["a0.py"] += "\nimport b0"
    project.build(files)
    assert labels(ask("subsystems")) == {"a_hub.py+": 12, "b_hub.py+": 12, "c_hub.py+": 12}


@settings(max_examples=20)
@given(lines=st.dictionaries(PATHS, st.integers(0, 300), min_size=1))
def test_each_level_holds_every_file_once(project, lines):
    project.write({str(path): None for path in project.root.rglob("*.py")})
    project.build({path: b"#\n" * count for path, count in lines.items()})
    with Graph(project.index) as graph:
        for level in (1, 2, 3):
            regions = Layout(graph).regions(level)
            assert sorted(path for region in regions for path in region.paths) == sorted(lines)
            assert len({region.label for region in regions}) == len(regions)


def test_two_cliques_with_a_bridge_are_two_communities():
    links = {(a, b): 1 for group in ("abcd", "wxyz") for a in group for b in group if a < b}
    found = communities(list("abcdwxyz!"), {**links, ("a", "w"): 1})
    assert found == [["!"], list("abcd"), list("wxyz")]


def test_smells(shop, ask):
    assert smelly(ask("smells"), "orphan_file") == ["tools/lonely.py"]
    assert smelly(ask("smells"), "god_module") == []
    strict = ask("smells", "--god-module-chunks", "5", "--god-module-fan", "4")
    assert smelly(strict, "god_module") == ["shop/cart.py"]
    loose = ask("smells", "--weak-max-neighbors", "2")
    assert smelly(loose, "weak_component_member") == ["shop/pay/base.py"]
    assert ask("smells", "--list")["smells"] == ask("smells")["candidates"]


def test_only_files_that_need_each_other_to_run_are_mutual(project, ask):
    project.build(
        {
            "a.py": "import b\nfrom c import C\ndef f(): b.g(); C()",
            "b.py": "import a\ndef g(): a.f()",
            "c.py": "import a\nclass C: ...",
        }
    )
    assert smelly(ask("smells"), "mutual_dependency") == ["a.py", "b.py"]


def test_health_is_the_share_of_files_without_smells(shop, ask):
    health = {score["name"]: score["health"] for score in ask("subsystems", "--list")["scores"]}
    assert health == {"tools": 0, "shop": 1, "shop/pay": 1, "app": 1}


def test_briefing_without_git(shop, ask):
    answer = ask("briefing")
    assert [region["label"] for region in answer["subsystems"]] == [
        "shop",
        "shop/pay",
        "app",
        "tools",
    ]
    hottest = [(file["path"], file["dependentFiles"]) for file in answer["hotspots"][:3]]
    assert hottest == [("shop/cart.py", 2), ("shop/money.py", 2), ("shop/pay/base.py", 2)]
    assert (answer["branch"], answer["touched"]) == (None, [])
