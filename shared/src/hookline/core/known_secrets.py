"""Learns a session's secret values, which `redaction.redact` then masks in every process.

They are what stands in `<private>`, the secret-like values of the project's env files and of
Codex's environment, and credentials that commands have printed. A value that is short, a common
word or already committed is none.

An MCP server does not get Codex's environment. It knows those values once a command hook has
called `learn`.
"""

from __future__ import annotations

import os
import re
import time

from . import dirs, files, git
from .errors import HooklineError
from .redaction import digests
from .redaction.classify import NAMES, is_placeholder, is_public, kind_of, looks_random
from .redaction.digests import Digest
from .redaction.digests import Secrets as Secrets
from .redaction.keys import redact_keys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping
    from typing import Any

    from .events import Event
    from .project import Project

# The sources of values that come from no variable.
PRIVATE = "<private>"
PRINTED = "<output>"

_SHORTEST = 8
_SHORTEST_PRIVATE = 6
_MAX_ENV_BYTES = 256 * 1024
_GIT_SECONDS = 1.5
# Each call searches the folders nearest the root, and now and then one searches on.
_NEAR_FOLDERS = 30
_ALL_FOLDERS = 2000
_SEARCH_INTERVAL = 300
_MAX_ENTRIES = 2000
# Skimming this much of a rollout again costs less than saving the offset.
_UNSAVED_BYTES = 256 * 1024

_TEMPLATES = frozenset({"example", "sample", "template", "dist", "defaults", "tpl", "schema"})
_SKIPPED_FOLDERS = frozenset(
    {"node_modules", "vendor", "venv", "site-packages", "__pycache__", "target", "dist", "build"}
)
_VARIABLE = (
    r"(?m)^[ \t]*(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*[=:][ \t]*"
    r"""(?:"((?:[^"\\]|\\.)*+)"|'([^']*+)'|`([^`]*+)`|([^\n]*))"""
)
_URL_PASSWORD = r"(?:://|^(?=\S*@tcp\())[^\s/:@]*:(\S+)@"
_PARAMETER = r"([A-Za-z][\w-]*)=([^\s;&,]+)"
_PATH_OR_URL = r"(?:~|\.{0,2})/[\w.-]+/[a-z._-]|[A-Za-z]:\\|\.{1,2}/|[a-z][\w+:]*://|/[a-z._-]+$"
_NOT_SECRET = frozenset({"PWD", "OLDPWD", "GPG_KEY", "PYTEST_CURRENT_TEST", "STARSHIP_SESSION_KEY"})
# Defaults and stand-ins are made of these: `postgres`, `changeme123`, `my-dev-secret-key`.
_COMMON_WORDS = (
    "administrator admin access anything api app application auth backend bar baz change changed"
    " client confidential config database data db default demo development develop dev django"
    " docker dummy elasticsearch elastic example fake foo goes grafana guest here important in"
    " information insecure internal is it jwt keycloak key laravel localhost local login mariadb"
    " master me minio mock mongodb mongo mysql my neo4j not nothing only oracle password passwd"
    " pass personal placeholder please postgresql postgres private production prod project public"
    " qwerty rabbitmq rabbit random real redis replace required root sample secret secure"
    " sensitive server service session some something staging string strong super testing test"
    " the this token top unused username user value very welcome wordpress your"
)


def learn_from(event: Event) -> Secrets:
    """`learn` with all that a hook's event holds."""
    prompt = getattr(event, "prompt", "")  # The rollout gets it only after the hook.
    return learn(event.project, event.transcript_path, text=prompt, folders=[event.cwd])


def learn_in_thread(project: Project, thread_id: str, text: str = "") -> Secrets:
    """`learn` for an MCP tool or a command, which is told its thread but not the rollout."""
    from .rollout import find_live

    return learn(project, find_live(dirs.codex_home(), thread_id) if thread_id else None, text=text)


def learn(
    project: Project,
    rollout: str | None = None,
    *,
    text: str = "",
    folders: Iterable[str] = (),
    values: Mapping[str, str] | None = None,
) -> Secrets:
    """Record what is new, and return the secrets of this project.

    `text` may hold `<private>` blocks. `folders` may hold env files that the search from the
    project's root would miss. `values` maps secrets that the caller knows of to their names.
    """
    progress = _Progress(project)
    found = dict(values or {})
    found |= _in_variables(os.environ.items(), is_env_file=False)
    for path in _env_files(project, progress, folders):
        found |= _in_variables(variables_in(_read(path)), is_env_file=True)
    found = (
        _in_rollout(rollout, progress) | dict.fromkeys(_in_private_blocks(text), PRIVATE) | found
    )
    if _record(project, found):
        progress.save()
    return Secrets(digest for digest in _digests_of(project) if digest.source)


def _digests_of(project: Project) -> list[Digest]:
    key = files.fingerprint(project.root)
    return [digest for digest in digests.load() if digest.project == key]


def _record(project: Project, found: dict[str, str]) -> bool:
    if not found:
        return True
    # What is still in use is recorded again well before it expires.
    renew_before = time.time() - digests.KEEP_SECONDS / 2
    recorded = Secrets(each for each in _digests_of(project) if each.time > renew_before)
    new = [value for value in found if value not in recorded]
    if not new:
        return True
    key, committed = files.fingerprint(project.root), _committed(project, new)
    made = [Digest.of(value, "", key) for value in committed]
    for value in set(new) - committed:
        made += [Digest.of(form, found[value], key) for form in _spellings(value)]
    return digests.save(made)


def _spellings(value: str) -> set[str]:
    """As it is, and as JSON, a URL and base64 carry it."""
    import base64
    import json
    from urllib.parse import quote

    data = value.encode(errors="replace")
    # The last characters of base64 depend on what follows the value.
    encoded = base64.b64encode(data[: len(data) // 3 * 3]).decode()
    escaped = (json.dumps(value, ensure_ascii=choice)[1:-1] for choice in (True, False))
    return {value, *escaped, quote(data, safe=""), encoded}


def _committed(project: Project, values: list[str]) -> set[str]:
    """If git cannot tell in time, none is. The values reach it by a pipe, not as arguments."""
    if not project.git_dir:
        return set()
    search = ["grep", "--no-color", "-IhoF", "-f", "-", "HEAD", "--"]
    patterns = "".join(f"{value}\n" for value in values).encode(errors="replace")
    try:
        found = git.output(project.root, *search, input=patterns, timeout=_GIT_SECONDS)
    except git.GitError:
        return set()
    return {value for value in values if value in found}


class _Progress:
    """Saves a hook from searching the project and reading a rollout again. It may be lost."""

    def __init__(self, project: Project) -> None:
        name = f"{files.fingerprint(project.root)}.json"
        self._path = os.path.join(dirs.cache_dir(digests.FOLDER), name)
        try:
            self._stored = files.read_json(self._path)
        except HooklineError:
            self._stored = {}
        self._has_changed = False

    def get(self, key: str, max_age: float) -> Any:
        moment, value = self._stored.get(key) or (0, None)
        return value if 0 <= time.time() - moment < max_age else None

    def set(self, key: str, value: object, *, renew: bool) -> None:
        self._stored[key] = (time.time() if renew else self._stored[key][0], value)
        self._has_changed = True

    def save(self) -> None:
        if self._has_changed:
            oldest = time.time() - digests.KEEP_SECONDS
            try:
                files.write_json(
                    self._path, {key: row for key, row in self._stored.items() if row[0] > oldest}
                )
            except OSError:
                pass  # The sandbox cannot write here.


def is_env_file(name: str) -> bool:
    """Whether a file name is that of an env file, and not of a template for one."""
    name = name.lower()
    is_env = name.startswith((".env.", ".env-", ".env_", ".dev.vars")) or name.endswith(".env")
    return (is_env or name in (".envrc", ".flaskenv")) and _TEMPLATES.isdisjoint(
        re.split(r"[._-]", name)
    )


def _env_files(project: Project, progress: _Progress, folders: Iterable[str]) -> set[str]:
    far = progress.get("env files", _SEARCH_INTERVAL)
    paths, count = _search(project.root, _ALL_FOLDERS if far is None else _NEAR_FOLDERS)
    if far is None and count > _NEAR_FOLDERS:
        progress.set("env files", paths, renew=True)
    for folder in {dirs.codex_home(), project.main_root, *folders} - {project.root}:
        paths += _search(folder, 1)[0]
    return {*paths, *(far or ())}


def _search(root: str, limit: int) -> tuple[list[str], int]:
    """Env files in the first `limit` folders, breadth first, and the count of folders met."""
    found, queue = [], [root]
    for number, folder in enumerate(queue):
        if number == limit:
            break
        try:
            with os.scandir(folder) as entries:
                for count, entry in enumerate(entries):
                    name = entry.name
                    if count == _MAX_ENTRIES:
                        found.append(os.path.join(folder, ".env"))
                        break
                    if entry.is_dir(follow_symlinks=False):
                        is_hidden = name[0] == "." and name != ".devcontainer"
                        if not is_hidden and name not in _SKIPPED_FOLDERS and len(queue) <= limit:
                            queue.append(entry.path)
                    elif ("env" in name or ".vars" in name) and is_env_file(name):
                        found.append(entry.path)
        except OSError:
            continue
    return found, len(queue)


def _read(path: str) -> str:
    # Some password managers put a pipe in the file's place, and opening that would block.
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(_MAX_ENV_BYTES)
    except OSError:
        return ""


def variables_in(text: str) -> Iterator[tuple[str, str]]:
    """The names and values in the text of an env file."""
    for name, double, single, backticks, bare in re.findall(_VARIABLE, text) if text else ():
        unescaped = re.sub(r'\\(["\\$])', r"\1", double.replace("\\n", "\n")) if double else ""
        yield name, unescaped or single or backticks or re.split(r"\s#", bare)[0].strip()


def _in_variables(variables: Iterable[tuple[str, str]], *, is_env_file: bool) -> dict[str, str]:
    return {
        secret: name
        for name, value in variables
        for secret in secrets_in_variable(name, value, is_env_file=is_env_file)
    }


def secrets_in_variable(name: str, value: str, *, is_env_file: bool = False) -> list[str]:
    """The parts of a value that are secret. In an env file, a random one is under most names."""
    if len(value) < _SHORTEST or name in _NOT_SECRET:
        return []
    lowered = name.lower()
    kind = kind_of(name) if any(hint in lowered for hint in NAMES) else ""
    parts = re.findall(_URL_PASSWORD, value) if "@" in value else []
    if parts and "%" in parts[0]:
        from urllib.parse import unquote

        parts.append(unquote(parts[0]))
    if "=" in value.rstrip("=") and any(hint in value.lower() for hint in NAMES):
        parts += [inner for key, inner in re.findall(_PARAMETER, value) if kind_of(key)]
    if "\n" in value:
        lines = value.split() if kind or "PRIVATE KEY" in value else []
        parts += [line for line in lines if len(line) >= 16 and looks_random(line)]
    elif redact_keys(value, by_build=False) != value:
        parts.append(value)
    elif (kind or is_env_file) and not is_public(name):
        if re.match(_PATH_OR_URL, value):
            words = re.findall(r"[\w-]{20,}", value) if kind or "webhook" in lowered else []
            parts += filter(looks_random, words)
        elif kind in ("password", "token"):
            parts.append(value)
        elif len(value) >= (12 if kind else 20) and " " not in value and looks_random(value):
            parts += [value] if kind or re.fullmatch(r"[\w+/=-]+", value) else []
    return list(filter(_is_distinctive, parts))


def is_secret_name(name: str) -> bool:
    """Whether a variable's name alone promises a secret."""
    return (
        kind_of(name) in ("password", "token") and name not in _NOT_SECRET and not is_public(name)
    )


def _is_distinctive(value: str) -> bool:
    return len(value) >= _SHORTEST and not is_placeholder(value) and not _is_common(value)


def _is_common(value: str) -> bool:
    letters = value.lower().removesuffix("!")
    number = letters[len(letters.rstrip("0123456789")) :]
    if len(number) == 1 or number.startswith("12"):
        letters = letters.removesuffix(number)
    letters = "".join(filter(str.isalnum, letters))
    ends = {0}  # where a run of common words can end
    for start in range(min(len(letters), 80)):
        if start in ends:
            ends |= {start + len(w) for w in _COMMON_WORDS.split() if letters.startswith(w, start)}
    return len(set(value)) < 4 or value in "01234567890" or (bool(letters) and len(letters) in ends)


def _in_private_blocks(text: str) -> Iterator[str]:
    """A block holds prose as well, so it yields its phrases, and the words that are no prose."""
    if "<private" not in text.lower():
        return
    from .redaction.structures import private_blocks

    for _, _, content in private_blocks(text):
        lines = content[:_MAX_ENV_BYTES].splitlines()
        phrases = [
            phrase
            for line in lines
            for phrase in re.split(r"\s[/|-]\s|[:,;]\s|\s(?:is|are|and|=)\s", line)
        ]
        words = [word for line in lines for word in line.split()]
        words += [part for word in words for part in re.split(r"[=:/]", word, maxsplit=1)]
        words += re.findall(_URL_PASSWORD, content) if "@" in content else []
        for candidate in {*lines, *phrases, *filter(_is_no_prose, words)}:
            value = candidate.strip().rstrip(".,;").strip("\"'`()")
            shortest = _SHORTEST_PRIVATE if re.search(r"\d\D|\D\d", value) else _SHORTEST
            if len(value) >= shortest and not _is_common(value):
                yield value


def _is_no_prose(word: str) -> bool:
    return re.search(r"\d|\w[A-Z]|[@#$%^&*+_~]|!\w|-\w+-|-[A-Z]", word) is not None


def _in_rollout(path: str | None, progress: _Progress) -> dict[str, str]:
    """From what a rollout has gained since the last call, or has taken over from others."""
    if not path or not os.path.isfile(path):
        return {}
    name = os.path.basename(path)
    saved = progress.get(name, digests.KEEP_SECONDS / 2)
    offset = saved if saved and saved <= os.path.getsize(path) else 0
    found: dict[str, str] = {}
    try:
        earlier = [] if offset else _ancestors(path)
        for ancestor in earlier:
            _scan(ancestor, 0, found)
        end, has_parsed = _scan(path, offset, found)
    except OSError:  # An archived rollout has moved.
        return found
    if has_parsed or earlier or end - offset > _UNSAVED_BYTES:
        progress.set(name, end, renew=not offset)
    return found


def _ancestors(path: str) -> list[str]:
    """What a fork continues, and the session that started a subagent."""
    from .rollout import Rollout, find_live

    rollout = Rollout(path)
    paths = [segment.path for segment in rollout.segments()[:-1]]
    if rollout.thread.is_subagent:
        paths += filter(None, [find_live(dirs.codex_home(), rollout.thread.session_id)])
    return paths


def _scan(path: str, offset: int, found: dict[str, str]) -> tuple[int, bool]:
    """Add to `found`. Returns the offset to go on from, and whether a line was worth parsing."""
    from .redaction.outputs import HINTS, credentials_in_output
    from .rollout import Rollout, ShellCall, Task, UserText
    from .rollout.lines import read_lines

    end, hints, rollout = offset, [hint.encode() for hint in HINTS], None
    for start, end, line in read_lines(path, offset):
        head = line[:1500]
        if b'"UserMessage"' in head or b'"user_message"' in head:
            is_wanted = b"<private" in line.lower()
        else:
            command = head.partition(b'"CommandExecution"')[2].partition(b'"cwd"')[0].lower()
            is_wanted = bool(command) and any(hint in command for hint in hints)
        if not is_wanted:
            continue
        rollout = rollout or Rollout(path)
        for record in rollout.read(start, end):
            if isinstance(record, UserText | Task):
                found |= dict.fromkeys(_in_private_blocks(record.text), PRIVATE)
            elif isinstance(record, ShellCall):
                printed = credentials_in_output(record.command, record.output)
                found |= {value: PRINTED for value in printed if _is_distinctive(value)}
    return end, rollout is not None
