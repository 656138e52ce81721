"""What the graph benchmarks share: projects to index, and the two tools as commands."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

from support import CACHE, source_of

CODEGRAPH_VERSION = "1.6.1"


def npm_install(package: str, version: str) -> Path:
    """The node_modules folder that holds a package, installed once."""
    folder = CACHE / f"npm-{package.replace('/', '-')}-{version}"
    if not (folder / "node_modules" / package).exists():
        folder.mkdir(parents=True, exist_ok=True)
        command = ["npm", "install", "--silent", "--ignore-scripts", "--no-audit", "--prefix"]
        subprocess.run([*command, folder, f"{package}@{version}"], check=True)
    return folder / "node_modules"


def npm_source(package: str, version: str) -> Path:
    """A folder with only the `src` of an npm package, downloaded once."""
    folder = CACHE / f"{package.replace('/', '-')}-{version}"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as download:
            command = ["npm", "pack", "--silent", f"{package}@{version}"]
            subprocess.run(command, cwd=download, check=True, stdout=subprocess.DEVNULL)
            with tarfile.open(next(Path(download).glob("*.tgz"))) as archive:
                archive.extractall(download, filter="data")
            folder.mkdir()
            Path(download, "package", "src").rename(folder / "src")
    return folder


def debian_source(package: str, version: str) -> Path:
    """A Debian 12 package's source, less its packaging and Java tests, downloaded once."""
    folder = CACHE / f"{package}-{version}"
    if folder.exists():
        return folder
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as name:
        work = Path(name)
        run = partial(subprocess.run, cwd=work, check=True, capture_output=True)
        if package.startswith("librust-"):  # a binary package that holds the crate
            run(["apt-get", "download", package])
            run(["dpkg-deb", "--extract", next(work.glob("*.deb")), "."])
            (source,) = work.glob(f"usr/share/cargo/registry/*-{version}")
        else:
            # The machine's own mirrors, asked for sources, with lists that stay in this folder.
            (work / "lists" / "partial").mkdir(parents=True)
            mirrors = Path("/etc/apt/sources.list.d/debian.sources").read_text("utf-8")
            (work / "a.sources").write_text(
                mirrors.replace("Types: deb", "Types: deb-src"), "utf-8"
            )
            places = {"Etc::sourceparts": work, "Etc::sourcelist": "-", "Cache": work}
            places["State::lists"] = work / "lists"
            apt = ["apt-get", *(f"-oDir::{key}={value}" for key, value in places.items())]
            run([*apt, "update"])
            run([*apt, "source", package])
            (source,) = (path for path in work.glob(f"{package}-{version}*") if path.is_dir())
        for extra in ("debian", ".pc", "src/test"):
            shutil.rmtree(source / extra, ignore_errors=True)
        source.rename(folder)
    return folder


def django() -> Path:
    return source_of("django", "5.2.7")


def repository(source: Path, folder: Path) -> Path:
    """A copy of `source` in a fresh git repository."""
    shutil.copytree(source, folder, symlinks=True)
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    return folder


class Tool:
    """A command that indexes `root`, with its home folder in a scratch folder."""

    name: str
    program: Path
    index: tuple[str, ...]
    update: tuple[str, ...]

    def __init__(self, root: Path, home: Path) -> None:
        home.mkdir(parents=True, exist_ok=True)
        self.root = root
        self.home = home
        self.env = {"PATH": os.environ["PATH"], "HOME": str(home)}

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [self.program, *arguments],
            cwd=self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def run(self, *arguments: str) -> bytes:
        process = self.start(*arguments)
        output, _ = process.communicate()
        if process.returncode:
            raise SystemExit(f"{self.name} {' '.join(arguments)} failed in {self.root}")
        return output


class GraphMemory(Tool):
    name = "graph-memory"
    program = Path(sys.executable).with_name("graph-memory")
    index = update = ("index", ".")

    def callers(self, name: str) -> bytes:
        return self.run("callers", name, "--format", "json")

    def index_bytes(self) -> int:
        return sum(path.stat().st_size for path in self.home.rglob("graph-*.db*"))

    def edges(self) -> set[tuple[str, int, str, int]]:
        rows = map(json.loads, self.run("export", "--format", "edges").splitlines())
        return {(r["file"], r["line"], r["callee_file"], r["callee_line"]) for r in rows}


class CodeGraph(Tool):
    name = "CodeGraph"
    index = ("init", ".")
    update = ("sync", ".")

    def __init__(self, root: Path, home: Path) -> None:
        super().__init__(root, home)
        modules = npm_install("@colbymchenry/codegraph", CODEGRAPH_VERSION)
        self.program = next(modules.glob("@colbymchenry/codegraph-*/bin/codegraph"))
        self.env |= {"CODEGRAPH_TELEMETRY": "0", "DO_NOT_TRACK": "1"}
        self.env |= {f"CODEGRAPH_NO_{what}": "1" for what in ("DOWNLOAD", "UPDATE_CHECK", "DAEMON")}

    def callers(self, name: str) -> bytes:
        return self.run("callers", name, "--json")

    def index_bytes(self) -> int:
        return sum(path.stat().st_size for path in self.root.glob(".codegraph/codegraph.db*"))

    def edges(self) -> set[tuple[str, int, str, int]]:
        """Its calls and instantiations, less those that it marks as synthesized."""
        query = """
            SELECT caller.file_path, edges.line, callee.file_path, callee.start_line FROM edges
            JOIN nodes AS caller ON caller.id = source JOIN nodes AS callee ON callee.id = target
            WHERE edges.kind IN ('calls', 'instantiates') AND edges.line IS NOT NULL
            AND coalesce(metadata, '') NOT LIKE '%synthesizedBy%'
        """
        with closing(sqlite3.connect(self.root / ".codegraph" / "codegraph.db")) as db:
            return set(db.execute(query))
