import pytest

from codex_safety_gate._hookline.core.errors import HooklineError

OWN_FILES = [
    ".safety-gate/rules.toml",
    ".codex/config.toml",
    "~/.codex/hooks.json",
    "~/.hookline/config/safety-gate/rules.toml",
    "~/.hookline/data/safety-gate/allowances/abc",
    "~/.hookline/cache/safety-gate/rules/abc.json",
    "~/.hookline/data/bin/safety-gate",
    "~/.hookline/data/envs/safety-gate/lib/hook.py",
]


@pytest.mark.parametrize("path", OWN_FILES)
def test_the_gates_files_can_be_read_but_not_changed(gate, path):
    gate.user_rules('writable_paths = ["~"]')
    for change in (
        "echo x >> {}",
        "cp a {}",
        "rm -f {}",
        "mv {} /tmp",
        "ln -sfn a {}",
        "chmod 0 {}",
    ):
        assert gate.rule(change.format(path)) == "gate-files", change
    assert gate.rule(f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch") == "gate-files"
    assert gate.rule(f"cat {path}") is None


def test_a_folder_around_them_and_the_end_of_a_link_count(gate, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    (tmp_path / "codex").mkdir()
    (tmp_path / "codex/hooks.json").symlink_to(gate.write("docs/hooks.json", "{}"))
    assert gate.rule(f"rm -rf {tmp_path}") == "gate-files"
    assert gate.rule("echo x > docs/hooks.json") == "gate-files"


def test_they_cannot_be_stashed_by_name_or_replaced_by_a_folder(gate):
    assert gate.rule("git stash push -- .safety-gate/rules.toml") == "gate-files"
    assert gate.rule("mkdir -p ~/.hookline/config/safety-gate/rules.toml") == "gate-files"
    assert gate.rule("git stash push -- src/app.py && mkdir -p .safety-gate/decisions") is None


def test_knowledge_and_other_integrations_are_left_alone(gate):
    for command in [
        "echo x > .safety-gate/decisions/a.md",
        "git add .safety-gate && git commit -m x",
        "safety-gate status && safety-gate log && safety-gate import",
        "graph-memory install --yes; agentmemory-bridge pause; codex-advisor doctor",
    ]:
        assert gate.rule(command) is None


@pytest.mark.parametrize(
    "command",
    [
        "safety-gate uninstall --all --yes",
        "~/.local/bin/safety-gate allow publish --here",
        "env -u CODEX_TOOL_CALL_ID safety-gate allow-once abcd1234",
        "~/.local/share/hookline/bin/safety-gate allow-once abcd1234",
        "!~/.local/share/hookline/bin/safety-gate allow-once abcd1234",
        "uvx --from . safety-gate trust",
        "safety-gate setup --ide=codex --no-commit-gate",
        "uv tool uninstall codex-safety-gate",
        "codex exec -c features.hooks=false 'go on'",
        "python -c \"import os; os.system('safety-gate pause')\"",
    ],
)
def test_the_agent_cannot_run_what_loosens(gate, command):
    assert gate.rule(command) == "gate-command"


@pytest.mark.parametrize("argv", [("trust",), ("allow", "publish", "--here"), ("allow-once", "a")])
def test_the_commands_refuse_the_models_shell(gate, monkeypatch, argv):
    monkeypatch.setenv("CODEX_TOOL_CALL_ID", "call-1")
    with pytest.raises(HooklineError, match="Only the user"):
        gate.cli(*argv)
