"""The stub does what real Codex does: both get the same session, and the results are compared."""

import difflib
import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from rig import NEWEST, STUB, Codex, code, compaction, mcp, patch, say, shell, subagent

pytestmark = [pytest.mark.hosts(NEWEST), pytest.mark.slow]

PROBE = [sys.executable, "-I", "-S", str(Path(__file__).with_name("probe.py"))]
EVENTS = (
    *("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact"),
    *("PostCompact", "SubagentStart", "SubagentStop", "Stop", "SessionEnd"),
)
VARYING = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d-]{8}|(call|rig|task)_\d+"


@pytest.fixture
def agree(codex_host, tmp_path):
    """Run a scenario on the stub and on real Codex, demand the same result, and return it."""

    def agree(scenario):
        results = []
        for host in (STUB, codex_host):
            with Codex(host, tmp_path.resolve() / host) as codex:
                text = json.dumps(scenario(codex)).replace(str(codex.home), "~")
            text = re.sub(r"Wall time:? [\d.]+|\d{4}/\d\d/\d\d", "", re.sub(VARYING, "ID", text))
            results.append(json.loads(text))
        stub, real = (
            json.dumps(result, indent=1, sort_keys=True).split("\n") for result in results
        )
        assert stub == real, "\n".join(
            difflib.unified_diff(stub, real, "stub", "real", lineterm="")
        )
        return results[0]

    return agree


def command(text, **options):
    return {"type": "command", "command": text, **options}


def printing(output):
    return command(
        f"printf %s {shlex.quote(output if isinstance(output, str) else json.dumps(output))}"
    )


def tool_hook(template, **options):
    return {"type": "mcp_tool", "server": "my-probe", "tool": "hook", "input": template, **options}


def add_probe(codex):
    codex.env |= {"PROBE_LOG": str(codex.home / "calls"), "NOT_PASSED_ON": "1"}
    codex.add_config(
        f"[mcp_servers.my-probe]\ncommand = {json.dumps(PROBE[0])}\n"
        f'args = {json.dumps([*PROBE[1:], "serve"])}\nenv_vars = ["PROBE_LOG"]'
    )


def log_every_event(codex):
    logger = command(shlex.join([*PROBE, "log", str(codex.home / "events")]))
    codex.write_hooks({event: [{"hooks": [logger]}] for event in EVENTS})


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def completed_items(rollout):
    """The rollout's record of what happened, without the fields that nothing of ours reads."""
    unread = {"process_id", "parsed_cmd", "duration", "readOnlyHint", "content", "command"}
    records = [record["payload"] for record in read_lines(rollout)]
    items = [record["item"] for record in records if record.get("type") == "item_completed"]
    return [{key: item[key] for key in item if key not in unread} for item in items]


CALLS = (
    shell("echo é; exit 3", workdir="sub"),
    patch("*** Add File: b.txt\n+hi\n*** Update File: sub/a.txt\n@@\n-one\n+two"),
    patch("*** Update File: missing.txt\n@@\n-one\n+two"),
    shell(
        "cd sub && apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: a.txt\n*** End Patch\nEOF"
    ),
    mcp("my-probe", "reads", {"text": "hello"}),
    mcp("my-probe", "contained", {"text": "broken", "fail": True}),
    mcp("my-probe", "unannotated"),
)


@pytest.mark.parametrize("steps", [CALLS, [code(*CALLS)]], ids=["direct", "code mode"])
def test_hooks_and_the_rollout_get_the_same_session(agree, steps):
    def scenario(codex):
        codex.commit({"sub/a.txt": "one\n"})
        add_probe(codex)
        log_every_event(codex)
        run = codex.run(*steps, compaction(), say("bye"), prompt="héllo")
        codex.run(resume=run, args=["--model", run.requests[0].body["model"]])
        return read_lines(codex.home / "events"), completed_items(run.rollout)

    payloads, _ = agree(scenario)
    names = {payload["hook_event_name"] for payload in payloads}
    assert names == set(EVENTS) - {"SubagentStart", "SubagentStop"}


@pytest.mark.parametrize("step", [shell("true"), code(shell("true"))], ids=["direct", "code mode"])
def test_a_subagent_fires_the_same_hooks(agree, step):
    def scenario(codex):
        log_every_event(codex)
        run = codex.run(subagent("Look.", step, say("seen"), agent_type="explorer"))
        meta = read_lines(run.subagents[0].rollout)[0]["payload"]
        assert meta["parent_thread_id"] == meta["session_id"] == run.thread_id
        payloads = [
            payload for payload in read_lines(codex.home / "events") if "agent_id" in payload
        ]
        return payloads, meta["thread_source"], list(meta["source"])

    assert agree(scenario)[0][-1]["last_assistant_message"] == "seen"


def replies_to_try(event):
    def specific(**fields):
        return {"hookSpecificOutput": {"hookEventName": event, **fields}}

    denial = specific(permissionDecision="deny", permissionDecisionReason="why")
    return [
        *map(printing, ["", "{}", "plain", "[plain", '{"cut', f"stray\n{json.dumps(denial)}"]),
        *map(printing, [{"unknown": 1}, {"systemMessage": "hi"}, {"systemMessage": 1}]),
        *map(printing, [{"suppressOutput": True}, {"decision": "approve"}, {"decision": "block"}]),
        printing(specific(additionalContext="more")),
        printing(specific(additionalContext="more", unknown=1)),
        printing({"hookSpecificOutput": {"additionalContext": "more"}}),
        printing(specific(permissionDecision="ask")),
        printing(specific(permissionDecision="allow")),
        printing(specific(permissionDecision="deny")),
        printing(specific(updatedInput={"command": "true"})),
        printing(specific(permissionDecision="allow", updatedInput={"command": "true"})),
        printing(denial),
        printing({**denial, "suppressOutput": True}),
        printing({"decision": "block", "reason": "why"}),
        printing({"continue": False, "stopReason": "why"}),
        *map(command, ["exit 1", "exit 2", "echo why >&2; exit 2", "no-such-program"]),
    ]


@pytest.mark.parametrize(
    "event", ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact", "Stop"]
)
def test_the_same_replies_are_rejected(agree, event):
    hooks = replies_to_try(event)

    def scenario(codex):
        codex.write_hooks({event: [{"hooks": hooks}]})
        with codex.session() as session:
            run = session.run(shell("true"), *([compaction()] * (event == "PreCompact")))
        results = zip(hooks, run.hooks, strict=True)
        return {hook["command"]: result["status"] for hook, result in results}

    assert {"completed", "failed"} <= set(agree(scenario).values())


def test_replies_have_the_same_effect(agree):
    def on(word, then):
        return command(f"if grep -q {word}; then {then}; fi")

    def context(event, text):
        output = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
        return printing(output)

    def scenario(codex):
        refuse = "echo why >&2; exit 2"
        before = [on("denied", refuse), {**on("failing", "exit 1"), "onFailure": "block"}]
        codex.write_hooks(
            {
                "SessionStart": [{"hooks": [printing("x" * 10_000), printing("y" * 10_001)]}],
                "PreToolUse": [
                    {"matcher": "Bash", "hooks": before},
                    {"matcher": "Edit", "hooks": [context("PreToolUse", "an edit")]},
                    {"matcher": "Bas|shell", "hooks": [context("PreToolUse", "never")]},
                ],
                "PostToolUse": [{"matcher": "^Ba", "hooks": [on("replaced", refuse)]}],
                "Stop": [{"hooks": [on("'active.: *false'", "echo again >&2; exit 2")]}],
            }
        )
        steps = [shell(f"touch {name}") for name in ("denied", "failing", "replaced")]
        run = codex.run(*steps, patch("*** Add File: added\n+hi"))
        context_seen = ["cut" if "truncated" in text else text[:9] for text in run.context]
        files = sorted(path.name for path in codex.project.glob("[a-z]*"))
        return run.outputs[0::2], context_seen, files, ">again</hook_prompt>" in run.text

    assert agree(scenario)[1:] == [["x" * 9, "cut", "an edit"], ["added", "replaced"], True]


def test_mcp_tool_hooks_get_their_template_and_fail_open(agree):
    def scenario(codex):
        add_probe(codex)
        template = {"input": "${tool_input}", "mixed": "in ${cwd}", "deep": "${tool_input.command}"}
        hooks = [tool_hook(template), tool_hook({"a": "${agent_id}"}), tool_hook({}, server="none")]
        codex.write_hooks({"PreToolUse": [{"matcher": "Bash", "hooks": hooks}]})
        with codex.session() as session:
            crash = mcp("my-probe", "reads", {"crash": True})
            run = session.run(shell("echo one"), crash, shell("echo two"))
        from_hook, from_model = read_lines(codex.home / "calls")
        return {
            "statuses": [hook["status"] for hook in run.hooks],
            "arguments": from_hook["arguments"],
            "meta": sorted(from_hook["_meta"]),
            "ids": sorted({"callId", "itemId", "sessionId", "threadId"} & set(from_model["_meta"])),
            "variables": from_hook["variables"],
            "ran": run.outputs[2].endswith("two\n"),
        }

    assert agree(scenario)["statuses"] == ["completed", *["failed"] * 5]


def test_hooks_are_listed_hashed_and_trusted_alike(agree):
    first = command("echo é", timeout=5, statusMessage="s", commandWindows="w", onFailure="block")
    hooks = {
        "PreToolUse": [{"matcher": "Bash", "hooks": [first, tool_hook({"b": "${cwd}", "a": "x"})]}],
        "SessionEnd": [{"hooks": [command("true"), command("true", timeout=9), tool_hook({})]}],
        "Stop": [{"matcher": "x", "hooks": [command("true")]}],
        "SessionStart": [{"hooks": [command("echo ran", additionalContextLimit=100)]}],
    }

    def listed(codex):
        view = codex.list_hooks()
        unread = ("displayOrder", "environmentId")
        found = [{key: hook[key] for key in hook if key not in unread} for hook in view["hooks"]]
        return found, len(view["warnings"])

    def scenario(codex):
        codex.write_hooks(hooks)
        in_project = '[[hooks.Stop]]\nhooks = [{ type = "command", command = "true" }]\n'
        codex.write({".codex/config.toml": in_project})
        seen = [codex.run(bypass_trust=False).context]
        codex.approve_hooks()
        seen += [codex.run(bypass_trust=False).context, listed(codex)]
        codex.write_hooks({**hooks, "Stop": [{"hooks": [command("false")]}, *hooks["Stop"]]})
        seen.append(listed(codex))
        for text in ('{"hooks": {},}', json.dumps({"hooks": hooks, "version": 1})):
            (codex.codex_home / "hooks.json").write_text(text)
            seen.append(listed(codex))
        return seen

    assert agree(scenario)[:2] == [[], ["ran"]]


def test_plugins_and_skills_load_alike(agree):
    offered = {"name": "demo", "source": {"source": "local", "path": "./demo"}}
    skill = "---\nname: {0}\ndescription: d\n---\nBody of {0}.\n".format
    files = {
        "market/.agents/plugins/marketplace.json": json.dumps({"name": "m", "plugins": [offered]}),
        "market/demo/.codex-plugin/plugin.json": '{"name": "demo", "version": "1.0.0"}',
        "market/demo/skills/one/SKILL.md": skill("one"),
        ".agents/skills/two/SKILL.md": skill("two"),
        ".agents/skills/twice/SKILL.md": skill("twice"),
        ".codex/skills/twice/SKILL.md": skill("twice"),
    }

    def scenario(codex):
        def plugin(*words):
            done = codex.command("codex", "plugin", *words, "--json", check=False)
            return done.returncode or json.loads(done.stdout)

        codex.write(files)
        codex.plugins = True
        before = codex.config.read_text()
        seen = [plugin("marketplace", "add", codex.project / "market") for _ in range(2)]
        seen += [plugin("add", "demo@m"), plugin("add", "other@m")]
        seen.append([entry["pluginId"] for entry in plugin("list")["installed"]])
        seen.append(codex.config.read_text().removeprefix(before))
        run = codex.run(prompt="$demo:one $two $twice")
        seen += [
            plugin("remove", "demo@m"),
            *(plugin("marketplace", "remove", "m") for _ in range(2)),
        ]
        return seen, sorted(re.findall(r"Body of (\w+)", run.text))

    assert agree(scenario)[1] == ["one", "two"]


def test_the_version_and_models_are_real_ones(codex, tmp_path):
    with Codex(STUB, tmp_path / "stub") as stub:
        versions = [host.command("codex", "--version").stdout for host in (stub, codex)]
        catalogs = [host.command("codex", "debug", "models").stdout for host in (stub, codex)]
    assert versions[0] == versions[1]
    real = {model["slug"]: model for model in json.loads(catalogs[1])["models"]}
    for model in json.loads(catalogs[0])["models"]:
        assert set(model) <= set(real[model["slug"]])
        assert model.get("tool_mode") == real[model["slug"]].get("tool_mode")
