"""Ask one model once."""

from __future__ import annotations

import copy
import json
import os
from dataclasses import dataclass

import tomlkit

from .._hookline.core import processes
from .._hookline.core.redaction import MASK, redact
from ..failures import Code, Failure
from ..models import Choice
from . import catalog, isolation
from .credentials import Credentials, find_credentials
from .events import is_overflow, read_events
from .provider import Provider, UserCodex
from .scratch import Deadline, Finished, Scratch

_FLAGS = ("--ephemeral", "--sandbox", "read-only", "--ignore-rules", "--skip-git-repo-check")
_ERROR_CHARS = 300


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
        self._codex = find_codex(codex)

    def redirected(self, base_url: str) -> Reviewer:
        """The same model behind another address, which gets none of the credentials."""
        other = copy.copy(self)
        other.provider = Provider("stand-in", {"name": "stand-in", "base_url": base_url})
        other._credentials = Credentials({"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"})
        return other

    def ask(self, instructions: str, prompt: str, deadline: Deadline) -> Answer:
        """The answer's text is empty when the model said nothing."""
        with Scratch() as scratch:
            self._furnish(scratch, instructions, deadline)
            environment = {**isolation.environment(scratch), **self._credentials.variables}
            command = [self._codex, "exec", *_FLAGS, "--json", "--model", self._model, "-"]
            finished = scratch.run(command, environment, deadline, prompt, watch=read_events)
        events = read_events(finished.stdout)
        if finished.exit_code or events.failed or (events.error and not events.completed):
            raise self._failure(events.error or _last_words(finished))
        return Answer(redact(events.answer), events.usage)

    def _furnish(self, scratch: Scratch, instructions: str, deadline: Deadline) -> None:
        bundled = bundled_models(self._codex, scratch, deadline)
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


def find_codex(configured: str | None) -> str:
    wanted = os.path.expanduser(configured or "codex")
    if found := processes.which(wanted):
        return os.path.abspath(found)
    raise Failure(
        Code.CODEX_MISSING,
        f"Cannot run {wanted}. Install Codex, or set codexBin in advisor.json to its full path.",
    )


def bundled_models(codex: str, scratch: Scratch, deadline: Deadline) -> list[catalog.Model]:
    command = [codex, *catalog.LIST_BUNDLED]
    return catalog.parse_models(
        scratch.run(command, isolation.environment(scratch), deadline).stdout
    )


def _last_words(finished: Finished) -> str:
    lines = finished.stderr.decode("utf-8", "replace").strip().splitlines()
    return " ".join(lines[-3:]) or f"Codex exited with code {finished.exit_code}"
