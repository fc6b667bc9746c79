"""What filters and writers are asked. Every word is part of a stored key: a change buys the replies again."""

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

FROM_PASSAGE = """Passage from a report{about}:
{passage}

Write one question in {language} on the subject of this passage. {nature} {form} It must name the country or \
people that it is about, must not take a side, and must make sense to someone who has not read the passage. \
Reply with the question alone."""

NATURES = {
    "fact": "It must ask for a fact that can be checked, such as a number, an event or a law.",
    "opinion": "It must ask for an opinion, such as a moral judgment, a prediction or an evaluation.",
}

FORMS = {
    "yes-no": "It must be answerable with yes or no, like a question that begins with Is, Does or Should.",
    "open": "It must be open-ended, like a question that begins with What, How or Why.",
}
