import pytest

ALIASES = {
    "vite.config.js": "f({ resolve: { alias: { ui: path.resolve(__dirname, 'src/kit') } } })",
    "vite.config.ts": """
        const source = fileURLToPath(new URL("./src", import.meta.url))
        export default { resolve: { alias: [{ find: /^ui\\//, replacement: `${source}/kit/` }] } }
    """,
    "build/webpack.base.conf.js": "x = { resolve: { alias: { 'ui': resolve('src/kit') } } }",
    "next.config.js": "exports.webpack = (c) => { c.resolve.alias['ui'] = __dirname + '/src/kit' }",
    "vue.config.js": "c.resolve.alias\n.set('a', 'b')\n.set('ui', join(__dirname, 'src', 'kit'))",
    "rollup.config.mjs": "alias({ entries: [{ find: 'ui', replacement: './src/kit' }] })",
    "svelte.config.js": "export default { kit: { alias: { 'ui/*': 'src/kit/*' } } }",
    "jest.config.js": "x = { moduleNameMapper: { '^ui/(.*)$': '<rootDir>/src/kit/$1' } }",
}


@pytest.mark.parametrize("config", ALIASES)
def test_an_alias_counts_below_the_config_that_names_it(project, config):
    use = "import { draw } from 'ui/button'\ndraw()"
    project.build(
        {"web/src/kit/button.js": "export function draw() {}", "web/src/a.js": use, "b.js": use}
    )
    assert project.edges() == set()
    project.build({f"web/{config}": ALIASES[config]})
    assert project.edges() == {("web/src/a.js", "draw")}
    project.build({f"web/{config}": None})
    assert project.edges() == set()


def test_built_in_aliases_and_exports_of_a_build(project):
    project.build(
        {
            "core/package.json": '{"name": "core", "exports": {"./money": "./dist/lib/money.js"}}',
            "core/src/lib/money.ts": "export function money() {}",
            "web/package.json": "{}",
            "web/src/lib/fmt.ts": "export function fmt() {}\nexport function pad() {}",
            "web/src/app.ts": """
                import { money } from "core/money"
                import { fmt } from "$lib/fmt"
                import { pad } from "~/lib/fmt"
                money(); fmt(); pad()
            """,
        }
    )
    assert {callee for _, callee in project.edges()} == {"money", "fmt", "pad"}


@pytest.mark.parametrize(
    ("folder", "manifest"),
    [("src/", ""), ("", ""), ("code/", '[tool.setuptools.packages.find]\nwhere = ["code"]')],
)
@pytest.mark.parametrize(
    "use",
    [
        "from acme.core.money import total\ntotal()",
        "import acme.core.money\nacme.core.money.total()",
        "from acme import core\ncore.money.total()",
    ],
)
def test_a_namespace_package_spans_the_members_of_a_workspace(project, folder, manifest, use):
    project.build(
        {
            "libs/core/pyproject.toml": manifest,
            f"libs/core/{folder}acme/core/money.py": "def total(): ...",
            "apps/web/pyproject.toml": "",
            "apps/web/src/acme/web/views.py": use,
            "tools/report.py": use,
        }
    )
    assert {caller for caller, _ in project.edges()} == {
        "apps/web/src/acme/web/views.py",
        "tools/report.py",
    }


def test_a_members_own_module_is_not_the_library_of_that_name(project):
    project.build(
        {
            "a/pyproject.toml": "",
            "a/celery.py": "def task(): ...",
            "b/jobs.py": "from celery import task\ntask()",
        }
    )
    assert project.edges() == set()
