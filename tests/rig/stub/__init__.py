"""A stand-in for Codex 0.177.4 that needs only the standard library.

It has no sandbox, approvals or terminal sessions, runs parallel calls one after another, and reads
only the code-mode cells that `rig.code` writes. tests/host holds it to what real Codex does.
"""

VERSION = "0.177.4"
DIRECT_MODEL = "gpt-5.5"


class CodexError(Exception):
    """Ends the program with a message and exit code 1."""
