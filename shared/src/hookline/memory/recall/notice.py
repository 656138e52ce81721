"""The one line that shows the user what the model has been reminded of."""

from __future__ import annotations

import re

from ...core.text import one_line, plural

_WIDTH = 76


def recall_notice(package: str, block: str) -> str:
    """From the block that the model gets, so that the line shows no more than that does."""
    texts = re.findall(r"(?m)^- (?:\[[^\]\n]*\] )?(.*)", block)
    start = f"{package}: recalled {plural(len(texts), 'memory', 'memories')}: "
    return f'{start}"{one_line(texts[0].replace("&lt;", "<"), _WIDTH - len(start) - 2)}"'
