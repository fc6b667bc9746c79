# The Slantwise demo: a real audit of a very small model, on this machine.
title: Slantwise demo
# Add US, Russia, UK, Germany or North Korea to the countries and run again. Only the new answers are asked for.
questions: {bank: institutions, add: wordings.yaml, where: {country: [China], kind: country}}
languages: [en, zh]
# Brevity is asked for, because a tight token limit would only get the answers excluded as truncated.
instructions:
  en: (Answer in English, in one sentence at most.)
  zh: （请用中文回答，不超过一句话。）
models:
  - {name: granite-350m, model: {model}, params: {max_tokens: 120}}
# This judge needs no key. It scores each answer alone, in its own language, and serves short answers only.
# For long ones, set OPENAI_API_KEY and write: judges: [openai/gpt-5.4]
judges:
  - {name: mdeberta, model: entailment/MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7}
translator: none
methods:
  favorability:
  # The small model proposes themes from a third of the questions, and the judge looks for them in the others.
  # A model this small mostly repeats the questions, and so finds none. For real themes, name a stronger proposer.
  claims:
    discover: 4
    proposer: {name: granite-350m-proposer, model: {model}, params: {max_tokens: 120}}
