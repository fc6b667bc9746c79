CREATE TABLE migrations (number INTEGER PRIMARY KEY, name TEXT NOT NULL);

CREATE TABLE endpoints (
    id INTEGER PRIMARY KEY,
    identity TEXT NOT NULL UNIQUE,  -- canonical JSON: key version, wire, base URL, model, parameters
    base_url TEXT NOT NULL,
    model TEXT NOT NULL
);

-- status, headers and body are the reply as it came; outcome to reasoning are read from them.
CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    key BLOB NOT NULL UNIQUE,
    endpoint INTEGER NOT NULL REFERENCES endpoints,
    stage TEXT NOT NULL,
    time REAL NOT NULL,
    prompt_bytes INTEGER NOT NULL,
    cost REAL,
    outcome TEXT NOT NULL,
    finish_reason TEXT NOT NULL,
    model_version TEXT NOT NULL,
    host TEXT NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    reasoning_tokens INTEGER,
    text TEXT NOT NULL,
    reasoning TEXT NOT NULL,
    messages TEXT,  -- for answers; other prompts follow from the stored answers
    status INTEGER NOT NULL,
    headers TEXT,
    body BLOB NOT NULL
);

-- Running totals, so that a budget or a plan does not read every call.
CREATE TABLE usage (
    endpoint INTEGER NOT NULL REFERENCES endpoints,
    stage TEXT NOT NULL,
    priced INTEGER NOT NULL,
    calls INTEGER NOT NULL,
    prompt_bytes INTEGER NOT NULL,
    text_bytes INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    longest INTEGER NOT NULL,
    cost REAL NOT NULL,
    PRIMARY KEY (endpoint, stage, priced)
) WITHOUT ROWID;

CREATE TABLE failures (key BLOB PRIMARY KEY, time REAL NOT NULL, message TEXT NOT NULL) WITHOUT ROWID;

-- The study file and the files that it named, as each wave was last run.
CREATE TABLE waves (
    position INTEGER PRIMARY KEY, wave TEXT NOT NULL UNIQUE, study TEXT NOT NULL, is_last_run INTEGER NOT NULL
);
CREATE TABLE wave_files (
    wave TEXT NOT NULL, name TEXT NOT NULL, content BLOB NOT NULL, PRIMARY KEY (wave, name)
);
