"""The rules for the model, which name only the means of asking that it has."""

import os

_FOR_IX = """\
## Code graph

For questions about code, ask the `ix-memory` MCP tools (search for them) before you search or read.
Read symbols with `ix_read`, not whole files. Before changing a signature, ask `ix_impact`.
Where a skill or agent names a `graph_` tool and a query, call the `ix_` tool of that query, such as
`ix_locate`, with one target at a time; to explore, use `ix_text` and `ix_read`. The graph may be
two minutes behind an edit. Ix may answer for a similar name, and cuts lists at 50 without saying
so: check the name, and take counts from `ix_impact`.
"""
_FOR_THE_SHELL = """\
## Code graph

For questions about code, run `graph-memory QUERY TARGET --format llm` before you search or read.
The main queries are `explore`, for a question in plain words, `locate`, `callers` and `read`. Read
symbols, not whole files. Before changing a signature, ask `impact`, and run the tests it names.
`possible` is not known, and `unknown` risk is not low.
"""


def text(backend: str, *, has_tools: bool) -> str:
    if not has_tools:
        return _FOR_THE_SHELL
    if backend == "ix":
        return _FOR_IX
    path = os.path.join(os.path.dirname(__file__), "assets", "guidance.md")
    with open(path, encoding="utf-8") as file:
        return file.read()
