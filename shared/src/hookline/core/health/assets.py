"""Whether the model gets an install's instructions, skills and agents."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..extension import Extension
from ..install import editors, plugin
from ..install.registration import Request, default_layout
from ..install.scope import Scope
from .session import Session, lookup


def problems(
    extension: Extension,
    scope: Scope,
    record: Mapping[str, Any],
    session: Session | None,
    reinstall: str,
) -> Iterator[str]:
    """`record` is the receipt's entry for the scope."""
    if missing := [name for name in record.get("assets", ()) if _is_gone(scope.codex_dir / name)]:
        yield f"{scope.codex_dir} has lost {', '.join(missing)}; {reinstall}."
    if (name := record.get("plugin")) and session:
        is_copied = plugin.cache_of(name, Scope.home()).is_dir()
        if not is_copied or name not in (session.config.get("plugins") or {}):
            yield f"Codex no longer has the plugin {name}, which holds the skills; {reinstall}."
    if record and _has_instructions(extension, scope, record):
        yield from _block_problems(extension.integration.name, scope, session, reinstall)


def switched_off(scope: Scope, record: Mapping[str, Any], session: Session) -> Iterator[str]:
    """The skills that the user has chosen to do without."""
    ours = {(scope.codex_dir / name).resolve() for name in record.get("assets", ())}
    off = [skill for skill in session.skills if not skill["enabled"]]
    if names := [skill["name"] for skill in off if Path(skill["path"]).resolve().parent in ours]:
        yield f"These skills are switched off in Codex: {', '.join(names)}. See /skills there."
    name = record.get("plugin")
    if name and lookup(session.config, f"plugins.{name}.enabled") is False:
        yield f"The plugin {name}, which holds the skills, is switched off. See /plugins in Codex."


def _is_gone(path: Path) -> bool:
    return not (path / "SKILL.md" if path.parent.name == "skills" else path).exists()


def _has_instructions(extension: Extension, scope: Scope, record: Mapping[str, Any]) -> bool:
    """Whether the same install, made again, would write a block."""
    unset = {str(option.name): None for option in extension.install_options()}
    options = unset | record.get("options", {})
    request = Request(scope, frozenset(record.get("parts", ())), options=options)
    layout = default_layout(extension.integration, request)
    extension.customize_layout(request, layout)
    return bool(layout.guidance)


def _block_problems(
    name: str, scope: Scope, session: Session | None, reinstall: str
) -> Iterator[str]:
    path = scope.guidance_file
    content = path.read_bytes() if path.is_file() else b""
    begin, end = (content.find(marker.encode()) for marker in editors.guidance_markers(name))
    if not 0 <= begin < end:
        yield f"Codex reads {path}, which lacks {name}'s block of instructions; {reinstall}."
    # Codex cuts only a project's file.
    elif scope.repo and session and end > (limit := session.config["project_doc_max_bytes"]):
        yield (
            f"Codex reads only the first {limit:,} bytes of {path}, which cuts off {name}'s block "
            "of instructions; move the block up, or raise `project_doc_max_bytes` in config.toml."
        )
