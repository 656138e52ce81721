"""Keeps a backend in step with the store.

A hook only writes to the outbox (`backend`, `outbox`). A detached worker or `sync` empties it
(`worker`, `sending`, `backoff`) through the package's `api.Api`, which alone knows the wire format.
"""

# The name under which a package declares the job that calls `worker.work`.
JOB = "deliver"
