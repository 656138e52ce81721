"""Reads the manifests and settings that tell where an import leads."""

from __future__ import annotations

import json
import re

_STRING = r'"(?:\\.|[^"\\])*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")


def parse_json(text: str) -> object:
    """JSON as editors allow it: empty, or with comments and trailing commas."""
    # A comment's line breaks stay, so that an error names the right line.
    text = _COMMENT.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
    return json.loads(_TRAILING_COMMA.sub(r"\1", text).rstrip() or "{}")


def fault_of(path: str, text: str) -> str | None:
    """Why a config file counts as empty."""
    try:
        if path.endswith(".json"):
            parse_json(text)
        elif path.endswith("Cargo.toml"):
            import tomllib

            tomllib.loads(text)
    except json.JSONDecodeError as error:
        return f"{error.msg} (at line {error.lineno})"
    except (ValueError, RecursionError) as error:
        return str(error)
    return None
