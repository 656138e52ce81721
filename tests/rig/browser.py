"""Headless Chromium, driven through its DevTools pipe."""

import base64
import itertools
import json
import os
import queue
import shutil
import subprocess
import threading

from .processes import TIMEOUT, kill_group

NAMES = ("chromium", "chromium-browser", "google-chrome")
FLAGS = (
    "--headless",
    "--remote-debugging-pipe",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-first-run",
)
# Chromium reads commands from descriptor 3 and answers on descriptor 4.
ON_ITS_DESCRIPTORS = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'


def find_chromium():
    if os.name == "nt":
        return None
    return next(filter(None, map(shutil.which, NAMES)), None)


class Browser:
    def __init__(self, profile):
        argv = [find_chromium(), *FLAGS, f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            argv.append("--no-sandbox")  # Chromium does not start as root with it
        self._process = subprocess.Popen(
            ["sh", "-c", ON_ITS_DESCRIPTORS, "sh", *argv],
            env={"PATH": os.environ["PATH"], "HOME": str(profile)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self.events = []
        self._numbers = itertools.count(1)
        self._inbox = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._process.stdin.close()
        kill_group(self._process)

    def open(self, page, width=1280, height=800):
        """Load a Path or a URL, and return once its scripts have run."""
        return Page(self, page if isinstance(page, str) else page.as_uri(), width, height)

    def call(self, method, params, session=None):
        message = {"id": next(self._numbers), "method": method, "params": params}
        if session:
            message["sessionId"] = session
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while (reply := self.receive()).get("id") != message["id"]:
            pass
        assert "error" not in reply, f"{method}: {reply['error']}"
        return reply["result"]

    def receive(self):
        message = self._inbox.get(timeout=TIMEOUT)
        assert message, "Chromium exited"
        if "method" in message:
            self.events.append(message)
        return message

    def _read(self):
        pending = b""
        with self._process.stdout as pipe:
            while chunk := pipe.read1(1 << 20):
                *messages, pending = (pending + chunk).split(b"\0")
                for message in messages:
                    self._inbox.put(json.loads(message))
        self._inbox.put(None)


class Page:
    def __init__(self, browser, url, width, height):
        self._browser = browser
        self._url = url
        target = browser.call("Target.createTarget", {"url": "about:blank"})
        attached = browser.call("Target.attachToTarget", {**target, "flatten": True})
        self._session = attached["sessionId"]
        for domain in ("Log", "Network", "Page", "Runtime"):
            self.call(f"{domain}.enable")
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.call("Page.setLifecycleEventsEnabled", enabled=True)
        navigation = self.call("Page.navigate", url=url)
        assert "errorText" not in navigation, f"{url}: {navigation['errorText']}"
        while not self._has_loaded(navigation["loaderId"]):
            browser.receive()

    def call(self, method, **params):
        """Any DevTools command, such as `Input.dispatchMouseEvent`."""
        return self._browser.call(method, params, self._session)

    def evaluate(self, javascript):
        """The value of an expression, awaited if it is a promise."""
        reply = self.call(
            "Runtime.evaluate", expression=javascript, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, reply["result"].get("description")
        return reply["result"].get("value")

    def click(self, selector):
        element = f"document.querySelector({json.dumps(selector)})"
        self.evaluate(f"{element}.dispatchEvent(new MouseEvent('click', {{bubbles: true}}))")

    def type(self, selector, text):
        self.evaluate(f"document.querySelector({json.dumps(selector)}).focus()")
        self.call("Input.insertText", text=text)

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    @property
    def text(self):
        """The text that a reader sees."""
        return self.evaluate("document.body.innerText")

    @property
    def errors(self):
        """Uncaught exceptions, failed loads and breaches of the content security policy."""
        thrown = [event["exceptionDetails"] for event in self._events("Runtime.exceptionThrown")]
        logged = [event["entry"] for event in self._events("Log.entryAdded")]
        return [
            *(error.get("exception", {}).get("description", error["text"]) for error in thrown),
            *(entry["text"] for entry in logged if entry["level"] == "error"),
        ]

    @property
    def requests(self):
        """Every URL that the page asked for, other than its own and `data:` ones."""
        urls = [event["request"]["url"] for event in self._events("Network.requestWillBeSent")]
        return [url for url in urls if not url.startswith(("data:", self._url.split("#")[0]))]

    def _has_loaded(self, loader):
        events = self._events("Page.lifecycleEvent")
        return any(event["name"] == "load" and event["loaderId"] == loader for event in events)

    def _events(self, method):
        ours = [event for event in self._browser.events if event.get("sessionId") == self._session]
        return [event["params"] for event in ours if event["method"] == method]
