-- When the first of a cluster's certificates expires, as they were last seen.
ALTER TABLE clusters ADD COLUMN expires_at INTEGER;
