"""Human coding, in which people label answers: samples, the coding page, spreadsheets, and trained classifiers."""
