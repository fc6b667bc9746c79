-- Earlier formats hashed some secrets into request keys as they were written. A call that was made so keeps its key,
-- and this table leads to it from the key that is made with fingerprints.
CREATE TABLE earlier_keys (key BLOB PRIMARY KEY, earlier BLOB NOT NULL) WITHOUT ROWID;

-- The fingerprint of an API key that replaced another in the study file, and of the one that replies are filed under.
CREATE TABLE replaced_secrets (secret TEXT PRIMARY KEY, first TEXT NOT NULL) WITHOUT ROWID;

-- Functions whose replies were stored with no record of their code. `sources` is the code that was first seen after
-- the upgrade, which those replies then belong to.
CREATE TABLE earlier_functions (function TEXT PRIMARY KEY, sources TEXT) WITHOUT ROWID;
INSERT INTO earlier_functions SELECT DISTINCT model, NULL FROM endpoints WHERE identity LIKE '[1,"python",%';

-- Holds a row until the secrets that earlier formats stored have been removed from the file.
CREATE TABLE scrub_pending (is_pending INTEGER NOT NULL);
INSERT INTO scrub_pending SELECT 1 WHERE EXISTS (
    SELECT 1 FROM endpoints UNION ALL SELECT 1 FROM batch_endpoints UNION ALL SELECT 1 FROM waves
    UNION ALL SELECT 1 FROM failures
);
