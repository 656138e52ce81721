"""What Codex tells the model by itself: AGENTS.md, skills and custom agents."""

import re
from pathlib import Path

from . import plugins
from .config import read_toml


def opening(config):
    """The role, kind and text of each message that starts a context window."""
    if listed := [f"- {name}: (file: {path})" for name, path in skills(config)]:
        text = "\n".join(["<skills_instructions>", *listed, "</skills_instructions>"])
        yield "developer", "host_skills.instructions", text
    files = [config.home / "AGENTS.md", config.root / "AGENTS.md"]
    if texts := [path.read_text("utf-8") for path in files if path.is_file()]:
        body = "\n\n".join(texts)
        text = (
            f"# AGENTS.md instructions for {config.cwd}\n\n<INSTRUCTIONS>\n{body}\n</INSTRUCTIONS>"
        )
        yield "user", "agents_md.instructions", text
    if config.get("include_environment_context", default=True):
        text = f"<environment_context>\n  <cwd>{config.cwd}</cwd>\n</environment_context>"
        yield "user", "environments.environment_context", text


def mentioned_skills(config, prompt):
    known = list(skills(config))
    for mention in dict.fromkeys(re.findall(r"\$([\w:-]+)", prompt)):
        paths = [path for name, path in known if name == mention]
        if len(paths) == 1:  # Codex loads neither of two skills with one name
            body = paths[0].read_text("utf-8")
            yield f"<skill>\n<name>{mention}</name>\n<path>{paths[0]}</path>\n{body}\n</skill>"


def agents(config):
    """Each agent type's developer instructions."""
    files = [path for layer in config.layers.values() for path in layer.glob("agents/*.toml")]
    custom = [read_toml(path) for path in files if not path.is_symlink()]
    built_in = dict.fromkeys(["default", "explorer", "worker"])
    return built_in | {agent["name"]: agent["developer_instructions"] for agent in custom}


def skills(config):
    roots = [config.home, Path.home() / ".agents", config.root / ".agents", config.root / ".codex"]
    folders = [("", root / "skills") for root in dict.fromkeys(roots)]
    folders += [(f"{name}:", folder) for name, folder in plugins.skill_folders(config)]
    for prefix, folder in folders:
        for path in sorted(folder.glob("*/SKILL.md")):
            named = re.search(r"^name: *[\"']?([\w-]+)", path.read_text("utf-8"), re.M)
            if named and not path.is_symlink():
                yield prefix + named[1], path
