"""The `codex` subcommands that Hookline and its tests call."""

import argparse
import json
import os
import sys

from . import DIRECT_MODEL, VERSION, CodexError, plugins
from .config import Config

MAX_PROMPT = 1_048_576
MODELS = ("gpt-6.3-astra", "gpt-6.2-sol", "gpt-5.6-sol", DIRECT_MODEL)
SWITCHES = (
    "--bundled",
    "--dangerously-bypass-hook-trust",
    "--ephemeral",
    "--ignore-rules",
    "--json",
    "--skip-git-repo-check",
)


def main():
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", newline="\n")
    options = _parser().parse_intermixed_args()
    if options.cd:
        os.chdir(options.cd)
    try:
        return COMMANDS[options.command](options, Config(options.config)) or 0
    except CodexError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1


def _parser():
    parser = argparse.ArgumentParser("codex", allow_abbrev=False)
    parser.add_argument("-V", "--version", action="version", version=f"codex-cli {VERSION}")
    parser.add_argument("-c", "--config", action="append", default=[])
    parser.add_argument("-C", "--cd")
    parser.add_argument("-m", "--model")
    parser.add_argument("-s", "--sandbox")
    parser.add_argument("--color")
    for switch in SWITCHES:
        parser.add_argument(switch, action="store_true")
    parser.add_argument("command", choices=COMMANDS)
    parser.add_argument("words", nargs="*")
    return parser


def _exec(options, config):
    from .thread import ModelError, Thread

    resumed = options.words[1] if options.words[:1] == ["resume"] else None
    prompt = options.words[-1] if options.words else "-"
    if prompt == "-":
        prompt = sys.stdin.read()
    if len(prompt) > MAX_PROMPT:
        raise CodexError("turn/start failed: input_too_large")
    if options.model:
        config.values["model"] = options.model
    config.bypass_trust = options.dangerously_bypass_hook_trust
    config.ephemeral = options.ephemeral

    def report(kind, **fields):
        if options.json:
            print(json.dumps({"type": kind, **fields}), flush=True)

    with Thread(config, resumed=resumed) as thread:
        report("thread.started", thread_id=thread.id)
        report("turn.started")
        try:
            answer = thread.turn(prompt)
        except ModelError as error:
            report("error", message=str(error))
            report("turn.failed", error={"message": str(error)})
            return 1
        if answer and not options.json:
            print(answer)
        elif answer:
            report("item.completed", item={"id": "item_0", "type": "agent_message", "text": answer})
        usage = dict.fromkeys(["input_tokens", "cached_input_tokens", "output_tokens"], 0)
        report("turn.completed", usage=usage)
    return 0


def _app_server(options, config):
    from .app_server import serve

    serve(options.config)


def _debug(options, config):
    if options.words != ["models"]:
        raise CodexError("the stub knows only `debug models`")
    levels = [
        {"effort": level, "description": level} for level in ("low", "medium", "high", "xhigh")
    ]
    models = [
        {
            "slug": slug,
            "display_name": slug,
            "description": slug,
            "default_reasoning_level": "medium",
            "supported_reasoning_levels": levels,
            "visibility": "list",
            "supported_in_api": True,
            "priority": priority,
            "context_window": 272_000,
            "effective_context_window_percent": 95,
            "apply_patch_tool_type": "freeform",
            "experimental_supported_tools": [],
            "supports_search_tool": True,
            **({} if slug == DIRECT_MODEL else {"tool_mode": "code_mode_only"}),
        }
        for priority, slug in enumerate(MODELS, 1)
    ]
    print(json.dumps({"models": models}))


def _mcp(options, config):
    if options.words[:1] != ["get"]:
        raise CodexError("the stub knows only `mcp get`")
    name = options.words[1]
    if (table := config.get("mcp_servers", name)) is None:
        raise CodexError(f"No MCP server named '{name}' found.")
    server = {
        "name": name,
        "enabled": table.get("enabled", True),
        "disabled_reason": None,
        "transport": {"type": "stdio", "command": table["command"], "args": table.get("args", [])},
        "enabled_tools": table.get("enabled_tools"),
        "disabled_tools": table.get("disabled_tools"),
    }
    print(json.dumps(server, indent=2))


def _plugin(options, config):
    print(json.dumps(plugins.run(config, options.words), indent=2))


COMMANDS = {
    "exec": _exec,
    "app-server": _app_server,
    "debug": _debug,
    "mcp": _mcp,
    "plugin": _plugin,
}
