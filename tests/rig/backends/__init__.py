"""Loopback stand-ins for the memory backends, which enforce the real contracts and can fail.

with Crosmos() as crosmos:
    codex.env |= crosmos.env
    crosmos.fault = Reply(429, {"detail": "Slow down"}, {"Retry-After": "1"})
"""

from .agentmemory import Agentmemory
from .crosmos import Crosmos
from .published import PublishedAgentmemory
from .server import HANG, LOSE_REPLY, Reply, Stub
from .stores import empty_store

__all__ = [
    "HANG",
    "LOSE_REPLY",
    "Agentmemory",
    "Crosmos",
    "PublishedAgentmemory",
    "Reply",
    "Stub",
    "empty_store",
]
