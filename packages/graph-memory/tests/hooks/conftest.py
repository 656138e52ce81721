"""Sending events to the hooks in this process, with background jobs held back."""

import itertools
import json
import subprocess

import pytest

from codex_graph_memory.__main__ import INTEGRATION
from codex_graph_memory._hookline.core import dispatch, jobs
from codex_graph_memory.backends import embedded

USER = "from .money import add_tax\n\n\ndef {}(net):\n    return add_tax(net)\n"
SHOP = {
    "README.md": "add_tax adds the tax.\n",
    "shop/__init__.py": "",
    "shop/money.py": """
        RATE = 20


        def add_tax(amount):
            extra = amount * RATE / 100
            return amount + extra


        def lonely():
            return None
    """,
    "shop/cart.py": USER.format("total"),
    "shop/invoice.py": USER.format("amount_due"),
    "shop/refund.py": USER.format("repay"),
    "tests/test_money.py": USER.format("test_tax").replace(".money", "shop.money"),
}


class Hooks:
    def __init__(self, project):
        self.project = project
        self.jobs = []
        self.warnings = []
        self.session = "one"
        self._numbers = itertools.count()

    def send(self, event, **fields):
        """What the model is told, or empty text."""
        payload = {"hook_event_name": event, "session_id": self.session}
        payload |= {"turn_id": f"turn {next(self._numbers)}", "cwd": str(self.project.root)}
        output = json.loads(dispatch.answer(INTEGRATION, payload | fields) or "{}")
        assert "hook failed" not in output.get("systemMessage", ""), output
        self.warnings += filter(None, [output.get("systemMessage")])
        specific = output.get("hookSpecificOutput", {})
        assert set(specific) <= {"hookEventName", "additionalContext"}
        return specific.get("additionalContext", "")

    def before(self, call, **fields):
        return self.send("PreToolUse", **self._tool(call), **fields)

    def after(self, call):
        return self.send("PostToolUse", **self._tool(call))

    def run(self, command):
        """Really run a command in the scratch project, and give PostToolUse's answer."""
        subprocess.run(["bash", "-c", command], cwd=self.project.root, check=True)
        return self.after(command)

    def run_jobs(self):
        while self.jobs:
            job, *arguments = self.jobs.pop(0)
            assert jobs.run(INTEGRATION, job, *arguments) == 0

    def _tool(self, call):
        if not call.startswith("***"):
            return {"tool_name": "Bash", "tool_input": {"command": call}}
        patch = f"*** Begin Patch\n{call}\n*** End Patch"
        return {"tool_name": "apply_patch", "tool_input": {"command": patch}}


@pytest.fixture
def hooks(project, monkeypatch):
    subprocess.run(["git", "init", "-qb", "main"], cwd=project.root, check=True)
    monkeypatch.chdir(project.root)
    sender = Hooks(project)
    monkeypatch.setattr(jobs, "start", lambda _, *job: sender.jobs.append(job))
    monkeypatch.setattr(embedded, "UPDATE_SECONDS", 120)  # whatever the machine's load
    return sender


@pytest.fixture
def unindexed_shop(hooks):
    hooks.project.write(SHOP)
    return hooks


@pytest.fixture
def shop(unindexed_shop):
    unindexed_shop.project.build()
    return unindexed_shop
