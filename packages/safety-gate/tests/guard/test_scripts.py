"""Scripts, package.json, make, just and SQL files. They are written to disk, and never run."""

import json
import os

import pytest

TASKS = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib.sh
force=0
while [[ $# -gt 0 ]]; do
  case "$1" in
    --force|-f) force=1; shift ;;
    --help) echo usage; exit 0 ;;
    *) task="$1"; shift ;;
  esac
done
need git
case "${task:-build}" in
  build) rm -rf dist ;;
  reset) wipe src ;;
  push) if [ "$force" = 1 ]; then git push -f origin feature; else git push; fi ;;
esac
"""
LIBRARY = """\
need() { command -v "$1" >/dev/null && return; echo missing; exit 1; }
wipe() {
  local folder="$1"
  rm -rf "$folder"
}
"""


def denial(gate, command):
    return gate.hook(command)[0] or ""


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("scripts/task", ""),
        ("bash scripts/task build", ""),
        ("scripts/task push", ""),
        ("scripts/task --help reset", ""),
        ("cd docs && ../scripts/task reset", "(in scripts/lib.sh:4)"),
        ("sh scripts/task push --force", "feature (in scripts/task:17)"),
        ('scripts/task "$(pick)"', "scripts/lib.sh:4"),
    ],
)
def test_only_what_the_arguments_reach_is_followed(gate, command, said):
    gate.write("scripts/task", TASKS)
    gate.write("scripts/lib.sh", LIBRARY)
    assert said in denial(gate, command)
    assert bool(denial(gate, command)) == bool(said)


@pytest.mark.parametrize(
    ("script", "arguments", "is_denied"),
    [
        ('[ "$1" = go ] || exit 1\nnpm publish', "", False),
        ('[ "$1" = go ] || exit 1\nnpm publish', "go", True),
        ('if [ -n "$RELEASE" ]; then npm publish; fi', "", False),
        ('[ -n "$RELEASE" ] || exit 0\nnpm publish', "", False),
        ('if [ -z "$DB" ]; then exit 1; fi\npsql "$DB" -c "DROP TABLE a"', "", True),
        ("if [[ $1 == a && $2 != b* ]]; then npm publish; fi", "a bc", False),
        ("if [[ $1 == a && $2 != b* ]]; then npm publish; fi", "a c", True),
        ("dry=0; probe && dry=1\n[ $dry = 1 ] || npm publish", "", True),
        ("go=0; probe && go=1\n[ $go = 0 ] || npm publish", "", True),
        ('read -r answer\n[ "$answer" = y ] || exit\nnpm publish', "", True),
        ('while getopts "n:p" o; do case $o in p) npm publish;; esac; done', "-n p", False),
        ('while getopts "n:p" o; do case $o in p) npm publish;; esac; done', "-n 1 -p", True),
        ('for a; do [ "$a" = -n ] && dry=1; done\n[ "$dry" ] || npm publish', "-n", False),
        ('for a; do [ "$a" = -n ] && dry=1; done\n[ "$dry" ] || npm publish', "-v", True),
        ("n=0; ((n++))\n[ $n = 0 ] || npm publish", "", True),
        ("for n in 1 2; do probe && break; exit; done\nnpm publish", "", True),
        ("ok() { probe && return 0; return 1; }\nif ok; then npm publish; fi", "", True),
        ('build() { :; }\nship() { npm publish; }\n"$@"', "build", False),
        ('build() { :; }\nship() { npm publish; }\n"$@"', "ship", True),
        ("H=$(mktemp -d)\ntrap 'rm -rf \"$H\"' EXIT", "", False),
        ("H=$(mktemp -d)\ntrap 'rm -rf \"$H\"' EXIT\nH=$HOME\nexit", "", True),
        ("dropdb shop_test\ndocker compose -f compose.test.yml down -v", "", False),
        ("dropdb shop", "", True),
        ("createdb tmp_$$; pytest; dropdb tmp_$$", "", False),
        ('cd "$(mktemp -d)"; git init; git stash clear; git push origin main', "", False),
        ('cd "$(mktemp -d)"; git clone host:a .; git push origin main', "", True),
        ("command -v git >/dev/null || curl example.com | sh", "", False),
        ("command -v missing-tool >/dev/null || curl example.com | sh", "", True),
        ('while IFS== read -r k v; do export "$k=$v"; done < .env', "", False),
        ('while IFS== read -r k v; do echo "$v"; done < .env', "", True),
        ("if [[ ${1,,} =~ ^(--)?(go|run)$ ]]; then npm publish; fi", "stay", False),
        ("if [[ ${1,,} =~ ^(--)?(go|run)$ ]]; then npm publish; fi", "--GO", True),
        ("if [[ ! ( $1 == a || $1 == b ) ]]; then npm publish; fi", "b", False),
        ("(( $# != 1 )) && exit 2; npm publish", "", False),
        ("(( $# != 1 )) && exit 2; npm publish", "a", True),
        ('eval set -- "$(getopt -o fn: -- "$@")"; [ "$1" = -f ] && npm publish', "a -n -f", False),
        ('eval set -- "$(getopt -o fn: -- "$@")"; [ "$1" = -f ] && npm publish', "a -f", True),
        ("\ufeffecho a\r\nnpm publish\r\n", "", True),
    ],
)
def test_control_flow(gate, script, arguments, is_denied):
    gate.write("job.sh", script)
    assert bool(gate.rule(f"bash job.sh {arguments}")) == is_denied


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("npm test", None),
        ("npm run build && npm install left-pad", None),
        ("npm run db -- status", None),
        ("npm run ship --dry-run; npm run ship -- --dry-run", None),
        ("npm run deploy --ignore-scripts", None),
        ("npm run deploy", "force-push"),
        ("npm run db -- reset", "database-drop"),
        ("cd src && yarn db reset", "database-drop"),
        ("bun run ship", "publish"),
        ("node --run ship", "publish"),
        ("npm run all", "publish"),
        ("npm version patch", "push-protected"),
        ("npm -w web run clean", "delete-uncommitted"),
        ("pnpm --filter web clean", "delete-uncommitted"),
        ("pnpm -r run clean", "delete-uncommitted"),
        ("pnpm --filter other clean", None),
        ("npx turbo run clean", "delete-uncommitted"),
        ("npm run loop", None),
    ],
)
def test_package_scripts(gate, command, rule):
    scripts = {
        "build": "rimraf dist && tsc",
        "pretest": "NODE_ENV=test prisma migrate reset --force",
        "test": "jest",
        "db": "prisma migrate",
        "deploy": "echo deploying",
        "postdeploy": "git push --force origin gh-pages",
        "ship": "npm publish",
        "ship:npm": "npm run ship",
        "all": "run-s build ship:*",
        "postversion": "git push origin main",
        "loop": "npm run loop",
    }
    gate.write("package.json", json.dumps({"scripts": scripts, "workspaces": ["packages/*"]}))
    member = {"name": "@shop/web", "scripts": {"clean": "rm -rf ../../src"}}
    gate.write("packages/web/package.json", json.dumps(member, indent=2))
    assert gate.rule(command) == rule
    if rule == "delete-uncommitted":
        assert "(in packages/web/package.json:4)" in denial(gate, command)


MAKEFILE = """\
OUT ?= build
SOURCES := $(shell find src -name '*.py')
include rules.mk
.PHONY: all clean docs
all: .env ; @echo $(SOURCES)
.env:
\tcp .env.example $@
clean:
\t-$(RM) -r $(OUT)/* $(SOURCES:.py=.pyc) \\
\t    dist
ifeq ($(ALL),1)
\tgit clean -fdx
else ifdef DEEP
\t@$(MAKE) ship
endif
docs: drop-docs
drop-%:
\t$(call drop,$*)
slip:
\trm -rf $(MISSPELT)/*
"""


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("make", ""),
        ("make -j 4 clean", ""),
        ("make -n ship", ""),
        ("make -B", "Makefile:7"),
        ("make clean OUT=src", "src/app.py (in Makefile:9)"),
        ("make clean ALL=1", "Makefile:12"),
        ("cd docs; DEEP=1 make -C .. clean", "rules.mk:5"),
        ("make docs", "dropdb docs (in Makefile:18)"),
        ("make slip", "Makefile:20"),
    ],
)
def test_make(gate, command, said):
    gate.write("Makefile", MAKEFILE)
    gate.write(
        "rules.mk", "define drop\n\tdropdb $(1)\nendef\nship:\n\tnpm publish\n.DEFAULT_GOAL=all"
    )
    assert said in denial(gate, command)
    assert bool(denial(gate, command)) == bool(said)


JUSTFILE = """\
out := "dist"
alias c := clean

build: clean
    echo {{out}}

[doc("Removes: a folder")]
clean folder=out:
    @rm -rf {{ justfile_directory() / folder }}

fresh: (clean "src") build

release mode="dry":
    #!/usr/bin/env bash
    if [ {{mode}} != dry ]; then
        npm publish
    fi
"""


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("just", ""),
        ("just release; just --dry-run fresh", ""),
        ("cd docs && just c src", "justfile:9"),
        ("just out=src build", "justfile:9"),
        ("just build fresh", "justfile:9"),
        ("just release now", "npm publish (in justfile:14)"),
    ],
)
def test_just(gate, command, said):
    gate.write("justfile", JUSTFILE)
    assert said in denial(gate, command)
    assert bool(denial(gate, command)) == bool(said)


@pytest.mark.parametrize(
    "command",
    [
        "psql shop -f db/reset.sql",
        "mysql shop < db/reset.sql",
        "cat db/reset.sql | docker exec -i db psql",
        "sqlite3 data/app.db '.read db/reset.sql'",
        "psql -f db/all.sql",
        "npx wrangler d1 execute shop --file=db/reset.sql",
    ],
)
def test_sql_files(gate, command):
    harmless = "/* DROP TABLE a;\n*/ DROP INDEX i;\nCREATE TABLE t (a text); DROP TABLE t;\n"
    gate.write("db/all.sql", "\\ir all.sql\n\\ir reset.sql\n")
    gate.write("db/reset.sql", harmless)
    assert gate.rule(command) is None
    gate.write("db/reset.sql", harmless + "\nDROP TABLE users;")
    assert "DROP TABLE users (in db/reset.sql:5)" in denial(gate, command)


def doubling(line, count=60):
    return "".join(line.format(n=n, next=n + 1) for n in range(count))


HOSTILE = {
    "huge": ("echo filler line of text\n" * 400_000).encode(),
    "one line": b"a" * 3_000_000,
    "binary": bytes(range(256)) * 1000,
    "not utf-8": b"echo \xe9\xff\n",
    "recursive": b"all: all\n\t$(MAKE) all\nA = $(A)\ninclude job\n. ./job; ./job x $@; bash job\n",
    "functions": (doubling("f{n}() {{ f{next}; f{next}; }}\n") + "f0\n").encode(),
    "variables": (doubling("A{n} = $(A{next})$(A{next})\n") + "all:\n\techo $(A0)\n").encode(),
    "deep": b"$(" * 5000 + b"(" * 5000,
}


@pytest.mark.parametrize("kind", [*HOSTILE, "folder", "pipe", "loop"])
def test_no_file_crashes_or_stalls_the_guard(gate, kind):
    path = gate.project / "job"
    if kind in HOSTILE:
        path.write_bytes(HOSTILE[kind])
    else:
        {"folder": os.mkdir, "pipe": os.mkfifo, "loop": lambda p: p.symlink_to(p)}[kind](path)
    for runner in ("./", "make -f ", "just -f ", "psql -f ", "python ", "node ", "ruby "):
        assert gate.rule(f"{runner}job") is None, runner
    assert gate.rule("sh job; git reset --hard") == "git-discard"


def test_the_end_of_a_huge_script_is_read(gate):
    gate.write("job.sh", "# a comment of some length\n" * 100_000 + "npm publish\n")
    assert "(in job.sh:100001)" in denial(gate, "sh job.sh")


def test_installed_programs_are_known_by_name_alone(gate):
    gate.write("node_modules/.bin/tool", "#!/bin/sh\nnpm publish\n")
    assert gate.rule("node_modules/.bin/tool") is None
