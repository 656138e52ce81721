"""Python: the library calls that have an effect, and those that give a path or a command."""

from __future__ import annotations

import os
import shlex

from ..._hookline.core.text import word_set
from ..effects import Operation
from ..environment import list_variables
from ..interpreter import run_text
from ..markers import CHECKED, DOWNLOAD, HELD, is_download, is_known
from ..registry import run_program
from ..scripts import follow
from ..state import Call
from .python_flow import Evaluator, Exit, Function, Invocation, Object
from .queries import judge_sql
from .values import Arguments, Constant, Value, as_text, is_exact, touch_file, variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

FILE_FUNCTIONS = {
    "shutil.rmtree": ("delete",),
    "dotenv.dotenv_values": ("read",),
    "os.makedirs": ("mkdir",),
    "os.mkdir": ("mkdir",),
    "os.remove": ("unlink",),
    "os.unlink": ("unlink",),
    "os.truncate": ("erase",),
    "os.chmod": ("chmod",),
    "os.rename": ("move", "write"),
    "os.replace": ("move", "write"),
    "shutil.move": ("move", "write"),
    "shutil.copy": ("copy", "write"),
    "shutil.copy2": ("copy", "write"),
    "shutil.copyfile": ("copy", "write"),
    "shutil.copytree": ("copy", "write"),
}

# Methods of `pathlib.Path`. The first action is on the path itself.
PATH_METHODS = {
    "read_text": ("read",),
    "read_bytes": ("read",),
    "write_text": ("write",),
    "write_bytes": ("write",),
    "mkdir": ("mkdir",),
    "unlink": ("unlink",),
    "chmod": ("chmod",),
    "rename": ("move", "write"),
    "replace": ("move", "write"),
}

COMMANDS = word_set("""
    os.system os.popen subprocess.run subprocess.call subprocess.check_call subprocess.Popen
    subprocess.check_output subprocess.getoutput subprocess.getstatusoutput
    asyncio.create_subprocess_shell
""")

DOWNLOADS = frozenset({"urllib.request.urlopen", "requests.get", "httpx.get"})

DATABASE_METHODS = {
    "drop_all": "database-drop",
    "drop_database": "database-drop",
    "drop_collection": "database-drop",
    "flushall": "database-delete-rows",
    "flushdb": "database-delete-rows",
}

_MAX_CODE = 100_000
_MODES = {"w": "write", "a": "append", "x": "create", "+": "edit"}
_SAME_VALUE = word_set("""
    str Path PurePath PosixPath fspath abspath realpath normpath list sorted tuple set dedent
    text closing Request SQL tqdm
""")
_STARTS_A_FUNCTION = ("Thread", "Process", "submit", "map", "run", "register", "Fire")
_QUERIES = ("execute", "executescript", "exec_driver_sql")


def run_python(call: Call, code: str, arguments: list[str]) -> None:
    """Code as typed, or as `Shell.code_in` has read it from a file."""
    reader = _Reader(call, arguments)
    if file := call.shell.trace.file_names.get(code):
        follow(call.shell.trace, (file, arguments), file, lambda: reader.run_main(code, file))
    elif len(code) <= _MAX_CODE:
        reader.run_main(code, "")
    else:
        from .tokens import run_script

        run_script(call, code, arguments)


def _file_effects(name: str, owner: str, texts: list[str], mode: str) -> Iterable[tuple[str, str]]:
    """Pairs of an action and a path. `owner` is the value in front of the dot."""
    method = name.rpartition(".")[2]
    if name in FILE_FUNCTIONS:
        return zip(FILE_FUNCTIONS[name], texts, strict=False)
    if method == "open" and name not in ("os.open", "webbrowser.open"):
        path, *rest = texts if owner == CHECKED else [owner, *texts]
        mode += "".join(rest[:1])
        return [(next((action for key, action in _MODES.items() if key in mode), "read"), path)]
    # A string's `replace` takes two arguments, and a path's takes one.
    if method in PATH_METHODS and owner != CHECKED and (method != "replace" or len(texts) == 1):
        return zip(PATH_METHODS[method], [owner, *texts], strict=False)
    return [("read", texts[0])] if method in ("read", "read_csv", "read_json") else []


class _Reader(Evaluator):
    database = ""  # The file of the last SQLite connection.

    def library_call(self, call: Invocation) -> Value:
        name, texts = call.name, call.texts
        is_parser = isinstance(call.owner, Object) and call.owner.native is not None
        if name in COMMANDS:
            self._run_command(call)
        elif name in ("sys.exit", "exit", "quit", "os._exit"):
            raise Exit
        elif name in ("exec", "eval") and is_download(texts[0]):
            self.shell.record("run-download", "a download that Python would run")
        elif name == "os.chdir":
            self.shell.cwd = self.shell.path(texts[0])
        elif name in ("print", "pprint.pprint", "sys.stdout.write"):
            self._print(call)
        elif name in ("argparse.ArgumentParser", "typer.Typer") or is_parser:
            from .python_arguments import use_parser

            return use_parser(self, call)
        elif call.method in _STARTS_A_FUNCTION:
            for function in (*call.args, *call.keywords.values()):
                if isinstance(function, Function):
                    self.invoke(function, Invocation())
        elif content := self._touch_files(call):
            return content
        self._query(call)
        return self._result(call)

    def _run_command(self, call: Invocation) -> None:
        shell = self.shell.fork()
        command, cwd = (
            next(iter(call.args), call.keywords.get("args", "")),
            call.keywords.get("cwd"),
        )
        if isinstance(cwd, str) and not isinstance(cwd, Constant):
            shell.cwd = shell.path(cwd)
        start, stdin = len(shell.trace.effects), as_text(call.keywords.get("input", ""))
        if isinstance(command, str):
            run_text(shell, command, stdin or None)
        else:
            run_program(shell, list(command), stdin or None)
        is_captured = "output" in call.name or call.keywords.keys() & {"capture_output", "stdout"}
        if is_captured and self.module.file:
            shell.trace.unseen_since(start)

    def _print(self, call: Invocation) -> None:
        if any(value is self.environment for value in call.args):
            list_variables(self.shell)
        self.shell.trace.show(" ".join(call.texts), only_certain=bool(self.module.file))

    def _touch_files(self, call: Invocation) -> str:
        """Returns what stands for the content, if the call reads a file."""
        owner, content, in_script = as_text(call.owner), "", bool(self.module.file)
        for action, path in _file_effects(call.name, owner, call.texts, call.keyword("mode")):
            content = touch_file(self.shell, action, path, in_script=in_script) or content
        is_file = HELD in owner or owner in self.shell.trace.file_names
        return owner if call.method == "read" and is_file else content

    def _query(self, call: Invocation) -> None:
        first, method = call.texts[0], call.method
        if call.name in ("sqlite3.connect", "duckdb.connect") or first.startswith("sqlite://"):
            location = first.removeprefix("sqlite://").removeprefix("/" * ("://" in first))
            is_memory = location in ("", ":memory:")
            self.database = os.devnull if is_memory else self.shell.path(location)
        elif method in _QUERIES:
            judge_sql(self.shell, first, self.database)
        elif method in DATABASE_METHODS:
            rule = DATABASE_METHODS[method]
            self.shell.trace.effects.append(Operation(rule, f"{method}()", self.database))
        elif method == "delete_many" and getattr(call.args and call.args[0], "fields", None) == {}:
            self.shell.record("database-delete-rows", "delete_many({})")
        elif method == "delete" and call.source.endswith(".objects.all().delete"):
            self.shell.record("database-delete-rows", f"{call.source}()")
        elif (
            method == "drop" and not (call.args or call.keywords) and self._uses("pymongo", "motor")
        ):
            self.shell.record("database-drop", "drop()")
        elif method.startswith(("delete_", "terminate_")) and self._uses("boto3"):
            run_program(self.shell.fork(), ["aws", "sdk", method.replace("_", "-")], None)
        elif call.name in ("requests.delete", "httpx.delete"):
            run_program(self.shell.fork(), ["curl", "-X", "DELETE", first], None)
        elif method == "call_command":
            run_program(self.shell.fork(), ["manage.py", *call.texts], None)

    def _uses(self, *libraries: str) -> bool:
        return any(name.startswith(libraries) for name in self.module.imports.values())

    def _result(self, call: Invocation) -> Value:
        name, method, texts, owner = call.name, call.method, call.texts, as_text(call.owner)
        if method in _SAME_VALUE and call.args:
            return os.path.join(*texts) if "Path" in method and texts[1:] else call.args[0]
        subject = texts[0] or owner
        if name in DOWNLOADS or owner == DOWNLOAD:
            return DOWNLOAD
        if name in ("tempfile.mkdtemp", "tempfile.TemporaryDirectory"):
            return self.shell.make_temporary(None, "tmp.XXXXXX")
        if name == "os.getenv" or (method == "get" and call.owner is self.environment):
            return variable(self.shell, texts[0], *call.args[1:2])
        if method == "load_dotenv":
            self.shell.may_have_unseen_variables = True
        if name == "globals":
            return self.module
        if name == "getattr" and call.args[1:] and isinstance(call.args[0], Object):
            return call.args[0].fields.get(texts[1], CHECKED)
        if name == "dict" and call.args and call.args[0] is self.environment:
            return self.environment
        if method == "get" and isinstance(call.owner, Object) and is_exact(texts[0]):
            return call.owner.fields.get(texts[0], CHECKED)
        if name == "len" and call.args and isinstance(items := call.args[0], Arguments):
            return Constant(len(items)) if is_exact(items) else CHECKED
        if name == "os.path.join" or method == "joinpath":
            return os.path.join(*[owner] * (method == "joinpath"), *texts)
        if name == "os.path.dirname" and subject != CHECKED:
            return os.path.dirname(subject)
        if method in ("glob", "iglob", "rglob", "iterdir"):
            folder = "" if name.startswith("glob.") else owner
            return [os.path.join(folder, "**/" * (method == "rglob") + (texts[0] or "*"))]
        if name in ("os.walk", "os.listdir"):
            return [texts[0] if name == "os.walk" else "*"]
        if method in ("exists", "is_file", "is_dir", "isfile", "isdir") and is_exact(subject):
            is_there = os.path.isfile if "file" in method else os.path.exists
            return (
                Constant(True)
                if "dir" not in method and is_there(self.shell.path(subject))
                else CHECKED
            )
        if method in ("expanduser", "resolve", "absolute", "as_posix", "quote"):
            return subject
        folders = {"home": self.shell.home, "cwd": self.shell.cwd, "getcwd": self.shell.cwd}
        return folders.get(method) or _text_method(call, owner)


def _text_method(call: Invocation, owner: str) -> Value:
    method, first = call.method, call.texts[0]
    if call.name == "shlex.split":
        try:
            return shlex.split(first)
        except ValueError:
            return first.split()
    if owner == CHECKED:
        return CHECKED
    if method == "split" and is_known(first):
        return [part for part in owner.split(first or None) if part.strip()]
    if method == "join" and call.args and isinstance(call.args[0], list):
        return owner.join(call.args[0])
    if method == "format":
        for text in call.texts:
            owner = owner.replace("{}", text, 1)
        for key in call.keywords:
            owner = owner.replace(f"{{{key}}}", call.keyword(key))
        return owner
    if method in ("startswith", "endswith") and is_exact([owner, first]):
        return Constant(getattr(owner, method)(first))
    if method == "lower" and is_exact(owner):
        return owner.lower()
    return owner if method == "strip" else CHECKED
