"""The store's tables. Migrations are only ever appended, and only ever add.

That is what lets an older wheel keep using a store that a newer one has migrated.
"""

from __future__ import annotations

_VERSION_1 = (
    "CREATE TABLE settings (key TEXT PRIMARY KEY, value NOT NULL)",
    "CREATE TABLE projects (number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE)",
    """CREATE TABLE sessions (
        number INTEGER PRIMARY KEY,
        project TEXT NOT NULL,
        id TEXT NOT NULL,
        root TEXT NOT NULL DEFAULT '',
        ended TEXT,
        UNIQUE (project, id)
    )""",
    # rowids.py explains `slot`. `arrival` orders records across sessions.
    """CREATE TABLE records (
        slot INTEGER PRIMARY KEY,
        arrival INTEGER NOT NULL UNIQUE,
        stored REAL NOT NULL,
        id TEXT NOT NULL,
        session TEXT NOT NULL,
        time TEXT NOT NULL,
        role TEXT NOT NULL,
        project TEXT NOT NULL,
        author TEXT NOT NULL,
        branch TEXT NOT NULL,
        turn TEXT NOT NULL,
        text TEXT NOT NULL,
        details TEXT NOT NULL,
        UNIQUE (id, project)
    )""",
    "CREATE INDEX expiring ON records (stored) WHERE role = 'tool'",
    """CREATE VIRTUAL TABLE search USING fts5 (
        words, tokenize = 'porter ascii', detail = none, columnsize = 0
    )""",
    # Counting rows for each recall would take longer than the recall.
    """CREATE TABLE sizes (
        block INTEGER PRIMARY KEY, records INTEGER NOT NULL, characters INTEGER NOT NULL
    )""",
    # Which package captured which record, and whether it went to that package's backend.
    """CREATE TABLE captures (
        slot INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
        package TEXT NOT NULL,
        queued INTEGER NOT NULL,
        PRIMARY KEY (slot, package)
    ) WITHOUT ROWID""",
    # The sessions that each package's backend has been told of.
    """CREATE TABLE announced (
        package TEXT NOT NULL,
        session TEXT NOT NULL,
        open INTEGER NOT NULL,
        PRIMARY KEY (package, session)
    ) WITHOUT ROWID""",
    # How far each package has read each rollout.
    """CREATE TABLE cursors (
        package TEXT NOT NULL,
        path TEXT NOT NULL,
        session TEXT NOT NULL,
        project TEXT NOT NULL,
        root TEXT NOT NULL,
        position TEXT NOT NULL,
        size INTEGER NOT NULL,
        touched REAL NOT NULL,
        PRIMARY KEY (package, path)
    ) WITHOUT ROWID""",
    # Ids and fingerprints of forgotten records, which a rollout or a backend may still hold.
    """CREATE TABLE forgotten (
        project TEXT NOT NULL, key TEXT NOT NULL, time REAL NOT NULL, PRIMARY KEY (project, key)
    ) WITHOUT ROWID""",
    # Ids and fingerprints of what a thread's model can see at present.
    """CREATE TABLE context (
        thread TEXT NOT NULL,
        key TEXT NOT NULL,
        turn TEXT NOT NULL,
        added REAL NOT NULL,
        PRIMARY KEY (thread, key)
    ) WITHOUT ROWID""",
    "CREATE INDEX context_by_age ON context (added)",
    """CREATE TABLE injections (
        number INTEGER PRIMARY KEY,
        project TEXT NOT NULL,
        session TEXT NOT NULL,
        package TEXT NOT NULL,
        turn TEXT NOT NULL,
        time TEXT NOT NULL,
        hits TEXT NOT NULL
    )""",
)

_VERSION_2 = (
    # The id under which a checkout's records are, once that has changed.
    "CREATE TABLE checkouts (key TEXT PRIMARY KEY, project TEXT NOT NULL) WITHOUT ROWID",
    # The records that left an id with a checkout, in case a clone with that id turns up.
    "CREATE TABLE moves (source TEXT PRIMARY KEY, target TEXT NOT NULL, ids TEXT NOT NULL)",
    # When expiry last looked at the clock.
    """INSERT INTO settings SELECT 'clock', ifnull(max(stored), strftime('%s') + 0) FROM records
        WHERE role = 'tool'""",
    # Every hook asks whether something was captured while the settings were in doubt.
    "CREATE INDEX undecided ON captures (package, slot) WHERE queued = 2",
    # The notes that this user has pinned. A record cannot say so, since an import may say anything.
    """CREATE TABLE pins (
        id TEXT PRIMARY KEY, time REAL NOT NULL, fingerprint TEXT NOT NULL, state TEXT NOT NULL
    ) WITHOUT ROWID""",
    # The spans of time whose turns a session has taken back, and whether their records are erased.
    """CREATE TABLE reverts (
        key TEXT PRIMARY KEY,
        session TEXT NOT NULL,
        since REAL NOT NULL,
        until REAL NOT NULL,
        erased INTEGER NOT NULL
    ) WITHOUT ROWID""",
    # Hashes of failed commands and their error lines. `fixed` is when the command next passed.
    """CREATE TABLE failures (
        session TEXT NOT NULL,
        command TEXT NOT NULL,
        error TEXT NOT NULL,
        time REAL NOT NULL,
        fixed REAL,
        PRIMARY KEY (session, command, error)
    ) WITHOUT ROWID""",
    "CREATE INDEX failures_by_error ON failures (error)",
)

MIGRATIONS = (_VERSION_1, _VERSION_2)

_OUTBOX_1 = (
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

OUTBOX_MIGRATIONS = (_OUTBOX_1,)

# The files that an answer rests on, each with a checksum of its content at the time.
_SOURCES_1 = (
    """CREATE TABLE sources (
        slot INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
        path TEXT NOT NULL,
        version TEXT NOT NULL,
        PRIMARY KEY (slot, path)
    ) WITHOUT ROWID""",
)

SOURCE_MIGRATIONS = (_SOURCES_1,)

# A sentence model's vectors, as signed bytes. `model` is a checksum of the model's file.
_VECTORS_1 = (
    """CREATE TABLE vectors (
        slot INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE,
        model TEXT NOT NULL,
        vector BLOB NOT NULL
    )""",
)

VECTOR_MIGRATIONS = (_VECTORS_1,)
