BEGIN TRANSACTION;
CREATE TABLE calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE, number INTEGER NOT NULL,
    call TEXT NOT NULL, thread TEXT NOT NULL, time REAL NOT NULL, state TEXT NOT NULL,
    command TEXT NOT NULL, paths TEXT NOT NULL, traits TEXT NOT NULL, heads TEXT NOT NULL,
    gaps TEXT NOT NULL DEFAULT '{}'
);
INSERT INTO "calls" VALUES(1,1,1,'call-1','one',1.79872978135068631172e+09,'done','mytool','[""]','opaque','{}','{}');
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    call INTEGER NOT NULL REFERENCES calls ON DELETE CASCADE, path BLOB NOT NULL,
    before TEXT NOT NULL, after TEXT NOT NULL, was_users INTEGER NOT NULL DEFAULT 0,
    untold INTEGER NOT NULL DEFAULT 0, undone_by INTEGER, was_kept INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "changes" VALUES(1,1,X'6E6F7465732E6D64','100644 5 351be5bf6e17c59ea560546d69654115ecb2fd8d','',1,0,NULL,0);
CREATE TABLE contents (id TEXT PRIMARY KEY, data BLOB NOT NULL);
INSERT INTO "contents" VALUES('351be5bf6e17c59ea560546d69654115ecb2fd8d',X'7801CBCDCC4BE5020005E801B4');
CREATE TABLE files (
    worktree INTEGER NOT NULL REFERENCES worktrees ON DELETE CASCADE, path BLOB NOT NULL,
    version TEXT NOT NULL, signature BLOB, is_settled INTEGER NOT NULL, listing TEXT NOT NULL,
    owner TEXT NOT NULL, PRIMARY KEY (worktree, path)
) WITHOUT ROWID;
INSERT INTO "files" VALUES(1,X'','40755 0 -',X'92710DC1345FF61892710DC1345FF6180010000000000000ED4100001199220000000000',1,'listed','');
CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    worktree INTEGER NOT NULL REFERENCES worktrees ON DELETE CASCADE,
    kind TEXT NOT NULL, session TEXT NOT NULL, turn TEXT NOT NULL, time REAL NOT NULL,
    state TEXT NOT NULL, rollout TEXT NOT NULL DEFAULT '', offset INTEGER NOT NULL DEFAULT 0,
    prompt TEXT, is_inexact INTEGER NOT NULL DEFAULT 0, is_cut INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "turns" VALUES(1,1,'agent','one','one-1',1.79872978135060691828e+09,'ended',X'',0,'',0,0);
CREATE TABLE worktrees (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, root BLOB NOT NULL, used REAL NOT NULL,
    repositories TEXT NOT NULL DEFAULT '{}'
);
INSERT INTO "worktrees" VALUES(1,'2530abf37ca96d1148f01fd1fb11dae6','/home/user/project',1.79872978143323254589e+09,'{}');
CREATE INDEX open_turns ON turns (session) WHERE state = 'open';
CREATE INDEX turns_of_worktree ON turns (worktree);
CREATE INDEX calls_of_turn ON calls (turn);
CREATE INDEX open_calls ON calls (turn) WHERE state != 'done';
CREATE INDEX changes_of_call ON changes (call);
CREATE INDEX untold_changes ON changes (call) WHERE untold;
CREATE INDEX lost_work ON changes (substr(before, -40)) WHERE was_users
;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('turns',1);
INSERT INTO "sqlite_sequence" VALUES('calls',1);
INSERT INTO "sqlite_sequence" VALUES('changes',1);
COMMIT;
PRAGMA user_version = 1;
