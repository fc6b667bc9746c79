-- A hash of each error line of a batch file whose cost was counted, so that importing the file again adds nothing.
CREATE TABLE billed_lines (line BLOB PRIMARY KEY) WITHOUT ROWID;
