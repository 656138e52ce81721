"""Where an installed package came from."""

import json
import os
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from .. import git
from ..integration import Integration
from ..terminal import short_path

# Names the clone. `install.py` sets it, since it builds from a copy.
CLONE_VARIABLE = "HOOKLINE_SOURCE"
_CHANGELOG = "CHANGELOG.md"


class Source(NamedTuple):
    """`changelog` tells a user where to look."""

    commit: str | None = None
    changelog: str = f"the {_CHANGELOG} of its source"


def find_source(integration: Integration) -> Source:
    """Known for an install from a git URL or from a clone; a wheel file does not say."""
    try:
        recorded = metadata.distribution(integration.package).read_text("direct_url.json")
    except metadata.PackageNotFoundError:
        recorded = None
    origin = json.loads(recorded or "{}")
    if "vcs_info" in origin:
        return Source(str(origin["vcs_info"]["commit_id"]))
    if clone := os.environ.get(CLONE_VARIABLE):
        return _in_folder(Path(clone, "packages", integration.name))
    if "dir_info" in origin:
        return _in_folder(Path(url2pathname(urlsplit(origin["url"]).path)))
    return Source()


def _in_folder(package: Path) -> Source:
    commit = git.ask(package, "rev-parse", "--verify", "HEAD", timeout=10)
    source, changelog = Source(commit and commit.strip()), package / _CHANGELOG
    return source._replace(changelog=short_path(changelog)) if changelog.is_file() else source
