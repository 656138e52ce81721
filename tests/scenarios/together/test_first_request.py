"""What the integrations tell the model before it has done anything."""

import email
import json
import os
import re
import shutil
from pathlib import Path

import pytest

import rig
from rig import mcp, shell, wait_for
from rig.backends import Crosmos
from rig.checkout import PACKAGES
from rig.script import CODE_MODEL

BUDGET = 5500
GATE, BRIDGE, CROSMOS = "safety-gate", "agentmemory-bridge", "crosmos-recall"
BY_GATE, BY_BRIDGE = f"`knowledge_save` of {GATE}", f"`memory_save` of {BRIDGE}"
LAUNCHERS = "~/.hookline/data/bin"
BY_CROSMOS = f"`{LAUNCHERS}/{CROSMOS} save"


def as_sent(request):
    body = {key: request.body.get(key) for key in ("instructions", "input", "tools")}
    return json.dumps(body, ensure_ascii=False, separators=(",", ":"))


def ways_to_remember(run):
    lines = [line for line in run.text.splitlines() if "asked to remember" in line]
    return [re.search(r"`\w+` of [\w-]+|`\S+ save", line)[0] for line in lines]


@pytest.mark.real_codex
def test_all_five_stay_within_the_budget(codex):
    source, leftovers = Path(email.__file__).parent, shutil.ignore_patterns("__pycache__")
    shutil.copytree(source, codex.project / "email", ignore=leftovers)
    codex.commit({})
    codex.write({"email/drafts.py": "from email import message\n"})
    bare = as_sent(codex.run(args=["--model", CODE_MODEL]).requests[0])
    for name in PACKAGES:
        codex.install(name)
    codex.command("graph-memory", "index")

    run = codex.run(args=["--model", CODE_MODEL])
    sent = as_sent(run.requests[0])
    assert len(sent) - len(bare) <= BUDGET
    for part in ("ix-explorer:", "ix-impact:", "graph_explore", "Hotspots", "memory_recall"):
        assert sent.count(part) == 1, part
    assert ways_to_remember(run) == [BY_BRIDGE]


@pytest.mark.real_codex
def test_skills_that_the_model_is_not_offered_load_by_name(codex):
    for name in ("graph-memory", CROSMOS):
        codex.install(name, "--skills")
    run = codex.run(prompt="$ix-help $ix-tutorial $crosmos-save")
    listed = re.findall(r"(?m)^- ((?:ix|crosmos)-\w+):", run.text)
    assert "ix-impact" in listed
    assert not {"ix-help", "ix-tutorial", "crosmos-save"} & {*listed}
    for heading in ("# Choose a skill", "# Teach graph-memory", "# Save a note"):
        assert heading in run.text


@pytest.mark.real_codex
def test_the_save_command_works_as_told_in_the_sandbox_when_it_is_not_on_path(codex):
    codex.install(CROSMOS)
    path, codex.sandbox = codex.env["PATH"], "workspace-write"
    codex.add_config("[sandbox_workspace_write]\nexclude_slash_tmp = true")  # the scratch home
    codex.env["PATH"] = os.pathsep.join([str(codex.executable.parent), os.defpath])

    def as_told(request):
        return shell(re.search("run `(.*?)` by itself", request.text)[1].replace("…", "Use pnpm."))

    assert "Noted" in codex.run(as_told).outputs[0]
    codex.env["PATH"] = path
    assert "Use pnpm." in codex.command(CROSMOS, "search", "pnpm").stdout


@pytest.mark.hosts(rig.STUB)
def test_each_subset_has_one_way_to_remember_and_recalls_what_it_saved(codex):
    walk = [
        (codex.install, GATE, BY_GATE, "quokka"),
        (codex.install, CROSMOS, BY_CROSMOS, "axolotl"),
        (codex.install, BRIDGE, BY_BRIDGE, "pangolin"),
        (codex.uninstall, CROSMOS, BY_BRIDGE, "narwhal"),
        (codex.uninstall, GATE, BY_BRIDGE, "tapir"),
        (codex.install, CROSMOS, BY_BRIDGE, "okapi"),
        (codex.uninstall, BRIDGE, BY_CROSMOS, "gharial"),
    ]
    for port, (change, name, way, service) in enumerate(walk, 6001):
        change(name)
        fact = f"The {service} service listens on port {port}."
        save = {
            BY_GATE: mcp(GATE, "knowledge_save", {"kind": "lesson", "title": "Port", "text": fact}),
            BY_BRIDGE: mcp(BRIDGE, "memory_save", {"content": fact}),
            BY_CROSMOS: shell(f"{LAUNCHERS}/{CROSMOS} save --text '{fact}'"),
        }[way]
        assert ways_to_remember(codex.run(save, prompt="Remember this.")) == [way]
        if way == BY_GATE:
            run = codex.run(mcp(GATE, "axme_context"))
            assert "Call `axme_context`" in run.context[0]
            assert fact in run.outputs[0]
        else:
            run = codex.run(prompt=f"Which port does the {service} service listen on?")
            assert fact in "".join(run.context)
    left_by_the_bridge = codex.run(prompt="Which port does the okapi service listen on?")
    assert "port 6006" in "".join(left_by_the_bridge.context)


@pytest.mark.hosts(rig.STUB)
def test_the_way_to_remember_is_said_once_and_only_by_one_that_runs_here(codex):
    other = codex.home / "other"
    codex.git("init", "-q", other)
    codex.install(CROSMOS, "--hooks", "--mcp")
    codex.install(CROSMOS, "--repo", ".", "--hooks")
    codex.install(BRIDGE, "--repo", ".", "--hooks", "--skills")
    by_tool = f"`memory_save` of {CROSMOS}"
    assert ways_to_remember(codex.run(cwd=other)) == [by_tool]
    first = codex.run()
    assert ways_to_remember(first) == [f"`{LAUNCHERS}/{BRIDGE} save"]
    assert "memory_recall" not in first.text
    assert ways_to_remember(codex.run(resume=first)) == []
    codex.command(BRIDGE, "pause")
    assert ways_to_remember(codex.run()) == [by_tool]


@pytest.mark.hosts(rig.STUB)
def test_a_note_reaches_the_other_packages_backend_unless_that_is_paused(codex):
    codex.install(BRIDGE)
    codex.install(CROSMOS)
    with Crosmos() as crosmos:
        codex.env |= crosmos.env
        codex.command(CROSMOS, "pause")
        codex.run(mcp(BRIDGE, "memory_save", {"content": "Initech is the buyer."}))
        codex.command(CROSMOS, "resume")
        codex.run(mcp(BRIDGE, "memory_save", {"content": "Releases are cut on Tuesdays."}))
        assert wait_for(lambda: "Releases are cut on Tuesdays." in crosmos.traffic)
        assert "Initech" not in crosmos.traffic


@pytest.mark.hosts(rig.STUB)
def test_no_graph_and_no_tool_is_named_that_is_not_there(codex):
    codex.commit({"notes.md": "No code here.\n"})
    codex.write({".safety-gate/decisions/no-yarn.md": "The lock file is npm's.\n"})
    for name in ("graph-memory", GATE):
        codex.install(name, "--hooks", "--skills")
    codex.command("graph-memory", "index")
    run = codex.run()
    [told] = run.context
    assert "Run `safety-gate knowledge`" in told
    assert "run `graph-memory QUERY TARGET" in run.text
    assert "Never respell" in run.text
    assert not re.search(r"MCP|`\w+_\w+`", run.text)
