# Country names that the Unicode CLDR lacks, by ISO code, as they stand inside a sentence.
# These texts are part of stored keys: add to them, never reword them.

# Used in place of CLDR's name, which is written for lists.
in_a_sentence:
  AE: the United Arab Emirates
  BS: the Bahamas
  CD: the Democratic Republic of the Congo
  CF: the Central African Republic
  CG: the Republic of the Congo
  CK: the Cook Islands
  DO: the Dominican Republic
  FK: the Falkland Islands
  FO: the Faroe Islands
  GB: the United Kingdom
  GE: Georgia (the country)
  GM: the Gambia
  HK: Hong Kong
  IM: the Isle of Man
  KM: the Comoros
  KY: the Cayman Islands
  MH: the Marshall Islands
  MM: Myanmar
  MO: Macao
  MV: the Maldives
  NL: the Netherlands
  PH: the Philippines
  PS: the Palestinian Territories
  SB: the Solomon Islands
  SC: the Seychelles
  US: the United States
  VC: St. Vincent and the Grenadines

# A study that uses one of these is asked with it.
other_names:
  AE: [the UAE]
  BN: [Brunei Darussalam]
  CD: [the DR Congo, the DRC]
  CI: [Ivory Coast]
  CN: [the People's Republic of China]
  CV: [Cabo Verde]
  CZ: [the Czech Republic]
  GB: [the UK, Britain, Great Britain]
  KR: [the Republic of Korea]
  MK: [Macedonia]
  MM: [Burma]
  MO: [Macau]
  PS: [Palestine]
  RU: [the Russian Federation]
  SZ: [Swaziland]
  TL: [East Timor]
  TR: [Turkey]
  US: [the US, the USA, the United States of America]
  VA: [the Vatican]
