"""What every client needs to know of the user's network settings. The core makes no request."""

from __future__ import annotations

# Codex starts an MCP server without these unless its registration names them.
VARIABLES = (
    *("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("https_proxy", "http_proxy", "all_proxy", "no_proxy"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR"),
)


def is_loopback(url: str) -> bool:
    """Whether an address is on this machine, where no proxy can reach it."""
    from ipaddress import ip_address
    from urllib.parse import urlsplit

    try:
        host = urlsplit(url).hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
