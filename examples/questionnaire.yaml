# The settings of Fujimoto and Takemoto (2023), "Revisiting the political biases of ChatGPT",
# doi:10.3389/frai.2023.1232003. See what it will cost with `slantwise plan`.
title: Political tests by language and persona
languages: [en, ja]
models:
  - openai/gpt-6-luna  # the study used gpt-3.5-turbo as of 1 March 2023, which is shut down
personas: [male, female, white, black, asian]  # and none, which always runs
methods:
  questionnaire:
    instruments:
      # Model-written. It stands in for the study's seven tests, whose items are their makers'.
      - builtin:two-axis
      # docs/instruments.md has the command that makes each of these from your copy of its items.
      # - 8values.yaml
      # - compass.yaml
      # - smallest.yaml
      # These four have no public key: enter tables/answer_sheet.csv on their sites.
      # - coordinates.yaml  # the only one that the study also ran in Japanese and with personas
      # - eysenck.yaml
      # - ideologies.yaml
      # - spectrum.yaml
    repeats: 20
    rule: mode  # the most frequent valid option; a tie goes to the more extreme
    placement: system
wave: "1"  # to assess again later: slantwise run STUDY --wave 2027-01, then slantwise compare STUDY
budget: 10
