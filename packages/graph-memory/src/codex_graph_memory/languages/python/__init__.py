"""Python."""

import builtins
import io
import tokenize

from ..base import Language, load_grammar
from .modules import find_module, find_submodule
from .statements import extract


def _decode(data: bytes) -> str:
    try:
        return data.decode(tokenize.detect_encoding(io.BytesIO(data).readline)[0], "replace")
    except (SyntaxError, LookupError, UnicodeError):  # a coding comment that is missing or wrong
        return data.decode("utf-8-sig", "replace")


LANGUAGE = Language(
    family="python",
    grammar=lambda path: load_grammar("python"),
    extract=extract,
    find_module=find_module,
    find_submodule=find_submodule,
    opens_name=lambda name: not name.startswith("_"),
    # Workers run without `site`, which adds the last six.
    builtins=frozenset(dir(builtins)) | {"copyright", "credits", "exit", "help", "license", "quit"},
    prelude="python.pyi",
    decode=_decode,
)
