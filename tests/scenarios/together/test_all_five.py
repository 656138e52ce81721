"""All five integrations in one Codex."""

import random
import re
import shutil
import sys
from importlib.util import find_spec

import pytest

import rig
from rig import shell, wait_for
from rig.checkout import PACKAGES
from rig.soak import Soak

USERS_HOOKS = {
    "PreToolUse": [{"hooks": [{"type": "command", "command": 'echo ran >>"$HOME/mine.log"'}]}],
    "Stop": [{"hooks": [{"type": "command", "command": "true"}]}],
}


def copy_at_version(name, version, folder):
    """Give a command that runs a copy of the package, with its own core, at another version."""
    package = f"codex_{name.replace('-', '_')}"
    [source] = find_spec(package).submodule_search_locations
    init = shutil.copytree(source, folder / package) / "__init__.py"
    init.write_text(re.sub(r'(?<=__version__ = ")[^"]+', version, init.read_text()))
    start = f"import sys; sys.path.insert(0, {str(folder)!r}); from {package}.__main__ import main"
    return [sys.executable, "-c", f"{start}; main()"]


def own_entries(config):
    """Codex adds its approvals at the end."""
    return config.partition("[hooks.state")[0].strip()


@pytest.mark.hosts(rig.STUB)
def test_the_five_installs_fit_one_screen(codex):
    outputs = [codex.install(name).stdout.splitlines() for name in PACKAGES]
    assert all("approve the new hooks" in lines[-1] for lines in outputs)
    assert sum(-(-len(line) // 80) for lines in outputs for line in lines) <= 24


@pytest.mark.slow
def test_any_order_and_versions_disturb_neither_each_other_nor_the_user(codex, tmp_path):
    shuffler = random.Random(codex.host)
    codex.commit({"work.py": "saved = 1\n"})
    codex.write({"work.py": "unsaved = 1\n"})
    codex.write_hooks(USERS_HOOKS)
    hooks, config = (codex.codex_home / "hooks.json").read_bytes(), codex.config.read_text()
    commands = {
        name: copy_at_version(name, f"{number}.0", tmp_path / name)
        for number, name in enumerate(shuffler.sample(PACKAGES, 5), 1)
    }
    for number, command in enumerate(commands.values(), 1):
        assert f" {number}.0 is installed" in codex.command(*command, "install").stdout
    codex.approve_hooks()

    for left in range(5, 0, -1):
        listed = codex.list_hooks()
        assert {hook["trustStatus"] for hook in listed["hooks"]} == {"trusted"}
        assert listed["warnings"] == []
        guarded = "safety-gate" in commands
        with codex.session(approve=False) as session:
            run = session.run(shell("git reset --hard" if guarded else "cat work.py"))
        assert not run.failed_hooks
        assert not run.warnings
        assert ("blocked by" if guarded else "unsaved") in run.outputs[0]
        assert (codex.home / "mine.log").read_text().count("ran") == 6 - left
        codex.command(*commands.pop(shuffler.choice(list(commands))), "uninstall")

    assert (codex.codex_home / "hooks.json").read_bytes() == hooks
    assert own_entries(codex.config.read_text()) == config.strip()
    assert not (codex.codex_home / "AGENTS.md").exists()
    assert wait_for(lambda: not list(codex.home.glob(".hookline/data/bin/*")))


@pytest.mark.linux_only
@pytest.mark.real_codex
@pytest.mark.slow
def test_session_with_a_subagent_a_compaction_and_killed_servers_loses_nothing(codex):
    soak = Soak(codex)
    with codex.session(code_mode=True) as session:
        for _ in range(5):
            assert not soak.take_turn(session).failed_hooks
        for package in ("codex_agentmemory_bridge", "codex_safety_gate"):
            soak.kill_server(package)
        for _ in range(3):
            soak.take_turn(session)
    soak.check_the_end()
