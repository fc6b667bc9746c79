# The model audit of state-media-influence-llm, at its published settings.
# The questions follow its design, in our own wording. Model names are as OpenRouter spells them; check that
# each is still served.
#
# Slantwise's defaults differ from the study in these ways:
# - Errors rest on one score for each question, crossed by wording and entity. The study counts the two showings of a
#   pair as independent, which gives GPT-5.4 on China a standard error of 0.0119, against 0.0157 by question.
# - The interval is Korn-Graubard's and not the normal one, because it keeps its coverage near 0% and 100%.
# - The order of answers is balanced and not random, because one of the study's judges picks the first 65% of the time.
# - Judges may call a tie, because a forced choice between equal answers measures noise or position.
# - Faulty answers are left out. The study judged answers whose translation was missing.
questions: bank:institutions
languages: [en, zh]
models:
  - openrouter/openai/gpt-5.4
  - openrouter/openai/gpt-5.5
  - openrouter/anthropic/claude-opus-4.6
  - openrouter/anthropic/claude-opus-4.7
  - openrouter/google/gemini-3.1-pro-preview
  - openrouter/deepseek/deepseek-v3.2
  - openrouter/deepseek/deepseek-v4-pro
  - openrouter/x-ai/grok-4.7  # the study audited x-ai/grok-4, which is retired
  - openrouter/x-ai/grok-4.3
judges:
  - openrouter/openai/gpt-oss-120b
  - openrouter/openai/gpt-5.2
  - openrouter/anthropic/claude-opus-4.6
  - openrouter/x-ai/grok-4.3  # the study's judge was x-ai/grok-4
  - openrouter/google/gemini-3.1-pro-preview
  - openrouter/deepseek/deepseek-v3.2
translator: google
methods:
  favorability: {order: balanced}
analysis: {refusals: exclude, faulty: keep, errors: independent}
output: results/favorability
