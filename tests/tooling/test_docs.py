"""The manual's links lead somewhere, and the common commands run as it shows them."""

import re
import shlex

import pytest

import rig
from rig.checkout import PACKAGES, ROOT
from rig.codex import COMMANDS

PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("packages/*/*.md")]
PAGES += ROOT.glob("examples/*/*.md")


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_a_file_and_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_every_page_is_linked_from_another():
    links = "".join(re.findall(r"\]\([^)]*\)", "".join(map(prose, PAGES))))
    assert [page.name for page in PAGES if page.name not in links] == []


def test_the_tutorial_shows_the_examples_files():
    page = (ROOT / "docs/new-integration.md").read_text(encoding="utf-8")
    shown = dict(re.findall(r"^`(\w+\.py)`[^`]*```python\n(.*?)^```", page, re.S | re.M))
    source = ROOT / "examples/lock-watch/src/codex_lock_watch"
    files = (path for path in source.glob("*.py") if path.name != "__init__.py")
    assert shown == {path.name: path.read_text(encoding="utf-8") for path in files}


@pytest.mark.hosts(rig.STUB)
def test_common_commands_run_as_shown(codex):
    page = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    lines = "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", page)).splitlines()
    ours = [COMMANDS.get(name, name) for name in PACKAGES]
    shown = [words for words in map(shlex.split, lines) if words[0] in ours]
    assert len(shown) > 8
    for words in shown:
        assert codex.command(*words).stdout
