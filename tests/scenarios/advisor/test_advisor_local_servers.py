"""Local servers, played by a stub with the replies of Ollama 0.24.0 and llama.cpp b9222."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from rig import http_error, mcp, say, shell

pytestmark = pytest.mark.real_codex  # The stub Codex reports no token counts.

ASK = mcp("advisor", "advisor")
REVIEW = "Verdict: correction\n1. Handle the empty list."
# What SmolLM2-135M-Instruct answered through Ollama, which had kept 2,048 of 5,299 tokens.
NONSENSE = "I wrote the following Python code to convert a JSON file into an XML structure"
LONG_OUTPUT = "for n in $(seq 600); do echo this is one more line of output; done"


class Ollama(BaseHTTPRequestHandler):
    def do_GET(self):
        model = {"id": "smol:latest", "object": "model", "owned_by": "library"}
        self.reply(200, {"object": "list", "data": [model]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])) or "{}")
        if self.path == "/api/show":
            self.reply(200, {"capabilities": ["completion"]})
        elif self.path != "/v1/responses":
            self.reply(404, "404 page not found")
        elif not body:
            self.refuse(400, "EOF")
        elif body["model"] != "smol":
            self.refuse(404, f"model '{body['model']}' not found")
        elif (body.get("reasoning") or {}).get("effort") == "high":
            self.refuse(400, '"smol" does not support thinking')
        else:
            self.answer(body)

    def answer(self, body):
        texts = [part["text"] for item in body["input"] for part in item.get("content", [])]
        tokens = len("".join([body.get("instructions", ""), *texts])) // 4
        context = self.server.context or tokens
        self.server.was_cut.append(tokens > context)
        usage = {"input_tokens": min(tokens, context), "output_tokens": 60, "total_tokens": 0}
        # With a verdict, nothing but the count gives the nonsense away.
        text = f"Verdict: plan\n1. {NONSENSE}" if tokens > context else REVIEW
        events = [
            {"type": "response.created", "response": {"id": "resp_1"}},
            {"type": "response.output_item.done", "item": say(text)},
            {"type": "response.completed", "response": {"id": "resp_1", "usage": usage}},
        ]
        self.reply(200, "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events))

    def refuse(self, status, message):
        self.reply(status, {"error": {"message": message, "param": None, "code": None}})

    def reply(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def ollama(codex, configure):
    with ThreadingHTTPServer(("127.0.0.1", 0), Ollama) as server:
        server.context, server.was_cut = 0, []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        for name, path in (("local", "v1"), ("chat-only", "old/v1")):
            codex.add_config(
                f'[model_providers.{name}]\nname = "{name}"\n'
                f'base_url = "http://127.0.0.1:{server.server_port}/{path}"\n'
                "request_max_retries = 0\nstream_max_retries = 0"
            )
        codex.env["NO_PROXY"] = "127.0.0.1"
        configure(modelKey="local/smol")
        yield server
        server.shutdown()


def test_a_cut_prompt_is_fitted_and_sent_again_and_the_context_remembered(codex, ollama):
    ollama.context = 1024
    run = codex.run(shell(LONG_OUTPUT), ASK, shell("true"), ASK)
    assert ollama.was_cut == [True, False, False]
    assert NONSENSE not in run.text
    assert REVIEW in run.outputs[1]
    assert "% of the session was left out" in run.outputs[1]


def test_a_prompt_that_lost_only_a_little_is_noticed_too(codex, ollama):
    ollama.context = 4096
    codex.write({"a.txt": "some_long_identifier = another_long_identifier\n" * 350})
    result = codex.command("codex-advisor", "review", "--uncommitted", check=False)
    assert ollama.was_cut == [True, True, False]
    assert REVIEW in result.stdout


def test_a_context_too_small_for_any_review_is_a_failure(codex, ollama):
    ollama.context = 256
    run = codex.run(shell(LONG_OUTPUT), ASK)
    assert "[prompt_cut]" in run.outputs[1]
    assert NONSENSE not in run.text


def test_the_overflow_error_of_llama_cpp_brings_a_shorter_try(codex, configure):
    def llama(request):
        if (tokens := len(request.text) // 3) > 2048:
            message = f"request ({tokens} tokens) exceeds the available context size (2048 tokens)"
            return http_error(400, f"{message}, try increasing it")
        return say(REVIEW)

    codex.model.outsider = llama
    run = codex.run(shell(LONG_OUTPUT), ASK, prompt="Fix the sorting")
    _, second = codex.model.outside_requests
    assert "Fix the sorting" in second.text
    assert REVIEW in run.outputs[1]


def test_an_answer_without_a_verdict_is_a_failure_and_the_fallback_is_tried(codex, configure):
    codex.model.outsider = lambda request: say(REVIEW if request.body["model"] == "b" else NONSENSE)
    configure(modelKey="a")
    run = codex.run(ASK, lambda _: configure(modelKey="a", fallbackModels=["b"]), ASK)
    assert "[no_verdict]" in run.outputs[0]
    assert "Skipped a: no_verdict." in run.outputs[1]
    assert NONSENSE not in run.text
    log = json.loads(codex.command("codex-advisor", "usage", "--json").stdout)
    assert [entry["outcome"] for entry in log] == ["no_verdict", "no_verdict", "ok"]


@pytest.mark.parametrize(
    ("choice", "warning", "failure"),
    [
        ("local/smoll", "has no model smoll. Of those that it has: smol", "has no such model"),
        ("local/smol high", "smol supports no effort", "does not take that effort"),
        ("chat-only/smol", "has no Responses API", "has no Responses API"),
    ],
)
def test_set_doctor_and_a_review_name_the_cause(codex, ollama, choice, warning, failure):
    assert warning in codex.command("advisor-config", "set", *choice.split()).stdout
    doctor = codex.command("codex-advisor", "doctor", check=False)
    assert (warning in " ".join(doctor.stdout.split()), doctor.returncode) == (True, 1)
    assert failure in codex.command("codex-advisor", "ping", check=False).stdout


def test_set_checks_a_model_and_its_effort_against_the_catalog(codex, ollama):
    def output(*choice):
        return codex.command("advisor-config", "set", *choice).stdout

    assert "Did you mean gpt-6-astra?" in output("gpt-6-astar")
    assert "It takes low, medium, high, xhigh." in output("gpt-5.5", "ultra")
    assert "catalog has no model o3" in output("openai/o3")
    assert "Warning" not in output("gpt-5.5", "high") + output("gpt-5.4") + output("local/smol")
    assert ollama.was_cut == []
