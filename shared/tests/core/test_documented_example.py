"""docs/new-integration.md, followed to the letter."""

import re
import subprocess
import sys
from pathlib import Path

from rig import mcp, patch

ROOT = Path(__file__).parents[3]


def build_example(clone):
    page = (ROOT / "docs/new-integration.md").read_text(encoding="utf-8")
    (clone / "shared").symlink_to(ROOT / "shared")
    subprocess.run(
        ["sh", "-ec", re.search(r"```sh\n(.*?)```", page, re.S)[1]], cwd=clone, check=True
    )
    source = clone / "packages/lock-watch/src"
    for name, text in re.findall(r"^`(\w+\.py)`[^`]*```python\n(.*?)^```", page, re.S | re.M):
        (source / "codex_lock_watch" / name).write_text(text, encoding="utf-8")
    return source


def test_example_installs_and_works_in_codex(codex, tmp_path):
    start = [sys.executable, "-c", "from codex_lock_watch.__main__ import main; main()"]
    source = build_example(tmp_path)
    for arguments in (
        ["install"],
        ["settings", "command", "make lock"],
        ["doctor", "--allow-pending"],
    ):
        subprocess.run([*start, *arguments], cwd=source, env=codex.env, check=True)
    codex.write({"uv.lock": ""})
    run = codex.run(
        mcp("lock-watch", "lock_files"),
        patch("*** Delete File: uv.lock"),
        patch("*** Add File: pyproject.toml\n+[project]"),
        patch("*** Add File: lib/pyproject.toml\n+[project]"),
    )
    assert "uv.lock" in run.outputs[0]
    assert "Lock files are generated. Run `make lock`" in run.outputs[1]
    assert run.context == ["If requirements changed, run `make lock`."]
