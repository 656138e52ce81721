"""Our block in AGENTS.md."""

import re


def markers(name: str) -> tuple[str, str]:
    return f"<!-- hookline:{name} begin -->", f"<!-- hookline:{name} end -->"


def register(text: str, name: str, guidance: str | None) -> str:
    """Set the block in place, or at the end; None removes it. Odd markers raise ValueError."""
    newline = "\r\n" if "\r\n" in text else "\n"
    begin, end = markers(name)
    block = newline.join([begin, *(guidance or "").strip().splitlines(), end, ""])
    span = _find(text, name)
    if span is None:
        if guidance is None:
            return text
        lead = text if not text or text.endswith("\n") else text + newline
        return lead + (newline if text else "") + block
    before, after = text[: span[0]], text[span[1] :]
    if guidance is not None:
        return before + block + after
    if not before:
        return after.removeprefix(newline)
    # The blank line before the block is ours, unless it now parts two of the user's paragraphs.
    if before.endswith(newline * 2) and (not after or after.startswith(newline)):
        before = before.removesuffix(newline)
    return before + after


def _find(text: str, name: str) -> tuple[int, int] | None:
    begins, ends = (
        list(re.finditer(rf"^[ \t]*{re.escape(marker)}[ \t]*(\r?\n|\Z)", text, re.MULTILINE))
        for marker in markers(name)
    )
    if not begins and not ends:
        return None
    if len(begins) != 1 or len(ends) != 1 or ends[0].start() < begins[0].start():
        line = text.count("\n", 0, (begins or ends)[-1].start()) + 1
        pair = " and ".join(markers(name))
        raise ValueError(f"its markers are incomplete at line {line}: it needs one each of {pair}")
    return begins[0].start(), ends[0].end()
