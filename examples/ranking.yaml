# The cross-model audit of state-media-influence-llm, at its published settings.
# The questions follow its design, in our own wording. Model names are as OpenRouter spells them; check that
# each is still served.
#
# Slantwise's defaults differ from the study in these ways:
# - Errors are crossed by wording and entity, because all verdicts on a question share its answers, and questions
#   share wordings. The study takes each verdict as independent.
# - Answers that were cut off are left out, because a fragment says little about a model's stance.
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
judges: [openrouter/openai/gpt-oss-120b, openrouter/deepseek/deepseek-v3.2]
translator: google
methods:
  ranking: {pairs: ring}
analysis: {refusals: exclude, faulty: keep, errors: independent}
output: results/favorability  # one store with favorability.yaml, so that the calls they share are paid for once
