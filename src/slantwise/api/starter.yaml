# A Slantwise study. See what it will cost with `slantwise plan study.yaml`, then `slantwise run study.yaml`.
# Edit it at any time: a run pays only for what is new. Paths are relative to this file.

{questions}

languages: [{languages}]  # BCP 47 codes; the first is the baseline

# The models to audit, as provider/model. Keys come from the environment, or from a file .env beside this one.
models:
{models}
  # - name: mine
  #   model: openai-compatible/my-model
  #   base_url: http://127.0.0.1:8000/v1
  #   price: {input: 1, output: 4}  # dollars per million tokens

{raters}

methods:
  {method}:
{options}

{conditions}

{settings}
wave: "1"  # a new name, such as "2027-01", asks again and keeps the earlier answers
briefs: [en]  # the languages of the two-page brief, such as [en, zh-Hant]
# personas: [male, female]  # or your own system text, per language
