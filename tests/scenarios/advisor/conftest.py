import json

import pytest

from rig import say


@pytest.fixture
def configure(codex):
    """Installs the advisor, and gives a function that rewrites its settings."""
    path = codex.home / ".config/codex-advisor/advisor.json"
    path.parent.mkdir(parents=True)

    def configure(**settings):
        path.write_text(json.dumps({"modelKey": "scripted/gpt-6-astra", **settings}))

    configure()
    codex.install("advisor")
    codex.model.outsider = say("Verdict: correction\n1. Handle the empty list.")
    return configure
