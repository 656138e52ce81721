"""Asking one model once, through `codex exec`."""

from __future__ import annotations

import copy
import json
import re
import uuid
from dataclasses import dataclass, field

import tomlkit

from .._hookline.core.redaction import MASK, redact
from .._hookline.core.rollout.fields import string, table
from .._hookline.core.rollout.lines import parse
from .._hookline.core.text import one_line
from ..cache import Cached
from ..config import Choice
from ..failures import Code, Failure
from . import catalog, isolation
from .context import Overflow
from .provider import Credentials, Provider, UserCodex, find_credentials, provider_keys
from .scratch import Deadline, Finished, Scratch

_FLAGS = ("--ephemeral", "--sandbox", "read-only", "--ignore-rules", "--skip-git-repo-check")
_ERROR_CHARS = 300
# Anything else, including a kind that a later Codex adds, is taken for a tool.
_HARMLESS_ITEMS = ("agent_message", "reasoning", "error")
# The user may restart a local server with another context.
_CONTEXT_MAX_AGE = 3600
_NO_SUCH_MODEL = re.compile(
    r"(?i)model.{0,80}(not.found|not exist|unknown)|(no such|unknown) model"
)
_BAD_EFFORT = re.compile(r"(?i)support thinking|reasoning.effort|effort.{0,60}(support|valid)")
_NO_SUCH_PATH = re.compile(r"status (404|405|501)\b")
NO_RESPONSES_API = (
    "The server has no Responses API (/v1/responses), which is all that Codex speaks. Check"
    " base_url, upgrade the server, or put a gateway that has that API in front of it."
)


@dataclass(frozen=True)
class Answer:
    text: str
    usage: dict[str, int]

    @property
    def prompt_tokens(self) -> int:
        """Zero if the server did not say. Some gateways leave cached tokens out of the count."""
        counted, cached = (
            self.usage.get(key, 0) for key in ("input_tokens", "cached_input_tokens")
        )
        return counted + cached if 0 < counted < cached else counted


class Reviewer:
    """A model that can be asked. Making one checks the provider, its credentials and Codex."""

    def __init__(
        self,
        choice: Choice,
        codex: str | None,
        user: UserCodex | None = None,
        *,
        needs_credentials: bool = True,
    ) -> None:
        self.choice = choice
        self._user = user or UserCodex()
        self.provider, self.model = self._user.resolve(choice.key)
        try:
            self.credentials = find_credentials(self._user, self.provider)
        except Failure:
            if needs_credentials:
                raise
            self.credentials = Credentials({})
        self._codex = isolation.find_codex(codex)
        self._bundled: list[catalog.Model] | None = None
        self._learned_context = Cached("contexts", self.provider, self.base_url, self.model)

    @property
    def base_url(self) -> str:
        return self.provider.base_url(self.credentials.variables)

    def known_models(self, deadline: Deadline) -> list[catalog.Model]:
        """Codex's catalog for this user."""
        if self._bundled is None:
            with Scratch() as scratch:
                self._bundled = catalog.bundled_models(self._codex, scratch, deadline)
        return catalog.known_models(self.model, self._user, self._bundled)

    def context_tokens(self, deadline: Deadline) -> int:
        """The size of the model's context, or zero if nothing tells."""
        stated = self.choice.context_tokens or self._user.context_of(self.provider, self.model)
        stated = stated or catalog.context_of(self.model, self.known_models(deadline))
        learned = int(self._learned_context.load(_CONTEXT_MAX_AGE) or 0)
        return min(filter(None, [stated, learned]), default=0)

    def remember_context(self, tokens: int) -> None:
        if tokens:
            self._learned_context.save(str(tokens))

    def forget_context(self) -> None:
        self._learned_context.remove()

    def redirected(self, base_url: str) -> Reviewer:
        """The same model behind another address, which gets none of the credentials."""
        other = copy.copy(self)
        other.provider = Provider("stand-in", {"name": "stand-in", "base_url": base_url})
        other.credentials = Credentials({"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"})
        return other

    def ask(self, instructions: str, prompt: str, deadline: Deadline, thread: str = "") -> Answer:
        """The answer's text is empty when the model said nothing. `thread` is under review."""
        models = catalog.without_tools(self.model, self.known_models(deadline))
        with Scratch() as scratch:
            self._write_config(scratch, instructions, models)
            environment = {**isolation.environment(scratch), **self.credentials.variables}
            command = [self._codex, "exec", *_FLAGS, "--json", "--model", self.model]

            def run(*arguments: str) -> Finished:
                argv = [*command, *arguments, "-"]
                return scratch.run(argv, environment, deadline, prompt, watch=read_events)

            finished = run("resume", _empty_thread(scratch, thread)) if thread else run()
            if thread and not finished.stdout:  # This Codex cannot open the empty thread.
                finished = run()
        events = read_events(finished.stdout)
        if finished.exit_code or events.failed or (events.error and not events.completed):
            raise self._failure(events.error or _stderr_tail(finished))
        return Answer(redact(events.answer), events.usage)

    def _write_config(
        self, scratch: Scratch, instructions: str, models: list[catalog.Model]
    ) -> None:
        catalog_file = scratch.codex_home / "catalog.json"
        catalog_file.write_text(json.dumps({"models": models}), encoding="utf-8")
        instructions_file = scratch.codex_home / "instructions.md"
        instructions_file.write_text(instructions, encoding="utf-8")

        config = isolation.codex_config(self._user, self.provider)
        config["model_catalog_json"] = str(catalog_file)
        config["model_instructions_file"] = str(instructions_file)
        if self.choice.effort:
            config["model_reasoning_effort"] = self.choice.effort
        (scratch.codex_home / "config.toml").write_text(tomlkit.dumps(config), encoding="utf-8")
        self.credentials.link_login(scratch.codex_home)

    def _failure(self, error: str) -> Failure:
        if overflow := Overflow.from_error(self.choice.key, error):
            return overflow
        for key in provider_keys(self._user):
            error = error.replace(key, MASK)  # Providers quote the key that they refuse.
        cause = one_line(redact(error), _ERROR_CHARS).rstrip(".")
        return Failure(Code.PROVIDER_ERROR, f"{self.choice.key} failed: {cause}. {_fix_for(error)}")


def _fix_for(error: str) -> str:
    if _NO_SUCH_MODEL.search(error):
        return "The provider has no such model; `codex-advisor doctor` names those that it has."
    if _BAD_EFFORT.search(error):
        return "The model does not take that effort. Run `advisor-config set MODEL` without one."
    if _NO_SUCH_PATH.search(error):
        return NO_RESPONSES_API
    return "Check the provider's status, or add fallbackModels to advisor.json."


def _empty_thread(scratch: Scratch, reviewed: str) -> str:
    """Write a thread with no history, whose id is the same at every review of `reviewed`.

    Codex sends a thread's id as `prompt_cache_key`, and has no setting for either.
    """
    thread, time = str(uuid.uuid5(uuid.NAMESPACE_OID, reviewed)), "2026-01-01T00:00:00.000Z"
    header = {"id": thread, "timestamp": time, "cwd": str(scratch.workspace), "source": "exec"}
    header |= {"originator": "codex_exec", "cli_version": "0.0.0"}
    path = scratch.codex_home / f"sessions/2026/01/01/rollout-2026-01-01T00-00-00-{thread}.jsonl"
    path.parent.mkdir(parents=True)
    line = {"timestamp": time, "type": "session_meta", "payload": header}
    path.write_text(json.dumps(line) + "\n", encoding="utf-8")
    return thread


def _stderr_tail(finished: Finished) -> str:
    lines = finished.stderr.decode("utf-8", "replace").strip().splitlines()
    return " ".join(lines[-3:]) or f"Codex exited with code {finished.exit_code}"


@dataclass
class Events:
    answer: str = ""
    error: str = ""
    failed: bool = False
    completed: bool = False
    usage: dict[str, int] = field(default_factory=dict)


def read_events(stdout: bytes) -> Events:
    """Raises a Failure as soon as the output shows a tool at work."""
    events = Events()
    for event in map(parse, stdout.splitlines()):
        item = table(event.get("item"))
        if item and item.get("type") not in _HARMLESS_ITEMS:
            raise Failure(
                Code.TOOL_USE,
                f"The reviewer used a tool ({string(item.get('type'))}), so its answer was thrown"
                " away. Check for tools in Codex's system-wide config, or choose another model.",
            )
        match event.get("type"):
            case "item.completed" if item.get("type") == "agent_message":
                events.answer = string(item.get("text")).strip() or events.answer
            case "error":
                events.error = string(event.get("message"))
            case "turn.failed":
                events.failed = True
                events.error = string(table(event.get("error")).get("message")) or events.error
            case "turn.completed":
                events.completed = True
                usage = table(event.get("usage"))
                events.usage = {name: n for name, n in usage.items() if isinstance(n, int)}
    return events
