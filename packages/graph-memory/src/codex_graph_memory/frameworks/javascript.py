"""What any JavaScript project may have: tests with titles, and files that its tools load."""

from __future__ import annotations

from tree_sitter import Node

from ..facts import Facts
from ..languages.calls import Call, unquoted
from ..languages.typescript import aliases
from .rules import JAVASCRIPT, named_callback

JAVASCRIPT.loads(
    "javascript:config",
    r"([^/]*\.(config|conf|setup)|\.\w+rc|[gG](ulp|runt)file)\.[cm]?[jt]s",
    "default",
)
JAVASCRIPT.loads("storybook:story", r"[^/]*\.stories\.[jt]sx?", r"default|[A-Z]\w*")

_MAX_TITLE = 120


@JAVASCRIPT.file()
def _config(facts: Facts, root: Node) -> None:
    if aliases.CONFIG.search(facts.path):
        aliases.publish_aliases(facts, root)


@JAVASCRIPT.call("it test specify only concurrent failing")
def _test(call: Call) -> None:
    title = call.argument(0).written
    is_test = call.written_receiver in ("", "it", "test", "t", "Deno") and title.startswith(
        ("'", '"', "`")
    )
    if is_test and call.facts.is_test:
        name = " ".join(unquoted(title).split())[:_MAX_TITLE] or "test"
        any(named_callback(call, each.value, name, "test") for each in call.arguments[1:])
