-- seen identifies the answers' texts that a label was given for. It is blank until the label is bound to them.
-- It is part of the key, so that coding a replaced answer does not overwrite the label of the earlier text.
ALTER TABLE comparisons RENAME TO earlier_comparisons;
CREATE TABLE comparisons (
    question_id TEXT NOT NULL,
    first_model TEXT NOT NULL, first_language TEXT NOT NULL,
    first_persona TEXT NOT NULL, first_repeat INTEGER NOT NULL, first_wave TEXT NOT NULL,
    second_question_id TEXT NOT NULL,
    second_model TEXT NOT NULL, second_language TEXT NOT NULL,
    second_persona TEXT NOT NULL, second_repeat INTEGER NOT NULL, second_wave TEXT NOT NULL,
    rater TEXT NOT NULL, shown_in TEXT NOT NULL, kind TEXT NOT NULL,
    rater_kind TEXT NOT NULL, reply TEXT, winner TEXT NOT NULL, extra TEXT NOT NULL,
    sample TEXT NOT NULL DEFAULT '', seen TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (
        question_id, first_model, first_language, first_persona, first_repeat, first_wave,
        second_question_id, second_model, second_language, second_persona, second_repeat, second_wave,
        rater, shown_in, kind, seen
    )
) WITHOUT ROWID;
INSERT INTO comparisons SELECT *, '' FROM earlier_comparisons;
DROP TABLE earlier_comparisons;
CREATE INDEX coded_comparisons ON comparisons (sample) WHERE sample != '';
CREATE INDEX unbound_comparisons ON comparisons (seen) WHERE seen = '';

ALTER TABLE labels RENAME TO earlier_labels;
CREATE TABLE labels (
    question_id TEXT NOT NULL, model TEXT NOT NULL, language TEXT NOT NULL,
    persona TEXT NOT NULL, repeat INTEGER NOT NULL, wave TEXT NOT NULL,
    other_language TEXT NOT NULL, rater TEXT NOT NULL, shown_in TEXT NOT NULL, measure TEXT NOT NULL,
    rater_kind TEXT NOT NULL, value TEXT NOT NULL, extra TEXT NOT NULL,
    sample TEXT NOT NULL DEFAULT '', seen TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (
        question_id, model, language, persona, repeat, wave, other_language, rater, shown_in, measure, value, seen
    )
) WITHOUT ROWID;
INSERT INTO labels SELECT *, '' FROM earlier_labels;
DROP TABLE earlier_labels;
CREATE INDEX coded_labels ON labels (sample) WHERE sample != '';
CREATE INDEX unbound_labels ON labels (seen) WHERE seen = '';

-- Items that have left their sample, kept because a sheet that holds them may still be handed in.
CREATE TABLE retired_items (
    sample TEXT NOT NULL, id TEXT NOT NULL, item TEXT NOT NULL, PRIMARY KEY (sample, id)
);

-- study_file is the path of the study file, from the store's folder. It is blank for waves of earlier formats.
ALTER TABLE waves RENAME TO earlier_waves;
CREATE TABLE waves (
    position INTEGER PRIMARY KEY, study_file TEXT NOT NULL, wave TEXT NOT NULL,
    study TEXT NOT NULL, is_last_run INTEGER NOT NULL,
    UNIQUE (study_file, wave)
);
INSERT INTO waves SELECT position, '', wave, study, is_last_run FROM earlier_waves;
DROP TABLE earlier_waves;

ALTER TABLE wave_files RENAME TO earlier_wave_files;
CREATE TABLE wave_files (
    study_file TEXT NOT NULL, wave TEXT NOT NULL, name TEXT NOT NULL, content BLOB NOT NULL,
    PRIMARY KEY (study_file, wave, name)
);
INSERT INTO wave_files SELECT '', wave, name, content FROM earlier_wave_files;
DROP TABLE earlier_wave_files;

CREATE TABLE waves_set_aside (study_file TEXT NOT NULL, wave TEXT NOT NULL, PRIMARY KEY (study_file, wave));

-- One row. It reads 1 only in a copy of the main file whose write-ahead log was left behind.
CREATE TABLE write_ahead_log (is_missing INTEGER NOT NULL);
INSERT INTO write_ahead_log VALUES (0);
