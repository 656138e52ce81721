"""npm packages that tests and benchmarks need, installed once under .cache/ in the checkout."""

import os
import shutil

from .checkout import ROOT
from .processes import run

CACHE = ROOT / ".cache" / "npm"
VERSIONS = {
    "@agentmemory/agentmemory": "0.9.29",
    "@openai/codex": "0.177.4",
    "cc-safety-net": "2.4.5",
}
# Taken before any test moves HOME, so that npm finds the developer's registry and cache.
_ENVIRONMENT = dict(os.environ)


def node_modules(package):
    """The node_modules folder that holds this package. Its commands are in `.bin` there."""
    from filelock import FileLock  # not in the container image, which never gets here

    spec = f"{package}@{VERSIONS[package]}"
    prefix = CACHE / spec.replace("/", "-")
    prefix.mkdir(parents=True, exist_ok=True)
    done = prefix / "installed"
    with FileLock(prefix / "lock"):
        if not done.exists():
            flags = ["--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund"]
            argv = [shutil.which("npm"), "install", *flags, spec]
            run(argv, cwd=prefix, env=_ENVIRONMENT, timeout=900)
            done.touch()
    return prefix / "node_modules"
