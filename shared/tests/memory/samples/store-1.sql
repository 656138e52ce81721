CREATE TABLE versions (part TEXT PRIMARY KEY, version INTEGER NOT NULL);
CREATE TABLE settings (key TEXT PRIMARY KEY, value NOT NULL);
CREATE TABLE projects (number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE sessions (
        number INTEGER PRIMARY KEY,
        project TEXT NOT NULL,
        id TEXT NOT NULL,
        root TEXT NOT NULL DEFAULT '',
        ended TEXT,
        UNIQUE (project, id)
    );
CREATE TABLE records (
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
    );
CREATE INDEX expiring ON records (stored) WHERE role = 'tool';
CREATE VIRTUAL TABLE search USING fts5 (
        words, tokenize = 'porter ascii', detail = none, columnsize = 0
    );
CREATE TABLE sizes (
        block INTEGER PRIMARY KEY, records INTEGER NOT NULL, characters INTEGER NOT NULL
    );
CREATE TABLE captures (
        slot INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
        package TEXT NOT NULL,
        queued INTEGER NOT NULL,
        PRIMARY KEY (slot, package)
    ) WITHOUT ROWID;
CREATE TABLE announced (
        package TEXT NOT NULL,
        session TEXT NOT NULL,
        open INTEGER NOT NULL,
        PRIMARY KEY (package, session)
    ) WITHOUT ROWID;
CREATE TABLE cursors (
        package TEXT NOT NULL,
        path TEXT NOT NULL,
        session TEXT NOT NULL,
        project TEXT NOT NULL,
        root TEXT NOT NULL,
        position TEXT NOT NULL,
        size INTEGER NOT NULL,
        touched REAL NOT NULL,
        PRIMARY KEY (package, path)
    ) WITHOUT ROWID;
CREATE TABLE forgotten (
        project TEXT NOT NULL, key TEXT NOT NULL, time REAL NOT NULL, PRIMARY KEY (project, key)
    ) WITHOUT ROWID;
CREATE TABLE context (
        thread TEXT NOT NULL,
        key TEXT NOT NULL,
        turn TEXT NOT NULL,
        added REAL NOT NULL,
        PRIMARY KEY (thread, key)
    ) WITHOUT ROWID;
CREATE INDEX context_by_age ON context (added);
CREATE TABLE injections (
        number INTEGER PRIMARY KEY,
        project TEXT NOT NULL,
        session TEXT NOT NULL,
        package TEXT NOT NULL,
        turn TEXT NOT NULL,
        time TEXT NOT NULL,
        hits TEXT NOT NULL
    );
INSERT INTO versions VALUES ('store', 1);
INSERT INTO projects VALUES (1, 'git.example/team/shop');
INSERT INTO sessions VALUES (1, 'git.example/team/shop', '01a2ae30-fe55-70a1-a485-de23bc0bc223', '/home/user/shop', NULL);
INSERT INTO records VALUES (17592190238728, 2, 1.79827627825401282308e+09, '83c2aa07d41f96b2', '01a2ae30-fe55-70a1-a485-de23bc0bc223', '2026-01-31T09:30:00.000Z', 'tool', 'git.example/team/shop', 'Ann', 'main', 'turn-1', 'make test
1 failed', '{"tool": "Bash", "exit_code": 2, "input": "make test", "call_id": "call_1", "failed": true}');
INSERT INTO records VALUES (21990236749832, 1, 1798276278.25315, '5d1f0c9a7be24e01', '01a2ae30-fe55-70a1-a485-de23bc0bc223', '2026-01-31T09:30:00.000Z', 'user', 'git.example/team/shop', 'Ann', 'main', 'turn-1', 'The staging database is called heron-7.', '{}');
INSERT INTO records VALUES (21990236749833, 3, 1.79827627825425434117e+09, 'c07e5519fa3b8d43', '01a2ae30-fe55-70a1-a485-de23bc0bc223', '2026-01-31T09:30:00.000Z', 'assistant', 'git.example/team/shop', 'Ann', 'main', 'turn-1', '明白了。', '{"final": true}');
INSERT INTO records VALUES (26388283260936, 4, 1.79827627825499677654e+09, '19b4e6d2083ac7f4', '01a2ae30-fe55-70a1-a485-de23bc0bc223', '2026-01-31T09:30:00.000Z', 'note', 'git.example/team/shop', 'Ann', 'main', 'turn-1', 'Ship on Tuesdays.', '{"type": "workflow", "concepts": ["release"]}');
INSERT INTO sizes VALUES (4194305, 1, 18);
INSERT INTO sizes VALUES (5242881, 2, 43);
INSERT INTO sizes VALUES (6291457, 1, 17);
INSERT INTO captures VALUES (17592190238728, 'agentmemory-bridge', 0);
INSERT INTO captures VALUES (21990236749832, 'agentmemory-bridge', 0);
INSERT INTO captures VALUES (21990236749833, 'agentmemory-bridge', 0);
INSERT INTO captures VALUES (26388283260936, 'agentmemory-bridge', 0);
INSERT INTO search (rowid, words) VALUES (17592190238728, 'make test 1 failed 2026 january');
INSERT INTO search (rowid, words) VALUES (21990236749832, 'the staging database is called heron 7 heron7 2026 january');
INSERT INTO search (rowid, words) VALUES (21990236749833, '明白 明 白 2026 january');
INSERT INTO search (rowid, words) VALUES (26388283260936, 'ship on tuesdays release 2026 january');
