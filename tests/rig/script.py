"""Turns a scenario's steps into the model's answers, for the main thread and its subagents."""

import itertools
import json
from collections import deque

from .steps import Compaction, Subagent, call, say

DIRECT_MODEL = "gpt-5.5"
CODE_MODEL = "gpt-5.6-sol"
COMPACT_AT = 200_000
# Marks the calls that the rig makes for itself, which a scenario does not see among its outputs.
OWN_CALL = "rig_"

_numbers = itertools.count(1)


class Script:
    """The remaining steps of one thread."""

    def __init__(self, steps):
        self._steps = deque(steps)
        self._unstarted = deque()
        self._subagents = {}

    def answer_for_subagent(self, request):
        if request.thread_id not in self._subagents:
            steps = self._unstarted.popleft() if self._unstarted else ()
            self._subagents[request.thread_id] = Script(steps)
        return self._subagents[request.thread_id].answer(request)

    def answer(self, request):
        step = self._steps.popleft() if self._steps else say("done")
        while callable(step):
            step = step(request)
        if step is None:
            return self.answer(request)
        if isinstance(step, Subagent):
            self._unstarted.append(step.steps)
            self._steps.appendleft(_wait_for_subagent)
            return _spawn(step, request)
        if isinstance(step, Compaction):
            # Codex compacts in mid-turn only after a call, and an unknown tool fires no hooks.
            self._steps.appendleft(say(step.summary))
            return [_own(call("fill_context")), {"type": "usage", "tokens": COMPACT_AT + 1000}]
        return step


def _own(item):
    return {**item, "call_id": f"{OWN_CALL}{next(_numbers)}"}


def _spawn(step, request):
    arguments = {"message": step.task}
    if step.agent_type:
        arguments["agent_type"] = step.agent_type
    if request.body["model"] == DIRECT_MODEL:
        arguments |= {"fork_context": True} if step.fork else {}
        return _own(call("spawn_agent", arguments, "multi_agent_v1"))
    arguments |= {
        "task_name": f"task_{next(_numbers)}",
        "fork_turns": "all" if step.fork else "none",
    }
    return _own(call("spawn_agent", arguments, "collaboration"))


def _wait_for_subagent(request):
    arguments = {"timeout_ms": 600_000}
    results = [item for item in request.items if item["type"] == "function_call_output"]
    spawned = results[-1]["output"]
    assert spawned.startswith("{"), f"the subagent did not start: {spawned}"
    if request.body["model"] == DIRECT_MODEL:
        arguments["targets"] = [json.loads(spawned)["agent_id"]]
        return _own(call("wait_agent", arguments, "multi_agent_v1"))
    # This version of the tool waits for the next message, which may have come already.
    if any(item["type"] == "agent_message" for item in request.new_items):
        return None
    return _own(call("wait_agent", arguments, "collaboration"))
