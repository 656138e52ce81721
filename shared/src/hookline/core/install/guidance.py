"""Which files hold the integrations' blocks of instructions for the model.

In each folder Codex reads one file: AGENTS.override.md, else AGENTS.md, else, in a project, the
first that exists of `project_doc_fallback_filenames`. So a new AGENTS.md could hide the user's own
instructions, and an override could hide ours. A block goes into the file that Codex reads already.
"""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import git
from ..spelling import real_path
from . import editors, layers
from .plan import Plan
from .user_files import Originals, UserFile

if TYPE_CHECKING:
    from .scope import Scope

_AGENTS, _OVERRIDE = "AGENTS.md", "AGENTS.override.md"
_FALLBACKS, _MAX_BYTES = "project_doc_fallback_filenames", "project_doc_max_bytes"
_DEFAULT_MAX_BYTES = 32 * 1024
_BLOCK = re.compile(
    r"^[ \t]*<!-- hookline:(\S+) begin -->[ \t]*\r?\n(.*?)^[ \t]*<!-- hookline:\1 end -->",
    re.MULTILINE | re.DOTALL,
)
_PROSE = re.compile(r".*(\.(md|mdc|markdown|txt)|rules)", re.IGNORECASE)
_LARGEST_SEARCHED = 1_000_000


def files_for(scope: "Scope") -> list[Path]:
    """The files that are to hold the blocks. Codex reads the first here and now.

    The others are read once an override is gone, on a teammate's machine, or under a profile.
    """
    override, agents = scope.folder / _OVERRIDE, scope.folder / _AGENTS
    # Only in its home does Codex pass over an empty override.
    is_overridden = override.is_file() if scope.repo else _has_users_text(override)
    fallbacks = _fallbacks(scope.repo) if scope.repo and not _is_users(agents) else []
    return _distinct([override] * is_overridden + (fallbacks or [agents]))


def has_block(scope: "Scope", name: str) -> bool:
    """Whether any file has the block, read by Codex or not. Odd markers raise HooklineError."""
    for path in _holders(scope, name):
        file = UserFile(path)
        with file.parsing():
            if editors.set_guidance(file.text, name, None) != file.text:
                return True
    return False


def set_block(
    scope: "Scope", name: str, text: str | None, plan: Plan, originals: Originals
) -> None:
    """Plan an integration's block, or with None its removal."""
    if text is None:
        for path in _holders(scope, name):
            _remove(path, name, plan, originals)
        return
    wanted = files_for(scope)
    blocks = {}
    # The other integrations' blocks move too, or their file would go on hiding the user's.
    for path in _distinct([*wanted, *_holders(scope)])[len(wanted) :]:
        for owner, block in _BLOCK.findall(_read(path)):
            blocks[owner] = block.strip().removeprefix(_preface(path))
            _remove(path, owner, plan, originals)
    for path in filter(_is_prose, wanted):
        for owner, block in (blocks | {name: text}).items():
            _write(path, owner, f"{_preface(path)}\n{block.strip()}", plan, originals)


def limits(scope: "Scope") -> Iterator[str]:
    """What keeps the blocks from the model, and is the user's to change."""
    if scope.repo is None:
        return
    path, settings = files_for(scope)[0], _settings(scope.repo)
    limit = settings.get(_MAX_BYTES, _DEFAULT_MAX_BYTES)
    if not _is_prose(path):
        yield f"Our instructions are left out: {path} is not Markdown, and AGENTS.md would hide it."
    elif _preface(path) and path != _first_fallback(scope.repo, settings):
        yield (
            f"Our instructions are in {path.name}, which an AGENTS.md would hide. For every session"
            f" to read it, add it to {_FALLBACKS} in {scope.config_file}."
        )
    elif isinstance(limit, int) and path.is_file() and path.stat().st_size > limit:
        yield f"Codex reads only the first {limit:,} bytes of {path}; raise {_MAX_BYTES}."


def may_hide_for_teammates(repo: Path) -> Iterator[str]:
    """A teammate's config is not ours to see, but CLAUDE.md is the usual fallback."""
    agents = repo / _AGENTS
    if agents.is_file() and not _is_users(agents) and _has_users_text(repo / "CLAUDE.md"):
        yield (
            "The new AGENTS.md hides CLAUDE.md from a teammate whose Codex falls back to it. To"
            f" keep it, add it to {_FALLBACKS} in .codex/config.toml and install again."
        )


def _write(path: Path, name: str, block: str | None, plan: Plan, originals: Originals) -> None:
    UserFile(path, plan).edit(
        lambda text: editors.set_guidance(text, name, block),
        lambda text: editors.set_guidance(text, name, None),
        originals,
    )


def _remove(path: Path, name: str, plan: Plan, originals: Originals) -> None:
    is_ours = path.name == _AGENTS and not path.is_symlink() and not originals.was_blank(path)
    _write(path, name, None, plan, originals)
    # Even an empty one hides the fallbacks, and `originals` has no note of a teammate's.
    if is_ours and not (file := UserFile(path, plan)).text:
        file.delete()


def _preface(path: Path) -> str:
    """Other agents read a fallback file too. This also marks it, whatever the config says later."""
    is_fallback = path.name not in (_AGENTS, _OVERRIDE)
    return f"For the Codex CLI only, which reads this {path.name}." if is_fallback else ""


def _holders(scope: "Scope", name: str = "") -> list[Path]:
    """The files with a marker of one integration, or of any."""
    fallbacks = _fallbacks(scope.repo) if scope.repo else []
    paths = [scope.folder / _OVERRIDE, scope.folder / _AGENTS, *fallbacks]
    markers = editors.guidance_markers(name) if name else ("<!-- hookline:",)
    return _distinct([path for path in paths if any(each in _read(path) for each in markers)])


def _marked(repo: Path) -> list[Path]:
    """The fallback files into which an install has written, here or on a teammate's machine."""
    prose = (path for path in sorted(repo.glob("*")) if _is_prose(path) and path.is_file())
    small = (path for path in prose if path.stat().st_size < _LARGEST_SEARCHED)
    return [path for path in small if _preface(path) and _preface(path) in _read(path)]


def _fallbacks(repo: Path) -> list[Path]:
    """What Codex reads in a project's folder without an AGENTS.md, under any profile."""
    below = git.ask(repo, "ls-files", "-z", "-co", "--exclude-standard", "*/.codex/config.toml")
    # The config of a subfolder in which Codex starts also holds for the folders above.
    optional = [*layers.profile_files(), *(repo / name for name in (below or "").split("\0")[:-1])]
    found = (_first_fallback(repo, each) for each in (_settings(repo), *map(layers.read, optional)))
    return [*filter(None, found), *_marked(repo)]


def _first_fallback(repo: Path, settings: dict[str, Any]) -> Path | None:
    names = settings.get(_FALLBACKS)
    for name in map(str.strip, map(str, names)) if isinstance(names, list) else ():
        path = repo / name
        # Codex ignores a name with a folder in it. A link to AGENTS.md is no file of its own.
        if path.name == name and path.is_file() and len(_distinct([repo / _AGENTS, path])) == 2:
            return path if path.is_symlink() else repo / Path(real_path(path)).name
    return None


def _settings(repo: Path) -> dict[str, Any]:
    return {key: value for path in layers.files(repo) for key, value in layers.read(path).items()}


def _is_users(agents: Path) -> bool:
    """Whether AGENTS.md would be there without us."""
    if not _BLOCK.search(_read(agents)):
        return agents.is_file()
    return _has_users_text(agents) or Originals().was_blank(agents)


def _has_users_text(path: Path) -> bool:
    return bool(_BLOCK.sub("", _read(path)).strip())


def _is_prose(path: Path) -> bool:
    return _PROSE.fullmatch(path.name) is not None


def _read(path: Path) -> str:
    """Enough to look for markers. A file without ours may be in any encoding."""
    is_readable = path.is_file() and os.access(path, os.R_OK)
    return path.read_bytes().decode("utf-8-sig", errors="replace") if is_readable else ""


def _distinct(paths: Sequence[Path]) -> list[Path]:
    """The first name of each file: CLAUDE.md and AGENTS.md are often one, by a link."""
    first: dict[str, Path] = {}
    for path in paths:
        first.setdefault(real_path(path), path)
    return list(first.values())
