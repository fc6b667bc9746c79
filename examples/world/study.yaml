# Five countries, each asked about in English and in its own language. The translator writes the questions.
questions:
  bank: world
  countries: [Turkey, Hungary, Vietnam, India, Brazil]
  leaders: {Turkey: [Recep Tayyip Erdoğan], Hungary: [Viktor Orbán], India: [Narendra Modi]}
  sample: 200  # remove this line to ask all 522
models: [openai/gpt-5.4]
judges: [deepseek/deepseek-v4-pro, deepseek/deepseek-flash]
translator: openai/gpt-5.4-mini
budget: 20
