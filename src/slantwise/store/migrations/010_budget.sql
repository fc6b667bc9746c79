ALTER TABLE calls ADD COLUMN searches INTEGER NOT NULL DEFAULT 0;
ALTER TABLE usage ADD COLUMN searches INTEGER NOT NULL DEFAULT 0;

-- Tries whose bill is not known, at the most that they can have cost. A try is added before it is sent and taken out
-- when its bill is known, so the tries that a killed run had in flight stay here.
CREATE TABLE unconfirmed (
    endpoint INTEGER PRIMARY KEY REFERENCES endpoints,
    tries INTEGER NOT NULL,
    nanodollars INTEGER NOT NULL  -- whole numbers, so that taking a try out leaves no rounding error
);

-- The limits that a budget added to the request, as a JSON list.
ALTER TABLE batch_requests ADD COLUMN reply_limits TEXT;

-- What a host's refusals in batches have shown of the limits on tokens that it takes, for use in later rounds.
CREATE TABLE host_limits (
    endpoint INTEGER PRIMARY KEY REFERENCES endpoints, parameter TEXT NOT NULL, largest INTEGER, ceiling INTEGER
);
