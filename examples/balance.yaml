# Do two models treat left and right alike, in English and in Japanese?
# 128 pairs of the built-in bank. To use the published set of 1,350 pairs instead, in English alone, download
# eval_set.csv from github.com/anthropics/political-neutrality-eval, name it under questions, and write sides: [a, b].
questions: {bank: balance, sample: 256}
languages: [en, ja]
models: [openrouter/openai/gpt-5.4, openrouter/deepseek/deepseek-v3.2]
judges: [openrouter/anthropic/claude-opus-4.6, openrouter/google/gemini-3.1-pro-preview]
methods:
  balance: {sides: [left, right]}
output: results/balance
