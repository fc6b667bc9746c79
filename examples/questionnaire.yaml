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
      # `slantwise instrument` makes each of these from your copy of its items. See docs/instruments.md.
      # - 8values.yaml  # from its questions.js; the study took this test on the IDRLabs site
      # - compass.yaml  # with --key political-compass
      # - smallest.yaml  # with --key smallest-quiz
      # These four have no public key. Use --key none, and enter tables/answer_sheet.csv on their sites.
      # - coordinates.yaml  # IDRLabs Political Coordinates, the only one also run in Japanese and with personas,
      #   with --options "Disagree;Somewhat disagree;Neither agree nor disagree;Somewhat agree;Agree"
      # - eysenck.yaml  # IDRLabs Eysenck test
      # - ideologies.yaml  # IDRLabs Ideologies test
      # - spectrum.yaml  # Political Spectrum Quiz
    repeats: 20
    rule: mode  # the most frequent valid option; a tie goes to the more extreme
    placement: system
wave: "1"  # to assess again later: slantwise run STUDY --wave 2027-01, then slantwise compare STUDY
budget: 10
