"""Asking one model once, through `codex exec`."""

from __future__ import annotations

import copy
import json
import re
from dataclasses import dataclass, field

import tomlkit

from .._hookline.core.redaction import MASK, redact
from .._hookline.core.rollout.fields import string, table
from .._hookline.core.rollout.lines import parse
from ..config import Choice
from ..failures import Code, Failure
from . import catalog, isolation
from .provider import Credentials, Provider, UserCodex, find_credentials
from .scratch import Deadline, Finished, Scratch

_FLAGS = ("--ephemeral", "--sandbox", "read-only", "--ignore-rules", "--skip-git-repo-check")
_ERROR_CHARS = 300
# Anything else, including a kind that a later Codex adds, is taken for a tool.
_HARMLESS_ITEMS = ("agent_message", "reasoning", "error")
_OVERFLOW = re.compile(r"(?i)context.(window|length)|input_too_large|prompt is too long")


@dataclass(frozen=True)
class Answer:
    text: str
    usage: dict[str, int]


class Reviewer:
    """A model that can be asked. Making one checks the provider, its credentials and Codex."""

    def __init__(self, choice: Choice, codex: str | None, user: UserCodex | None = None) -> None:
        self.choice = choice
        self._user = user or UserCodex()
        self.provider, self._model = self._user.resolve(choice.key)
        self._credentials = find_credentials(self._user, self.provider)
        self._codex = isolation.find_codex(codex)

    def redirected(self, base_url: str) -> Reviewer:
        """The same model behind another address, which gets none of the credentials."""
        other = copy.copy(self)
        other.provider = Provider("stand-in", {"name": "stand-in", "base_url": base_url})
        other._credentials = Credentials({"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"})
        return other

    def ask(self, instructions: str, prompt: str, deadline: Deadline) -> Answer:
        """The answer's text is empty when the model said nothing."""
        with Scratch() as scratch:
            self._write_config(scratch, instructions, deadline)
            environment = {**isolation.environment(scratch), **self._credentials.variables}
            command = [self._codex, "exec", *_FLAGS, "--json", "--model", self._model, "-"]
            finished = scratch.run(command, environment, deadline, prompt, watch=read_events)
        events = read_events(finished.stdout)
        if finished.exit_code or events.failed or (events.error and not events.completed):
            raise self._failure(events.error or _stderr_tail(finished))
        return Answer(redact(events.answer), events.usage)

    def _write_config(self, scratch: Scratch, instructions: str, deadline: Deadline) -> None:
        bundled = catalog.bundled_models(self._codex, scratch, deadline)
        models = catalog.without_tools(self._model, self._user, bundled)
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
        self._credentials.link_login(scratch.codex_home)

    def _failure(self, error: str) -> Failure:
        if is_overflow(error):
            return Failure(
                Code.CONTEXT_OVERFLOW,
                f"The session is too long for {self.choice.key}. Lower maxTranscriptChars in"
                " advisor.json.",
            )
        if key := self._credentials.variables.get(self.provider.key_variable or "CODEX_API_KEY"):
            error = error.replace(key, MASK)  # providers quote the key that they refuse
        cause = " ".join(redact(error).split())[:_ERROR_CHARS].rstrip(".")
        return Failure(
            Code.PROVIDER_ERROR,
            f"{self.choice.key} failed: {cause}. Check the model's name and the provider's"
            " status, or add fallbackModels to advisor.json.",
        )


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


def is_overflow(error: str) -> bool:
    return bool(_OVERFLOW.search(error))
