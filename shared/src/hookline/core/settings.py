"""An integration's settings: the environment over a JSON file over the defaults."""

from __future__ import annotations

import os

from . import dirs, files
from .errors import HooklineError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

    Value = bool | int | str

_FLAG_WORDS = {
    **dict.fromkeys(("1", "true", "yes", "on"), True),
    **dict.fromkeys(("0", "false", "no", "off"), False),
}


class Setting:
    """One key of the file. Its type is that of its default; of several variables the first wins."""

    __slots__ = ("choices", "default", "env", "help", "key", "maximum", "minimum", "secret")

    def __init__(
        self,
        key: str,
        default: Value,
        help: str,
        *,
        env: str | Sequence[str] = (),
        choices: Sequence[str] = (),
        minimum: int = 0,
        maximum: int | None = None,
        secret: bool = False,
    ) -> None:
        self.key = key
        self.default = default
        self.help = help
        self.env = (env,) if isinstance(env, str) else tuple(env)
        self.choices = choices
        self.minimum = minimum
        self.maximum = maximum
        self.secret = secret

    def parse(self, given: object) -> Value:
        """Take a JSON value or a variable's text. The ValueError says what is wanted."""
        text = str(given).strip()
        if isinstance(self.default, bool):
            if text.lower() not in _FLAG_WORDS:
                raise ValueError("true or false")
            return _FLAG_WORDS[text.lower()]
        if isinstance(self.default, int):
            return self._parse_number(text)
        if self.choices:
            if text.lower() not in self.choices:
                raise ValueError(f"one of {', '.join(self.choices)}")
            return text.lower()
        if not isinstance(given, str):
            raise ValueError("text")
        return text

    def _parse_number(self, text: str) -> int:
        number = int(text) if text.removeprefix("-").isdecimal() else self.minimum - 1
        if self.maximum is None and number < self.minimum:
            raise ValueError(f"a whole number of at least {self.minimum}")
        if self.maximum is not None and not self.minimum <= number <= self.maximum:
            raise ValueError(f"a whole number from {self.minimum} to {self.maximum}")
        return number


class Values:
    """The settings in force. A bad value gives way to the next layer and is one of `problems`."""

    __slots__ = ("problems", "sources", "values")

    def __init__(self) -> None:
        self.values: dict[str, Value] = {}
        self.sources: dict[str, str] = {}  # a variable's name, the file's path or "default"
        self.problems: list[str] = []

    @property
    def in_doubt(self) -> str:
        """Why these may not be what the user meant, if so. Then send and delete nothing."""
        return " ".join(self.problems)

    def flag(self, key: str) -> bool:
        return bool(self.values[key])

    def number(self, key: str) -> int:
        return int(self.values[key])

    def text(self, key: str) -> str:
        return str(self.values[key])


class Settings:
    """All settings of one integration. `file` gives another place than its config folder."""

    __slots__ = ("_file", "_integration", "by_key")

    def __init__(
        self, integration: str, *settings: Setting, file: Callable[[], str] | None = None
    ) -> None:
        self._integration = integration
        self._file = file
        self.by_key = {setting.key: setting for setting in settings}

    @property
    def path(self) -> str:
        if self._file:
            return self._file()
        return os.path.join(dirs.config_dir(self._integration), "settings.json")

    @property
    def variables(self) -> list[str]:
        return [name for setting in self.by_key.values() for name in setting.env]

    def load(self) -> Values:
        """Read afresh, so that a running server follows an edit. Never raises."""
        found, path = Values(), self.path
        try:
            stored = read_edited(path)
        except HooklineError as error:
            stored = {}
            found.problems.append(str(error))
        unknown = (key for key in stored if key not in self.by_key and not is_comment(key))
        found.problems += [unknown_key(key, path, self.by_key) for key in unknown]
        for key, setting in self.by_key.items():
            layers = [(name, os.environ.get(name) or None) for name in setting.env]
            _choose(setting, [*layers, (path, stored.get(key))], found)
        return found

    def require(self, key: str) -> None:
        if key not in self.by_key:
            raise HooklineError(f"There is no setting {key!r}; {_suggestion(key, self.by_key)}")

    def save(self, key: str, given: object) -> None:
        """Write one value to the file, or remove it with None. Other keys stay as they are."""
        stored = files.read_json(self.path)
        if given is not None or key not in stored:
            self.require(key)
        if given is None:
            stored.pop(key, None)
        else:
            try:
                stored[key] = self.by_key[key].parse(given)
            except ValueError as wanted:
                raise HooklineError(f"{key} must be {wanted}.") from None
        files.write_json(self.path, stored)


def read_edited(path: str) -> dict[str, Any]:
    """A JSON file that users edit. One that is empty has most likely lost its content."""
    stored = files.read_json(path)
    if not stored and os.path.isfile(path):
        with open(path, "rb") as file:
            if b"{" not in file.read():
                raise HooklineError(f"{path} is empty; restore it, or delete it for the defaults.")
    return stored


def is_comment(key: str) -> bool:
    """JSON has no comments, so people write keys such as `//`, `_note` and `$schema`."""
    return key.startswith(("//", "#", "_", "$")) or key == "comment"


def unknown_key(key: str, path: str, known: Iterable[str]) -> str:
    return f"{path} has the unknown key {key!r}; {_suggestion(key, known)}"


def nearest(key: str, known: Iterable[str], least_similarity: float = 0) -> str:
    from difflib import get_close_matches

    spellings = {name.lower(): name for name in known}
    matches = get_close_matches(key.lower(), spellings, n=1, cutoff=least_similarity)
    return spellings[matches[0]] if matches else ""


def _suggestion(key: str, known: Iterable[str]) -> str:
    return f"the nearest is {name}." if (name := nearest(key, known)) else "there are none."


def _choose(setting: Setting, layers: Sequence[tuple[str, object]], found: Values) -> None:
    for source, given in layers:
        if given is None:
            continue
        try:
            found.values[setting.key] = setting.parse(given)
        except ValueError as wanted:
            found.problems.append(f"{setting.key} in {source} must be {wanted}; it is ignored.")
        else:
            found.sources[setting.key] = source
            return
    found.values[setting.key] = setting.default
    found.sources[setting.key] = "default"
