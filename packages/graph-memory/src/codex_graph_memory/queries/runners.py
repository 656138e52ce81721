"""The commands that run given test files, by the signs of a test runner in the project."""

from __future__ import annotations

import os
import posixpath
import shlex

from .grep import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    # The folder to run in, the command, and what it is given for one file.
    Run = tuple[str, str, str]

_PYTEST_SIGNS = ("pytest.ini", "conftest.py", "tests/conftest.py")
_PYTHON_CONFIGS = ("pyproject.toml", "setup.cfg", "tox.ini")
_JAVASCRIPT_RUNNERS = {
    "vitest": "npx vitest run",
    "react-scripts": "npx react-scripts test --watchAll=false",
    "jest": "npx jest",
    "mocha": "npx mocha",
    "ava": "npx ava",
}


def commands_for(root: str, paths: Sequence[str]) -> list[str]:
    """One for each runner, to be run at the root. A file that has no known runner is left out."""
    groups: dict[tuple[str, str], dict[str, None]] = {}
    for path in paths:
        if run := _Folders(root, path).run():
            groups.setdefault(run[:2], {})[run[2]] = None
    return [_command(folder, start, [*words]) for (folder, start), words in groups.items()]


def _command(folder: str, start: str, words: list[str]) -> str:
    words = [shlex.quote(f"./{word}" if word[0] == "-" else word) for word in words if word]
    if start.endswith("="):
        command = start + ",".join(words)
    elif start.endswith(("--tests", "--test", "--filter")):
        program, _, flag = start.rpartition(" ")
        command = " ".join([program, *(f"{flag} {word}" for word in words)])
    else:
        command = " ".join([start, *words])
    return f"(cd {shlex.quote(f'./{folder}')} && {command})" if folder else command


class _Folders:
    """The folders above a test file, the nearest first."""

    def __init__(self, root: str, path: str) -> None:
        self._root = root
        self._path = path
        parts = path.split("/")[:-1]
        self._folders = ["/".join(parts[:end]) for end in range(len(parts), -1, -1)]
        self._stem = posixpath.splitext(posixpath.basename(path))[0]

    def run(self) -> Run | None:
        match posixpath.splitext(self._path)[1][1:]:
            case "py":
                return self._python()
            case "js" | "jsx" | "ts" | "tsx" | "mjs" | "cjs" | "mts" | "cts":
                return self._javascript()
            case "go":
                folder = self._with("go.mod") or ""
                return folder, "go test", f"./{posixpath.dirname(self._below(folder))}"
            case "rs":
                folder = self._with("Cargo.toml") or ""
                if posixpath.dirname(self._below(folder)) == "tests":
                    return folder, "cargo test --test", self._stem
                return folder, "cargo test", ""
            case "java" | "kt":
                return self._jvm()
            case "rb":
                return self._ruby()
            case "php":
                folder = self._with("composer.json") or ""
                return folder, "vendor/bin/phpunit", self._below(folder)
            case "swift":
                return self._with("Package.swift") or "", "swift test --filter", self._stem
            case "cs":
                return posixpath.dirname(self._path), "dotnet test", ""
        return None

    def _python(self) -> Run:
        configs = (self._text(f, name) for f in self._folders for name in _PYTHON_CONFIGS)
        has_pytest = self._with(*_PYTEST_SIGNS) is not None or any("pytest" in c for c in configs)
        for script, start in (("manage.py", "manage.py test"), ("runtests.py", "runtests.py")):
            if not has_pytest and (folder := self._with(script)) is not None:
                module = self._below(folder).removesuffix(".py").replace("/", ".")
                return folder, f"python {start}", module
        text = self._text("", self._path)
        is_unittest = not has_pytest and "unittest" in text and "pytest" not in text
        folder = self._with("pytest.ini", *_PYTHON_CONFIGS) or ""
        return folder, f"python -m {'unittest' if is_unittest else 'pytest'}", self._below(folder)

    def _javascript(self) -> Run:
        text = self._text("", self._path)
        folder = self._with("package.json") or ""
        own = {"@playwright/test": "npx playwright test", "node:test": "node --test"}
        own |= {"bun:test": "bun test", "vitest": _JAVASCRIPT_RUNNERS["vitest"]}
        found = [start for name, start in own.items() if f"'{name}'" in text.replace('"', "'")]
        for manifest in (self._text(above, "package.json") for above in self._folders):
            found += [
                start for name, start in _JAVASCRIPT_RUNNERS.items() if f'"{name}"' in manifest
            ]
        return folder, [*found, "npm test --"][0], self._below(folder)

    def _ruby(self) -> Run:
        is_spec = self._stem.endswith("_spec")
        runner = "rspec" if is_spec else "ruby -Itest -e 'ARGV.each { |file| load file }'"
        if (folder := self._with("Gemfile")) is None:
            return "", runner, self._path
        return folder, f"bundle exec {runner}", self._below(folder)

    def _jvm(self) -> Run | None:
        if (folder := self._with("pom.xml")) is not None:
            return folder, "mvn test -Dtest=", self._stem
        if (folder := self._with("build.gradle", "build.gradle.kts")) is None:
            return None
        top = self._with("gradlew", "settings.gradle", "settings.gradle.kts") or ""
        program = "gradle" if self._with("gradlew") is None else "./gradlew"
        module = folder.removeprefix(top).strip("/").replace("/", ":")
        return (
            top,
            f"{program} {shlex.quote(f':{module}:test' if module else 'test')} --tests",
            self._stem,
        )

    def _with(self, *names: str) -> str | None:
        for folder in self._folders:
            if any(os.path.exists(os.path.join(self._root, folder, name)) for name in names):
                return folder
        return None

    def _below(self, folder: str | None) -> str:
        return self._path.removeprefix(f"{folder}/") if folder else self._path

    def _text(self, folder: str, name: str) -> str:
        return text_of(os.path.join(self._root, folder, name))
