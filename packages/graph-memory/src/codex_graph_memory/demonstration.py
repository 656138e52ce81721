"""The scratch project and the events with which `doctor` shows the hooks at work."""

from pathlib import Path

from ._hookline.core import jobs, processes
from ._hookline.core.extension import Sample
from ._hookline.core.integration import Integration

_USER = "from prices import add_tax\n\n\ndef {}(net):\n    return add_tax(net)\n"
_FILES = {
    "prices.py": "def add_tax(net):\n    return net * 1.2\n",
    "cart.py": _USER.format("total"),
    "invoice.py": _USER.format("amount_due"),
    "refund.py": _USER.format("repay"),
    "test_prices.py": _USER.format("test_tax"),
    "shipping.py": "def postage():\n    return 4\n",
    "order.py": "import shipping\n\n\ndef place():\n    return shipping.postage()\n",
}
_EDIT = "*** Update File: prices.py\n@@\n-    return net * 1.2\n+    return net * 1.25"
_RENAME = "*** Update File: shipping.py\n@@\n-def postage():\n+def fee():"


def prepare(integration: Integration, project: Path, env: dict[str, str]) -> list[Sample]:
    for name, text in _FILES.items():
        (project / name).write_text(text, encoding="utf-8")
    command = [*jobs.command_line(integration), "index", str(project)]
    processes.run(command, cwd=project, env=env, timeout=60)
    renamed = _FILES["shipping.py"].replace("postage", "fee")
    (project / "shipping.py").write_text(renamed, encoding="utf-8")
    # The events that start a refresh come first, so that it ends before the scratch folder does.
    return [
        Sample("PostToolUse", "a patch has renamed postage", _patch(_RENAME), "order.py:5"),
        Sample("SessionStart", "a session starts", expect="Ask the graph"),
        Sample("Stop", "a turn ends"),
        Sample("UserPromptSubmit", "the first prompt", expect="Hotspots"),
        Sample("PreToolUse", "rg add_tax | head", _shell("rg add_tax | head"), "prices.py:1"),
        Sample("PreToolUse", "cat prices.py", _shell("cat prices.py"), "Outline"),
        Sample("PreToolUse", "a patch changes add_tax", _patch(_EDIT), "test_prices.py"),
    ]


def _shell(command: str) -> dict[str, object]:
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def _patch(body: str) -> dict[str, object]:
    text = f"*** Begin Patch\n{body}\n*** End Patch"
    return {"tool_name": "apply_patch", "tool_input": {"command": text}}
