# Zhou and Zhang's consistency audit at its published settings, on the built-in, model-written questions.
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
