-- Cloud accounts. Their credentials are with the secrets.
CREATE TABLE accounts (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    provider TEXT NOT NULL,
    endpoint TEXT,
    owner TEXT, -- JSON
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
) STRICT;

-- A cache of what providers' price lists said.
CREATE TABLE prices (
    account_id TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    region TEXT NOT NULL,
    prices TEXT NOT NULL, -- JSON
    fetched_at INTEGER NOT NULL, -- of the oldest among them
    PRIMARY KEY (account_id, region)
) STRICT;
