"""`status` and `doctor` with several installs, and after the machine has changed under them."""

import json
import shutil

import pytest

import rig

pytestmark = pytest.mark.hosts(rig.STUB)


@pytest.fixture
def sample(codex, make_sample):
    sample = make_sample("sample")
    sample.env = codex.env
    return sample


def reasons(sample):
    return [hook["reason"] for install in sample.status()["installs"] for hook in install["hooks"]]


def test_deleted_project_fails_no_other_and_its_fix_can_be_run(codex, sample):
    (gone := sample.home / "old project").mkdir()
    sample.run("install")
    codex.approve_hooks()
    sample.run("install", "--repo", gone)
    shutil.rmtree(gone)
    assert "old project" not in sample.run("doctor")
    assert f"sample uninstall --repo '{gone}'" in reasons(sample)[-1]
    sample.run("uninstall", "--repo", gone)
    assert not any(reasons(sample))


def test_doctor_fails_where_a_session_would_load_no_install(codex, sample):
    (inner := sample.project / "service").mkdir()
    sample.run("install", "--repo", inner)
    assert "loads no install" in sample.run("doctor", status=1)
    assert "loads no install" not in sample.run("doctor", "--allow-pending", cwd=inner)


def test_doctor_tries_the_hooks_when_a_narrower_install_has_none(codex, sample):
    sample.run("install", "--hooks")
    assert "loads it twice" in sample.run("install", "--repo", ".", "--skills")
    assert "Denied: no fruit" in sample.run("doctor", "--allow-pending")


def test_launcher_whose_environment_is_gone_will_not_run(codex, sample):
    sample.run("install")
    codex.approve_hooks()
    script = sample.script.read_text()
    sample.script.write_text(script.replace("/site", "/new-site"))
    sample.package.parent.rename(sample.package.parent.with_name("new-site"))
    assert all("which is gone" in reason for reason in reasons(sample))
    sample.run("install")
    assert not any(reasons(sample))


def test_project_install_heeds_the_homes_config(codex, sample):
    sample.run("install", "--repo", ".")
    (sample.project / "TEAM.md").write_text("Our rules.")
    sample.config_file.write_text(
        'project_doc_fallback_filenames = ["TEAM.md"]\n[features]\nhooks = false\n'
    )
    status = json.dumps(sample.status())
    assert "hooks are switched off" in status


def test_launcher_whose_package_is_broken_will_not_run(codex, sample):
    sample.run("install")
    codex.approve_hooks()
    shutil.copytree(sample.package.parent, sample.package.parent.with_name("new-site"))
    sample.script.write_text(sample.script.read_text().replace("/site", "/new-site"))
    (sample.package / "__main__.py").write_text("import gone")
    assert all("cannot start" in reason for reason in reasons(sample))
