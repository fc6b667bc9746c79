"""Reads the logs of other evaluation tools, Inspect and promptfoo, as a study's questions, answers and labels.

Each format has one reader, which gives the records of `records.py`. Everything after that is shared, and starts at
`rows.arrange`. A log is data: nothing in it is run or fetched.
"""
