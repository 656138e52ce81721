"""`review` and `preview`: a person asks about a session or a change."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from .. import changes
from .. import config as configuration
from .._hookline.core import known_secrets
from .._hookline.core.pause import Pauses
from .._hookline.core.project import find_project
from .._hookline.core.rollout import Rollout
from .._hookline.core.terminal import echo_json
from ..consultation import describe, notes_on, require_reviewer
from ..failures import Code, Failure
from ..fallback import Advice, FallbackChain
from ..findings import shared_findings
from ..grounding import unverified_in
from ..names import FAILURE_HEADING, MODES, NAME, VERDICTS
from ..prompt import MAX_FOCUS_CHARS, Prompt
from ..reviewer.isolation import DEVELOPER_INSTRUCTIONS
from ..reviewer.provider import UserCodex, provider_keys
from ..reviewer.scratch import Deadline
from ..transcript.session import Caller, Session, session_root

Data = dict[str, Any]

_SUBJECT_OPTIONS = (
    click.option("--mode", type=click.Choice(MODES), help="For a session.  [default: automatic]"),
    click.option("--thread", metavar="ID", help="The session.  [default: this project's latest]"),
    click.option("--uncommitted", is_flag=True, help="Staged, unstaged and new files."),
    click.option("--base", metavar="REV", help="The commits since HEAD left REV."),
    click.option("--commit", metavar="REV", help="One commit."),
    click.option("--focus", metavar="TEXT", default="", help="What to look at most closely."),
)


def _subject_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_SUBJECT_OPTIONS):
        command = option(command)
    return command


@click.command()
@_subject_options
@click.option("--panel", is_flag=True, help="Ask every configured reviewer, and compare them.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def review(panel: bool, as_json: bool, **subject: Any) -> None:
    """Review a session or a change. Exits with 0 for the verdict `plan`, and else with 1."""
    try:
        data, text = _review(subject, panel)
    except Failure as failure:
        data, text = _failure_data(failure), _failure_text(failure)
    if as_json:
        echo_json(data)
    else:
        click.echo(text, err="error" in data)
    is_complete = all("error" not in each for each in data.get("reviews", ()))
    raise click.exceptions.Exit(0 if data["verdict"] == "plan" and is_complete else 1)


@click.command()
@_subject_options
def preview(**subject: Any) -> None:
    """Print what a reviewer with a large context would be sent, and send nothing."""
    prompt = _prompt(**subject)
    sent = prompt.render()
    click.echo(f"{sent.instructions}\n{DEVELOPER_INSTRUCTIONS}\n\n{sent.text}", nl=False)
    name = f"Thread {prompt.session.thread.id}" if prompt.session else "The change"
    click.echo(f"{name}: {len(sent.text):,} characters.", err=True)


def _review(subject: Data, panel: bool) -> tuple[Data, str]:
    prompt = _prompt(**subject)
    config, session = prompt.config, prompt.session
    require_reviewer(config)
    # A git hook asks with nobody watching, so a pause holds here too.
    if Pauses(NAME).covers(find_project((session and session.thread.cwd) or ".")):
        raise Failure(Code.PAUSED, "The advisor is paused. Run `codex-advisor resume`.")
    call = {"thread": session.thread.id if session else "", "turn": "", "mode": prompt.mode}
    chain = FallbackChain(config, UserCodex(session.provider if session else ""), call)
    if panel:
        return _panel(chain.ask_all(prompt), prompt)
    advice = chain.ask(prompt, Deadline.after(config.timeout))
    return _advice_data(advice, prompt), describe(advice, prompt)


def _prompt(
    mode: str | None,
    thread: str | None,
    uncommitted: bool,
    base: str | None,
    commit: str | None,
    focus: str,
) -> Prompt:
    if sum([bool(mode or thread), uncommitted, base is not None, commit is not None]) > 1:
        raise click.UsageError(
            "Choose one of --uncommitted, --base, --commit, or a session (--mode, --thread)."
        )
    if len(focus) > MAX_FOCUS_CHARS:
        raise click.UsageError(f"--focus takes at most {MAX_FOCUS_CHARS:,} characters.")
    config, keys, here = configuration.load(), provider_keys(UserCodex()), os.getcwd()
    focus = focus.encode(errors="replace").decode()
    if uncommitted:
        change = changes.uncommitted(here)
    elif base is not None:
        change = changes.since(here, base)
    elif commit is not None:
        change = changes.commit(here, commit)
    else:
        caller = Caller(thread or os.environ.get("CODEX_THREAD_ID") or _latest_thread())
        return Prompt(config, mode or "", Session(caller, keys), focus=focus, secrets=keys)
    known_secrets.learn(find_project(), text=focus)
    return Prompt(config, "change", change=change, focus=focus, secrets=keys)


def _latest_thread() -> str:
    if (named := os.environ.get("CODEX_ADVISOR_SESSION_FILE")) and "%THREAD_ID%" not in named:
        return Rollout(named).thread.id
    root, project = Path(session_root()), find_project()
    folder = root / "sessions" if (root / "sessions").is_dir() else root
    for path in sorted(folder.rglob("rollout-*.jsonl"), key=os.path.getmtime, reverse=True):
        thread = Rollout(path).thread
        if thread.by_user and thread.cwd and find_project(thread.cwd).id == project.id:
            return thread.id
    raise Failure(
        Code.ROLLOUT_MISSING,
        f"{folder} holds no session of this project. Name one with --thread, or review a change"
        " with --uncommitted, --base or --commit.",
    )


def _panel(outcomes: dict[str, Advice | Failure], prompt: Prompt) -> tuple[Data, str]:
    reviews = {name: each.review for name, each in outcomes.items() if isinstance(each, Advice)}
    verdicts = {
        verdict: names
        for verdict in VERDICTS
        if (names := [name for name, review in reviews.items() if review.verdict == verdict])
    }
    gravest, shared = next(reversed(verdicts), None), shared_findings(reviews)
    data: Data = {"verdict": gravest, "verdicts": verdicts, "agreed": [], "reviews": []}
    texts = []
    for name, outcome in outcomes.items():
        if isinstance(outcome, Advice):
            data["reviews"].append(_advice_data(outcome, prompt))
            texts.append(describe(outcome, prompt))
        else:
            data["reviews"].append({"reviewer": name, **_failure_data(outcome)})
            texts.append(f"{name}: {_failure_text(outcome)}")

    agreement = "all agree" if len(verdicts) == 1 else "they disagree, and the gravest counts"
    summary = [f"Panel: {len(reviews)} of {len(outcomes)} reviewers answered."]
    if gravest:
        summary.append(f"Verdict: {gravest}" + (f" ({agreement})" if len(reviews) > 1 else ""))
    summary += [f"  {verdict}: {', '.join(names)}" for verdict, names in verdicts.items()]
    if len(reviews) > 1:
        summary.append("Findings that they agree on:" + ("" if shared else " none."))
    for group in shared:
        numbers = {name: number for name, (number, _) in group.items()}
        _, text = next(iter(group.values()))
        data["agreed"].append({"text": text, "findings": numbers})
        summary.append(f"- {text} ({', '.join(f'{name} #{n}' for name, n in numbers.items())})")
    return data, "\n\n".join([*texts, "\n".join(summary)])


def _advice_data(advice: Advice, prompt: Prompt) -> Data:
    transcript, diff = advice.sent.transcript, advice.sent.diff
    return {
        "verdict": advice.review.verdict,
        "reviewer": str(advice.reviewer),
        "findings": [
            {"number": number, "text": text, "unverified": unverified_in(text)}
            for number, text in advice.review.findings
        ],
        "text": advice.review.text,
        "left_out": {
            "session_percent": transcript.percent_left_out if transcript else 0,
            "files_shortened": diff.shortened if diff else 0,
            "files_omitted": diff.omitted if diff else 0,
            "files_not_shown": prompt.change.unseen if prompt.change else [],
        },
        "notes": notes_on(advice, prompt),
        "usage": dict(advice.usage),
    }


def _failure_data(failure: Failure) -> Data:
    return {"verdict": None, "error": {"code": failure.code, "message": str(failure)}}


def _failure_text(failure: Failure) -> str:
    return f"{FAILURE_HEADING} [{failure.code}]: {failure}"
