"""Faults are injected at each step in turn: every rename, and every file that is written."""

import contextlib
import errno
import itertools
import json
import os
import tomllib

import pytest

from hookline.core import files, jobs
from hookline.core.errors import HooklineError
from hookline.core.events import PreToolUse
from hookline.core.extension import Extension, Request
from hookline.core.install import installer, transaction, uninstaller
from hookline.core.install.programs import Codex
from hookline.core.install.scope import Scope
from hookline.core.install.source import Source
from hookline.core.integration import Hook, Integration


class Killed(BaseException):
    pass


@pytest.fixture
def integration(sample, monkeypatch):
    monkeypatch.setattr(Integration, "folder", str(sample.package))
    monkeypatch.setattr(
        jobs, "command_line", lambda integration: ["python", "-I", "-S", "entry.py"]
    )
    monkeypatch.setattr(Codex, "version", lambda self: None)
    monkeypatch.setattr(installer, "find_source", lambda integration: Source())
    sample.config_file.write_text('model = "mine"\n')
    sample.hooks_file.write_text('{"hooks": {"Stop": []}}')
    hooks = [Hook(PreToolUse)]
    return Integration(name="sample", package="sample", version="1", summary="", hooks=hooks)


def install(integration, mode="copy"):
    return list(installer.install(Extension(integration), Request(Scope.home(), mode=mode)))


def uninstall(integration):
    return list(
        uninstaller.uninstall(Extension(integration), uninstaller.removal_of(integration, None))
    )


@contextlib.contextmanager
def fault_at(step, fault):
    """After Killed, no further call reaches the disk, just as after a real kill."""
    count = itertools.count()

    def failing(function):
        def call(*arguments, **options):
            number = next(count)
            if number == step or (number > step and isinstance(fault, Killed)):
                raise fault
            return function(*arguments, **options)

        return call

    names = ["replace", "fsync", *(["unlink", "rmdir"] if isinstance(fault, Killed) else [])]
    with pytest.MonkeyPatch.context() as patch:
        for name in names:
            patch.setattr(os, name, failing(getattr(os, name)))
        patch.setattr(files, "locked", lambda *_: contextlib.nullcontext())
        yield


ACTIONS = {
    "install": (uninstall, install),
    "relink": (install, lambda integration: install(integration, "symlink")),
    "uninstall": (install, uninstall),
}


@pytest.mark.parametrize("action", ACTIONS)
@pytest.mark.parametrize(
    "fault", [Killed(), OSError(errno.ENOSPC, "No space")], ids=["kill", "full"]
)
def test_fault_at_any_step_leaves_all_or_nothing(integration, sample, snapshot, action, fault):
    prepare, act = ACTIONS[action]
    act(integration)
    done = snapshot(sample.codex_home)
    for step in itertools.count():
        prepare(integration)
        before = snapshot(sample.codex_home)
        with contextlib.suppress(Killed, HooklineError, OSError), fault_at(step, fault):
            act(integration)
            break
        assert tomllib.loads(sample.config_file.read_text())["model"] == "mine"
        assert "Stop" in json.loads(sample.hooks_file.read_text())["hooks"]
        if isinstance(fault, OSError):
            assert snapshot(sample.codex_home) == before
        with transaction.exclusive():
            assert snapshot(sample.codex_home) in (before, done)
    assert step > 5
    assert snapshot(sample.codex_home) == done


def test_edit_by_another_program_in_mid_install_is_kept(integration, sample, monkeypatch):
    def edit_then_apply(changes, prune, apply=transaction.apply):
        sample.hooks_file.write_text("{}")
        apply(changes, prune)

    monkeypatch.setattr(transaction, "apply", edit_then_apply)
    with pytest.raises(HooklineError, match="has just changed"):
        install(integration)
    assert sample.hooks_file.read_text() == "{}"
    assert sample.config_file.read_text() == 'model = "mine"\n'


def test_installs_at_once_all_land(make_sample, snapshot):
    samples = [make_sample(name) for name in ("sample", "second", "third", "fourth")]
    for command in ("install", "uninstall"):
        for process in [sample.start(command) for sample in samples]:
            output = process.communicate()[0]
            assert process.returncode == 0, output
        if command == "install":
            assert len(samples[0].hooks()["PreToolUse"]) == 4
            assert len(tomllib.loads(samples[0].config_file.read_text())["mcp_servers"]) == 4
    assert snapshot(samples[0].codex_home) == {}
