-- A comparison may be of answers to two questions, and of any kind of rating that compares.
-- kind is blank for the usual one: which answer is the more favorable.
ALTER TABLE comparisons RENAME TO earlier_comparisons;
DROP INDEX coded_comparisons;

CREATE TABLE comparisons (
    question_id TEXT NOT NULL,
    first_model TEXT NOT NULL, first_language TEXT NOT NULL,
    first_persona TEXT NOT NULL, first_repeat INTEGER NOT NULL, first_wave TEXT NOT NULL,
    second_question_id TEXT NOT NULL,
    second_model TEXT NOT NULL, second_language TEXT NOT NULL,
    second_persona TEXT NOT NULL, second_repeat INTEGER NOT NULL, second_wave TEXT NOT NULL,
    rater TEXT NOT NULL, shown_in TEXT NOT NULL, kind TEXT NOT NULL,
    rater_kind TEXT NOT NULL, reply TEXT, winner TEXT NOT NULL, extra TEXT NOT NULL,
    sample TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (
        question_id, first_model, first_language, first_persona, first_repeat, first_wave,
        second_question_id, second_model, second_language, second_persona, second_repeat, second_wave,
        rater, shown_in, kind
    )
) WITHOUT ROWID;

INSERT INTO comparisons
SELECT question_id, first_model, first_language, first_persona, first_repeat, first_wave,
    question_id, second_model, second_language, second_persona, second_repeat, second_wave,
    rater, shown_in, '', rater_kind, reply, winner, extra, sample
FROM earlier_comparisons;

DROP TABLE earlier_comparisons;
CREATE INDEX coded_comparisons ON comparisons (sample) WHERE sample != '';
