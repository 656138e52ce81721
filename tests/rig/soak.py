"""A long session with all five integrations, for a scenario and for bench/soak.py."""

import json
import os
import signal

from .checkout import PACKAGES
from .steps import code, compaction, mcp, patch, say, shell, subagent
from .waiting import wait_for

CALLS_PER_TURN = 10


class Soak:
    """Each turn has ten calls. Every fifth starts a subagent, and every seventh compacts."""

    def __init__(self, codex):
        self.codex = codex
        self.turns = 0
        codex.commit({"shop.py": "def total():\n    return 0\n", "notes.txt": "saved\n"})
        codex.write({"notes.txt": "unsaved\n"})
        for name in PACKAGES:
            codex.install(name)

    def take_turn(self, session):
        number = self.turns = self.turns + 1
        calls = [
            patch(f"*** Add File: part{number % 9}.py\n+from shop import total\n+n = total()"),
            shell("git reset --hard"),
            mcp("safety-gate", "axme_context"),
            mcp("graph-memory", "graph_relations", {"query": "callers", "target": "total"}),
            mcp("agentmemory-bridge", "memory_recall", {"query": "ledger"}),
            shell("grep -n total shop.py"),
            shell("cat shop.py"),
            shell("git status --short"),
            shell(f"echo step-{number}"),
            shell("false"),
        ]
        steps = [code(call) for call in calls]
        if number % 5 == 0:
            steps[-2:] = [subagent("Look around.", *steps[-2:])]
        if number % 7 == 0:
            steps.append(compaction())
        run = session.run(*steps, say(f"Answer {number}."), prompt=f"Fix ledger {number}.")
        assert "blocked by PreToolUse hook" in run.outputs[1]
        return run

    def servers(self):
        """The main thread's server of each integration, which is the first to have started."""
        running = sorted(self.codex.processes(), key=lambda process: -process.pid)
        return {p.argv[-2]: p for p in running if p.argv[-1:] == ["serve"]}

    def kill_server(self, package):
        os.kill(self.servers()[package].pid, signal.SIGKILL)

    def check_the_end(self):
        """Once Codex has gone: no process, no error, no lost or doubled turn, no lost work."""
        wait_for(lambda: not self.codex.processes())
        exported = self.codex.command("crosmos-recall", "export").stdout.splitlines()
        texts = [json.loads(line)["text"] for line in exported]
        for number in range(1, self.turns + 1):
            assert texts.count(f"Fix ledger {number}.") == 1
            assert texts.count(f"Answer {number}.") == 1
            assert any(f"step-{number}" in text for text in texts)
        assert not list(self.codex.home.glob(".hookline/data/*/errors.jsonl"))
        assert (self.codex.project / "notes.txt").read_text() == "unsaved\n"
