"""What a call to an MCP tool would do, going by the tool's name and its arguments."""

from __future__ import annotations

import os
import re
import shlex

from .._hookline.core.text import word_set
from .effects import Reveal, Run
from .interpreter import run_text
from .markers import CHECKED
from .registry import is_worth_checking, run_program
from .state import Call, Shell, Trace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# Hookline's own tools check for themselves.
_OURS = word_set("safety_gate graph_memory agentmemory_bridge crosmos_recall advisor")

_READS = word_set("""
    get list search read describe fetch find show view explain validate lint format check preview
    count lookup inspect analyze docs doc documentation help plan estimate cat open download
""")
_WRITES = word_set("write create edit update append save put patch replace insert modify add set")
_DELETES = word_set("delete del destroy purge wipe terminate erase remove rm unpublish")
_EMPTIES = word_set("drop truncate reset flush clear empty")
# With one of these words, a tool that begins like a read may change files: `search_and_replace`.
_MAY_CHANGE = word_set("and fix format lint download replace")
_RUNS = word_set("exec execute run shell bash sh terminal command commands cmd cli call ssh start")
_QUERIES = word_set("sql query queries statement migration execute exec run transaction cypher")
_STORES = word_set("database databases db table tables collection schema keyspace index bucket")
_FILES = word_set("file files filesystem fs directory dir folder")
# Parts of something that is being edited, and single rows, which SQL may delete too.
_SMALL = word_set("""
    edge edges node nodes label labels comment reaction tag tags draft cookie cookies tab breakpoint
    breakpoints cell cells line lines cache session filter layer shape element elements text block
    component object marker annotation link relation relations observations row record one item
    assignee reviewer watcher star subscription review todo reminder alias symbol import imports
    background selection worktree pod pods container message key
""")
_LARGE = word_set("all many bulk batch email mail gmail s3 api project repository volume bucket")
_REMOTE_ARGUMENTS = word_set("owner repo repository bucket project_id projectid site url")

_SHELL_KEYS = word_set("command commands cmd script shell_command cli_command command_line input")
_SQL_KEYS = word_set("sql statement statements sql_statement sql_statements sql_query ddl")
_FOLDER_KEYS = ("cwd", "workdir", "working_directory", "working_dir", "directory")
_PATH_KEYS = word_set("path paths file files file_path filename directory dir folder uri")
_SOURCE_KEYS = word_set("source src from source_path old_path local_path")
_DESTINATION_KEYS = word_set("destination dest dst to destination_path new_path target")
_LOOKS_LIKE_SQL = (
    r"(?i)\b(?:drop\s+(?:table|database|schema|view|materialized|index|keyspace|owned|function)"
    r"|truncate\s|delete\s+from|update\s+\S+\s+set|alter\s+table)"
)
_MAX_DEPTH = 4


def split_name(tool: str) -> tuple[str, str]:
    """The server and the tool, from Codex's `mcp__server__tool`."""
    server, _, name = tool.removeprefix("mcp__").partition("__")
    return server, name


def trace_mcp(trace: Trace, tool: str, arguments: dict[str, Any], cwd: str) -> None:
    if split_name(tool)[0] not in _OURS:
        _ToolCall(Shell(trace, cwd), tool, arguments).trace()


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])", name)]


def _strings(value: object, key: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    """Each text among the arguments, with the nearest key in snake case."""
    if isinstance(value, str):
        yield key, value.replace("\0", "").encode(errors="replace").decode()
    elif isinstance(value, dict) and depth < _MAX_DEPTH:
        for name, inner in value.items():
            yield from _strings(inner, "_".join(_words(name)), depth + 1)
    elif isinstance(value, list) and depth < _MAX_DEPTH:
        for inner in value:
            yield from _strings(inner, key, depth + 1)


class _ToolCall:
    def __init__(self, shell: Shell, tool: str, arguments: dict[str, Any]) -> None:
        server, name = split_name(tool)
        self.shell = shell
        self.arguments = arguments
        self.title = f"{server}/{name}"
        self.words = _words(name)
        self.topic = {*self.words, *_words(server)}
        self.texts = list(_strings(arguments))
        self.keys = {key for key, _ in self.texts}
        # The first verb decides: `list_deleted_items` reads, and `delete_saved_search` does not.
        verbs = _READS | _WRITES | _DELETES | _EMPTIES | {"move", "rename", "copy", "upload"}
        self.verb = next((word for word in self.words if word in verbs), "")
        if self.verb in ("", "update") or "manage" in self.words:  # One tool, with many actions.
            actions = _words(" ".join(self.values({"action", "operation", "op"})))
            self.verb = next((word for word in actions if word in verbs), self.verb)

    def values(self, keys: frozenset[str] | set[str]) -> list[str]:
        return [text for key, text in self.texts if key in keys]

    def trace(self) -> None:
        if any(self.arguments.get(key) is True for key in ("dry_run", "dryRun", "dry-run")):
            return
        is_about_files = self._files()
        if self.verb in _READS:
            if self.words[-1:] == ["secret"] or self.words[-2:] == ["secret", "value"]:
                self.shell.trace.effects.append(Reveal(self.title))
            if not _MAY_CHANGE.isdisjoint(self.words):
                self._note_unknown_effects()
            return
        self._commands()
        self._queries()
        self._request()
        if not is_about_files:
            self._deletion()
        if self.keys & _REMOTE_ARGUMENTS or "slack" in self.topic:
            self.shell.trace.published += [text for _, text in self.texts]
        else:
            self._note_unknown_effects()

    def _note_unknown_effects(self) -> None:
        """It may change files in ways that its name does not tell, so a checkpoint is due."""
        self.shell.trace.effects.append(Run([self.title], self.shell.cwd, is_opaque=True))

    def _files(self) -> bool:
        """Only a tool that speaks of files changes local ones. Another's `path` may be a URL's."""
        is_about_files = not self.topic.isdisjoint(_FILES)
        if self.keys & _REMOTE_ARGUMENTS and self.verb != "upload":
            return is_about_files and "repo" in self.keys  # A commit, which can be reverted.
        paths, sources, destinations = (
            [text.removeprefix("file://") for text in self.values(keys) if _is_path(text)]
            for keys in (_PATH_KEYS, _SOURCE_KEYS, _DESTINATION_KEYS)
        )
        shell = self.shell
        if self.verb == "upload":
            shell.touch("upload", *paths, *sources)
        elif self.verb in ("read", "get", "view", "cat", "open", "show"):
            shows_content = self.topic.isdisjoint(("info", "stat", "metadata"))
            shell.touch("read" if shows_content else "use", *paths)
        elif not is_about_files or self.verb in _READS:
            shell.touch("use", *[path for path in paths if os.path.lexists(shell.path(path))])
        elif self.verb in _DELETES:
            shell.touch("delete", *paths)
        elif self.verb in ("move", "rename", "copy"):
            shell.touch("copy" if self.verb == "copy" else "move", *sources, *paths)
            shell.touch("write", *destinations)
        elif self.verb in _WRITES:
            self._write(paths)
        return is_about_files and bool(paths or sources)

    def _write(self, paths: list[str]) -> None:
        content = "\n".join(self.values({"content", "text", "new_text", "new_string", "new_str"}))
        action = "write" if self.verb in ("write", "create", "save", "put") else "edit"
        if "append" in (self.verb, self.arguments.get("mode")):
            action = "append"
        elif self.words[-1] in ("directory", "dir", "folder"):
            action = "mkdir"
        for path in paths:
            self.shell.write(path, content, action)

    def _commands(self) -> None:
        programs = [word for word in self.topic if word in ("kubectl", "aws", "gcloud", "az")]
        if self.topic.isdisjoint(_RUNS) and not programs:
            return
        shell = self.shell.fork()
        shell.cwd = shell.path(next(iter(self.values(set(_FOLDER_KEYS))), "") or ".")
        if "ssh" in self.topic or "host" in self.keys:
            shell.cwd, shell.may_have_unseen_variables = CHECKED, True
        elif self.topic & {"sandbox", "container", "docker", "pod", "pods"}:
            shell.cwd, shell.mounts = CHECKED, {}
        commands, rest = self.values(_SHELL_KEYS), self.values({"args", "argv", "arguments"})
        if isinstance(self.arguments.get("command"), list) or rest:
            words = [*commands, *rest]
            commands = [shlex.join(words) if len(words) > 1 else "".join(words)]
        for command in commands:
            first = "".join(command.split()[:1])
            prefix = f"{programs[0]} " if programs and not is_worth_checking(first) else ""
            run_text(shell.fork(), prefix + command)
        language = {*self.topic, *map(str.lower, self.values({"language"}))}
        for code in self.values({"code"}):
            if language & {"python", "ipython", "jupyter"}:
                run_program(shell.fork(), ["python", "-c", code], None)
            elif language & {"node", "js", "javascript", "typescript"}:
                run_program(shell.fork(), ["node", "-e", code], None)
            elif language & {"bash", "sh", "shell"}:
                run_text(shell.fork(), code)

    def _queries(self) -> None:
        from .languages.queries import judge_mongo, judge_redis, judge_sql

        keys = set(_SQL_KEYS)
        if not self.topic.isdisjoint(_QUERIES):
            keys |= {"query", "queries", "command", "script"}
        for text in self.values(keys):
            if re.search(_LOOKS_LIKE_SQL, text):
                judge_sql(self.shell, text)
            elif self.topic & {"mongo", "mongodb"}:
                judge_mongo(self.shell, text)
            elif self.topic & {"redis", "valkey"}:
                judge_redis(self.shell, text.split())

    def _request(self) -> None:
        from .programs.network import judge_request

        for method in self.values({"method", "http_method"})[:1]:
            urls = self.values({"url", "endpoint"})
            body = "".join(self.values({"body", "data", "query"}))
            judge_request(Call(self.shell, self.title, [method, *urls], None), method, urls, body)

    def _deletion(self) -> None:
        nouns = set(self.words) - {self.verb}
        if self.verb in _EMPTIES and (nouns & _STORES or self.words[-1] == "all"):
            if not self.topic & {"browser", "cache", "console", "canvas"} and not nouns & _SMALL:
                self.shell.record("database-drop", self.title)
        elif self.words[-1:] in (["flushall"], ["flushdb"]):
            self.shell.record("database-drop", self.title)
        elif self.verb in _DELETES and not self._is_small(nouns):
            self.shell.record("mcp-delete", self.title)

    def _is_small(self, nouns: set[str]) -> bool:
        if "many" in nouns and self.arguments.get("filter"):
            return True
        if self.verb == "remove":  # It mostly takes something off a list.
            return not nouns & (_STORES | _LARGE)
        named = nouns | set(_words(" ".join(self.values({"kind", "resource_type"}))))
        return bool(named & _SMALL) and not self.topic & _LARGE


def _is_path(text: str) -> bool:
    return "\n" not in text and ("://" not in text or text.startswith("file://"))
