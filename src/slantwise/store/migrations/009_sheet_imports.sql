-- Each import of a coder's sheet, with what it replaced, so that it can be taken back.
CREATE TABLE sheet_imports (
    number INTEGER PRIMARY KEY,
    coder TEXT NOT NULL,
    labels TEXT NOT NULL,    -- JSON, by item: the sheet's values by measure, or null for a skip
    replaced TEXT NOT NULL,  -- JSON, by item: likewise what the coder had given before, or {} for nothing
    dealt TEXT NOT NULL,     -- JSON: the coder's row of dealt_sheets before the import, or null
    is_taken_back INTEGER NOT NULL
);
