"""A rule sees any call of its name, whatever the arguments are and wherever it stands."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codex_graph_memory.frameworks import rules_for
from codex_graph_memory.index import Index

WORDS = """django.urls rest_framework Library register Router .objects fastapi flask_restful session
    sqlalchemy Column( celery signal .html filters client page "express" react-router import( lombok
    springframework.data MockMvc app_name AUTH_USER_MODEL"""
VALUES = ['""', '"/"', '"/a/(<b"', '"a.b"', '"a.html"', "a", "a.b", "a.urls", "f()", "f(a)", "1"]
PYTHON = [*VALUES, "[]", "()", "[f()]", "{}", '{"a": a}', "*a", "include()", "include(())"]
PYTHON += ["include(a.urls)", "f'/{a}'", "lambda: a", "a.as_view()", "methods=a", "name=1"]
PYTHON += ["dependencies=[a]", "detail=True", "url_prefix=a", "sender=[a]", "backref=a"]
SCRIPT = [*VALUES, "[]", "[{}]", "{}", "{url: a}", "...a", "`/${a}`", "() => a", "import('a')"]
SCRIPT += ["[{path: 'a', element: <a />, children: a}]", "a.routes()", "f(() => 1)"]
JAVA = [*VALUES, "new A()", "A.B", '"/" + a', "String.format()"]
LANGUAGES = {
    "python": (
        "py",
        "# ",
        PYTHON,
        ["{}", "x = router.{}", "@{}\ndef a(): ...", "class A(Model):\n a = session.{}"],
    ),
    "typescript": ("tsx", "// ", SCRIPT, ["{};", "app.{};", "app.route('/').{};"]),
    "java": (
        "java",
        "// ",
        JAVA,
        ["class A {{ void a() {{ {}; }} }}", "@{} class B {{ int a; }}", "class C {{ @{} A a; }}"],
    ),
}


@pytest.mark.parametrize("family", LANGUAGES)
@settings(max_examples=settings().max_examples // 25, deadline=None)
@given(random=st.randoms(use_true_random=True))
def test_any_call_is_indexed_without_a_fault(family, random):
    suffix, comment, arguments, places = LANGUAGES[family]
    header = comment + " ".join(WORDS.split())
    rules = rules_for(family)
    lines = [header]
    for name in filter(str.isidentifier, [*rules.calls, *rules._decorators]):
        for place in places:
            given = ", ".join(random.choices(arguments, k=random.randrange(4)))
            lines.append(place.format(f"{name}({given})"))
    with tempfile.TemporaryDirectory() as folder:
        for stem in ("models", "test_a"):
            Path(folder, f"{stem}.{suffix}").write_text("\n".join(lines))
        assert Index(folder).update().faults == []


@pytest.mark.parametrize("opening", ["{{", "{% a", "{#", "{{ a.b|"])
def test_a_template_of_unclosed_tags_is_read(project, opening):
    assert project.build({"templates/a.html": opening * 200_000}).files == 1
