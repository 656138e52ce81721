"""The manual's links lead somewhere, and its commands run as it shows them."""

import json
import re
import shutil

import pytest

import rig
from rig import say, shell
from rig.backends import Agentmemory, Crosmos, empty_store
from rig.checkout import PACKAGES, ROOT
from rig.codex import COMMANDS
from rig.ix import StubIx

PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("packages/*/*.md")]
PAGES += [*ROOT.glob("examples/*/*.md"), *ROOT.glob("bench/data/*/*.md")]
PROGRAMS = {COMMANDS.get(name, name): name for name in PACKAGES} | {"advisor-config": "advisor"}

# What the pages show and this file does not run, with the reason.
NOT_RUN = {
    r"python3 install\.py |pipx |uv tool |cp -RP examples|mv packages": "tests/wheels does these",
    r"python bench/|scripts/": "they take minutes, or make a release",
    r"git tag |cat dist/": "they need a release",
    r"npx ": "it downloads and starts the real server",
    r"git commit .*#!axme": "it is the model's command, and needs a remote",
    r"codex-advisor init": "it needs a terminal",
}
# These run on a small project, so they print something else than the page shows.
SHOWN_ON_FLASK = r"graph-memory (impact|callers) "
NEED_A_SESSION = {"undo", "why", "review", "allow-once"}
NEED_AN_INSTALL = {"doctor", *NEED_A_SESSION}

FILES = {
    ".gitignore": ".env\n",
    ".axme-code/safety/rules.yaml": "git:\n  protectedBranches: [develop]\n",
    "src/app.py": "from flask.ctx import RequestContext\n\nRequestContext().push()\n",
    "src/flask/helpers.py": "def get_debug_flag(): ...\n\n\ndef save_session(): ...\n",
    "src/flask/ctx.py": "class RequestContext:\n    def push(self): ...\n",
}


def name_of(page):
    return str(page.relative_to(ROOT))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted(PAGES), ids=name_of)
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


def shown_commands(page):
    """The lines of shell blocks and our commands in the text, each with the output shown."""
    text = page.read_text(encoding="utf-8")
    for language, block, span in re.findall(r"(?ms)^ *```(\w*)\n(.*?)^ *```|`!?([^`]+)`", text):
        if language == "sh":
            yield from ((line, "") for line in block.splitlines())
        elif language == "console":
            yield from re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block)
        elif len(words := span.split()) > 1 and words[0] in PROGRAMS:
            yield " ".join(words), ""


def commands_to_run(page):
    left_out = re.compile("|".join(NOT_RUN))
    return [(line, output) for line, output in shown_commands(page) if not left_out.match(line)]


def test_whatever_is_left_out_is_still_shown():
    lines = [line for page in PAGES for line, _ in shown_commands(page)]
    assert [each for each in NOT_RUN if not any(re.match(each, line) for line in lines)] == []


def test_the_scripts_that_are_not_run_have_the_options_shown():
    text = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
    shown = re.findall(r"(?:python |`|\n)((?:bench/\w+\.py|scripts/release))([^`#\n]*)", text)
    assert shown
    for script, arguments in shown:
        source = (ROOT / script).read_text(encoding="utf-8")
        assert [each for each in re.findall(r"--[\w-]+", arguments) if each not in source] == []


def make_project(codex):
    codex.commit(FILES)
    codex.git("update-ref", "refs/remotes/origin/main", "HEAD")
    codex.commit({"docs/plan.md": "Ship.\n"})
    codex.write({"src/app.py": FILES["src/app.py"] + "#\n", "notes.md": "Mine.\n", ".env": "A=1\n"})


def play_sessions(codex, integrations):
    """Leave the history that the pages' examples assume."""
    if "safety-gate" in integrations:
        # Spelt backwards, so that the guard cannot foresee it.
        scaffold = "rm notes.md .env; touch index.html"[::-1]
        codex.run(shell("cat .env"), shell("touch plan.txt"))
        codex.run(shell(f"echo '{scaffold}' | rev | sh"), prompt="scaffold the frontend")
    else:
        answer = say("Understood. I will use port 6543 for staging.")
        codex.run(answer, prompt="The staging database listens on port 6543.")
        codex.run(prompt="Which port does the staging database use?")


def as_pattern(output):
    """Ids, numbers and what stands for an ellipsis may differ, and typed answers are not echoed."""
    pieces = re.split(r"(\b[-0-9a-f]{16,}\b|\d+|…|(?<=\[y/N\]: )y\n)", output)
    return ".*?".join(map(re.escape, pieces[::2]))


@pytest.fixture
def backends(codex, tmp_path):
    """Stand-ins for all that a command may reach: both servers, Ix, a browser and a reviewer."""
    folder = StubIx(tmp_path / "bin").folder
    (folder / "xdg-open").symlink_to(shutil.which("true"))
    codex.env["PATH"] = f"{folder}:{codex.env['PATH']}"
    codex.model.outsider = say("Verdict: correction\n1. src/app.py:1 fails on an empty list.")
    with Agentmemory("0.9.31") as agentmemory, Crosmos() as crosmos:
        yield agentmemory, crosmos
        empty_store(codex.home)


@pytest.mark.linux_only
@pytest.mark.needs("rev")
@pytest.mark.hosts(rig.STUB)
@pytest.mark.parametrize("page", sorted(filter(commands_to_run, PAGES)), ids=name_of)
@pytest.mark.slow
def test_commands_run_as_shown(codex, backends, page):
    commands = commands_to_run(page)
    programs = {line.split()[0] for line, _ in commands}
    assert programs <= PROGRAMS.keys(), "name what cannot run here in NOT_RUN"
    agentmemory, crosmos = backends
    subcommands = {line.split()[1] for line, _ in commands}
    if subcommands & {"sync", "share"} and not any("--url" in line for line, _ in commands):
        codex.env |= agentmemory.env | crosmos.env
    make_project(codex)
    integrations = {PROGRAMS[program] for program in programs}
    if subcommands & NEED_AN_INSTALL:
        for name in sorted(integrations):
            codex.install(name)
        codex.approve_hooks()
    if subcommands & NEED_A_SESSION:
        play_sessions(codex, integrations)

    for line, output in commands:
        typed = line.replace("http://localhost:3111", agentmemory.url)
        if " CODE" in line:
            denials = json.loads(codex.command("safety-gate", "log", "--json").stdout)
            typed = typed.replace(" CODE", f" {denials[0]['code']}")
        done = codex.command("sh", "-c", typed, stdin="y\n", check=False)
        printed = done.stdout + done.stderr
        # A denial and the scripted reviewer's correction are answers, which exit with 1.
        is_verdict = re.match(r"safety-gate check|codex-advisor review", line)
        assert done.returncode == (1 if is_verdict else 0), f"{line}\n{printed}"
        assert not is_verdict or re.search("Denied by rule|correction", done.stdout), printed
        if not re.match(SHOWN_ON_FLASK, line):
            assert re.search(as_pattern(output), printed, re.S), f"{line}\n{printed}"
