"""The handlers of npm's @agentmemory/agentmemory, run by Node on a stand-in for their engine."""

import http.client
import json
import os
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlencode

from .agentmemory import AgentmemoryFront
from .server import Reply

_HERE = Path(__file__).parent


class PublishedAgentmemory(AgentmemoryFront):
    """Requests pass through the stub's front, so that they are kept and can be failed."""

    version = "0.9.29"

    def __init__(self, node_modules, folder, *, secret="", cap=500):
        self.secret = secret
        folder.mkdir(parents=True, exist_ok=True)
        env = {
            **{name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ},
            "HOME": str(folder),
            "USERPROFILE": str(folder),
            "AGENTMEMORY_SECRET": secret,
            "MAX_OBS_PER_SESSION": str(cap),
            "III_REST_PORT": "-2",  # Its viewer takes this port plus two, which is any free one.
        }
        worker = node_modules / "@agentmemory/agentmemory/dist/index.mjs"
        argv = [shutil.which("node"), "--import", (_HERE / "iii-loader.mjs").as_uri(), worker]
        with (folder / "log").open("wb") as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            self._node = subprocess.Popen(argv, cwd=folder, env=env, **pipes)
        line = self._node.stdout.readline()
        assert line, (folder / "log").read_text()
        self._node_port = int(line)
        super().__init__()

    def answer(self, request):
        names = ("authorization", "content-type")
        headers = {name: request.headers[name] for name in names if name in request.headers}
        target = f"{request.path}?{urlencode(request.query)}"
        connection = http.client.HTTPConnection("127.0.0.1", self._node_port)
        try:
            connection.request(request.method, target, request.raw, headers)
            response = connection.getresponse()
            return Reply(response.status, json.load(response))
        finally:
            connection.close()

    def close(self):
        super().close()
        with self.lock, self._node:
            self._node.kill()
