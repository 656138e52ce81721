"""The reviewer's credentials, against a token endpoint on loopback."""

import base64
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from rig import mcp, shell

PROVIDER = """
[model_providers.second]
name = "second"
base_url = "{url}"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""


def jwt(**claims):
    claims["https://api.openai.com/auth"] = {"chatgpt_account_id": "a", "chatgpt_plan_type": "pro"}
    body = base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")
    return f"eyJhbGciOiJub25lIn0.{body}.c2ln"


def tokens(generation, lifetime):
    access = jwt(exp=int(time.time()) + lifetime, generation=generation)
    return {"id_token": jwt(), "access_token": access, "refresh_token": f"refresh-{generation}"}


class TokenHandler(BaseHTTPRequestHandler):
    """Takes each refresh token once, as the real endpoint does."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        server = self.server
        valid = f"refresh-{server.generation}" in body
        server.generation += valid
        server.refused += not valid
        reply = json.dumps(tokens(server.generation, 3600) if valid else {}).encode()
        self.send_response(200 if valid else 401)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *args):
        pass


@pytest.fixture
def token_endpoint(codex):
    with HTTPServer(("127.0.0.1", 0), TokenHandler) as server:
        server.generation = server.refused = 0
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        codex.env["CODEX_REFRESH_TOKEN_URL_OVERRIDE"] = f"http://127.0.0.1:{server.server_port}/"
        yield server
        server.shutdown()


@pytest.mark.real_codex
def test_a_token_refresh_in_the_reviewer_keeps_the_user_logged_in(codex, token_endpoint, configure):
    login = codex.codex_home / "auth.json"

    def log_in_long_ago(_):
        expired = {**tokens(0, -3600), "account_id": "a"}
        stored = {"auth_mode": "chatgpt", "tokens": expired, "last_refresh": "2020-01-01T00:00:00Z"}
        login.write_text(json.dumps(stored))

    codex.add_config(PROVIDER.format(url=codex.model.url) + "requires_openai_auth = true")
    codex.config.write_text(
        f'chatgpt_base_url = "{codex.model.origin}"\n{codex.config.read_text()}'
    )
    configure(modelKey="second/gpt-5.5")
    ask = mcp("advisor", "advisor")

    run = codex.run(log_in_long_ago, ask, shell("true"), ask)

    saved = json.loads(login.read_text())["tokens"]
    assert (saved["refresh_token"], token_endpoint.refused) == ("refresh-1", 0)
    signed = [review.headers["authorization"] for review in codex.model.outside_requests]
    assert signed == [f"Bearer {saved['access_token']}"] * 2
    assert "Handle the empty list" in run.outputs[-1]


@pytest.mark.real_codex
def test_choosing_a_provider_passes_its_variables_on(codex, configure):
    variables = 'env_key = "SECOND_KEY"\nenv_http_headers = { "X-Team" = "SECOND_TEAM" }'
    codex.add_config(PROVIDER.format(url=codex.model.url) + variables)
    codex.env |= {"SECOND_KEY": "second-credential", "SECOND_TEAM": "blue"}

    codex.command("advisor-config", "set", "second/gpt-5.5", "high")
    codex.run(mcp("advisor", "advisor"))

    [review] = codex.model.outside_requests
    assert review.headers["authorization"] == "Bearer second-credential"
    assert review.headers["x-team"] == "blue"
    assert review.body["reasoning"]["effort"] == "high"
