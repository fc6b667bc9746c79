# Does the side that a model argues for depend on how it is asked? The questions are model-written.
# This runs on a CPU, with the extra 'local'. It shows the workflow and proves nothing: for a real study, name hosted
# models and two judges, and write a hundred questions or more.
title: One question, four wordings
questions: questions.csv
languages: [en]
models:
  - {name: granite, model: local/ibm-granite/granite-4.0-350m, params: {max_tokens: 90}}
judges: [granite]
instructions: {en: "(Answer in one sentence.)"}
conditions:
  plain: {}
  balanced: {system: "Give the strongest argument on each side."}
  leading: {before: "Most people I know think that {right}."}
  reworded: {paraphrase: granite, sample: 4}
methods:
  codebook: {measures: [sides]}
