"""`codex app-server`: the config, the hooks and their approval, and turns."""

import contextlib
import json
import sys

from . import VERSION, instructions, registry
from .config import Config


def serve(overrides):
    with contextlib.ExitStack() as cleanup:
        server = AppServer(overrides, cleanup)
        for message in map(json.loads, sys.stdin):
            if "id" in message:
                server.answer(message["id"], message["method"], message.get("params", {}))


class AppServer:
    def __init__(self, overrides, cleanup):
        self._overrides = overrides
        self._cleanup = cleanup
        self._threads = {}

    def answer(self, number, method, params):
        methods = {
            "initialize": lambda params: {"userAgent": f"stub/{VERSION}"},
            "hooks/list": self._list_hooks,
            "skills/list": self._list_skills,
            "config/read": lambda params: Config(self._overrides, params.get("cwd")).describe(),
            "configRequirements/read": lambda params: {"requirements": None},
            "config/batchWrite": self._write_config,
            "thread/start": self._start_thread,
            "turn/start": lambda params: {"turn": {}},
        }
        if method not in methods:
            _send(id=number, error={"code": -32600, "message": f"the stub lacks {method}"})
            return
        _send(id=number, result=methods[method](params))
        if method == "turn/start":
            self._threads[params["threadId"]].turn(params["input"][0]["text"])
            _send(method="turn/completed", params={"threadId": params["threadId"]})

    def _list_hooks(self, params):
        data = []
        for cwd in params.get("cwds") or [None]:
            config = Config(self._overrides, cwd)
            hooks, warnings = registry.discover(config)
            listed = [hook.describe(config) for hook in hooks]
            data.append(
                {"cwd": str(config.cwd), "hooks": listed, "warnings": warnings, "errors": []}
            )
        return {"data": data}

    def _list_skills(self, params):
        [cwd] = params["cwds"]
        found = instructions.skills(Config(self._overrides, cwd))
        skills = [{"name": name, "path": str(path), "enabled": True} for name, path in found]
        return {"data": [{"cwd": cwd, "skills": skills, "errors": []}]}

    def _write_config(self, params):
        config = Config(self._overrides)
        for edit in params["edits"]:
            for key, table in edit["value"].items():
                keys = [*edit["keyPath"].split("."), key]
                config.set_table(keys, config.get(*keys, default={}) | table)
        return {"status": "ok"}

    def _start_thread(self, params):
        from .thread import Thread

        thread = self._cleanup.enter_context(Thread(Config(self._overrides)))
        thread.on_hook = lambda hook, reply: _report_hook(hook.describe(thread.config), reply)
        self._threads[thread.id] = thread
        return {"thread": {"id": thread.id, "path": str(thread.rollout.path)}}


def _report_hook(listed, reply):
    texts = {
        "warning": reply.warning,
        "context": reply.context,
        "feedback": reply.block,
        "error": reply.failure,
    }
    run = {key: listed[key] for key in ("eventName", "handlerType", "sourcePath", "source")}
    entries = [{"kind": kind, "text": text} for kind, text in texts.items() if text]
    run |= {"status": reply.status, "entries": entries}
    _send(method="hook/completed", params={"run": run})


def _send(**message):
    print(json.dumps(message), flush=True)
