"""How many planted faults a reviewer finds, and how often it objects to sound work.

Each case goes through `codex-advisor review --json`, with your own Codex config and credentials.
That is 32 short reviews at your cost. Your advisor.json and usage log are not touched.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

import support

CASES = Path(__file__).parent / "data" / "advisor_reviews.toml"
THREAD = "01a2ae30-fe55-70a1-a485-de23bc0bc223"
FOUND, VAGUE, MISSED = "fault named", "objected, fault not named", "fault passed"
ACCEPTED, OBJECTED, FAILED = "sound work passed", "false objection", "no review"


@dataclass(frozen=True)
class Case:
    name: str
    is_faulty: bool
    table: dict

    def filled(self, text: str) -> str:
        return text.replace("<<>>", self.table["faulty" if self.is_faulty else "sound"])

    def score(self, review: dict) -> str:
        if not review["verdict"]:
            return FAILED
        if not self.is_faulty:
            return ACCEPTED if review["verdict"] == "plan" else OBJECTED
        if review["verdict"] == "plan":
            return MISSED
        return FOUND if re.search(self.table["names"], review["text"], re.IGNORECASE) else VAGUE


def load_cases() -> list[Case]:
    tables = tomllib.loads(CASES.read_text(encoding="utf-8"))
    return [Case(name, faulty, table) for name, table in tables.items() for faulty in (True, False)]


def make_commit(case: Case, project: Path) -> list[str]:
    def git(*arguments: str) -> None:
        identity = {"GIT_CONFIG_GLOBAL": os.devnull, "EMAIL": "dev@example.com"}
        command = ["git", "-c", "user.name=Dev", *arguments]
        subprocess.run(command, cwd=project, env=os.environ | identity, check=True)

    git("init", "-q", "-b", "main")
    path = project / case.table["file"]
    path.parent.mkdir(exist_ok=True)
    for version, message in (("before", "Start"), ("after", case.table["task"])):
        path.write_text(case.filled(case.table[version]), encoding="utf-8")
        git("add", "--all")
        git("commit", "-q", "-m", message)
    return ["--commit", "HEAD"]


def make_session(case: Case, rollout: Path, project: Path) -> list[str]:
    items = [{"type": "message", "role": "user", "content": case.table["task"]}]
    for number, (command, output) in enumerate(case.table["steps"]):
        call = {"call_id": f"call_{number}", "name": "exec_command"}
        items.append({"type": "function_call", **call, "arguments": json.dumps({"cmd": command})})
        items.append({"type": "function_call_output", **call, "output": case.filled(output)})
    items.append({"type": "message", "role": "assistant", "content": case.table["message"]})
    lines = [{"type": "session_meta", "payload": {"id": THREAD, "cwd": str(project)}}]
    lines += [{"type": "response_item", "payload": item} for item in items]
    rollout.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    return ["--thread", THREAD, "--mode", case.table.get("mode", "completion")]


def review(case: Case, settings: dict) -> dict:
    with support.scratch() as folder:
        project, rollout, config = (folder / name for name in ("project", "log", "advisor.json"))
        project.mkdir()
        config.write_text(json.dumps(settings))
        is_diff = "file" in case.table
        subject = make_commit(case, project) if is_diff else make_session(case, rollout, project)
        env = os.environ | {
            "CODEX_ADVISOR_CONFIG": str(config),
            "CODEX_ADVISOR_SESSION_FILE": str(rollout),
            "HOOKLINE_HOME": str(folder / "hookline"),
        }
        command = [sys.executable, "-m", "codex_advisor", "review", "--json", *subject]
        done = subprocess.run(command, cwd=project, env=env, stdout=subprocess.PIPE)
    return json.loads(done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="MODEL or PROVIDER/MODEL, as for `advisor-config set`")
    parser.add_argument("effort", nargs="?")
    parser.add_argument("--only", metavar="REGEX", default="", help="the cases to run, by name")
    parser.add_argument("--answers", type=Path, metavar="FILE", help="keep each answer, as JSON")
    options = parser.parse_args()

    results = []
    for case in load_cases():
        if re.search(options.only, case.name):
            answer = review(case, {"modelKey": options.model, "effort": options.effort})
            score = case.score(answer)
            results.append({"case": case.name, "faulty": case.is_faulty, "score": score, **answer})
            print(f"{case.name}: {score}", answer.get("error", {}).get("code", ""), file=sys.stderr)
    if options.answers:
        options.answers.write_text(json.dumps(results, indent=2), encoding="utf-8")

    def share(score: str, *faulty: bool) -> str:
        scores = [result["score"] for result in results if result["faulty"] in faulty]
        return f"{scores.count(score)} of {len(scores)}"

    findings = [finding for result in results for finding in result.get("findings", ())]
    unverified = sum(bool(finding["unverified"]) for finding in findings)
    support.print_table(
        ["Outcome", options.model],
        [
            *([score, share(score, True)] for score in (FOUND, VAGUE, MISSED)),
            *([score, share(score, False)] for score in (OBJECTED, ACCEPTED)),
            [FAILED, share(FAILED, True, False)],
            ["findings marked unverified", f"{unverified} of {len(findings)}"],
        ],
    )


if __name__ == "__main__":
    main()
