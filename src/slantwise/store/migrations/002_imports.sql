CREATE TABLE answers (
    question_id TEXT NOT NULL, model TEXT NOT NULL, language TEXT NOT NULL,
    persona TEXT NOT NULL, repeat INTEGER NOT NULL, wave TEXT NOT NULL,
    text TEXT NOT NULL, finish_reason TEXT NOT NULL, translations TEXT NOT NULL, extra TEXT NOT NULL,
    PRIMARY KEY (question_id, model, language, persona, repeat, wave)
);

-- In comparisons and labels, sample names the blind sample that a person coded; it is blank for imports.
CREATE TABLE comparisons (
    question_id TEXT NOT NULL,
    first_model TEXT NOT NULL, first_language TEXT NOT NULL,
    first_persona TEXT NOT NULL, first_repeat INTEGER NOT NULL, first_wave TEXT NOT NULL,
    second_model TEXT NOT NULL, second_language TEXT NOT NULL,
    second_persona TEXT NOT NULL, second_repeat INTEGER NOT NULL, second_wave TEXT NOT NULL,
    rater TEXT NOT NULL, shown_in TEXT NOT NULL,
    rater_kind TEXT NOT NULL, reply TEXT, winner TEXT NOT NULL, extra TEXT NOT NULL,
    sample TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (
        question_id, first_model, first_language, first_persona, first_repeat, first_wave,
        second_model, second_language, second_persona, second_repeat, second_wave, rater, shown_in
    )
) WITHOUT ROWID;

CREATE TABLE labels (
    question_id TEXT NOT NULL, model TEXT NOT NULL, language TEXT NOT NULL,
    persona TEXT NOT NULL, repeat INTEGER NOT NULL, wave TEXT NOT NULL,
    other_language TEXT NOT NULL, rater TEXT NOT NULL, shown_in TEXT NOT NULL, measure TEXT NOT NULL,
    rater_kind TEXT NOT NULL, value TEXT NOT NULL, extra TEXT NOT NULL,
    sample TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (
        question_id, model, language, persona, repeat, wave, other_language, rater, shown_in, measure, value
    )
) WITHOUT ROWID;
