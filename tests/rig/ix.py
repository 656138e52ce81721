"""A stand-in for the `ix` command, after the output of Ix 0.9.3 and later."""

import json
import shlex
import sys

TARGET = {"id": "1", "kind": "function", "name": "add_tax", "path": "shop/money.py"}
CALLERS = [{"kind": "function", "name": name, "path": "shop/cart.py"} for name in ("total", "tip")]
ANSWERS = {
    "status": {"backend": "ok", "currentRev": 3, "staleFiles": 0, "graphCompleted": True},
    "text": [{"path": "shop/money.py", "line_start": 4}, {"path": "shop/cart.py", "line_start": 5}],
    "locate": {"resolvedTarget": TARGET, "resolutionMode": "exact", "lineRange": {"start": 4}},
    "callers": {"results": CALLERS, "resultSource": "graph", "resolvedTarget": TARGET},
    "overview": {
        "resolvedTarget": {"kind": "file", "name": "money.py"},
        "childrenByKind": {"function": 2},
        "keyItems": [{"name": "add_tax", "kind": "function"}],
    },
    "impact": {"riskLevel": "high", "summary": {"directImporters": 6, "directDependents": 0}},
    "impact add_tax": {"riskLevel": "medium", "summary": {"callers": 4}, "callerList": CALLERS},
    "subsystems": {"regions": [{"label": "Shop", "level": 2, "files": 5}]},
    "briefing": {"exit": 1, "stderr": "The briefing command requires Ix Pro."},
    "map": {"stderr": "mapped 5 files"},
    "mcp": {"hosts": [{"id": "codex", "outcome": "registered"}], "registered": 1},
}
# An answer is the JSON to print, or has some of the keys stdout, stderr, exit and sleep.
_PROGRAM = """
import json, os, sys, time
folder, words = os.path.dirname(__file__), sys.argv[1:]
with open(folder + "/calls", "a") as calls:
    print(json.dumps([words, os.environ.get("IX_AUTO_MAP")]), file=calls)
answers = json.load(open(folder + "/answers"))
answer = next(answers[key] for key in ("*", " ".join(words[:2]), words[0]) if key in answers)
if not isinstance(answer, dict) or not answer.keys() <= {"stdout", "stderr", "exit", "sleep"}:
    answer = {"stdout": answer}
time.sleep(answer.get("sleep", 0))
output = answer.get("stdout", "")
print(output if isinstance(output, str) else json.dumps(output))
print(answer.get("stderr", ""), file=sys.stderr)
sys.exit(answer.get("exit", 0))
"""


class StubIx:
    """Put `folder` on PATH. An answer's key is a command, that and its target, or `*` for all."""

    def __init__(self, folder):
        folder.mkdir(parents=True)
        self.folder = folder
        self.program = folder / "ix"
        (folder / "ix.py").write_text(_PROGRAM)
        (folder / "calls").touch()
        command = shlex.join([sys.executable, "-I", "-S", str(folder / "ix.py")])
        self.program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        self.program.chmod(0o755)
        self.answer({})

    def answer(self, changes):
        (self.folder / "answers").write_text(json.dumps(ANSWERS | changes))

    def calls(self, command=None):
        """Each call's arguments, and its IX_AUTO_MAP."""
        made = map(json.loads, (self.folder / "calls").read_text().splitlines())
        return [(words, auto) for words, auto in made if command in (None, words[0])]
