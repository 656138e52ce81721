import os
import sys
import time

from .__main__ import INTEGRATION, SETTINGS
from ._hookline.core import jobs, processes
from ._hookline.core.errors import HooklineError
from ._hookline.core.mcp.tools import Tool
from ._hookline.core.replies import Context, Deny


def on_start(event):
    return Context(SETTINGS.load().text("greeting"))


def on_prompt(event):
    match event.prompt.partition(" "):
        case "echo", _, text:
            return Context(text)
        case "once", _, text if event.marks.first(text):
            return Context(text)
        case "job", _, path:
            jobs.start(INTEGRATION, "wait", path)
        case "deny", _, _:
            return Deny("not a reply to a prompt")
    return None


def before_tool(event):
    if "forbidden" in (event.patch or ""):
        return Deny("no such patch")
    match (event.command or "").partition(" "):
        case "forbidden", _, text:
            print("a stray line")
            os.system("echo from a child")
            return Deny(f"no {text}")
        case "true", _, path:
            with open(path, "a") as file:
                file.write("checked\n")
        case "crash", _, text:
            raise RuntimeError(text)
        case "die", _, _:
            os._exit(137)
        case "exit", _, _:
            sys.exit(2)
    return None


def after_tool(event):
    if "where" not in (event.command or ""):
        return None
    return Context(f"project={event.project.root} subagent={event.in_subagent}")


def count_call(event):
    return Context("counted")


def on_end(event):
    return None


def wait_for_file(path):
    """Stands for a backend that does not answer until the test lets it."""
    deadline = time.monotonic() + 120
    while not os.path.exists(path) and time.monotonic() < deadline:
        time.sleep(0.02)
    with open(f"{path}.done", "w"):
        pass


def divide(call):
    if call.arguments["a"] == 13:
        raise HooklineError("Not that number.")
    return str(call.arguments["a"] // call.arguments["b"])


def hang(call):
    script = 'echo $$ >"$0.tmp"; mv "$0.tmp" "$0"; exec sleep 120'
    command = ["sh", "-c", script, call.arguments["pid_file"]]
    return processes.run(command, timeout=120, cancelled=call.cancelled).stdout


TOOLS = [
    Tool(
        "divide",
        "Divides.",
        divide,
        parameters={
            "a": {"type": "integer", "maximum": 99},
            "b": {"type": "integer", "default": 1},
        },
        required=["a"],
        read_only=True,
    ),
    Tool("hang", "Runs a child.", hang, parameters={"pid_file": {"type": "string"}}),
]
