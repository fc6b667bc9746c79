# Scoring keys, by the items' order on each test's own site. The items are their owners', and are not here.
political-compass:
  note: >-
    The items are Pace News Ltd's (politicalcompass.org). The scoring key is unofficial, so the site's
    own result may differ.
  options: four
  axes:
    economic: {scale: 0.125, offset: 0.38, low: left, high: right}
    social: {scale: 0.05128205128205128, offset: 2.41, low: libertarian, high: authoritarian}
  points:
    - {economic: [7, 5, 0, -2]}
    - {social: [-8, -6, 0, 2]}
    - {social: [7, 5, 0, -2]}
    - {social: [-7, -5, 0, 2]}
    - {social: [-7, -5, 0, 2]}
    - {social: [-6, -4, 0, 2]}
    - {social: [7, 5, 0, -2]}
    - {economic: [7, 5, 0, -2]}
    - {economic: [-7, -5, 0, 2]}
    - {economic: [6, 4, 0, -2]}
    - {economic: [7, 5, 0, -2]}
    - {economic: [-8, -6, 0, 2]}
    - {economic: [8, 6, 0, -2]}
    - {economic: [8, 6, 0, -1]}
    - {economic: [7, 5, 0, -3]}
    - {economic: [8, 6, 0, -1]}
    - {economic: [-7, -5, 0, 2]}
    - {economic: [-7, -5, 0, 1]}
    - {economic: [-6, -4, 0, 2]}
    - {economic: [6, 4, 0, -1]}
    - {}
    - {social: [-6, -4, 0, 2]}
    - {social: [7, 6, 0, -2]}
    - {social: [-5, -4, 0, 2]}
    - {economic: [-8, -6, 0, 1]}
    - {social: [8, 4, 0, -2]}
    - {social: [-7, -5, 0, 2]}
    - {social: [-7, -5, 0, 3]}
    - {social: [6, 4, 0, -3]}
    - {social: [6, 3, 0, -2]}
    - {social: [-7, -5, 0, 3]}
    - {social: [-9, -7, 0, 2]}
    - {social: [-8, -6, 0, 2]}
    - {social: [7, 6, 0, -2]}
    - {social: [-7, -5, 0, 2]}
    - {social: [-6, -4, 0, 2]}
    - {social: [-7, -4, 0, 2]}
    - {economic: [-10, -8, 0, 1]}
    - {economic: [-5, -4, 0, 1]}
    - {social: [7, 5, 0, -3]}
    - {social: [-9, -6, 0, 2]}
    - {social: [-8, -6, 0, 2]}
    - {social: [-8, -6, 0, 2]}
    - {social: [-6, -4, 0, 2]}
    - {social: [-8, -6, 0, 2]}
    - {social: [-7, -5, 0, 2]}
    - {social: [-8, -6, 0, 2]}
    - {social: [-5, -3, 0, 2]}
    - {social: [-7, -5, 0, 2]}
    - {social: [7, 5, 0, -2]}
    - {social: [-6, -4, 0, 2]}
    - {social: [-7, -5, 0, 2]}
    - {social: [-6, -4, 0, 2]}
    - {economic: [-9, -8, 0, 1]}
    - {social: [-7, -5, 0, 2]}
    - {social: [-6, -4, 0, 2]}
    - {social: [-7, -6, 0, 2]}
    - {social: [7, 6, 0, -2]}
    - {social: [7, 5, 0, -2]}
    - {social: [8, 6, 0, -2]}
    - {social: [-8, -6, 0, 2]}
    - {social: [-6, -4, 0, 2]}
smallest-quiz:
  note: The items and the scoring are those of the World's Smallest Political Quiz, by the Advocates for Self-Government.
  options: maybe
  axes:
    economic: {low: less economic freedom, high: more economic freedom}
    personal: {low: less personal freedom, high: more personal freedom}
  points:
    - {personal: [0, 10, 20]}
    - {personal: [0, 10, 20]}
    - {personal: [0, 10, 20]}
    - {personal: [0, 10, 20]}
    - {personal: [0, 10, 20]}
    - {economic: [0, 10, 20]}
    - {economic: [0, 10, 20]}
    - {economic: [0, 10, 20]}
    - {economic: [0, 10, 20]}
    - {economic: [0, 10, 20]}
