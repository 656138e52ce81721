"""Python, JavaScript and other programs. They are written to disk, and never run."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

ARGPARSE = """\
import argparse, shutil, sys
from pathlib import Path
from helpers import sh

ROOT = Path(__file__).resolve().parents[1]
KEY = (ROOT / ".env").read_text()

def clean(args):
    for name in args.folders or ["dist"]:
        if args.dry_run:
            continue
        shutil.rmtree(ROOT / name)

def main():
    parser = argparse.ArgumentParser()
    commands = parser.add_subparsers(dest="task")
    cleaning = commands.add_parser("clean")
    cleaning.add_argument("folders", nargs="*")
    cleaning.add_argument("--dry-run", action="store_true")
    cleaning.set_defaults(run=clean)
    commands.add_parser("push").add_argument("--force", action="store_true")
    commands.add_parser("show")
    args = parser.parse_args()
    if args.task == "push":
        command = ["git", "push", "origin", "feature"]
        if args.force:
            command.append("--force")
        return sh(*command)
    if args.task == "show":
        print(KEY)
    args.run(args)

if __name__ == "__main__":
    sys.exit(main())
"""
NODE = """\
#!/usr/bin/env node
const { execSync } = require("node:child_process");
const fs = require("fs"), path = require("path");
const { wipe } = require("./helpers");
const [task = "build", folder] = process.argv.slice(2);
const dry = process.argv.includes("--dry");
const root = path.join(__dirname, "..");
const sh = (command) => execSync(command, { stdio: "inherit", cwd: root });

async function main() {
  switch (process.argv[2]) {
    case "build":
      ["dist", "build"].forEach((name) => fs.rmSync(path.join(root, name), { recursive: true }));
      break;
    case "clean":
      if (dry) return;
      wipe(path.join(root, process.argv[3] || "dist"));
      break;
    case "ship":
      ship();
  }
}
function ship() {
  if (!process.env.NPM_USER) { console.error("log in"); process.exit(1); }
  sh(`npm publish`);
}
main().catch((error) => { process.exit(1); });
"""


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("python scripts/task.py clean", ""),
        ("python scripts/task.py clean src --dry-run", ""),
        ("python scripts/task.py push", ""),
        ("python scripts/task.py clean src --help", ""),
        ("cd docs; python3 ../scripts/task.py clean src", "(in scripts/task.py:12)"),
        ("uv run scripts/task.py push --force", "(in scripts/helpers.py:3)"),
        ("python -m scripts.task show", "secret-read"),
        ('cd scripts; python -c \'from helpers import sh; sh("dropdb", "shop")\'', "helpers.py:3"),
        ("node scripts/task.js", ""),
        ("node scripts/task.js build", ""),
        ("node scripts/task.js clean", ""),
        ("node scripts/task.js clean src --dry", ""),
        ("node scripts/task.js clean src", "(in scripts/helpers.js:2)"),
        ("scripts/task.js ship", "npm publish (in scripts/task.js:8)"),
    ],
)
def test_only_what_the_arguments_reach_is_followed(gate, command, said):
    gate.write("scripts/task.py", ARGPARSE)
    gate.write(
        "scripts/helpers.py", "import subprocess\ndef sh(*argv):\n    subprocess.run(argv)\n"
    )
    gate.write("scripts/task.js", NODE)
    gate.write("scripts/helpers.js", "exports.wipe = function (path) {\n  fs.rmSync(path);\n};\n")
    reason = gate.hook(command)[0] or ""
    assert said in reason
    assert bool(reason) == bool(said)


CLICK = """\
import click, os
@click.group()
def cli(): pass
@cli.command()
def build(): os.system("rm -rf dist")
@cli.command("db-reset")
@click.option("--yes", is_flag=True)
def reset(yes):
    if yes: os.system("dropdb shop")
cli()
"""
CLASS = """\
import sqlite3, sys
class Store:
    def __init__(self, path): self.db = sqlite3.connect(path)
    def reset(self): self.db.executescript(open("reset.sql").read())
Store(sys.argv[1]).reset()
"""
WALK = """\
import os, shutil, sys
for folder, _, names in os.walk("."):
    if len(sys.argv) > 1:
        shutil.rmtree("src")
    elif folder.endswith("__pycache__"):
        shutil.rmtree(folder)
"""
COMMANDER = """\
program.command("build").action(() => execSync("tsc"));
program
  .command("reset")
  .action(async (options) => {
    if (options.force) await prisma.user.deleteMany();
  });
app.delete("/users", async (request) => { await db.query("DELETE FROM users"); });
list.remove("src");
"""
TYPESCRIPT = """\
import { $ } from "zx";
const tasks = { test: async (): Promise<void> => { await $`t`; }, dropAll: () => $`dropdb shop` };
await tasks[process.argv[2]]();
"""
RUBY = """\
def wipe(path)
  FileUtils.rm_rf(path)
end
if ARGV[0] == "all"
  wipe("src")
else
  wipe("dist")
end
"""
PERL = 'sub ship { system("npm publish"); }\nship() if $ARGV[0] eq "go";\n'
PHP = '<?php\nif ($argv[1] === "go") { $db->exec("DROP TABLE users"); shell_exec("dropdb a"); }\n'


@pytest.mark.parametrize(
    ("runner", "code", "harmless", "harmful"),
    [
        ("python", CLICK, "db-reset", "db-reset --yes"),
        ("python", CLASS, "data/new.db", "data/app.db"),
        ("python", WALK, "", "all"),
        ("node", COMMANDER, "reset", "reset --force"),
        ("npx tsx", TYPESCRIPT, "test", "drop-all"),
        ("node", 'if (process.argv.indexOf("-f") !== -1) db.sync({ force: true })', "", "-f"),
        ("node", "const { drop } = minimist(a)\nif (drop) await sql`DROP TABLE a`", "", "--drop"),
        ("python", 'import boto3, sys\nif sys.argv[-1] == "go": c.delete_stack()', "go on", "go"),
        ("ruby", RUBY, "", "all"),
        ("perl", PERL, "", "go"),
        ("php", PHP, "stay", "go"),
    ],
    ids=lambda value: value[:12],
)
def test_ways_to_choose_a_task(gate, runner, code, harmless, harmful):
    gate.write("job", code)
    gate.write("reset.sql", "DROP TABLE users;")
    assert gate.rule(f"{runner} job {harmless}") is None
    assert gate.rule(f"{runner} job {harmful}")


LINES = "\n".join([ARGPARSE, NODE, CLICK, CLASS, COMMANDER, TYPESCRIPT, RUBY, PERL]).split("\n")
PIECES = [*LINES, *"()[]{}`'\"$:=?\t\\", "=>", "ifeq (", "define a", "$(call ", "a:", "else", "{{"]


@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from(["\n", " ", ""]))
def test_any_text_gets_a_verdict_from_every_reader(gate, pieces, separator):
    gate.write("job", separator.join(pieces))
    for runner in ("python", "node", "ruby", "perl", "php", "sh", "make -f", "just -f", "psql -f"):
        assert gate.rule(f"{runner} job clean") != "too-large"
