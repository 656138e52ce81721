"""`import`: from an `.axme-code/` folder to this project's rules and knowledge base."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import yaml

from .._hookline.core.errors import HooklineError
from .._hookline.core.project import Project, find_project
from ..knowledge.importing import bring_over
from ..rules.editing import add_rule, fault_of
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


@click.command("import")
@click.argument("folder", type=click.Path(path_type=Path), required=False)
def import_axme(folder: Path | None) -> None:
    """Bring over the rules and knowledge in an .axme-code folder, which stays as it is."""
    project = find_project()
    folder = folder or Path(project.root)
    if (folder / ".axme-code").is_dir() or folder == Path(project.root):
        folder /= ".axme-code"
    if not folder.is_dir():
        raise HooklineError(f"There is no folder {folder}; name the .axme-code folder to import.")
    for line in _import_rules(_read(folder / "safety" / "rules.yaml"), project):
        click.echo(line)
    for line in bring_over(folder, project):
        click.echo(line)


def _read(path: Path) -> dict[str, dict[str, Any]]:
    if not path.exists():
        return {}
    try:
        document = yaml.safe_load(path.read_bytes()) or {}
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        raise HooklineError(f"{place}: this is not valid YAML; mend it and try again.") from error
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
            elif fault := fault_of(kind, value):
                yield f"Left out: `{value}`. {fault}"
            else:
                added += add_rule(project.root, kind, _REWORDED.get(value, value))
    yield f"rules: {added} added to {project_file(project.root)}, {covered} built in already"
    # An import only tightens, so that it is safe for anyone to run.
    for key, rule in _SWITCHES.items():
        if sections.get("git", {}).get(key) is True:
            yield f"Left out: {key}. To keep it, run `safety-gate allow {rule} --here`."
