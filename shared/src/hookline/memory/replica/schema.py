"""The replica's tables in the store. Migrations are only ever appended, and only ever add."""

_VERSION_1 = (
    # `target` names the backend that was set up at the capture, and `label` is that backend's
    # name for the project. `batch` is set before a request goes out, so a row that still has
    # one afterwards may or may not have arrived.
    """CREATE TABLE outbox (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        package TEXT NOT NULL,
        target TEXT NOT NULL,
        state TEXT NOT NULL,
        kind TEXT NOT NULL,
        project TEXT NOT NULL,
        label TEXT NOT NULL,
        root TEXT NOT NULL,
        session TEXT NOT NULL,
        id TEXT NOT NULL,
        role TEXT NOT NULL,
        weight INTEGER NOT NULL,
        queued REAL NOT NULL,
        batch TEXT NOT NULL DEFAULT '',
        crashes INTEGER NOT NULL DEFAULT 0,
        first_crash REAL,
        reason TEXT NOT NULL DEFAULT '',
        record TEXT NOT NULL
    )""",
    "CREATE INDEX outbox_order ON outbox (package, state, target, number)",
    "CREATE INDEX outbox_sessions ON outbox (session, state)",
    # `mark` is how a search hit names the record, and `remote` is the backend's id for it.
    """CREATE TABLE deliveries (
        project TEXT NOT NULL,
        id TEXT NOT NULL,
        package TEXT NOT NULL,
        place TEXT NOT NULL,
        mark TEXT NOT NULL,
        remote TEXT NOT NULL,
        forgotten INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (project, id, package, place)
    ) WITHOUT ROWID""",
    "CREATE INDEX delivery_marks ON deliveries (mark)",
    "CREATE INDEX forgotten_deliveries ON deliveries (project) WHERE forgotten",
    """CREATE TABLE backoffs (
        package TEXT NOT NULL,
        target TEXT NOT NULL,
        lane TEXT NOT NULL,
        failures INTEGER NOT NULL,
        since REAL NOT NULL,
        until REAL NOT NULL,
        cause TEXT NOT NULL,
        message TEXT NOT NULL,
        PRIMARY KEY (package, target, lane)
    ) WITHOUT ROWID""",
    """CREATE TABLE counters (
        package TEXT NOT NULL,
        name TEXT NOT NULL,
        value INTEGER NOT NULL,
        touched REAL NOT NULL,
        PRIMARY KEY (package, name)
    ) WITHOUT ROWID""",
)

MIGRATIONS = (_VERSION_1,)
