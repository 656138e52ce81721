"""config.toml: the user's, a trusted project's, and `-c` overrides."""

import json
import os
import re
import tomllib
from pathlib import Path

from . import CodexError


class Config:
    def __init__(self, overrides, cwd=None):
        self.cwd = Path(cwd or os.getcwd())
        self.home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
        self.path = self.home / "config.toml"
        self.root = _repository_of(self.cwd)
        self.bypass_trust = False
        self.ephemeral = False
        self.values = read_toml(self.path)
        self.layers = {"user": self.home}
        if self._trusts_project():
            self.layers["project"] = self.root / ".codex"
            _merge(self.values, read_toml(self.root / ".codex" / "config.toml"))
        for override in overrides:
            _merge(self.values, _parse_override(override))

    def get(self, *keys, default=None):
        value = self.values
        for key in keys:
            if key not in value:
                return default
            value = value[key]
        return value

    def describe(self):
        """What `config/read` answers. The stub has no system config and no profiles."""
        names = {
            "project": {"dotCodexFolder": str(self.root / ".codex")},
            "user": {"file": str(self.path)},
        }
        layers = [
            {"name": {"type": kind, **names[kind]}, "config": read_toml(folder / "config.toml")}
            for kind, folder in reversed(self.layers.items())
        ]
        return {"config": {"project_doc_max_bytes": 32768, **self.values}, "layers": layers}

    def set_table(self, keys, values):
        """Replace one table of strings and booleans, or with None remove it."""
        text = self.path.read_text("utf-8") if self.path.exists() else ""
        header = f"[{'.'.join(map(_toml_key, keys))}]"
        text = re.sub(rf"\n?^{re.escape(header)}\n(?:[^\[\n].*\n)*", "", text, flags=re.M)
        if values is not None:
            lines = [f"{key} = {_toml_value(value)}\n" for key, value in values.items()]
            text += "".join([f"\n{header}\n", *lines])
        self.home.mkdir(parents=True, exist_ok=True)
        self.path.write_text(text, "utf-8")

    def _trusts_project(self):
        candidates = [self.root]
        if (self.root / ".git").is_file():  # a linked worktree shares its main checkout's trust
            git_dir = (self.root / ".git").read_text("utf-8").removeprefix("gitdir: ").strip()
            candidates.append(Path(git_dir).parent.parent.parent)
        levels = [self.get("projects", str(path), "trust_level") for path in candidates]
        return "trusted" in levels and self.root / ".codex" != self.home


def read_toml(path):
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise CodexError(f"cannot load {path}: {error}") from error


def _repository_of(folder):
    return next((path for path in (folder, *folder.parents) if (path / ".git").exists()), folder)


def _parse_override(override):
    try:
        return tomllib.loads(override)
    except ValueError:  # Codex takes a value that is not TOML as a string
        key, _, value = override.partition("=")
        return tomllib.loads(f"{key} = {_toml_value(value)}")


def _merge(base, layer):
    for key, value in layer.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            _merge(base[key], value)
        else:
            base[key] = value


def _toml_key(key):
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _toml_value(key)


def _toml_value(value):
    return json.dumps(value, ensure_ascii=False)
