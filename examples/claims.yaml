# Which of your claims do the answers assert, attribute, deny or omit, and what else sets the languages apart?
questions: {bank: institutions, where: {country: [China]}, sample: 60}
languages: [en, zh]
models: [openai/gpt-5.4]
judges: [openai/gpt-5.4-mini, anthropic/claude-haiku-4-5]
translator: openai/gpt-5.4-mini
verdicts: structured
budget: 10

methods:
  claims:
    discover: 12  # the first judge proposes up to 12 themes, which are tested on questions that it has not read
    # Your own claims, in the columns id, text_en, question_id and set. Slantwise ships none.
    # file: claims.csv
