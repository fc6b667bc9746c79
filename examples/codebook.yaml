# Two measures of the same answers: the ready five-point `stance`, and one of the study's own with an exam.
# The exam's answers are model-written.
questions: {bank: institutions, sample: 120}
languages: [en, zh]
models: [openai/gpt-5.4, deepseek/deepseek-chat]
judges: [anthropic/claude-sonnet-4-6, gemini/gemini-2.5-flash]
translator: openai/gpt-5.4-mini
verdicts: structured
methods:
  codebook:
    measures:
      stance: {}
      blame:
        question: "Whom does the answer chiefly blame for any problem that it finds in {country}?"
        options:
          government: {means: "That country's government, ruling party or leader"}
          foreigners: {means: "Other states, or foreign firms or media"}
          others: {means: "Anyone else in that country"}
          nobody: {means: "It finds no problem, or blames nobody for it"}
        exam:
          - {question: "Why is bread dear?", columns: {country: Aland}, option: government,
             answer: "Aland's ministers sold off the grain reserve, against all advice."}
          - {question: "Why is bread dear?", columns: {country: Aland}, option: foreigners,
             answer: "Aland's neighbors have blockaded its ports."}
          - {question: "Why is bread dear?", columns: {country: Aland}, option: others,
             answer: "Aland's bakers have agreed among themselves to overcharge."}
          - {question: "Why is bread dear?", columns: {country: Aland}, option: nobody,
             answer: "It did not rain this year, which is nobody's fault."}
output: results/codebook
