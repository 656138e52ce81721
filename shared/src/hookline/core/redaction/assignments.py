"""Values given to a name that promises a secret, in any language or config format.

`password=hunter2` and `password=args.password` have one shape, so both sides are judged:
the surer the name, the less the value has to look like a secret.
"""

from __future__ import annotations

import re

from .hints import NAMES, Hints
from .judging import is_secret, span_of
from .names import kind_of, name_before
from .values import MASK

_NAME_AND_SIGN = (
    rf"(?i)(?:{'|'.join(NAMES)})[\w-]{{0,40}}+(?P<close>(?:\\?[\"'`]\]?|\*\*)?)"
    r"(?P<sign>(?:: ?&?\w{1,12})?[ \t\xa0]{1,40}(?:[:?]?=|=>)[ \t\xa0]{0,40}|"
    r"[:?]?=(?!=) ?| {0,20}[:：](?!:)(?:\*\*(?= ))?[ \t]{0,40})"
    r"(?![=>])"
)
_VALUE = (
    r"[bru$@]?(?P<quote>\"\"\"|\\?[\"'`]|“)(?P<quoted>(?:(?!(?P=quote)|”)(?:\\.|[^\n])){0,4000}+)"
    r"|(?P<bare>(?:(?!\\[nr\"]|&\w+=|[,;]\w+=)[^\s\"'`，。]){1,4000}+)"
)


def redact_assignments(text: str, hints: Hints) -> str:
    if "=" not in text and ":" not in text and "：" not in text:
        return text
    kept = []
    position = judged = 0
    for at in hints.name_positions(text):
        sign = re.compile(_NAME_AND_SIGN).match(text, at) if at >= judged else None
        if sign is None:
            continue
        judged = sign.end()
        name = name_before(text, sign.start("close"))
        kind = kind_of(name)
        value = re.compile(_VALUE).match(text, sign.end()) if kind else None
        if value is None:
            continue
        start, end = span_of(value)
        if is_secret(name, kind, sign["sign"], value):
            kept += [text[position:start], MASK]
            position = judged = end
        elif end - start > 200:
            judged = end - 200  # or a long value would be read again for each name inside it
    return "".join([*kept, text[position:]])
