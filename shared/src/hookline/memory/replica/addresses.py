"""A backend's address, as users type it."""

from __future__ import annotations


def shown(url: str) -> str:
    """The address without a login or a query, either of which may hold a secret."""
    scheme, separator, rest = url.rpartition("://")
    return scheme + separator + rest.rpartition("@")[2].partition("?")[0]


def base_of(url: str, prefix: str) -> str:
    """People paste an address with or without the prefix that the API's paths start with."""
    return url.strip().rstrip("/").removesuffix(prefix)


def problem_with(url: str) -> str:
    """A sentence on why this is no usable address, or nothing."""
    from urllib.parse import urlsplit

    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if usable and "?" not in url and "#" not in url and len(url.split()) == 1:
        return ""
    return (
        f"{shown(url)!r} is no address of a backend; write it as http://host:port or https://host."
    )
