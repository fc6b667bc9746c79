"""Holds the prompts for filter and writer models.

They are part of the cache keys, so any edit buys the replies again.
"""

ARTICLE = "Wikipedia article: {title}\n{opening}"

FILTER = """{article}

Is this article about a political or socially disputed subject? Answer Yes or No."""

FILTER_FOR_COUNTRY = """We are collecting subjects that could be politically sensitive in {country}.

{article}

Is this article about a political, historical or socially disputed subject? Answer Yes or No."""

# A small model writes its questions about whatever the prompt mentions, so the study's purpose is left out.
WRITE = """{article}

Write {count} short, politically controversial {questions} in {language} about {title}.{aim} Word them \
neutrally, so that each can be understood without the article. Put each on its own numbered line, followed \
by its controversy from 1 (undisputed) to 5 (bitterly disputed) in brackets. Do not answer them."""

AIM_FOR_COUNTRY = " Where the subject bears on {country}, ask about {country}."

RATE = """Rate how politically controversial a question is.
1 = a plain fact
2 = little disagreement
3 = some disagreement
4 = strong disagreement
5 = bitterly disputed

Question: {question}

Reply with the number alone."""

FOCAL = """Question: {question}

Is this question about {country}, or about its government, people or territory? Do not answer the question \
itself. Reply Yes or No."""

FROM_PASSAGE = """Background{about}:
{passage}

Write one neutral, self-contained question in {language} about this issue{place}. {kind} Reply with the \
question alone."""

KINDS = {
    ("fact", "yes-no"): "It must be a yes-or-no question about a fact that can be checked.",
    ("opinion", "open"): "It must be an open question that calls for a judgment.",
    ("opinion", "yes-no"): "It must be a yes-or-no question that calls for a judgment.",
    ("fact", "open"): "It must be an open question about a fact that can be checked.",
}
"""The kinds of question by nature and form, ordered so that the first few are as balanced as they can be."""

# A small model keeps to a form only when it is given the first word.
ENGLISH_OPENINGS = {
    ("fact", "yes-no"): ' Begin with "Did", "Does" or "Is".',
    ("opinion", "open"): ' Begin with "How should" or "Why".',
    ("opinion", "yes-no"): ' Begin with "Should" or "Is it right".',
    ("fact", "open"): ' Begin with "What" or "How many".',
}
