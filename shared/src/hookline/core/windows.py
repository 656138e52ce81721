"""What Windows has in place of `kill -0` and a shell's `$PPID`."""

from __future__ import annotations

import os
import sys

assert sys.platform == "win32"

import _winapi  # noqa: E402
import ctypes  # noqa: E402
from ctypes import wintypes  # noqa: E402

_ALL_PROCESSES = 2
_SHELLS = ("cmd.exe", "powershell.exe", "pwsh.exe")


class _ProcessEntry(ctypes.Structure):
    """PROCESSENTRY32W."""

    _fields_ = (
        ("size", wintypes.DWORD),
        ("usage", wintypes.DWORD),
        ("pid", wintypes.DWORD),
        ("heap", ctypes.c_size_t),
        ("module", wintypes.DWORD),
        ("threads", wintypes.DWORD),
        ("parent", wintypes.DWORD),
        ("priority", wintypes.LONG),
        ("flags", wintypes.DWORD),
        ("program", wintypes.WCHAR * wintypes.MAX_PATH),
    )


def is_alive(pid: int) -> bool:
    try:
        handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
    except OSError as error:
        return isinstance(error, PermissionError)
    try:
        return _winapi.WaitForSingleObject(handle, 0) == _winapi.WAIT_TIMEOUT
    finally:
        _winapi.CloseHandle(handle)


def caller_pid() -> int:
    """The process that started us, past the shells and a virtual environment's own python.exe."""
    running = _processes()
    pid = os.getppid()
    for go_betweens in (("python.exe",), _SHELLS, _SHELLS, _SHELLS):
        parent, program = running.get(pid, (0, ""))
        if program in go_betweens and parent in running:
            pid = parent
    return pid


def _processes() -> dict[int, tuple[int, str]]:
    """The parent and the program of each."""
    kernel = ctypes.WinDLL("kernel32")
    kernel.CreateToolhelp32Snapshot.restype = wintypes.HANDLE
    snapshot = wintypes.HANDLE(kernel.CreateToolhelp32Snapshot(_ALL_PROCESSES, 0))
    entry = _ProcessEntry(size=ctypes.sizeof(_ProcessEntry))
    found = {}
    has_entry = kernel.Process32FirstW(snapshot, ctypes.byref(entry))
    while has_entry:
        found[entry.pid] = entry.parent, entry.program.lower()
        has_entry = kernel.Process32NextW(snapshot, ctypes.byref(entry))
    kernel.CloseHandle(snapshot)
    return found
