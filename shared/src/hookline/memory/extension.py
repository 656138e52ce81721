"""What a memory package adds to `install`, `status` and `doctor`."""

import json
import os
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from ..core import files
from ..core.errors import HooklineError
from ..core.exclusion import Rules
from ..core.extension import Check, Extension, Request, Sample
from ..core.pause import Pauses
from ..core.project import Project, find_project
from ..core.receipt import other_receipts
from .model import now
from .profile import Profile
from .replica import status
from .replica.backend import Replica
from .search import embedding, semantic
from .store import Store, open_for_reading, store_path
from .store.projects import stored_id
from .store.vectors import Vectors

_EARLIER_SESSION = "00000000-0000-7000-8000-000000000001"
_FACT = "The staging database listens on port 6543."
_ANSWER = "Understood. I will use port 6543 for staging."
_QUESTION = "Which port does the staging database listen on?"


class MemoryExtension(Extension):
    @property
    def profile(self) -> Profile:
        profile: Profile = self.integration.resolve("profile:PROFILE")
        return profile

    def install_options(self) -> list[click.Option]:
        return [
            click.Option(
                ["--semantic"],
                is_flag=False,
                flag_value="",
                metavar="[MODEL]",
                help="Recall by meaning too. MODEL is a folder or a name on huggingface.co."
                f"  [default: {embedding.DEFAULT_MODEL}]",
            ),
            click.Option(["--no-semantic"], is_flag=True, help="Delete the sentence model."),
        ]

    def before_install(self, request: Request) -> None:
        if request.options.get("semantic") is None:
            return
        if request.options.get("no_semantic"):
            raise HooklineError("Give --semantic or --no-semantic, not both.")
        if not all(map(find_spec, (*semantic.PACKAGES, "huggingface_hub"))):
            name = self.integration.name
            raise HooklineError(
                f"--semantic needs the package's `semantic` extra; run `install.py {name}"
                f" --semantic`, or install the package as `codex-{name}[semantic]`."
            )

    def _install_model(self, request: Request) -> Iterable[str]:
        if request.options.get("no_semantic"):
            embedding.remove_model()
            yield "Recall goes by words alone."
        if (source := request.options.get("semantic")) is None:
            return
        if source or not semantic.installed_model():
            yield f"Fetching the sentence model {source or embedding.DEFAULT_MODEL}."
            embedding.install_model(source or embedding.DEFAULT_MODEL)
        with Store() as store:
            semantic.embed_later(store, self.profile, stored_id(store, find_project()))
        yield "Recall goes by meaning too. Records are embedded in the background."

    def after_install(self, request: Request) -> Iterable[str]:
        yield from self._install_model(request)
        if "hooks" not in request.parts:
            yield (
                "Without hooks, no conversation is saved or recalled; "
                f"`{self.integration.command} install --hooks` adds them."
            )
        if doubt := self.profile.doubt():
            yield f"{doubt} Nothing is sent to a backend until that is fixed."
            return
        if request.interactive and "hooks" in request.parts:
            yield from self._offer_history()
        replica = self.profile.backend()
        if not isinstance(replica, Replica):
            yield f"Memories stay on this machine; {self.profile.setup}."
            return
        yield f"Memories are kept on this machine, and sent to {replica.place}."
        if earlier := status.rows(self.profile, find_project()).get("awaiting_sync_all"):
            yield f"`{self.integration.command} sync --all` sends this project's {earlier} so far."

    def _offer_history(self) -> Iterable[str]:
        """Only once. An install is seldom run inside a project, so the offer is for all."""
        from .capture.history import History
        from .capture.reader import reading_lock
        from .importing import describe, read_history, report

        offered = os.path.join(os.path.dirname(store_path()), "history-offered")
        if os.path.exists(offered) or not self.profile.options().capture:
            return
        if not (history := History()).threads:
            return
        files.write(offered, "")
        if click.confirm(f"Import {describe(history)} into the memory on this machine?"):
            with Store() as store, reading_lock():
                yield from report(history, read_history(store, self.profile, history))
        else:
            yield f"`{self.integration.command} import --codex-history` does it for one project."

    def after_pause(self, project: Project) -> Iterable[str]:
        for name, receipt in other_receipts(self.integration).items():
            has_hooks = any("hooks" in scope["parts"] for scope in receipt.records.values())
            is_memory = "memory" in receipt.stored.get("shares", ())
            if is_memory and has_hooks and not Pauses(name).covers(project):
                yield f"{name} still records into the same memory; `{name} pause` stops that."

    def status(self, project: Project) -> dict[str, object]:
        return status.rows(self.profile, project) | store_rows(project)

    def checks(self, project: Project) -> Iterable[Check]:
        if problem := store_rows(project).get("memory_error"):
            yield Check("The memory store can be read", fix=str(problem))
        yield from status.checks(self.profile)

    def samples(self, project: Path, env: dict[str, str]) -> list[Sample]:
        rollout = project.parent / f"rollout-{_EARLIER_SESSION}.jsonl"
        lines = [json.dumps({"timestamp": now(), **entry}) for entry in _earlier_session(project)]
        rollout.write_text("\n".join(lines) + "\n", encoding="utf-8")
        earlier = {"session_id": _EARLIER_SESSION, "transcript_path": str(rollout)}
        return [
            Sample("Stop", f'one session is told "{_FACT}"', earlier),
            Sample(
                "UserPromptSubmit", f'the next asks "{_QUESTION}"', {"prompt": _QUESTION}, _FACT
            ),
        ]


def _earlier_session(project: Path) -> list[dict[str, Any]]:
    events = [
        {"type": "item_completed", "item": {"type": kind, "content": [{"text": text}]}}
        for kind, text in (("UserMessage", _FACT), ("AgentMessage", _ANSWER))
    ]
    header = {"type": "session_meta", "payload": {"id": _EARLIER_SESSION, "cwd": str(project)}}
    return [header, *({"type": "event_msg", "payload": event} for event in events)]


def store_rows(project: Project) -> dict[str, object]:
    """Works with a damaged store too, and never creates one."""
    found: dict[str, object] = {"store": store_path(), "project": project.id}
    try:
        rules = Rules()
        found |= {"excluded": rules.exclude(project), "allowlist": rules.current["allowlist"]}
        if not os.path.exists(store_path()):
            return found | {"records": 0, "records_in_project": 0, "store_bytes": 0}
        with open_for_reading() as store:
            store.verify()
            return found | _sizes(store, project)
    except HooklineError as error:
        return found | {"memory_error": str(error)}


def _sizes(store: Store, project: Project) -> dict[str, object]:
    return {
        "records": store.count(),
        "records_in_project": store.count(stored_id(store, project)),
        "store_bytes": store.size(),
        "recall": _describe_recall(store, stored_id(store, project)),
    }


def _describe_recall(store: Store, project: str) -> str:
    if not (source := semantic.installed_model().get("source")):
        return "by words"
    if not (model := semantic.usable_model()):
        return f"by words, since this package lacks the `semantic` extra to run {source}"
    is_behind = not store.version("vectors") or Vectors(store, project, model).missing(1)
    return f"by words and by meaning ({source})" + "; some records await it" * bool(is_behind)
