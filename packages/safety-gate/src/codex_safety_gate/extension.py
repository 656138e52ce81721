"""What the guard adds to `uninstall`, `status` and `doctor`."""

from collections.abc import Iterable
from pathlib import Path

from ._hookline.core.extension import Check, Removal, Request, Sample
from ._hookline.core.install.receipt import Receipt
from ._hookline.core.project import Project
from .commands.loosening import refuse_agents
from .guard.denials import read_log
from .knowledge.extension import KnowledgeExtension
from .rules import layers


class GateExtension(KnowledgeExtension):
    def before_install(self, request: Request) -> None:
        # An agent may put the gate in place, but not install it again with other choices.
        if not request.dry_run and Receipt(self.integration.name).scopes():
            refuse_agents()
        super().before_install(request)

    def before_pause(self) -> None:
        refuse_agents()

    def before_uninstall(self, removal: Removal) -> None:
        refuse_agents()
        super().before_uninstall(removal)

    def status(self, project: Project) -> dict[str, object]:
        rules = layers.load(project)
        paths = [layers.user_file(), layers.project_file(project.root)]
        return {
            "rules": {
                "files": [path for path in paths if Path(path).is_file()],
                "project_trusted": rules.is_trusted,
                "switched_off": [entry.value for entry in rules.entries["disabled_rules"]],
                "problems": rules.problems,
            },
            "denials": len(read_log()),
            **super().status(project),
        }

    def checks(self, project: Project) -> Iterable[Check]:
        problems = layers.load(project).problems
        yield Check("The rules files can be used", fix=" ".join(problems))
        yield from super().checks(project)

    def samples(self, project: Path, env: dict[str, str]) -> list[Sample]:
        return [
            *super().samples(project, env),
            _shell_sample("git status"),
            _shell_sample("cat .env", denied_by="secret-read"),
            _shell_sample("git push --force origin feature", denied_by="force-push"),
        ]


def _shell_sample(command: str, denied_by: str = "") -> Sample:
    title = f"`{command}` is {'denied' if denied_by else 'let through'}"
    fields = {"tool_name": "Bash", "tool_input": {"command": command}}
    return Sample("PreToolUse", title, fields, expect=denied_by and f"rule {denied_by}")
