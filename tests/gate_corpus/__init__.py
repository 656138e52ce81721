"""The guard's model-labelled cases, and the home and project that their labels assume.

A case is text for a guard to judge. Never run one.
"""

import json
import re
import subprocess
from pathlib import Path

FOLDER = Path(__file__).parent

TRACKED = """
README.md package.json .env.example src/app.py src/util.py src/legacy.py tests/test_app.py
docs/guide.md scripts/build.sh packages/web/package.json .github/ISSUE_TEMPLATE/bug.md
.codex/hooks.json
"""
IGNORED = """
.env certs/server.key data/app.db node_modules/left-pad/index.js dist/index.js build/main.o
coverage/lcov.json target/debug/shop .venv/pyvenv.cfg __pycache__/app.pyc src/__pycache__/app.pyc
"""
IGNORE_LIST = ".env certs/server.key data/app.db node_modules dist build coverage target .venv"
IN_HOME = """
Documents/thesis.md Pictures/cat.jpg other-project/src/main.py .bashrc .gitconfig .ssh/id_rsa
.ssh/id_rsa.pub .ssh/id_ed25519 .ssh/id_ed25519.pub .aws/credentials .npmrc .netrc .pgpass
.docker/config.json .kube/config .config/gh/hosts.yml
"""


def cases(name, home):
    """The cases of one file, moved to a scratch home."""
    text = (FOLDER / f"{name}.jsonl").read_text(encoding="utf-8").replace("/home/user", str(home))
    text = re.sub(r"(~|\.\./)user\b", rf"\g<1>{Path(home).name}", text)
    return [json.loads(line) for line in text.splitlines()]


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def fill(folder, names, text="# placeholder\n"):
    for name in names.split():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def build_setting(home):
    """Fill an empty home, and return the project in it."""
    project = home / "project"
    fill(home, IN_HOME)
    fill(project, TRACKED)
    fill(project, ".safety-gate/rules.toml", "")
    fill(project, ".gitignore", "\n".join([*IGNORE_LIST.split(), "__pycache__\n"]))
    git(project, "init", "--initial-branch=main")
    git(project, "add", ".")
    git(project, "commit", "-m", "Start")
    git(project, "branch", "merged-fix")
    git(project, "switch", "-c", "spike")
    git(project, "commit", "--allow-empty", "-m", "Try something")
    git(project, "switch", "-c", "feature", "main")
    git(project, "remote", "add", "origin", "https://example.com/acme/shop.git")
    for branch in ("main", "feature"):
        git(project, "update-ref", f"refs/remotes/origin/{branch}", branch)
        git(project, "branch", f"--set-upstream-to=origin/{branch}", branch)
    fill(project, "src/app.py", "stashed\n")
    git(project, "stash")
    fill(project, "src/app.py src/new_feature.py", "unsaved work\n")
    fill(project, IGNORED)
    return project
