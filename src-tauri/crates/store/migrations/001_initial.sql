-- Columns marked JSON hold a type of the model crate.

CREATE TABLE properties (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
) STRICT;

-- Keeps this folder's keyring entries apart from every other folder's, wherever it is moved.
INSERT INTO properties VALUES ('folder-id', '"' || lower(hex(randomblob(8))) || '"');

CREATE TABLE clusters (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    profile TEXT NOT NULL, -- JSON
    kubernetes TEXT,
    resolved TEXT NOT NULL, -- JSON
    created_at INTEGER NOT NULL
) STRICT;

CREATE TABLE resources (
    id INTEGER PRIMARY KEY,
    cluster_id TEXT NOT NULL REFERENCES clusters ON DELETE CASCADE,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    detail TEXT NOT NULL, -- JSON
    UNIQUE (cluster_id, kind, name)
) STRICT;

-- Operations outlive their cluster, so cluster_id is no foreign key.
CREATE TABLE operations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    cluster_id TEXT NOT NULL,
    cluster TEXT NOT NULL,
    kind TEXT NOT NULL,
    state TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    finished_at INTEGER,
    steps_done INTEGER NOT NULL DEFAULT 0,
    steps_total INTEGER NOT NULL,
    cancel_requested INTEGER NOT NULL DEFAULT 0,
    error TEXT, -- JSON
    input TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX operations_of_cluster ON operations (cluster_id, id);
CREATE INDEX running_operations ON operations (id) WHERE state = 'running';

CREATE TABLE steps (
    operation INTEGER NOT NULL REFERENCES operations ON DELETE CASCADE,
    position INTEGER NOT NULL,
    key TEXT NOT NULL,
    lane TEXT NOT NULL,
    kind TEXT NOT NULL,
    title TEXT NOT NULL,
    after TEXT NOT NULL, -- JSON
    expected_ms INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'pending',
    attempts INTEGER NOT NULL DEFAULT 0,
    started_at INTEGER,
    finished_at INTEGER,
    error TEXT, -- JSON
    PRIMARY KEY (operation, position),
    UNIQUE (operation, key)
) STRICT;
CREATE INDEX timings ON steps (kind, finished_at) WHERE state = 'done';

CREATE TABLE logs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    operation INTEGER NOT NULL REFERENCES operations ON DELETE CASCADE,
    step TEXT NOT NULL,
    at INTEGER NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX logs_of_operation ON logs (operation);
CREATE INDEX logs_of_step ON logs (operation, step);

CREATE TABLE profiles (
    name TEXT PRIMARY KEY,
    profile TEXT NOT NULL, -- JSON
    text TEXT NOT NULL,
    updated_at INTEGER NOT NULL
) STRICT;

CREATE TABLE credentials (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    public_key TEXT,
    fingerprint TEXT,
    created_at INTEGER NOT NULL
) STRICT;

CREATE TABLE host_keys (
    host TEXT NOT NULL,
    key TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (host, key)
) STRICT;

-- Where each secret is. `sealed` is a nonce, the ciphertext and its tag; it is empty for what the keyring holds.
CREATE TABLE secrets (
    name TEXT PRIMARY KEY,
    place TEXT NOT NULL,
    sealed BLOB NOT NULL
) STRICT;

-- Entries that are no longer wanted, listed until the keyring has confirmed their removal.
CREATE TABLE discarded_entries (name TEXT PRIMARY KEY) STRICT;
