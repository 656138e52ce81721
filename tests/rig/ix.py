"""A stand-in for the `ix` command, which is this file run as a program.

It behaves as Ix 0.9.3 and 0.10.0 do with `--format json`. It settles for a partial name or another
folder's file, cuts lists without saying so, and tells of a miss on stderr with exit status 0.
"""

import json
import os
import shlex
import sys
import time
from pathlib import Path


def function(name, path, callers=0):
    return {"kind": "function", "name": name, "path": path, "users": callers}


def file(path, importers=0):
    return {"kind": "file", "name": os.path.basename(path), "path": path, "users": importers}


UNMAPPED = {"backend": "ok", "currentRev": 0, "lastIngestAt": None, "staleFiles": 0}
# An answer is the JSON to print, or has some of these keys.
_RAW = {"stdout", "stderr", "exit", "sleep"}
_FIXED_ANSWERS = {
    "status": UNMAPPED | {"currentRev": 3, "lastIngestAt": "2026-01-01T00:00:00.000Z"},
    "subsystems": {"regions": [{"label": "Shop", "level": 2, "files": 5}]},
    "briefing": {"exit": 1, "stderr": "The briefing command requires Ix Pro."},
    "map": {"stderr": "mapped 5 files"},
    "mcp": {"hosts": [{"id": "codex", "outcome": "registered"}], "registered": 1},
}


class StubIx:
    """Put `folder` on PATH. The graph has `function`s and `file`s."""

    def __init__(self, folder, *graph):
        folder.mkdir(parents=True)
        self.folder = folder
        self.program = folder / "ix"
        (folder / "calls").touch()
        command = shlex.join([sys.executable, "-I", "-S", __file__, str(folder)])
        self.program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        self.program.chmod(0o755)
        self.set_graph(*graph)
        self.answer({})

    def set_graph(self, *entities):
        (self.folder / "graph").write_text(json.dumps(entities))

    def answer(self, changes):
        """Overrule the graph. A key is a command, that and its target, or `*` for all."""
        (self.folder / "answers").write_text(json.dumps(_FIXED_ANSWERS | changes))

    def calls(self, command=None):
        """Each call's arguments, and its IX_AUTO_MAP."""
        made = map(json.loads, (self.folder / "calls").read_text().splitlines())
        return [(words, auto) for words, auto in made if command in (None, words[0])]


def _main(folder, words):
    with (folder / "calls").open("a") as calls:
        print(json.dumps([words, os.environ.get("IX_AUTO_MAP")]), file=calls)
    answers, graph = (json.loads((folder / name).read_text()) for name in ("answers", "graph"))
    given = [answers[key] for key in ("*", " ".join(words[:2]), words[0]) if key in answers]
    answer = given[0] if given else _query(graph, *words)
    if not isinstance(answer, dict) or not answer.keys() <= _RAW:
        answer = {"stdout": answer}
    time.sleep(answer.get("sleep", 0))
    for name, stream in (("stdout", sys.stdout), ("stderr", sys.stderr)):
        if name in answer:
            output = answer[name]
            print(output if isinstance(output, str) else json.dumps(output), file=stream)
    return answer.get("exit", 0)


def _query(graph, command, target, *options):
    limit = int(options[options.index("--limit") + 1]) if "--limit" in options else None
    matches = _resolve(graph, target)
    if command == "text":
        places = [place for each in matches for place in (each, *_callers(each))]
        return [{"path": place["path"], "line_start": 4} for place in places][: limit or 20]
    if len(matches) != 1:
        return _miss(command, target, matches[:8])
    (found,) = matches
    if command == "locate":
        mode = {} if found["name"].lower() == target.lower() else {"resolutionMode": "scored"}
        return {"resolvedTarget": _named(found, "path"), **mode, "lineRange": {"start": 4}}
    if command == "callers":
        results = _callers(found)[: limit or 50]
        body = {"results": results, "resultSource": "graph", "summary": {"total": len(results)}}
    else:
        members = [each for each in graph if each["path"] == found["path"] and each != found]
        body = {"overview": _overview, "impact": _impact}[command](found, members)
    return {"resolvedTarget": _named(found), **body}


def _resolve(graph, target):
    if "." in target:
        files = [each for each in graph if each["name"] == os.path.basename(target)]
        in_folder = [each for each in files if "/" in target and each["path"].endswith(target)]
        return (in_folder or files)[:1]
    partial = [each for each in graph if target.lower() in each["name"].lower()]
    return [each for each in partial if each["name"].lower() == target.lower()] or partial


def _miss(command, target, candidates):
    if candidates and command == "locate":
        listed = [_named(each, "path") for each in candidates]
        return {"resolvedTarget": None, "resolutionMode": "ambiguous", "candidates": listed}
    if candidates:
        rows = [
            f"  {number}. {each['kind']:10} 0a1b2c3d  {each['name']} in {each['path']}"
            for number, each in enumerate(candidates, 1)
        ]
        hint = "Use --pick <n> or --kind or --path to disambiguate."
        return {"stderr": "\n".join([f'Ambiguous symbol "{target}":', *rows, "", hint])}
    answer = {"stderr": f'No entity found matching "{target}".'}
    if command == "locate":
        answer["stdout"] = {"resolvedTarget": None, "resolutionMode": "none"}
    return answer


def _overview(found, members):
    return {
        "path": found["path"],
        "childrenByKind": {"function": len(members)} if members else None,
        "keyItems": [_named(each) for each in members[:5]] or None,
    }


def _impact(found, members):
    users = found["users"]
    level = "high" if users >= 5 else "medium" if users >= 2 else "low"
    if found["kind"] != "file":
        callers = [_named(each) for each in _callers(found)]
        return {"riskLevel": level, "summary": {"callers": users}, "callerList": callers}
    counted = sorted(members[:20], key=lambda each: -each["users"])
    summary = {
        "members": len(members),
        "directImporters": users,
        "directDependents": 0,
        "memberLevelCallers": sum(each["users"] for each in counted),
    }
    top = [_named(each) for each in counted if each["users"]][:10]
    return {"riskLevel": level, "summary": summary, "topImpactedMembers": top}


def _callers(entity):
    callers = (function(f"caller{n}", f"user{n}.py") for n in range(entity["users"]))
    return [_named(each, "path") for each in callers]


def _named(entity, *more):
    return {key: entity[key] for key in ("kind", "name", *more)}


if __name__ == "__main__":
    sys.exit(_main(Path(sys.argv[1]), sys.argv[2:]))
