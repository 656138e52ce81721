"""Which hooks are configured, and which of them the user has approved."""

import hashlib
import json
import re

from .config import read_toml

EVENTS = (
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PreCompact",
    "PostCompact",
    "SessionStart",
    "SessionEnd",
    "UserPromptSubmit",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "Interrupt",
)
WITHOUT_MATCHER = ("UserPromptSubmit", "Stop", "Interrupt")
SHORT_EVENTS = ("SessionEnd", "Interrupt")
REQUIRED = {"command": {"command"}, "mcp_tool": {"server", "tool"}, "prompt": set(), "agent": set()}


class Hook:
    def __init__(self, event, matcher, handler, source, path, position):
        self.event = event
        self.matcher = None if event in WITHOUT_MATCHER else matcher
        self.handler = handler
        self.source = source
        self.path = path
        self.key = f"{path}:{_snake_case(event)}:{position}"
        is_short = event in SHORT_EVENTS
        self.timeout = handler.get("timeout", 1 if is_short else 600)
        if is_short:
            self.timeout = min(self.timeout, 3)

    def matches(self, names):
        if self.matcher in (None, "", "*"):
            return True
        if re.fullmatch(r"[\w|]+", self.matcher):
            return not set(names).isdisjoint(self.matcher.split("|"))
        return any(re.search(self.matcher, name) for name in names)

    def describe(self, config):
        """This hook as `hooks/list` shows it."""
        state = config.get("hooks", "state", self.key, default={})
        trust = {None: "untrusted", self._hash(): "trusted"}
        is_command = self.handler["type"] == "command"
        return {
            "key": self.key,
            "eventName": self.event[0].lower() + self.event[1:],
            "handlerType": "command" if is_command else "mcpTool",
            **{key: value for key, value in self._target().items() if key != "input"},
            "matcher": self.matcher,
            "timeoutSec": self.timeout,
            "statusMessage": self.handler.get("statusMessage"),
            "additionalContextLimit": self.handler.get("additionalContextLimit"),
            "sourcePath": str(self.path),
            "source": self.source,
            "pluginId": None,
            "enabled": state.get("enabled", True),
            "isManaged": False,
            "currentHash": self._hash(),
            "trustStatus": trust.get(state.get("trusted_hash"), "modified"),
        }

    def _target(self):
        handler = self.handler
        if handler["type"] == "command":
            return {"command": handler["command"], "async": handler.get("async", False)}
        return {
            "server": handler["server"],
            "tool": handler["tool"],
            "input": handler.get("input", {}),
        }

    def _hash(self):
        handler = {"type": self.handler["type"], "timeout": self.timeout, **self._target()}
        for key in ("statusMessage", "onFailure", "additionalContextLimit"):
            if key in self.handler:
                handler[key] = self.handler[key]
        identity = {"event_name": _snake_case(self.event), "hooks": [handler]}
        if self.matcher is not None:
            identity["matcher"] = self.matcher
        text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def discover(config):
    """Every configured hook, and Codex's warnings about the files."""
    hooks, warnings = [], []
    if not config.get("features", "hooks", default=True):
        return hooks, warnings
    for source, folder in config.layers.items():
        for path in (folder / "hooks.json", folder / "config.toml"):
            try:
                hooks += list(_hooks_in(path, source, warnings))
            except (ValueError, TypeError, AttributeError) as error:
                warnings.append(f"failed to parse hooks config {path}: {error}")
    return hooks, warnings


def runnable(config):
    states = [(hook, hook.describe(config)) for hook in discover(config)[0]]
    return [
        hook
        for hook, state in states
        if state["enabled"] and (config.bypass_trust or state["trustStatus"] == "trusted")
    ]


def _hooks_in(path, source, warnings):
    events = _read_events(path)
    for event in EVENTS:
        for i, group in enumerate(events.get(event, [])):
            for j, handler in enumerate(group.get("hooks", [])):
                if handler.get("type") not in REQUIRED or REQUIRED[handler["type"]] - set(handler):
                    raise ValueError(f"invalid handler {handler}")
                if _is_unsupported(event, handler):
                    warnings.append(f"skipping unsupported {event} hook in {path}")
                    continue
                if event in SHORT_EVENTS and handler.get("timeout", 0) > 3:
                    warnings.append(f"clamping {event} hook timeout to 3s in {path}")
                yield Hook(event, group.get("matcher"), handler, source, path, f"{i}:{j}")


def _read_events(path):
    if path.suffix == ".toml":
        return read_toml(path).get("hooks", {})
    document = json.loads(path.read_text("utf-8")) if path.exists() else {}
    if unknown := set(document) - {"hooks", "description"}:
        raise ValueError(f"unknown field `{unknown.pop()}`")
    return document.get("hooks", {})


def _is_unsupported(event, handler):
    if event == "SessionEnd":
        return handler["type"] != "command" or handler.get("onFailure") == "block"
    return handler["type"] in ("prompt", "agent")


def _snake_case(name):
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()
