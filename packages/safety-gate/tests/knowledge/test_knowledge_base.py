import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codex_safety_gate._hookline.core.errors import HooklineError
from codex_safety_gate._hookline.core.project import find_project
from codex_safety_gate.commands.import_axme import import_knowledge
from codex_safety_gate.knowledge.base import Entry, KnowledgeBase, one_line, parse, quote

FORMATS = Path(__file__).with_name("formats")
POSTGRES = (FORMATS / "decisions/use-postgres.md").read_text()
LISTED = "- Use Postgres: Orders need transactions. (decisions/use-postgres)"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def lesson(tool, title, text="Words.", **more):
    return tool("knowledge_save", kind="lesson", title=title, text=text, **more).split()[1]


def test_context_has_the_short_part_and_search_has_all(tool, shop):
    shutil.copytree(FORMATS / "decisions", shop / ".safety-gate/decisions")
    lesson(tool, "Retry flaky uploads", "The bucket drops connections.")
    assert LISTED in tool("axme_context")
    assert "document store" not in tool("axme_context")
    assert "document store" in tool("knowledge_search", query="why a transaction?")
    assert "Postgres" not in tool("knowledge_search", query="retrying an upload")
    assert "Postgres" in tool("knowledge_search", query="decisions/use-postgres")
    assert tool("knowledge_search", query="uploads", kind="decision") == "Nothing matches."


@pytest.mark.parametrize(
    "content",
    [
        POSTGRES.replace("\n", "\r\n").encode("utf-8-sig"),
        POSTGRES.replace("\n", "  \n").rstrip(),
        "# Use Postgres\nOrders need\ntransactions.",
        '\n---\ntitle: "Use Postgres"\nStatus: Active # still\n---\nOrders need transactions.',
    ],
)
def test_file_as_people_save_it_reads_the_same(tool, shop, content):
    write(shop / ".safety-gate/decisions/use-postgres.md", content)
    assert LISTED in tool("axme_context")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (POSTGRES.encode("utf-16"), "not UTF-8"),
        ("<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n", "merge conflict"),
        ("x" * 100_001, "100 kB"),
    ],
    ids=["UTF-16", "conflict", "huge"],
)
def test_unusable_file_is_named_spoils_no_other_and_is_never_overwritten(
    tool, shop, content, cause
):
    write(shop / ".safety-gate/lessons/bad.md", content)
    lesson(tool, "Good")
    assert "lessons/good" in tool("axme_context")
    assert cause in tool("axme_context").partition("bad.md")[2]
    with pytest.raises(HooklineError, match=cause):
        lesson(tool, "Bad")


def test_titles_that_look_alike_never_overwrite_each_other(tool, shop):
    titles = ["C++", "C#", "../../x", "!!!", "???", "登录", "x" * 80 + "a", "x" * 80 + "b"]
    assert len({lesson(tool, title) for title in titles}) == len(titles)
    assert sorted(e.title for e in KnowledgeBase(str(shop)).entries()) == sorted(titles)
    assert "C#" not in tool("knowledge_search", query="登录失败")


def test_new_entry_never_takes_the_file_of_one_that_was_retitled(tool, shop):
    for number in range(3):
        tool("knowledge_save", id=lesson(tool, "Builds"), title=f"Renamed {number}")
    assert len(KnowledgeBase(str(shop)).entries()) == 3


def test_new_name_differs_from_the_users_by_more_than_case(tool, shop):
    write(shop / ".safety-gate/lessons/Builds.md", "# How we build\nWith make.")
    assert lesson(tool, "Builds").startswith("lessons/builds-")


def test_text_that_could_not_be_read_again_is_refused(tool):
    with pytest.raises(HooklineError, match="merge conflict"):
        lesson(tool, "Merging", details="<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other")


def test_change_of_status_keeps_what_the_user_wrote(tool, shop):
    body = "# Login\n\nTry it.\n\n## Notes\n\n<private>ask Ann</private>\n"
    write(path := shop / ".safety-gate/backlog/login.md", body)
    tool("knowledge_save", id="login", status="done")
    assert path.read_text().endswith(body)
    assert "ask Ann" not in tool("knowledge_search", query="login")


def test_same_title_changes_only_when_asked_by_id(tool):
    id = lesson(tool, "Builds", "Use make.", details="Since June.")
    assert lesson(tool, "Builds", "Use make.") == id
    with pytest.raises(HooklineError, match="Give its id"):
        lesson(tool, "builds", "Use just.")
    tool("knowledge_save", id=id, text="Use just.")
    assert "Use just.\n\nSince June." in tool("knowledge_search", query=id)


def test_backlog_is_listed_by_priority_until_done(tool):
    for title, priority in [("Alpha", "low"), ("Beta", "high")]:
        tool("knowledge_save", kind="backlog", title=title, text="Soon.", priority=priority)
    assert tool("axme_context").index("Beta") < tool("axme_context").index("Alpha")
    tool("knowledge_save", id="beta", status="done")
    assert "Beta" not in tool("axme_context")


def test_archiving_keeps_the_file_the_users_keys_and_the_rule(tool, shop):
    path = shop / ".safety-gate/decisions/use-postgres.md"
    write(path, POSTGRES.replace("status:", "owners:\n  - data\nstatus:"))
    tool(
        "rules_tighten", kind="denied_commands", value="mongosh", decision="decisions/use-postgres"
    )
    tool("knowledge_archive", id="use-postgres", reason="moved: see #4\nstatus: active")
    assert "owners:\n  - data\nstatus: archived" in path.read_text()
    assert LISTED not in tool("axme_context")
    assert "mongosh" in tool("axme_context")
    assert quote(str(shop), "use-postgres").endswith("transactions. (archived)")


def test_secret_reaches_neither_a_file_nor_its_name(tool, shop):
    secret = "PAY_TOKEN=" + "f3kq9" * 6
    lesson(tool, f"Set {secret}", f"export {secret}", details=secret)
    [path] = (shop / ".safety-gate/lessons").iterdir()
    assert "f3kq9" not in path.name + path.read_text()
    with pytest.raises(HooklineError, match="secret"):
        tool("rules_tighten", kind="denied_commands", value=f"env {secret} deploy")


def test_import_masks_secrets_and_keeps_every_entry_of_one_title(shop):
    secret = "PAY_TOKEN=" + "f3kq9" * 6
    for folder in ("memory/feedback", "memory/patterns", "archive/memory"):
        content = f"---\ntags: {secret}\n---\n{secret}\n## Details\n{secret}"
        write(shop / ".axme-code" / folder / "tabs.md", content)
    import_knowledge(shop / ".axme-code", find_project())
    texts = [path.read_text() for path in (shop / ".safety-gate/lessons").iterdir()]
    assert ["f3kq9" in text for text in texts] == [False] * 3


def test_links_out_of_the_project_are_neither_read_nor_written(tool, shop, home):
    write(home / "private/diary.md", "my diary")
    (shop / ".safety-gate").mkdir()
    (shop / ".safety-gate/lessons").symlink_to(home / "private")
    assert "my diary" not in tool("axme_context")
    with pytest.raises(HooklineError, match="link"):
        lesson(tool, "New")
    with pytest.raises(HooklineError, match="no entry"):
        tool("knowledge_save", id="../../private/diary", text="gone")


def test_two_branches_that_save_merge_cleanly(tool, git):
    for branch in ("one", "two"):
        git("switch", "-q", "-c", branch, "cart")
        lesson(tool, f"From {branch}")
        git("add", "--all")
        git("commit", "-q", "-m", branch)
    git("merge", "-q", "one", "-m", "Merge")
    assert "From one" in tool("axme_context")
    assert "From two" in tool("axme_context")


def test_large_base_comes_in_pages(tool, shop):
    for number in range(60):
        write(shop / f".safety-gate/lessons/n{number:02}.md", "word " * 50)
    first, last = tool("axme_context"), tool("axme_context", page=9)
    assert "page=2" in first
    assert "lessons/n59" in last or "lessons/n59" in tool("axme_context", page=2)
    assert "Call again" not in last


@given(st.text(), st.text(), st.text())
def test_any_text_survives_the_file_format(title, text, value):
    written = Entry("lessons", "a", one_line(title, 200) or "T", text.strip())
    written.set("reason", value.strip())
    read = parse("lessons", "a", written.markdown())
    assert (read.title, read.text, read.get("reason")) == (
        written.title,
        text.strip(),
        value.strip(),
    )


def test_import_brings_each_kind_over_once(tool, shop):
    old = shop / ".axme-code"
    decision = "---\nid: D-001\ntitle: API: no v2\nstatus: {}\n---\nStay.\n\n## Reasoning\nCost.\n"
    write(old / "decisions/D-001-api.md", decision.format("active"))
    write(old / "decisions/D-002-api.md", decision.format("superseded"))
    write(old / "decisions/index.md", "# Index")
    write(old / "memory/feedback/tabs.md", "---\ntitle: Tabs\n---\nNo tabs.\n## Details\nEver.")
    write(old / "backlog/B-001-docs.md", "---\ntitle: Docs\nstatus: blocked\n---\nWrite them.")
    write(old / "oracle/stack.md", "# Stack\n" + "Python. " * 100 + "And Rust.")
    for _ in range(2):
        import_knowledge(old, find_project())
    assert len(KnowledgeBase(str(shop)).entries()) == 5
    context = tool("axme_context")
    assert context.count("API: no v2") == 1
    assert "Docs: Write them. (backlog/docs, blocked)" in context
    assert "Cost." in tool("knowledge_search", query="API")
    assert "And Rust." in tool("knowledge_search", query="rust")


def test_of_sessions_that_save_one_title_at_once_only_one_succeeds(shop):
    script = """
import sys, threading
from codex_safety_gate._hookline.core.errors import HooklineError
from codex_safety_gate._hookline.core.mcp.tools import Call
from codex_safety_gate.knowledge.tools import save
for number in range(60):
    entry = {"kind": "lesson", "title": f"Lesson {number}", "text": sys.argv[1]}
    try:
        save(Call(entry, {}, threading.Event()))
        print(number)
    except HooklineError:
        pass
"""
    sessions = {
        text: subprocess.Popen([sys.executable, "-c", script, text], stdout=subprocess.PIPE)
        for text in ("One.", "Two.", "Three.")
    }
    saved = [
        (f"Lesson {int(number)}", text)
        for text, session in sessions.items()
        for number in session.communicate()[0].split()
    ]
    entries = KnowledgeBase(str(shop)).entries()
    assert len(entries) == 60
    assert sorted(saved) == sorted((entry.title, entry.text) for entry in entries)
