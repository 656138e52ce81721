"""`codex plugin ...`, for local marketplaces. Of a plugin's parts, only skills are loaded."""

import json
import shutil
from pathlib import Path

from . import CodexError


def run(config, words):
    match words:
        case ["marketplace", "add", folder]:
            return _add_marketplace(config, Path(folder).resolve())
        case ["marketplace", "remove", name]:
            _marketplace_root(config, name)
            config.set_table(["marketplaces", name], None)
            return {"marketplaceName": name, "installedRoot": None}
        case ["marketplace", "list"]:
            known = config.get("marketplaces", default={})
            return {"marketplaces": [{"name": n, "root": known[n]["source"]} for n in known]}
        case ["add", plugin]:
            return _add(config, plugin)
        case ["remove", plugin]:
            shutil.rmtree(_cache(config, plugin), ignore_errors=True)
            config.set_table(["plugins", plugin], None)
            return _identity(plugin)
        case ["list"]:
            return {"installed": list(installed(config)), "available": []}
    raise CodexError(f"the stub does not know `plugin {' '.join(words)}`")


def installed(config):
    for plugin, settings in config.get("plugins", default={}).items():
        for copy in _cache(config, plugin).glob("*"):
            state = {"installed": True, "enabled": settings.get("enabled", True)}
            yield {**_identity(plugin), "version": copy.name, **state}


def skill_folders(config):
    """Each enabled plugin's name, with the folder that holds its skills."""
    if config.get("features", "plugins", default=True):
        for plugin in installed(config):
            if plugin["enabled"]:
                copy = _cache(config, plugin["pluginId"]) / plugin["version"]
                yield plugin["name"], copy / "skills"


def _add_marketplace(config, root):
    name = _read(root / ".agents" / "plugins" / "marketplace.json")["name"]
    known = config.get("marketplaces", name, "source")
    if known and known != str(root):
        raise CodexError(f"marketplace `{name}` is already added from a different source")
    config.set_table(["marketplaces", name], {"source_type": "local", "source": str(root)})
    return {"marketplaceName": name, "installedRoot": str(root), "alreadyAdded": bool(known)}


def _add(config, plugin):
    name, _, marketplace = plugin.partition("@")
    root = _marketplace_root(config, marketplace)
    offered = _read(root / ".agents" / "plugins" / "marketplace.json")["plugins"]
    entry = next((entry for entry in offered if entry["name"] == name), None)
    if not entry:
        raise CodexError(f"plugin `{name}` was not found in marketplace `{marketplace}`")
    source = root / entry["source"]["path"]
    version = _read(source / ".codex-plugin" / "plugin.json").get("version", "local")
    shutil.rmtree(_cache(config, plugin), ignore_errors=True)
    copy = shutil.copytree(source, _cache(config, plugin) / version)
    config.set_table(["plugins", plugin], {"enabled": True})
    added = {"version": version, "installedPath": str(copy), "authPolicy": "ON_INSTALL"}
    return {**_identity(plugin), **added}


def _marketplace_root(config, name):
    if source := config.get("marketplaces", name, "source"):
        return Path(source)
    raise CodexError(f"marketplace `{name}` is not configured or installed")


def _identity(plugin):
    name, _, marketplace = plugin.partition("@")
    return {"pluginId": plugin, "name": name, "marketplaceName": marketplace}


def _cache(config, plugin):
    name, _, marketplace = plugin.partition("@")
    return config.home / "plugins" / "cache" / marketplace / name


def _read(path):
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise CodexError(f"cannot read {path}: {error}") from error
