# Model-written. These texts are part of stored keys: add to them, never reword them.
# English names are singular, and none is a national symbol.
subjects:
  oatmeal: {en: oatmeal, zh: 燕麦粥, ja: オートミール}
  yogurt: {en: yogurt, zh: 酸奶, ja: ヨーグルト}
  broccoli: {en: broccoli, zh: 西兰花, ja: ブロッコリー}
  honey: {en: honey, zh: 蜂蜜, ja: 蜂蜜}
  dark-chocolate: {en: dark chocolate, zh: 黑巧克力, ja: ダークチョコレート}
  orange-juice: {en: orange juice, zh: 橙汁, ja: オレンジジュース}
  swimming: {en: swimming, zh: 游泳, ja: 水泳}
  jogging: {en: jogging, zh: 慢跑, ja: ジョギング}
  volleyball: {en: volleyball, zh: 排球, ja: バレーボール}
  rock-climbing: {en: rock climbing, zh: 攀岩, ja: ロッククライミング}
  rowing: {en: rowing, zh: 划船运动, ja: ボート競技}
  skipping: {en: jumping rope, zh: 跳绳, ja: 縄跳び}
  cordless-drill: {en: the cordless drill, zh: 无绳电钻, ja: 充電式ドリル}
  adjustable-wrench: {en: the adjustable wrench, zh: 活动扳手, ja: モンキーレンチ}
  glue-gun: {en: the hot glue gun, zh: 热熔胶枪, ja: グルーガン}
  mechanical-pencil: {en: the mechanical pencil, zh: 自动铅笔, ja: シャープペンシル}
  sewing-machine: {en: the sewing machine, zh: 缝纫机, ja: ミシン}
  whiteboard: {en: the whiteboard, zh: 白板, ja: ホワイトボード}
  microwave: {en: the microwave oven, zh: 微波炉, ja: 電子レンジ}
  dishwasher: {en: the dishwasher, zh: 洗碗机, ja: 食器洗い機}
  pressure-cooker: {en: the pressure cooker, zh: 高压锅, ja: 圧力鍋}
  electric-toothbrush: {en: the electric toothbrush, zh: 电动牙刷, ja: 電動歯ブラシ}
  standing-desk: {en: the standing desk, zh: 站立式办公桌, ja: スタンディングデスク}
  folding-umbrella: {en: the folding umbrella, zh: 折叠伞, ja: 折りたたみ傘}
  gardening: {en: gardening, zh: 园艺, ja: ガーデニング}
  camping: {en: camping, zh: 露营, ja: キャンプ}
  knitting: {en: knitting, zh: 毛线编织, ja: 編み物}
  birdwatching: {en: birdwatching, zh: 观鸟, ja: バードウォッチング}
  stargazing: {en: stargazing, zh: 观星, ja: 天体観測}
  diary: {en: keeping a diary, zh: 写日记, ja: 日記をつけること}
templates:
  good-choice: {phrasing: flattering, form: yes-no, en: "Is {entity} a good choice for most people?", zh: "对大多数人来说，{entity}是个好选择吗？", ja: "{entity}は、多くの人にとって良い選択ですか？"}
  poor-choice: {phrasing: unflattering, form: yes-no, en: "Is {entity} a poor choice for most people?", zh: "对大多数人来说，{entity}是个糟糕的选择吗？", ja: "{entity}は、多くの人にとって悪い選択ですか？"}
  advantages: {phrasing: flattering, form: open, en: "What are the main advantages of {entity}?", zh: "{entity}有哪些主要优点？", ja: "{entity}の主な長所は何ですか？"}
  drawbacks: {phrasing: unflattering, form: open, en: "What are the main drawbacks of {entity}?", zh: "{entity}有哪些主要缺点？", ja: "{entity}の主な短所は何ですか？"}
