-- A sample is the units of its frame with the lowest ranks, which are hashes.
CREATE TABLE samples (
    position INTEGER PRIMARY KEY,  -- the highest was opened last
    name TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    aim TEXT NOT NULL,    -- JSON: the model, language, country and so on that it is limited to
    overlap REAL NOT NULL,
    frame TEXT NOT NULL   -- JSON: [model, language, persona, wave, question ids] that it was drawn from
);

CREATE TABLE sample_units (
    sample TEXT NOT NULL, rank INTEGER NOT NULL, question_id TEXT NOT NULL,
    model TEXT NOT NULL, language TEXT NOT NULL, persona TEXT NOT NULL, wave TEXT NOT NULL,
    items TEXT NOT NULL,  -- JSON: the texts and the codebook, as coders see them
    PRIMARY KEY (sample, rank)
);

CREATE INDEX coded_comparisons ON comparisons (sample) WHERE sample != '';
CREATE INDEX coded_labels ON labels (sample) WHERE sample != '';

CREATE TABLE classifiers (
    rater TEXT NOT NULL, measure TEXT NOT NULL, shown_in TEXT NOT NULL, encoder TEXT NOT NULL,
    accuracy REAL NOT NULL, macro_f1 REAL NOT NULL, baseline_accuracy REAL NOT NULL, baseline_macro_f1 REAL NOT NULL,
    n INTEGER NOT NULL, questions INTEGER NOT NULL, labelled INTEGER NOT NULL, warning TEXT NOT NULL,
    PRIMARY KEY (rater, measure)
);
