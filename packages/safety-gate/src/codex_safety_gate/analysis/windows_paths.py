"""The many ways to write one path on Windows. Nothing here looks at the disk."""

from __future__ import annotations

import ntpath
import re

# Git Bash's devices. Any other /dev/NAME is a folder, as C:\dev often is.
_POSIX_DEVICE = re.compile(r"/dev/(null|zero|u?random|std(in|out|err)|tty|fd/\w+|sd[a-z]\d*)$")
_DISK = re.compile(r"\\\\[.?]\\(physicaldrive\d+|harddisk\w+|[a-z]:)$", re.IGNORECASE)
_VERBATIM = re.compile(r"\\\\[.?]\\(unc\\)?", re.IGNORECASE)
_POSIX_DRIVE = re.compile(r"(?:/mnt|/cygdrive)?/([a-z])(?=/|$)", re.IGNORECASE)
_OWN_SHARE = re.compile(r"\\\\(?:localhost|127\.0\.0\.1)\\([a-z])\$(?=\\|$)", re.IGNORECASE)


def absolute(folder: str, word: str) -> str:
    """The usual spelling of what a word names. A device gets a name under /dev, as on POSIX."""
    if _POSIX_DEVICE.match(word):
        return word
    if drive := _POSIX_DRIVE.match(word):
        word = f"{drive[1]}:/{word[drive.end() :]}"
    word = word.replace("/", "\\")
    if disk := _DISK.match(word):
        return f"/dev/{disk[1]}"
    if prefix := _VERBATIM.match(word):
        word = ("\\\\" if prefix[1] else "") + word[prefix.end() :]
    if word.lower().rstrip(":") in ("nul", "con"):
        return "/dev/null" if word[0] in "nN" else "/dev/tty"
    if share := _OWN_SHARE.match(word):
        word = f"{share[1]}:\\{word[share.end() :]}"
    root, rest = ntpath.splitdrive(ntpath.normpath(ntpath.join(folder, word)))
    names = filter(None, map(_file_name, rest.split("\\")))
    return (root.upper() if root.endswith(":") else root) + "\\" + "\\".join(names)


def _file_name(name: str) -> str:
    """Windows drops dots and spaces at the end, and `::$DATA` is the file's own content."""
    if name.upper().endswith("::$DATA"):
        name = name[: -len("::$DATA")]
    return name.rstrip(". ")
