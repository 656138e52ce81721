"""Recall by meaning, as hooks see it. The model only ever runs in a process of its own.

So no idle server holds it, and whatever goes wrong with it, recall goes on by words.
"""

from __future__ import annotations

import json
import os

from ...core import dirs, files
from ...core.errors import HooklineError
from ...core.stemming import package_folder
from ..store import FOLDER
from ..store.vectors import Vectors
from ..text import both_ends

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from subprocess import Popen
    from typing import Self

    from ..profile import Profile
    from ..store import Store

JOB = "embed"
PACKAGES = ("numpy", "onnxruntime", "tokenizers")
_TIMEOUT = 5
# A vector has length 1, and is stored in bytes at this scale.
SCALE = 254

_MODULE = f"{__name__.rpartition('.')[0]}.embedding"
_PROMPT_ENDS = 600


def model_path(name: str = "") -> str:
    return os.path.join(dirs.data_dir(FOLDER), "model", name)


def installed_model() -> dict[str, str]:
    """Its `source` and `checksum`. Empty if the user has not asked for one."""
    try:
        return files.read_json(model_path("model.json"))
    except HooklineError:
        return {}


def usable_model() -> str:
    """The model's checksum, if there is one and this environment can run it."""
    checksum = installed_model().get("checksum", "")
    return checksum if checksum and all(map(package_folder, PACKAGES)) else ""


def embed_later(store: Store, profile: Profile, project: str) -> None:
    if (model := usable_model()) and Vectors(store, project, model).missing(1):
        from ...core import jobs

        jobs.start(profile.integration, JOB, project)


class Meaning:
    """Embeds a prompt while the words are searched for. Use it in a `with` block.

    `error` says why the model failed, and `is_behind` whether a record lacked its vector.
    """

    def __init__(self, store: Store, project: str, prompt: str) -> None:
        self.is_behind = False
        self.error = ""
        self._process: Popen[bytes] | None = None
        self._vector: list[float] = []
        self._nearest: list[int] = []
        if model := usable_model():
            from subprocess import PIPE

            from ...core import jobs

            self._vectors = Vectors(store, project, model)
            command = jobs.python_command(f"{_MODULE}:answer_query", project)
            self._process = jobs.spawn(command, stdin=PIPE, stdout=PIPE, stderr=PIPE)
            self._prompt = both_ends(prompt, _PROMPT_ENDS)

    def nearest(self) -> list[int]:
        """Wait for the model, and return the rowids of the records that are closest in meaning."""
        if self._process and self._process.returncode is None:
            from subprocess import TimeoutExpired

            try:
                output, errors = self._process.communicate(self._prompt.encode(), _TIMEOUT)
                self._vector, self._nearest = json.loads(output)
            except TimeoutExpired:
                pass  # The machine is busy, and the next prompt may have better luck.
            except ValueError:
                self.error = errors.decode(errors="replace").strip().rpartition("\n")[2]
        return self._nearest

    def similarity(self, rowids: Iterable[int]) -> float | None:
        """The highest cosine among these records, or None while they have no vectors."""
        if not self._vector:
            return None
        stored = [*filter(None, map(self._vectors.get, rowids))]
        self.is_behind |= not stored
        products = (map(float.__mul__, self._vector, memoryview(v).cast("b")) for v in stored)
        return max((sum(each) / SCALE for each in products), default=None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._process:
            with self._process:
                self._process.kill()
