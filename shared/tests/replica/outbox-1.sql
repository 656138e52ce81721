-- The outbox as version 1 wrote it. Never change this file.
CREATE TABLE outbox (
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
);
CREATE INDEX outbox_order ON outbox (package, state, target, number);
CREATE INDEX outbox_sessions ON outbox (session, state);
CREATE TABLE deliveries (
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    package TEXT NOT NULL,
    place TEXT NOT NULL,
    mark TEXT NOT NULL,
    remote TEXT NOT NULL,
    forgotten INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (project, id, package, place)
) WITHOUT ROWID;
CREATE INDEX delivery_marks ON deliveries (mark);
CREATE INDEX forgotten_deliveries ON deliveries (project) WHERE forgotten;
CREATE TABLE backoffs (
    package TEXT NOT NULL,
    target TEXT NOT NULL,
    lane TEXT NOT NULL,
    failures INTEGER NOT NULL,
    since REAL NOT NULL,
    until REAL NOT NULL,
    cause TEXT NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (package, target, lane)
) WITHOUT ROWID;
CREATE TABLE counters (
    package TEXT NOT NULL,
    name TEXT NOT NULL,
    value INTEGER NOT NULL,
    touched REAL NOT NULL,
    PRIMARY KEY (package, name)
) WITHOUT ROWID;
INSERT INTO versions VALUES ('outbox', 1);
INSERT INTO outbox VALUES (1, 'agentmemory-bridge', 'https://old.invalid', 'ready', 'record', 'example.invalid/shop', 'shop', '/home/ann/shop', 's1', 'a1', 'user', 0, 1767225600.0, '', 0, NULL, '', '{"author": "ann", "branch": "main", "details": {}, "id": "a1", "project": "example.invalid/shop", "role": "user", "session": "s1", "text": "The staging database listens on port 6543.", "time": "2026-01-01T00:00:00.000Z", "turn": "t1"}');
INSERT INTO outbox VALUES (2, 'agentmemory-bridge', 'https://old.invalid', 'ready', 'record', 'example.invalid/shop', 'shop', '/home/ann/shop', 's1', 'a2', 'assistant', 0, 1767225600.0, '', 0, NULL, '', '{"author": "ann", "branch": "main", "details": {"final": true}, "id": "a2", "project": "example.invalid/shop", "role": "assistant", "session": "s1", "text": "Understood.", "time": "2026-01-01T00:00:00.000Z", "turn": "t1"}');
INSERT INTO outbox VALUES (3, 'crosmos-recall', 'https://old.invalid', 'ready', 'record', 'example.invalid/shop', 'shop', '/home/ann/shop', 's1', 'a1', 'user', 0, 1767225600.0, '', 0, NULL, '', '{"author": "ann", "branch": "main", "details": {}, "id": "a1", "project": "example.invalid/shop", "role": "user", "session": "s1", "text": "The staging database listens on port 6543.", "time": "2026-01-01T00:00:00.000Z", "turn": "t1"}');
INSERT INTO outbox VALUES (4, 'crosmos-recall', 'https://old.invalid', 'ready', 'record', 'example.invalid/shop', 'shop', '/home/ann/shop', 's1', 'a2', 'assistant', 0, 1767225600.0, '', 0, NULL, '', '{"author": "ann", "branch": "main", "details": {"final": true}, "id": "a2", "project": "example.invalid/shop", "role": "assistant", "session": "s1", "text": "Understood.", "time": "2026-01-01T00:00:00.000Z", "turn": "t1"}');
