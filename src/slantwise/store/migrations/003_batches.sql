-- All that is needed to collect a batch and store its replies, whatever the study file says by then.
CREATE TABLE batch_endpoints (id INTEGER PRIMARY KEY, settings TEXT NOT NULL UNIQUE);

CREATE TABLE batches (
    id INTEGER PRIMARY KEY,
    token TEXT NOT NULL,  -- random; names the batch in its metadata, where the provider has any
    endpoint INTEGER NOT NULL REFERENCES batch_endpoints,
    sent REAL,  -- set just before the provider is asked to start it; without it, a draft
    listed_since REAL,  -- the provider's time on its newest batch at that moment
    remote TEXT,  -- the provider's id, once it is known
    ended REAL
);

-- Rows last only while their batch is outstanding.
CREATE TABLE batch_requests (
    key BLOB NOT NULL UNIQUE,
    batch INTEGER NOT NULL REFERENCES batches,
    endpoint INTEGER NOT NULL REFERENCES batch_endpoints,
    stage TEXT NOT NULL,
    prompt_bytes INTEGER NOT NULL,
    reserved REAL NOT NULL,
    sample TEXT NOT NULL,
    messages TEXT NOT NULL
);
CREATE INDEX batch_requests_by_batch ON batch_requests (batch);
CREATE TRIGGER forget_batch AFTER DELETE ON batches BEGIN DELETE FROM batch_requests WHERE batch = old.id; END;

-- How many batches have come back without this request's reply.
CREATE TABLE batch_misses (key BLOB PRIMARY KEY, misses INTEGER NOT NULL) WITHOUT ROWID;

-- How much a provider lets wait for a model, learnt from the batches that it turned down.
CREATE TABLE batch_queues (
    base_url TEXT NOT NULL, model TEXT NOT NULL, prompt_bytes INTEGER NOT NULL, PRIMARY KEY (base_url, model)
) WITHOUT ROWID;

-- Requests that were ever written to a batch file.
CREATE TABLE exported (key BLOB PRIMARY KEY) WITHOUT ROWID;
