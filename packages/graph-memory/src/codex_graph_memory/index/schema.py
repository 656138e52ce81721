"""The tables of an index.

Queries read only the first group, which changes in one transaction. Paths are relative to the
project's root and use forward slashes. Lines count from 1. Ids differ between two builds of the
same code, so order answers by path and line.
"""

GRAPH = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    language TEXT NOT NULL,
    lines INTEGER NOT NULL,
    is_test INTEGER NOT NULL,
    has_errors INTEGER NOT NULL     -- indexed as far as its syntax allowed
);

-- Each file has a symbol of kind 'file', with the id `files.id << 32`, which holds its top-level
-- code. A file's other symbols have the ids from there to `((files.id + 1) << 32) - 1`.
CREATE TABLE symbols (
    id INTEGER PRIMARY KEY,
    file_id INTEGER NOT NULL,
    parent_id INTEGER,              -- NULL for a file
    kind TEXT NOT NULL,             -- file namespace class interface struct enum trait type
                                    -- function method constructor property field variable
                                    -- macro test
    name TEXT NOT NULL,             -- a file's base name
    qualified_name TEXT NOT NULL,   -- within the file, as in Flask.run; a file's path
    line INTEGER NOT NULL,          -- of the name
    start_line INTEGER NOT NULL,    -- decorators included
    end_line INTEGER NOT NULL,
    signature TEXT NOT NULL         -- the head of the definition, on one line
);
CREATE INDEX symbols_by_name ON symbols (name);
CREATE INDEX symbols_by_file ON symbols (file_id);

CREATE TABLE edges (
    source_id INTEGER NOT NULL,     -- the innermost function, class or variable around the use
    kind TEXT NOT NULL,             -- calls references inherits overrides imports
    target_id INTEGER NOT NULL,     -- `Class()` calls the class, and references its constructor
    line INTEGER NOT NULL,          -- of the use, in the source's file
    resolution TEXT NOT NULL,       -- scope import self type inheritance overload protocol,
                                    -- or framework:means
    known INTEGER NOT NULL,         -- 0: one of several candidates that could not be told apart
    PRIMARY KEY (source_id, kind, target_id, line)
) WITHOUT ROWID;
CREATE INDEX edges_by_target ON edges (target_id, kind, known);

-- One row for each imported name and each file that it leads to.
CREATE TABLE imports (
    file_id INTEGER NOT NULL,
    line INTEGER NOT NULL,
    module TEXT NOT NULL,           -- as written
    name TEXT,                      -- NULL when the whole module is imported
    target_file_id INTEGER          -- NULL outside the project
);
CREATE INDEX imports_by_file ON imports (file_id);
CREATE INDEX imports_by_target ON imports (target_file_id);

-- Calls and imports with no edge. Those known to leave the project are not kept.
CREATE TABLE unresolved (
    source_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    line INTEGER NOT NULL,
    reason TEXT NOT NULL,           -- receiver: `x.name()` on an x of unknown type, so a possible
                                    --   caller of any method of that name in the language
                                    -- missing: the module, class or scope is known and lacks it
                                    -- inherited: a field that only a library's base class may have
    owner_id INTEGER,               -- the file or class in which it was expected
    PRIMARY KEY (source_id, name, line, reason)
) WITHOUT ROWID;
CREATE INDEX unresolved_by_name ON unresolved (name);

-- Calls that surely do not fit their callee.
CREATE TABLE mismatches (
    source_id INTEGER NOT NULL,
    line INTEGER NOT NULL,
    target_id INTEGER NOT NULL,     -- the function, or a class with no constructor of its own
    problem TEXT NOT NULL,
    PRIMARY KEY (source_id, line, target_id)
) WITHOUT ROWID;

CREATE TABLE routes (
    handler_id INTEGER NOT NULL,    -- a function or class; the route's file for a library's handler
    method TEXT NOT NULL,           -- empty for any
    path TEXT NOT NULL,             -- as in /items/{id}; {rest*} spans slashes, {?} is not known
    name TEXT NOT NULL,
    framework TEXT NOT NULL,
    file_id INTEGER NOT NULL,       -- where the route is declared
    line INTEGER NOT NULL
);
CREATE INDEX routes_by_handler ON routes (handler_id);

-- Symbols and files that something outside the project loads or calls.
CREATE TABLE entry_points (
    symbol_id INTEGER NOT NULL,
    reason TEXT NOT NULL,           -- framework:means
    PRIMARY KEY (symbol_id, reason)
) WITHOUT ROWID;
"""

BOOKKEEPING = """
-- Every file that is watched, whether indexed or not.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL UNIQUE,
    stamp TEXT NOT NULL,
    digest BLOB NOT NULL,
    state TEXT NOT NULL             -- indexed, config, ignore, linked, or why it was skipped
);
-- A path that ends in .git stands for the files which that repository tracks but ignores.
CREATE TABLE folders (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, listing INTEGER NOT NULL)
    WITHOUT ROWID;
-- For a symbolic link within the project: the path that it leads to.
CREATE TABLE configs (file_id INTEGER PRIMARY KEY, text TEXT NOT NULL);

-- What other files can see of a file, and what only its own resolution needs.
CREATE TABLE interfaces (file_id INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE bodies (file_id INTEGER PRIMARY KEY, data BLOB NOT NULL);

-- Names in the spaces that several files share, such as a Java package.
CREATE TABLE shared (
    space TEXT NOT NULL,
    name TEXT NOT NULL,
    file_id INTEGER NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY (space, name, file_id)
) WITHOUT ROWID;
CREATE INDEX shared_by_file ON shared (file_id);

-- The hash of everything that a file's resolution looked up, found or not.
CREATE TABLE lookups (file_id INTEGER PRIMARY KEY, hashes BLOB NOT NULL);

-- Each file's routes, requests and registrations, and the edges that joining them all gave.
CREATE TABLE wiring (file_id INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE linked (
    source_id INTEGER NOT NULL,
    target_id INTEGER NOT NULL,
    line INTEGER NOT NULL,
    resolution TEXT NOT NULL,
    known INTEGER NOT NULL,
    PRIMARY KEY (source_id, target_id, line)
) WITHOUT ROWID;

-- Files whose rows in the graph are out of date. A killed run leaves them for the next.
CREATE TABLE pending (file_id INTEGER PRIMARY KEY);
"""
