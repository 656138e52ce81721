"""docs/new-integration.md, followed to the letter."""

import os
import re
import sys

from rig import OLDEST
from rig.checkout import ROOT, git
from rig.processes import run


def test_the_example_installs_works_and_joins_the_matrix(repository, offline, home):
    git(home, "clone", "-q", repository, "clone")
    clone, commands = home / "clone", home / ".local" / "bin"
    (clone / "tests" / "scenarios").mkdir(parents=True)
    page = (ROOT / "docs/new-integration.md").read_text(encoding="utf-8")
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    env = os.environ | offline | {"PATH": path}
    run(["sh", "-ec", re.search(r"```sh\n(.*?)```", page, re.S)[1]], cwd=clone, env=env)

    listed = run([sys.executable, "-m", "tox", "list", "--no-desc"], cwd=clone, env=env).stdout
    assert {"py311-lock_watch", "py315-lock_watch", "container-lock_watch"} <= {*listed.split()}
    pytest = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "--basetemp", home / "run"]
    flags = ["--codex", OLDEST, "--require-all", "-o", f"pythonpath={ROOT / 'tests'}"]
    env["RIG_COMMANDS"] = str(commands)
    run([*pytest, *flags, "tests/scenarios/lock_watch"], cwd=clone, env=env)
    env["PYTHONPATH"] = str(clone / "packages/lock-watch/src")
    run([*pytest, *flags, ROOT / "examples/lock-watch/tests"], cwd=ROOT, env=env)
