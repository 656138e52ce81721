"""The MCP tools. None of them can loosen a rule or delete an entry."""

from .._hookline.core import known_secrets
from .._hookline.core.errors import HooklineError
from .._hookline.core.mcp.tools import Call, Tool
from .._hookline.core.redaction import redact
from .._hookline.core.text import one_line
from . import handoff, search
from .base import KINDS, Entry, KnowledgeBase
from .sessions import Worklog

_PAGE_CHARACTERS = 8000
_NEXT = "knowledge_search reads an entry in full, and knowledge_archive retires one."
_KIND_OF = {"decision": "decisions", "lesson": "lessons", "backlog": "backlog"}


def context(call: Call) -> str:
    from ..rules.layers import load

    project = call.project
    entries = search.overview(KnowledgeBase(project.root))
    lines = [*entries, _NEXT] if entries else ["The knowledge base is empty."]
    lines += ["## Rules in force", *load(project).describe()]
    if last := handoff.current(project):
        lines += ["## Last session", *map(handoff.render, last)]
    pages = _pages(lines)
    number = min(call.arguments["page"], len(pages))
    more = f"\n(Page {number} of {len(pages)}. Call again with page={number + 1}.)"
    return redact(pages[number - 1]) + (more if number < len(pages) else "")


def search_entries(call: Call) -> str:
    base, query = KnowledgeBase(call.project.root), call.arguments["query"]
    kinds = (_KIND_OF[call.arguments["kind"]],) if "kind" in call.arguments else KINDS
    if "/" in query and (named := base.find(query, kinds)):
        return redact(search.in_full(named))
    hits = search.search(base.entries(kinds), query)[: call.arguments["limit"]]
    texts = [redact(search.in_full(entry)) for entry in hits]
    shown = [
        text if len(text) < 2000 else f"{text[:2000]}… (search its id for all)" for text in texts
    ]
    return "\n\n".join([*(shown or ["Nothing matches."]), *base.problems])


def save(call: Call) -> str:
    known_secrets.learn_in_thread(call.project, call.thread_id)
    given, base = call.arguments, KnowledgeBase(call.project.root)
    with base.locked():
        entry = _existing(base, given["id"]) if "id" in given else _blank(base, call)
        entry.title = _title(call) or entry.title
        if "text" in given:
            entry.text = redact(given["text"]).strip()
        if "details" in given:
            entry.details = redact(given["details"]).strip()
        for key in ("status", "priority"):
            if key in given:
                entry.set(key, given[key])
        base.save(entry)
    Worklog(call.project).add("saved", call.session_id, entry=entry.id)
    return f"Saved {entry.id} in .safety-gate/{entry.id}.md"


def archive(call: Call) -> str:
    known_secrets.learn_in_thread(call.project, call.thread_id)
    given, base = call.arguments, KnowledgeBase(call.project.root)
    with base.locked():
        entry = _existing(base, given["id"])
        entry.set("status", "archived")
        entry.set("reason", one_line(redact(given["reason"]), 400))
        if "superseded_by" in given:
            entry.set("superseded_by", _existing(base, given["superseded_by"]).id)
        base.save(entry)
    Worklog(call.project).add("archived", call.session_id, entry=entry.id)
    rules = " A rule that cites it stays until the user removes it." * (entry.kind == "decisions")
    return f"Archived {entry.id}.{rules}"


def tighten(call: Call) -> str:
    from ..rules.editing import add_rule

    known_secrets.learn_in_thread(call.project, call.thread_id)
    given, root = call.arguments, call.project.root
    if redact(given["value"]) != given["value"]:
        raise HooklineError("The value holds a secret, and rules get committed; give less of it.")
    cited = given.get("decision")
    decision = cited and _existing(KnowledgeBase(root), cited, ("decisions",)).name
    reason = redact(given.get("reason", "")) or None
    if not add_rule(root, given["kind"], given["value"], reason, decision or None):
        return "That rule is in force already."
    Worklog(call.project).add(
        "tightened", call.session_id, rule=f"{given['kind']} {given['value']}"
    )
    return "Added to .safety-gate/rules.toml. It holds from the next call on."


def _title(call: Call) -> str:
    """Masked here already, because the file is named for it."""
    return one_line(redact(call.arguments.get("title", "")), 200)


def _blank(base: KnowledgeBase, call: Call) -> Entry:
    given = call.arguments
    if not ("kind" in given and _title(call) and given.get("text", "").strip()):
        raise HooklineError("A new entry needs kind, title and text. To change one, give its id.")
    entry = base.new(_KIND_OF[given["kind"]], _title(call))
    if not entry.is_open or entry.text not in ("", redact(given["text"]).strip()):
        raise HooklineError(
            f"{entry.id} has this title ({entry.get('status')}): {one_line(entry.text, 300)} "
            "Give its id to change it, or choose another title."
        )
    return entry


def _existing(base: KnowledgeBase, id: str, kinds: tuple[str, ...] = KINDS) -> Entry:
    if entry := base.find(id, kinds):
        return entry
    near = ", ".join(entry.id for entry in search.search(base.entries(kinds), id)[:3])
    raise HooklineError(f"There is no entry {id!r}." + (f" Near it: {near}." if near else ""))


def _pages(lines: list[str]) -> list[str]:
    pages = [""]
    for line in lines:
        if pages[-1] and len(pages[-1]) + len(line) > _PAGE_CHARACTERS:
            pages.append("")
        pages[-1] += f"{line}\n"
    return pages


def _text(description: str, *choices: str) -> dict[str, object]:
    schema: dict[str, object] = {"type": "string", "description": description}
    return schema | {"enum": list(choices)} if choices else schema


TOOLS = [
    Tool(
        "axme_context",
        "Load this project's decisions, lessons, open backlog, safety rules and the last "
        "session's handoff. Call it once before you start work.",
        context,
        parameters={"page": {"type": "integer", "minimum": 1, "default": 1}},
        read_only=True,
    ),
    Tool(
        "knowledge_search",
        "Read entries of the project's knowledge base in full, archived ones included.",
        search_entries,
        parameters={
            "query": _text("Words to look for, or an id such as decisions/use-postgres."),
            "kind": _text("Only this kind.", *_KIND_OF),
            "limit": {"type": "integer", "minimum": 1, "maximum": 20, "default": 5},
        },
        required=["query"],
        read_only=True,
    ),
    Tool(
        "knowledge_save",
        "Save a decision, lesson or backlog item as a Markdown file in the repository. Give kind, "
        "title and text for a new entry, or an id and the fields to change.",
        save,
        parameters={
            "kind": _text("What the new entry is.", *_KIND_OF),
            "title": _text("A few words."),
            "text": _text("One or two sentences. Every session loads them."),
            "details": _text("Reasons and examples, read on demand."),
            "id": _text("The entry to change."),
            "status": _text("Its state.", "active", "open", "in-progress", "blocked", "done"),
            "priority": _text("For a backlog item.", "high", "medium", "low"),
        },
    ),
    Tool(
        "knowledge_archive",
        "Retire an entry that no longer holds. Its file stays, and so does a rule that cites it.",
        archive,
        parameters={
            "id": _text("The entry."),
            "reason": _text("Why it no longer holds."),
            "superseded_by": _text("The id of the entry that replaces it."),
        },
        required=["id", "reason"],
    ),
    Tool(
        "rules_tighten",
        "Add a safety rule to the project when the user asks for one. Only the user can remove it.",
        tighten,
        parameters={
            "kind": _text(
                "What the rule guards.",
                *(
                    "protected_branches",
                    "denied_commands",
                    "denied_tools",
                    "denied_paths",
                    "read_only_paths",
                ),
            ),
            "value": _text(
                "A branch, the start of a command, SERVER or SERVER/TOOL, a path or glob."
            ),
            "reason": _text("Shown in the denial."),
            "decision": _text("The id of a decision for the denial to quote."),
        },
        required=["kind", "value"],
    ),
]
