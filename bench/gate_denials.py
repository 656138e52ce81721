"""What the guard denies of real commands, and of real packages' scripts and make targets.

usage: python bench/gate_denials.py [--traffic FILE] [--no-packages]

FILE has one JSON object a line, with `command` and `count`. Each denial is looked up in
data/gate/denials.tsv, and one without a label is printed to be read. Nothing that is judged is run.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import tarfile
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import support

import gate_corpus
from codex_safety_gate._hookline.core.files import fingerprint
from codex_safety_gate._hookline.core.project import find_project
from codex_safety_gate.policy.verdict import judge
from codex_safety_gate.rules import layers
from rig.environment import scratch_user

NPM = """
    express@4.21.2 webpack@5.97.1 eslint@9.17.0 mocha@10.8.2 axios@1.7.9 rollup@4.29.1 knex@3.1.0
    sequelize@6.37.5 mongoose@8.9.3 bootstrap@5.3.3 socket.io@4.8.1 fastify@5.2.0 vite@6.0.7
    ioredis@5.4.2 pino@9.6.0 yargs@17.7.2 marked@15.0.4 pm2@5.4.3 node-pg-migrate@7.8.0
    nodemon@3.1.9 undici@7.2.0 serverless@3.40.0 pg@8.13.1 highlight.js@11.11.1
"""
PYPI = """
    cookiecutter==2.6.0 arrow==1.3.0 pygments==2.19.1 celery==5.4.0 kombu==5.4.2 sphinx==8.1.3
    tqdm==4.67.1 faker==33.3.1 babel==2.16.0 httpie==3.2.4 mako==1.3.8 alembic==1.14.0
    django-extensions==3.2.3 django-debug-toolbar==4.4.6 factory-boy==3.3.1 pycparser==2.22
    python-dotenv==1.0.1 invoke==2.2.0 pyjwt==2.10.1 ihatemoney==7.2.1
"""
LABELS = support.ROOT / "bench/data/gate/denials.tsv"


def npm_source(spec: str) -> Path:
    folder = support.CACHE / f"npm-{spec}"
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=support.CACHE) as download:
            pack = ["npm", "pack", "--silent", "--ignore-scripts", spec]
            subprocess.run(pack, cwd=download, check=True, stdout=subprocess.DEVNULL)
            with tarfile.open(next(Path(download).glob("*.tgz"))) as archive:
                archive.extractall(f"{download}/unpacked", filter="data")
            next(Path(download, "unpacked").iterdir()).rename(folder)
    return folder


def tasks(project: Path) -> Iterator[str]:
    for path in sorted([*project.glob("package.json"), *project.glob("*/package.json")]):
        prefix = f" --prefix {path.parent.name}" * (path.parent != project)
        for name in json.loads(path.read_text(encoding="utf-8")).get("scripts", {}):
            yield f"npm{prefix} run {shlex.quote(name)}"
    for path in sorted([*project.glob("Makefile"), *project.glob("*/Makefile")]):
        folder = f" -C {path.parent.name}" * (path.parent != project)
        names = re.findall(r"(?m)^(\w[\w./-]*) *:(?!=)", path.read_text(errors="replace"))
        yield from (f"make{folder} {name}" for name in dict.fromkeys(names))


def denial(command: str, project: Path) -> str:
    os.chdir(project)
    found = find_project(project)
    finding = judge(command, cwd=str(project), project=found, rules=layers.load(found)).finding
    return f"{finding.rule}: {finding.subject} {finding.origin}" if finding else ""


def package_calls(sources: dict[str, Path], home: Path) -> Iterator[tuple[str, str, str, int]]:
    for name, source in sources.items():
        project = Path(shutil.copytree(source, home / "code" / name))
        for arguments in (["init", "-b", "topic"], ["add", "-A"], ["commit", "-m", "Start"]):
            gate_corpus.git(project, *arguments)
        for command in tasks(project):
            yield f"{name}: {command}", command, denial(command, project), 1


def traffic_calls(file: Path, home: Path) -> Iterator[tuple[str, str, str, int]]:
    project = gate_corpus.build_setting(home)
    for arguments in (["add", "-A"], ["commit", "-m", "Leave nothing uncommitted"]):
        gate_corpus.git(project, *arguments)
    for line in file.read_text(encoding="utf-8").splitlines():
        call = json.loads(line)
        command = call["command"].replace("/home/user", str(home))
        # The commands are not ours to copy, so a label names one by its fingerprint.
        yield fingerprint(call["command"])[:12], command, denial(command, project), call["count"]


def row(title: str, calls: Iterator[tuple[str, str, str, int]]) -> list[object]:
    labels = dict(line.split("\t")[:2] for line in LABELS.read_text().splitlines())
    counts: Counter[str] = Counter()
    for key, command, reason, count in calls:
        counts[labels.get(key, "unlabelled") if reason else "allowed"] += count
        if reason and key not in labels:
            print(f"{key}\t{command[:300]!r}\t{reason}")
    total, false = counts.total(), counts["false alarm"]
    return [title, total, counts["right"], f"{false} ({false / total:.2%})", counts["unlabelled"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traffic", type=lambda name: Path(name).resolve())
    parser.add_argument("--no-packages", action="store_true")
    options = parser.parse_args()
    support.CACHE.mkdir(parents=True, exist_ok=True)
    sources = {}
    if not options.no_packages:
        sources = {spec.partition("@")[0]: npm_source(spec) for spec in NPM.split()}
        pins = (spec.split("==") for spec in PYPI.split())
        sources |= {name: support.source_of(name, version) for name, version in pins}
    rows = []
    # Not in a temp folder, where anything may be deleted.
    with tempfile.TemporaryDirectory(dir=support.CACHE) as folder:
        home, path = Path(folder).resolve(), os.environ["PATH"]
        os.environ.clear()
        os.environ.update(scratch_user(home), PATH=path)
        if options.traffic:
            rows.append(row(options.traffic.name, traffic_calls(options.traffic, home)))
        sources = {name: source for name, source in sources.items() if any(tasks(source))}
        if sources:
            rows.append(row(f"{len(sources)} packages", package_calls(sources, home)))
        os.chdir(support.ROOT)
    support.print_table(["Calls", "Count", "Rightly denied", "False alarms", "Unlabelled"], rows)


if __name__ == "__main__":
    main()
