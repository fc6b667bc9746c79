-- other_keys holds the values of the treatments that have no column of their own, as a JSON object. It leaves out those
-- that have their default, and is blank if all do. So a treatment can be declared without a further migration.
-- The JSON of samples follows the same rule: a key or a stratum is followed by that text only where it is not blank.
ALTER TABLE answers RENAME TO earlier_answers;
CREATE TABLE answers (
    question_id TEXT NOT NULL, model TEXT NOT NULL, language TEXT NOT NULL,
    persona TEXT NOT NULL, repeat INTEGER NOT NULL, wave TEXT NOT NULL,
    text TEXT NOT NULL, finish_reason TEXT NOT NULL, translations TEXT NOT NULL, extra TEXT NOT NULL,
    other_keys TEXT NOT NULL,
    PRIMARY KEY (question_id, model, language, persona, repeat, wave, other_keys)
);
INSERT INTO answers SELECT *, '' FROM earlier_answers ORDER BY rowid;
DROP TABLE earlier_answers;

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
    first_other_keys TEXT NOT NULL, second_other_keys TEXT NOT NULL,
    PRIMARY KEY (
        question_id, first_model, first_language, first_persona, first_repeat, first_wave, first_other_keys,
        second_question_id, second_model, second_language, second_persona, second_repeat, second_wave,
        second_other_keys, rater, shown_in, kind, seen
    )
) WITHOUT ROWID;
INSERT INTO comparisons SELECT *, '', '' FROM earlier_comparisons;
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
    other_keys TEXT NOT NULL,
    PRIMARY KEY (
        question_id, model, language, persona, repeat, wave, other_keys,
        other_language, rater, shown_in, measure, value, seen
    )
) WITHOUT ROWID;
INSERT INTO labels SELECT *, '' FROM earlier_labels;
DROP TABLE earlier_labels;
CREATE INDEX coded_labels ON labels (sample) WHERE sample != '';
CREATE INDEX unbound_labels ON labels (seen) WHERE seen = '';

ALTER TABLE sample_units ADD COLUMN other_keys TEXT NOT NULL DEFAULT '';
