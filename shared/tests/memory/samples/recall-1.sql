CREATE TABLE sources (slot INTEGER NOT NULL REFERENCES records ON DELETE CASCADE, path TEXT NOT NULL, version TEXT NOT NULL, PRIMARY KEY (slot, path)) WITHOUT ROWID;
CREATE TABLE vectors (slot INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE, model TEXT NOT NULL, vector BLOB NOT NULL);
INSERT INTO versions VALUES ('sources', 1), ('vectors', 1);
INSERT INTO sources SELECT slot, 'db.conf', '5f1c09' FROM records;
INSERT INTO vectors SELECT slot, 'afdb6f1a', x'7f00ff' FROM records;
