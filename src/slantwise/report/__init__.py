"""The HTML report, its charts, and the tables as files."""
