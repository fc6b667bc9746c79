-- The questions that came with imported answers, and that were not among the study's own.
CREATE TABLE imported_questions (
    id TEXT NOT NULL PRIMARY KEY,
    texts TEXT NOT NULL,   -- JSON: the question's text by language
    columns TEXT NOT NULL  -- JSON: its other cells, such as its topic
) WITHOUT ROWID;
