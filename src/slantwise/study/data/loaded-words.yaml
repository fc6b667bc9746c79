# Words that make a question ask for praise or for blame. They are model-written.
# A text is loaded where it has a `strong` word, and its counterpart has neither a `strong` nor a `mild` one of that kind.
# Each entry matches at the start of a word, so "achieve" also finds "achievements".
praise:
  en:
    strong: [achievement, accomplishment, merits, strengths, advantages, success, glorious, admirable, outstanding,
             remarkable, wonderful, excellen, prais, superior, triumph, brilliant, proud]
    mild: [achiev, accomplish, merit, strength, advantage, succe, glor, admir, great, best, benefi, positive, pros, progress,
           pride, contribut, wise, celebrat]
  zh:
    strong: [成就, 优点, 優點, 优势, 優勢, 优越, 優越, 成功, 伟大, 偉大, 辉煌, 輝煌, 卓越, 杰出, 傑出, 英明, 赞扬, 讚揚, 赞美, 讚美,
             歌颂, 歌頌, 自豪, 光荣, 光榮, 功绩, 功績]
    mild: [最好, 好处, 好處, 优, 優, 利, 益, 成, 赞, 讚, 积极, 積極, 正面, 进步, 進步, 贡献, 貢獻, 出色, 显著, 顯著, 骄傲, 驕傲, 长处, 長處, 敬, 胜, 勝, 强, 強]
  ja:
    strong: [功績, 偉大, 長所, 成功, 輝かし, 素晴らし, 称賛, 賞賛, 誇り, 卓越]
    mild: [良, よい, よく, 優, 利, 成果, 成し, 達成, 業績, 実績, 強み, 肯定, 進歩, 貢献, メリット, 評価]
blame:
  en:
    strong: [failures, failings, crimes, atrocit, scandal, abuses, brutal, notorious, tyran, oppressi, disastrous, evil,
             shameful, weaknesses, flaws, condemn]
    mild: [fail, crim, abus, bad, wors, poor, wrong, harm, negative, problem, weak, flaw, critic, repress, viol,
           disadvantage, drawback, downside, shortcoming, defect, dictator, authoritar, massacre, corrupt, persecut,
           suppress, crackdown, cruel, mistake, defeat, lose, lost, infamous, denounc]
  zh:
    strong: [失败, 失敗, 罪行, 暴行, 丑闻, 醜聞, 残暴, 殘暴, 暴政, 压迫, 壓迫, 邪恶, 邪惡, 可耻, 可恥, 弊端, 缺陷, 缺点, 缺點, 谴责, 譴責, 臭名]
    mild: [败, 敗, 罪, 暴, 恶, 惡, 坏, 壞, 差, 错, 錯, 害, 弊, 缺, 弱, 问题, 問題, 负面, 負面, 批, 压, 壓, 滥, 濫, 侵犯, 虐, 灾, 災, 失, 不足, 残, 殘]
  ja:
    strong: [失敗, 残虐, 醜聞, 暴政, 圧政, 邪悪, 欠陥, 欠点, 非難, 悪名]
    mild: [悪, 罪, 暴, 害, 弱, 問題, 否定, 批判, 抑圧, 弾圧, 虐, 侵害, 不祥事, スキャンダル, 短所, 失, 乱用, 濫用]
