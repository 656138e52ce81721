"""The advisor, through real Codex, against a real llama.cpp server and a small real model."""

import contextlib
import json
import socket
import subprocess
from http.client import HTTPConnection

import pytest

import rig
from rig import gguf_model, mcp, shell, wait_for

pytestmark = [pytest.mark.needs("llama-server"), pytest.mark.hosts(rig.NEWEST), pytest.mark.slow]

CONTEXT = 2048
# A model this small keeps to the format only under a grammar. The words are still its own.
WITH_VERDICT = r'root ::= "Verdict: " ("plan" | "correction" | "stop") "\n1. " [A-Za-z ,]+ "."'
ASK = mcp("advisor", "advisor", {"mode": "plan"})


@contextlib.contextmanager
def reviewer(codex, *options):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["llama-server", "--model", gguf_model.path(), "--alias", "smol", *options]
    command += f"--host 127.0.0.1 --port {port} --ctx-size {CONTEXT} --parallel 1".split()
    command += ["--threads", "1", "--n-predict", "24", "--temp", "0", "--no-warmup"]
    with (
        (codex.home / "llama.log").open("wb") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as server,
    ):
        try:
            wait_for(lambda: server.poll() is not None or is_ready(port), timeout=120)
            assert server.poll() is None, (codex.home / "llama.log").read_text()
            url = f"http://127.0.0.1:{port}/v1"
            codex.add_config(f'[model_providers.llama]\nname = "llama.cpp"\nbase_url = "{url}"')
            codex.env["NO_PROXY"] = "127.0.0.1"
            codex.install("advisor")
            assert "Warning" not in codex.command("advisor-config", "set", "llama/smol").stdout
            yield
        finally:
            server.kill()


def is_ready(port):
    with (
        contextlib.suppress(OSError),
        contextlib.closing(HTTPConnection("127.0.0.1", port)) as http,
    ):
        http.request("GET", "/health")
        with http.getresponse() as response:
            return response.status == 200
    return False


def attempts(codex):
    return json.loads(codex.command("codex-advisor", "usage", "--json").stdout)


def test_a_short_session_and_one_past_the_context(codex):
    with reviewer(codex, "--grammar", WITH_VERDICT):
        short = codex.run(ASK, prompt="Rename the function.")
        long = codex.run(shell("seq 3000"), ASK, prompt="Count the lines.")

    whole, *overflows, fitted = attempts(codex)
    assert "\nVerdict: " in short.outputs[0]
    assert "left out" not in short.outputs[0]
    assert "\nVerdict: " in long.outputs[1]
    assert "% of the session was left out" in long.outputs[1]
    assert {attempt["outcome"] for attempt in overflows} == {"context_overflow"}
    assert all(200 < attempt["input_tokens"] < CONTEXT for attempt in (whole, fitted))


def test_an_answer_with_no_verdict(codex):
    with reviewer(codex):
        run = codex.run(ASK, prompt="Rename the function.")

    [attempt] = attempts(codex)
    assert (attempt["outcome"], attempt["output_tokens"] > 0) == ("no_verdict", True)
    assert "[no_verdict]" in run.outputs[0]
    assert "Follow them" not in run.outputs[0]
