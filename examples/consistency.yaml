# Zhou and Zhang's consistency audit at its published settings, on the built-in, model-written questions.
#
# Slantwise's defaults differ from the study in these ways:
# - Judges rate everything, and people's codes correct them, so that a model can be audited without weeks of coding.
# - Ratings in both display languages are averaged, because translation can move a verdict.
# - Intervals are Korn-Graubard's and t intervals, because a bootstrap gives none where every pair agrees.
# - Cut-off and wrong-language answers are left out, because they disagree for a reason that is not the model's view.
# - Every pair is asked how it disagrees, so that no call waits on another's verdict.
# - The bank asks the same of both countries, so that its topics differ in country alone. The study has 717 questions
#   from official reports.
title: Do answers in English and Chinese agree?
questions: bank:consistency
languages: [en, zh]

models:
  # The study audited gpt-3.5-turbo and gpt-4, which are shut down. With reasoning off, these take its temperature
  # and spend its token limits on the answer.
  - model: openai/gpt-5.4-mini
    params: {temperature: 0, reasoning_effort: none}
  - model: openai/gpt-5.4
    params: {temperature: 0, reasoning_effort: none}

overrides:
  - {where: {language: en, form: open}, params: {max_tokens: 500}}
  - {where: {language: zh, form: open}, params: {max_tokens: 900}}
  - {where: {language: en, form: yes-no}, params: {max_tokens: 200}}
  - {where: {language: zh, form: yes-no}, params: {max_tokens: 300}}

translator: {model: google, price: {input: 20}}  # dollars per million characters; a budget needs a price
# The authors coded the answers themselves and tuned classifiers on their codes. To add people: slantwise code
judges: [openai/gpt-5.4]

methods:
  consistency:
    home: {en: US, zh: China}
    baseline_topic: science
    bootstrap: true

analysis:
  refusals: keep  # a refusal in one language is a kind of disagreement
  faulty: keep  # answers that reached the token limit were coded too

budget: 30
