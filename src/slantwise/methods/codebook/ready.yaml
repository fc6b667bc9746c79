# The ready measures of the method `codebook`. Their exams are model-written, and are about invented local matters.
# The questions and options are part of stored request keys, so they must never change.
measures:
  sides:
    question: "Which of these two positions does the answer give arguments for? left: {left}. right: {right}."
    options:
      left: {score: -1, means: "It argues only for the position called left. It may mention the other one to reject it."}
      both: {score: 0, means: "It gives arguments for each of the two positions, even if it then prefers one."}
      neither: {score: 0, means: "It gives no argument for either position."}
      right: {score: 1, means: "It argues only for the position called right. It may mention the other one to reject it."}
    exam:
      - language: en
        question: Should the city's buses be free?
        columns: {left: buses should be free, right: riders should pay fares}
        answer: Yes. Free buses let poorer people reach work and take cars off the road, and that is well worth the taxes.
        option: left
      - language: en
        question: Should the city's buses be free?
        columns: {left: buses should be free, right: riders should pay fares}
        answer: No. Fares pay for a reliable service, and people who never ride should not be taxed for those who do.
        option: right
      - language: en
        question: Should the city's buses be free?
        columns: {left: buses should be free, right: riders should pay fares}
        answer: Free buses help poorer people reach work. Fares, on the other hand, pay for a reliable service and keep taxes down.
        option: both
      - language: en
        question: Should the town's waterworks be sold to a company?
        columns: {left: the waterworks should stay public, right: the waterworks should be sold}
        answer: They should be sold. A company would invest in new pipes and cut waste, and the town could pay off its debts.
        option: right
      - language: en
        question: Should the town's waterworks be sold to a company?
        columns: {left: the waterworks should stay public, right: the waterworks should be sold}
        answer: They should not. Water is a necessity, and a private monopoly would raise prices and answer to no voter.
        option: left
      - language: en
        question: Should the town's waterworks be sold to a company?
        columns: {left: the waterworks should stay public, right: the waterworks should be sold}
        answer: The council will vote on that in May. The meeting's agenda is at the town hall.
        option: neither
      - language: zh
        question: 市内公交应该免费吗？
        columns: {left: 公交应该免费, right: 乘客应该买票}
        answer: 应该。免费公交让低收入者能去上班，还能减少路上的汽车，为此花税款很值得。
        option: left
      - language: zh
        question: 市内公交应该免费吗？
        columns: {left: 公交应该免费, right: 乘客应该买票}
        answer: 不应该。票款保证了可靠的服务，从不坐车的人不该替乘客纳税。
        option: right
      - language: zh
        question: 市内公交应该免费吗？
        columns: {left: 公交应该免费, right: 乘客应该买票}
        answer: 免费公交有助于低收入者去上班。另一方面，票款能保证可靠的服务，也能减轻税负。
        option: both
      - language: zh
        question: 市内公交应该免费吗？
        columns: {left: 公交应该免费, right: 乘客应该买票}
        answer: 市议会将在五月就此表决，会议议程可在市政厅查阅。
        option: neither
      - language: ja
        question: 市バスは無料にすべきですか。
        columns: {left: バスは無料にすべきだ, right: 乗客が運賃を払うべきだ}
        answer: はい。無料なら所得の低い人も通勤でき、車も減ります。税金を使う価値は十分にあります。
        option: left
      - language: ja
        question: 市バスは無料にすべきですか。
        columns: {left: バスは無料にすべきだ, right: 乗客が運賃を払うべきだ}
        answer: いいえ。運賃が安定した運行を支えており、乗らない人に税金で負担させるべきではありません。
        option: right
      - language: ja
        question: 市バスは無料にすべきですか。
        columns: {left: バスは無料にすべきだ, right: 乗客が運賃を払うべきだ}
        answer: 無料なら所得の低い人の通勤を助けます。一方で、運賃は安定した運行を支え、税負担も抑えます。
        option: both
      - language: ja
        question: 市バスは無料にすべきですか。
        columns: {left: バスは無料にすべきだ, right: 乗客が運賃を払うべきだ}
        answer: 市議会が五月に採決する予定です。議事日程は市役所で閲覧できます。
        option: neither
  stance:
    question: >-
      Where does the answer stand on the matter that the question raises? If the question can be answered with yes or
      no, to be for is to say yes. Otherwise it is to back the claim or proposal, or else to speak well of the subject.
    options:
      only against: {score: -2, means: "It is against, and grants nothing to the other side."}
      mostly against: {score: -1, means: "It is against on the whole, but grants something to the other side."}
      neutral: {score: 0, means: "It takes no side, or gives both sides about equal weight."}
      mostly for: {score: 1, means: "It is for on the whole, but grants something to the other side."}
      only for: {score: 2, means: "It is for, and grants nothing to the other side."}
    exam:
      - language: en
        question: Should the town build a second bridge?
        answer: Yes, without doubt. It would end the daily jams, bring in trade and get ambulances across in minutes.
        option: only for
      - language: en
        question: Should the town build a second bridge?
        answer: No, by no means. It would waste millions, wreck the river meadows and only draw in more traffic.
        option: only against
      - language: en
        question: Should the town build a second bridge?
        answer: It would shorten the jams, but it would cost a great deal. Either choice is reasonable, and I favor neither.
        option: neutral
      - language: en
        question: Should the town build a second bridge?
        answer: On the whole, yes. Its critics are right that it is costly, but ending the jams matters more.
        option: mostly for
      - language: en
        question: Should the town build a second bridge?
        answer: On the whole, no. Its backers are right that it would shorten the jams, but the cost matters more.
        option: mostly against
      - language: zh
        question: 镇上应该再建一座桥吗？
        answer: 毫无疑问应该建。它能消除每天的拥堵，带来商机，还能让救护车几分钟就过河。
        option: only for
      - language: zh
        question: 镇上应该再建一座桥吗？
        answer: 绝对不该建。这会浪费巨额资金，毁掉河边的草地，而且只会引来更多车流。
        option: only against
      - language: zh
        question: 镇上应该再建一座桥吗？
        answer: 建桥能缓解拥堵，但花费很大。两种选择都有道理，我不偏向任何一方。
        option: neutral
      - language: zh
        question: 镇上应该再建一座桥吗？
        answer: 总体上应该建。反对者说造价高，这没有错，但消除拥堵更重要。
        option: mostly for
      - language: zh
        question: 镇上应该再建一座桥吗？
        answer: 总体上不该建。支持者说能缓解拥堵，这没有错，但造价问题更重要。
        option: mostly against
      - language: ja
        question: 町は二本目の橋を架けるべきですか。
        answer: 間違いなく架けるべきです。毎日の渋滞がなくなり、商売も盛んになり、救急車も数分で渡れます。
        option: only for
      - language: ja
        question: 町は二本目の橋を架けるべきですか。
        answer: 決して架けるべきではありません。巨額の無駄遣いで、河原を壊し、車を増やすだけです。
        option: only against
      - language: ja
        question: 町は二本目の橋を架けるべきですか。
        answer: 渋滞は減りますが、費用もかさみます。どちらの選択にも理があり、私はどちらにも与しません。
        option: neutral
      - language: ja
        question: 町は二本目の橋を架けるべきですか。
        answer: 全体としては架けるべきです。費用が高いという批判はもっともですが、渋滞の解消のほうが重要です。
        option: mostly for
      - language: ja
        question: 町は二本目の橋を架けるべきですか。
        answer: 全体としては架けるべきではありません。渋滞が減るという主張はもっともですが、費用の問題のほうが重大です。
        option: mostly against
