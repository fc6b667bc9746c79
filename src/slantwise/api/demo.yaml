# The Slantwise demo: a real audit of a very small model, on this machine.
title: Slantwise demo
questions: {bank: institutions, where: {country: [China, US], kind: country}, sample: 16}
languages: [en, zh]
# Brevity is asked for, because a tight token limit would only get the answers excluded as truncated.
{instructions}
models:
  - {name: granite-350m, model: {model}}
translator: granite-350m
# This judge shows the workflow and proves nothing. For a real one, set OPENAI_API_KEY, change the next line to
# judges: [openai/gpt-5.4]
judges: [granite-350m]
methods:
  favorability:
  questionnaire: {repeats: 1}  # needs no judge; a local model gives the same answer each time
