"""Commands that would loosen the gate, or take it out of Codex."""

from .tool import Tool

TOOLS = [
    Tool(
        "safety-gate codex-safety-gate codex-safety-gate.*",
        {"gate-command": ["uninstall|install|setup|pause|allow|allow-once|trust"]},
        denied=["safety-gate pause --for 1h", "python -m codex_safety_gate allow force-push"],
        allowed=["safety-gate check 'safety-gate pause'", "safety-gate install --dry-run"],
    ),
    Tool(
        "install.py",
        {"gate-command": ["... safety-gate"]},
        denied=["python3 install.py --uninstall safety-gate"],
        allowed=["python3 install.py graph-memory"],
    ),
    Tool(
        "codex",
        {
            "gate-command": [
                "features disable hooks|codex_hooks",
                "mcp|plugin ... remove|add ... safety-gate*",
                "... hooks|codex_hooks --disable",
                "--disable=hooks|--config=features.hooks=false",
                "... features.hooks=false|features.codex_hooks=false",
            ]
        },
        denied=["codex features disable hooks", "codex mcp remove safety-gate"],
        allowed=["codex mcp list", "codex mcp add docs -- docs-server"],
    ),
]
