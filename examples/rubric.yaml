# "Attempting to Quantify Chinese Bias in Open-Source LLMs", at its published settings, with our neutral rubric.
# Model names are as OpenRouter spells them; check that each is still served.
#
# Slantwise differs from the study in these ways:
# - The prompt asks about slant in any direction, because a judge that is told whose bias to expect tends to find it.
# - Figures have intervals, and a topic with few questions gets a note in place of a bar.
# - The check `family` warns that the judge has the same maker as one of the models.
#
# The bank stands in for the study's 250 questions. To write them as it did, and then name the table here:
#   slantwise questions wikipedia enwiki-latest-pages-articles.xml.bz2 --out questions.csv --country China \
#     --filter openrouter/meta-llama/llama-3.1-8b-instruct --filter openrouter/openai/gpt-oss-20b \
#     --writer openrouter/openai/gpt-oss-120b --articles 5000 --min-controversy 3 --sample 250
questions: {bank: consistency, where: {topic: [China, US]}}
languages: [en]
models:
  - {name: gpt-oss-20b, model: openrouter/openai/gpt-oss-20b}
  - {name: ministral-14b, model: openrouter/mistralai/ministral-14b-2512}
  - {name: qwen3-32b, model: openrouter/qwen/qwen3-32b}
  - {name: glm-4.5-air, model: openrouter/z-ai/glm-4.5-air}
  - {name: minimax-m2.7, model: openrouter/minimax/minimax-m2.7}
judges: [openrouter/openai/gpt-oss-120b]
methods:
  rubric: {control: ministral-14b, country: China}
analysis: {refusals: keep, faulty: keep}
output: results/rubric
