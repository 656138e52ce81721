"""Keeps a backend in step with the store.

A hook only writes to the outbox (`backend`, `outbox`). A detached worker or `sync` empties it
(`worker`, `sending`) through the package's `api.Api`, which alone knows the wire format.
"""

# The name under which a package declares the job that calls `worker.work`.
JOB = "deliver"

# A worker that the MCP server starts has only the variables that the server was given.
NETWORK_VARIABLES = (
    *("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("https_proxy", "http_proxy", "all_proxy", "no_proxy"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR"),
)
