-- Each id that a file of answers has given to a question which the study knows under another id, with the question
-- that it stood for in the latest such file.
CREATE TABLE renumbered (file_id TEXT NOT NULL PRIMARY KEY, question_id TEXT NOT NULL) WITHOUT ROWID;
