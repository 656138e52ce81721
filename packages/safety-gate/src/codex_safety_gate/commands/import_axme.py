"""`import`: from an `.axme-code/` folder to this project's rules and knowledge base."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import yaml

from .._hookline.core.errors import HooklineError
from .._hookline.core.project import Project, find_project, is_within
from .._hookline.core.redaction import redact
from .._hookline.core.text import one_line
from ..knowledge.base import KINDS, Entry, KnowledgeBase, read_file
from ..rules.editing import add_rule, rule_error
from ..rules.layers import project_file

_LISTS = {
    ("git", "protectedBranches"): "protected_branches",
    ("bash", "deniedPrefixes"): "denied_commands",
    ("bash", "deniedCommands"): "denied_commands",
    ("filesystem", "deniedPaths"): "denied_paths",
    ("filesystem", "readOnlyPaths"): "read_only_paths",
}
_SWITCHES = {"allowForcePush": "force-push", "allowDirectPushToMain": "push-protected"}

# Defaults of axme-code that a built-in rule covers, with fewer false alarms.
_BUILT_IN = {
    *("main", "master", "rm -rf /", "curl | sh", "curl | bash", "wget | sh", "git push --force"),
    *("git checkout -- .", "git clean -f", "git reset --hard", "npm publish", "twine upload"),
    *("docker push", "dotnet nuget push", "mvn deploy", "gh release create", "shutdown", "reboot"),
    *("halt", "poweroff", "mkfs", "dd if=", "/etc/shadow", "~/.ssh/id_*", "~/.aws/credentials"),
    *("~/.gnupg/*", ".env", "*.pem", "*.key"),
}
_REWORDED = {"git tag": "git tag * !-l !--list !-n* !--contains !--points-at !--merged !--sort"}
_SOURCES = {
    "decisions": ("decisions/*.md", "archive/decisions/*.md"),
    "lessons": ("memory/*/*.md", "archive/memory/**/*.md", "oracle/*.md"),
    "backlog": ("backlog/*.md", "archive/backlog/*.md", "open-questions.md", "plans/handoff.md"),
}
_KEPT_KEYS = ("date", "status", "priority", "keywords", "tags", "enforce", "supersededby")
# Files that are documents, with no short part to load into every session.
_DOCUMENTS = {"oracle": "Project overview", "plans": "Last axme-code session"}


@click.command("import")
@click.argument("folder", type=click.Path(path_type=Path), required=False)
def import_axme(folder: Path | None) -> None:
    """Import the rules and knowledge in an .axme-code folder, which stays as it is."""
    project = find_project()
    folder = folder or Path(project.root)
    if (folder / ".axme-code").is_dir() or folder == Path(project.root):
        folder /= ".axme-code"
    if not folder.is_dir():
        raise HooklineError(f"There is no folder {folder}; name the .axme-code folder to import.")
    for line in _import_rules(_read(folder / "safety" / "rules.yaml"), project):
        click.echo(line)
    for line in import_knowledge(folder, project):
        click.echo(line)


def _read(path: Path) -> dict[str, dict[str, Any]]:
    if not path.exists():
        return {}
    try:
        document = yaml.safe_load(path.read_bytes()) or {}
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        raise HooklineError(f"{place}: this is not valid YAML; fix it and try again.") from error
    if not isinstance(document, dict):
        raise HooklineError(f"{path} must hold the sections git, bash and filesystem.")
    return {name: section for name, section in document.items() if isinstance(section, dict)}


def _import_rules(sections: dict[str, dict[str, Any]], project: Project) -> Iterator[str]:
    added = covered = 0
    for (section, key), kind in _LISTS.items():
        values = sections.get(section, {}).get(key) or []
        for value in map(str, values if isinstance(values, list) else [values]):
            if value in _BUILT_IN:
                covered += 1
            elif fault := rule_error(kind, value):
                yield f"Left out: `{value}`. {fault}"
            else:
                added += add_rule(project.root, kind, _REWORDED.get(value, value))
    yield f"rules: {added} added to {project_file(project.root)}, {covered} built in already"
    # An import only tightens, so that it is safe for anyone to run.
    for key, rule in _SWITCHES.items():
        if sections.get("git", {}).get(key) is True:
            yield f"Left out: {key}. To keep it, run `safety-gate allow {rule} --here`."


def import_knowledge(source: Path, project: Project) -> list[str]:
    """Add what is new and say what was done. Importing again changes nothing."""
    base = KnowledgeBase(project.root)
    lines = []
    for kind in KINDS:
        added = 0
        imported = {source / entry.get("imported_from") for entry in base.entries((kind,))}
        for path in (path for path in _files(source, kind) if path not in imported):
            try:
                _add(base, read_file(str(path), kind, path.stem), path.relative_to(source))
                added += 1
            except HooklineError as error:
                lines.append(f"Left out: {error}")
        lines.append(f"{kind}: {added} added to {Path(base.folder, kind)}")
    return lines


def _files(source: Path, kind: str) -> Iterator[Path]:
    for pattern in _SOURCES[kind]:
        for path in sorted(source.glob(pattern)):
            if path.name != "index.md" and is_within(str(path.resolve()), str(source.resolve())):
                yield path


def _add(base: KnowledgeBase, old: Entry, origin: Path) -> None:
    title = one_line(redact(old.get("title") or old.title), 200)
    text, details = redact(old.text), redact(old.details)
    if label := _DOCUMENTS.get(origin.parts[0]):
        title = f"{label}: {title}"
        text, details = one_line(text, 200), f"{text}\n\n{details}".strip()
    entry = base.new(old.kind, title)
    if base.find(entry.id):
        entry = base.new(old.kind, f"{title} ({origin.as_posix()})")
    entry.text, entry.details = text, details
    for key in filter(old.get, _KEPT_KEYS):
        entry.set(key.replace("supersededby", "superseded_by"), redact(old.get(key)))
    if origin.parts[0] == "archive":
        entry.set("status", "archived")
    entry.set("imported_from", origin.as_posix())
    base.save(entry)
