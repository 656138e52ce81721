"""TypeScript and JavaScript, with or without JSX."""

from ...facts import TYPE
from ..base import Language, load_grammar
from .context import EXPORTS, WHOLE
from .modules import find_module
from .preprocess import preprocess
from .walk import extract

_GLOBALS = """
    AbortController ArrayBuffer BigInt Blob Boolean Buffer Date Error Event Function Headers JSON
    Math Number Proxy RangeError Reflect RegExp Request Response String Symbol TextDecoder
    TextEncoder TypeError URL URLSearchParams Uint8Array atob btoa clearInterval clearTimeout
    console decodeURI decodeURIComponent document encodeURI encodeURIComponent fetch globalThis
    isFinite isNaN parseFloat parseInt process queueMicrotask requestAnimationFrame require
    setImmediate setInterval setTimeout structuredClone window
    after afterAll afterEach before beforeAll beforeEach describe expect it test
"""


def _grammar(path: str) -> object:
    # Only TypeScript proper has `<Type>value`, which rules out JSX.
    is_proper = path.endswith((".ts", ".mts", ".cts"))
    return load_grammar("typescript", "typescript" if is_proper else "tsx")


LANGUAGE = Language(
    family="typescript",
    grammar=_grammar,
    extract=extract,
    find_module=find_module,
    opens_name=lambda name: name not in ("default", TYPE + "default", WHOLE),
    exports=EXPORTS,
    builtins=frozenset(_GLOBALS.split()),
    preprocess=preprocess,
    statics_apart=True,
    prelude="typescript.ts",
)
