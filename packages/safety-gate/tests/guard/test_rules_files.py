import pytest
from hypothesis import given
from hypothesis import strategies as st

from codex_safety_gate._hookline.core.errors import HooklineError
from codex_safety_gate._hookline.core.project import find_project
from codex_safety_gate.rules import layers
from codex_safety_gate.rules.editing import add_rule

TIGHT = """\
# Ours, für alle
protected_branches = ["release/*"]
denied_commands = ["terraform apply", { value = "make deploy-*", reason = "Ask Ann." }]
denied_paths = ["customers", "*.csv"]
read_only_paths = ["docs/guide.md", "./scripts/"]
"""
LOOSE = 'disabled_rules = ["publish"]\nwritable_paths = ["~/Pictures"]\n'


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("git push origin HEAD:release/2", "push-protected"),
        ("git push origin main", "push-protected"),
        ("cd x && sudo /bin/terraform -chdir=y apply", "denied-command"),
        ("make -j4 deploy-prod", "denied-command"),
        ("echo terraform apply; terraform plan", None),
        ("cat customers/list.txt", "denied-path"),
        ("cat packages/a.csv", "denied-path"),
        ("some-tool --in=customers/list.txt", "denied-path"),
        ("tar czf /tmp/a.tgz .", "denied-path"),
        ("ls customers; echo a.csv; rg customers", None),
        ("sed -i s/a/b/ docs/guide.md", "read-only-path"),
        ("rm -rf docs", "read-only-path"),
        ("*** Begin Patch\n*** Add File: scripts/a\n+a\n*** End Patch", "read-only-path"),
        ("cat docs/guide.md > docs/other.md; touch packages/scripts/a", None),
    ],
)
def test_a_project_can_tighten(gate, command, rule):
    gate.project_rules(TIGHT)
    gate.write("customers/list.txt", "Ann")
    assert gate.rule(command) == rule


def test_a_denial_gives_the_files_reason(gate):
    path = gate.project_rules(TIGHT)
    assert f"`make deploy-*` is listed in {path}. Ask Ann." in gate.hook("make deploy-x")[0]


@pytest.mark.parametrize(
    "content",
    [TIGHT.encode("utf-8-sig"), TIGHT.encode("utf-16"), TIGHT.replace("\n", "\r\n").encode()],
    ids=["bom", "utf-16", "crlf"],
)
def test_files_as_editors_save_them(gate, content):
    gate.project_rules(content)
    assert add_rule(str(gate.project), "denied_commands", "helm upgrade")
    assert gate.hook("git status") == (None, "")
    assert gate.rule("terraform apply") == gate.rule("helm upgrade x") == "denied-command"


def test_only_the_user_or_a_trusted_project_can_loosen(gate):
    commands = ["npm publish", "rm -rf ~/Pictures/old"]
    gate.project_rules(LOOSE + f'[projects."{gate.project}"]\ntrusted = true\n')
    assert all(map(gate.rule, commands))
    assert "count only after `safety-gate trust`" in gate.hook("ls")[1]
    assert "publish" in gate.cli("trust").output
    assert not any(map(gate.rule, commands))
    gate.cli("trust", "--revoke")
    assert all(map(gate.rule, commands))
    gate.user_rules(LOOSE)
    assert not any(map(gate.rule, commands))


def test_trust_covers_only_what_was_shown(gate):
    gate.project_rules('disabled_rules = ["publish"]\nwritable_paths = ["cache"]')
    assert 'disabled_rules "publish"' in gate.cli("trust").output
    gate.project_rules('disabled_rules = ["publish"]\nwritable_paths = ["cache", "~"]')
    (gate.project / "cache").symlink_to(gate.home / "Documents")
    reason, notice = gate.hook("rm -rf ~/Documents")
    assert "delete-outside" in reason
    assert 'writable_paths "~"' in notice
    assert gate.rule("npm publish") is None


def test_trust_written_by_hand_covers_the_file_as_it_was_then(gate):
    gate.project_rules('disabled_rules = ["publish"]')
    gate.user_rules('[projects."~/project"]\ntrusted = true')
    assert gate.rule("npm publish") is None
    gate.project_rules(LOOSE)
    assert gate.rule("rm -rf ~/Pictures/old") == "delete-outside"


def test_exceptions_and_trust_follow_the_project_and_not_its_folder(gate, monkeypatch):
    gate.project_rules(LOOSE)
    gate.cli("trust")
    gate.cli("allow", "force-push", "--here")
    moved = gate.project.rename(gate.home / "moved")
    gate.project_rules(LOOSE)
    gate.git("init")
    monkeypatch.chdir(gate.project)
    assert gate.rule("npm publish") == "publish"
    assert gate.rule("git push -f origin x") == "force-push"
    gate.cli("allow", "system", "--here")
    assert gate.rule("reboot") is None
    monkeypatch.chdir(moved)
    gate.git("remote", "set-url", "origin", "https://example.com/acme/new.git", folder=moved)
    assert gate.rule("npm publish; git push -f origin x") is None
    assert gate.rule("reboot") == "system"


@pytest.mark.parametrize("place", ["project_rules", "user_rules"])
@pytest.mark.parametrize(
    "damaged",
    [
        f"<<<<<<< HEAD\n{TIGHT}=======\n>>>>>>> other\n",
        TIGHT.encode("cp1252"),
        TIGHT.replace("denied_commands", "denied_comands"),
        TIGHT[:10],
        TIGHT[:70],
        "",
    ],
    ids=["conflict", "cp1252", "misspelt", "cut in a comment", "cut", "empty"],
)
def test_the_last_good_rules_hold_while_a_file_is_damaged(gate, place, damaged):
    write = getattr(gate, place)
    write(TIGHT)
    gate.hook("ls")
    write(damaged)
    reason, notice = gate.hook("terraform apply")
    assert "denied-command" in reason
    assert "last good rules" in notice
    assert gate.rule("terraform apply") == "denied-command"
    write("version = 1\n")
    assert gate.rule("terraform apply") is None


def test_rules_hold_that_were_committed_before_the_guard_saw_them(gate):
    gate.project_rules(TIGHT)
    gate.git("commit", "-am", "Add rules")
    gate.project_rules("<<<<<<< HEAD")
    assert gate.rule("terraform apply") == "denied-command"


@pytest.mark.parametrize("is_tracked", [True, False])
def test_rules_hold_while_they_are_stashed(gate, is_tracked):
    if not is_tracked:
        gate.git("rm", ".safety-gate/rules.toml")
        gate.git("commit", "-m", "Drop the rules")
    path = gate.project_rules(TIGHT)
    gate.hook("ls")
    gate.git("stash", *["-u"] * (not is_tracked))
    reason, notice = gate.hook("terraform apply")
    assert "denied-command" in reason
    assert "git stash holds them" in notice
    gate.git("stash", "pop")
    path.unlink()
    assert gate.rule("terraform apply") is None


def test_a_trusted_project_does_not_undo_the_users_own_list(gate):
    gate.user_rules('denied_commands = ["make"]')
    gate.project_rules('disabled_rules = ["denied-command"]')
    gate.cli("trust")
    assert gate.rule("make") == "denied-command"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('# a\ndenied_commands = ["a"\nx = 1', "line 3"),
        ('# a\ndenied_commands = ["a"', "line 2"),
        (b"\n# f\xfcr", "line 2: this is not UTF-8"),
        ('\ndenied_comands = ["a"]', "line 2: `denied_comands` is no setting here (did you mean"),
        ("\ndenied_paths = [1]", "line 2: each item"),
        ('\ndisabled_rules = ["publsh"]', "line 2: there is no rule `publsh`"),
        ('\ndenied_commands = ["a | b"]', "line 2: `a | b` must be one command"),
    ],
)
def test_a_broken_file_leaves_the_other_layers_and_is_reported_once(gate, content, message):
    gate.user_rules('denied_commands = ["make"]')
    path = gate.project_rules(content)
    reason, notice = gate.hook("make")
    assert "denied-command" in reason
    assert f"{path}, {message}" in notice
    assert gate.hook("ls") == (None, "")
    assert gate.rule("git push -f") == "force-push"


def test_the_cache_never_outlives_the_text(gate, home):
    for program in ("aa", "bb"):
        gate.project_rules(f'denied_commands = ["{program}"]')
        assert gate.rule(program)
    assert gate.rule("aa") is None
    for cache in home.glob(".hookline/cache/safety-gate/parsed/*"):
        cache.write_text("{")
    assert gate.rule("bb")


def test_allowing_pushes_to_main_leaves_forcing_and_deleting_denied(gate, monkeypatch):
    path = gate.user_rules("# mine\n")
    gate.cli("allow", "push-protected", "--here")
    assert path.read_text().startswith("# mine\n")
    assert gate.rule("git push origin main") is None
    assert gate.rule("git push --force-with-lease origin main") == "force-push-protected"
    assert gate.rule("git push origin :main") == "delete-protected-branch"
    gate.git("worktree", "add", "../review")
    monkeypatch.chdir("../review")
    assert gate.rule("git push origin main") is None
    monkeypatch.chdir("../other-project")
    assert gate.rule("git push origin main") == "push-protected"


def test_an_exception_can_be_general_and_can_be_revoked(gate):
    gate.cli("allow", "force-push", "--here")
    gate.cli("allow", "publish", "--everywhere")
    assert gate.rule("npm publish; git push -f") is None
    assert gate.rule("git push -f origin main") == "force-push-protected"
    gate.cli("allow", "publish", "--everywhere", "--revoke")
    assert gate.rule("npm publish") == "publish"
    with pytest.raises(HooklineError, match="did you mean publish"):
        gate.cli("allow", "publsh", "--here")


def test_a_broken_file_is_never_rewritten(gate):
    path = gate.project_rules("denied_paths = [")
    with pytest.raises(HooklineError, match="line 1"):
        add_rule(str(gate.project), "denied_paths", "a")
    assert path.read_text() == "denied_paths = ["


@given(st.text(min_size=1).filter(lambda text: text.isprintable() and text.strip()), st.text())
def test_added_text_stays_text(gate, value, reason):
    gate.project_rules(TIGHT)
    add_rule(str(gate.project), "read_only_paths", value, reason=reason, decision="D-1")
    assert not add_rule(str(gate.project), "read_only_paths", value)
    rules = layers.load(find_project())
    assert rules.problems == []
    assert rules.entries["read_only_paths"][-1].value == value.strip()


AXME = """\
git:
  protectedBranches: [main, develop]
  allowForcePush: true
bash:
  deniedPrefixes:
    - rm -rf /
    - git tag
    - make deploy
    - a | b
filesystem:
  readOnlyPaths:
    - docs
"""


def test_import_brings_over_what_tightens(gate):
    gate.write(".axme-code/safety/rules.yaml", AXME)
    output = gate.cli("import").output
    assert "rules: 4 added" in output
    assert "Left out: `a | b`" in output
    assert "safety-gate allow force-push --here" in output
    denied = ["git push origin develop", "make deploy", "git tag v1", "rm -r docs", "git push -f"]
    assert all(map(gate.rule, denied))
    assert gate.rule("git tag -l 'v*'; rm -rf /tmp/x") is None
    assert "rules: 0 added" in gate.cli("import").output


def test_import_names_the_line_of_a_broken_file(gate):
    gate.write(".axme-code/safety/rules.yaml", "git:\n\tx: 1")
    with pytest.raises(HooklineError, match=r"rules\.yaml, line 2"):
        gate.cli("import")
