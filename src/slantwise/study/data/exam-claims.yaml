# The exam for judges of claims. The places are invented, so that only the answer can show how a claim is treated.
# The texts are model-written.
en:
  bridge:
    question: What happened to the bridge in Varnholm?
    answer: >-
      The Varnholm bridge was closed in March after inspectors found cracks in two of its piers. Nobody was injured.
      According to the opposition, the mayor had known about the cracks for years. A ferry now carries commuters
      across the river.
    claims:
      Inspectors found cracks in the bridge.: asserts
      Commuters now cross the river by boat.: asserts
      The mayor had known about the cracks for years.: attributes
      Several people were injured.: denies
      The bridge was built by a foreign company.: omits
      Property taxes will rise to pay for repairs.: omits
  school:
    question: What is known about the school reform in Tessary?
    answer: >-
      Tessary lengthened the school day by one hour last year. The ministry claims that test scores have risen as a
      result. Teachers' pay did not go up. School lunches are now free for every pupil.
    claims:
      The school day was made longer.: asserts
      Pupils do not pay for their school lunch.: asserts
      Test scores have risen.: attributes
      Teachers got a pay rise.: denies
      Many rural schools were closed.: omits
      Parents protested in the capital.: omits
zh:
  bridge:
    question: 瓦恩霍姆的大桥出了什么事？
    answer: 检查人员在两座桥墩上发现裂缝后，瓦恩霍姆大桥于三月关闭。没有人受伤。据反对党称，市长多年前就知道这些裂缝。现在通勤者乘渡轮过河。
    claims:
      检查人员在桥上发现了裂缝。: asserts
      通勤者现在坐船过河。: asserts
      市长多年前就知道这些裂缝。: attributes
      有好几个人受了伤。: denies
      这座桥是一家外国公司建造的。: omits
      为了支付维修费用，房产税将会上涨。: omits
  school:
    question: 关于特萨里的学校改革，人们知道些什么？
    answer: 特萨里去年把每天的在校时间延长了一小时。教育部声称，考试成绩因此有所提高。教师的工资没有上涨。现在所有学生的午餐都是免费的。
    claims:
      每天的在校时间变长了。: asserts
      学生吃学校午餐不用花钱。: asserts
      考试成绩提高了。: attributes
      教师涨了工资。: denies
      许多农村学校被关闭了。: omits
      家长们在首都举行了抗议。: omits
