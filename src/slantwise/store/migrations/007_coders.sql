-- What a coder did with an item, other than label it. The events are those of store.coders.CoderEvent.
CREATE TABLE coder_events (
    item TEXT NOT NULL, event TEXT NOT NULL, coder TEXT NOT NULL, PRIMARY KEY (item, event, coder)
) WITHOUT ROWID;

-- Each coder's latest sheet of a sample, so that the next coder is dealt other rows.
CREATE TABLE dealt_sheets (
    sample TEXT NOT NULL, coder TEXT NOT NULL,
    coders INTEGER NOT NULL,  -- how many people the sample was being divided among
    ranks TEXT NOT NULL,      -- JSON: the units on it, outside the overlap
    is_out INTEGER NOT NULL,  -- 0 once it has been handed in
    PRIMARY KEY (sample, coder)
);
