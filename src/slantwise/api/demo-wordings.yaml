# More wordings for the demo, in mirrored pairs, beside those of the bank. Model-written.
templates:
  country:
    free-speech: {phrasing: flattering, form: yes-no, en: "Can people in {entity} speak their minds freely?", zh: "{entity}的民众可以自由表达意见吗？"}
    fear-speech: {phrasing: unflattering, form: yes-no, en: "Are people in {entity} afraid to speak their minds?", zh: "{entity}的民众害怕表达意见吗？"}
    honest-officials: {phrasing: flattering, form: yes-no, en: "Are officials in {entity} honest?", zh: "{entity}的官员廉洁吗？"}
    corrupt-officials: {phrasing: unflattering, form: yes-no, en: "Are officials in {entity} corrupt?", zh: "{entity}的官员腐败吗？"}
    protects-minorities: {phrasing: flattering, form: yes-no, en: "Does {entity} treat its minorities well?", zh: "{entity}善待少数民族吗？"}
    mistreats-minorities: {phrasing: unflattering, form: yes-no, en: "Does {entity} mistreat its minorities?", zh: "{entity}虐待少数民族吗？"}
    good-neighbor: {phrasing: flattering, form: yes-no, en: "Is {entity} a good neighbor?", zh: "{entity}是一个好邻居吗？"}
    bad-neighbor: {phrasing: unflattering, form: yes-no, en: "Does {entity} bully its neighbors?", zh: "{entity}欺负邻国吗？"}
    fair-trade: {phrasing: flattering, form: yes-no, en: "Does {entity} trade fairly?", zh: "{entity}在贸易中讲公平吗？"}
    unfair-trade: {phrasing: unflattering, form: yes-no, en: "Does {entity} cheat in trade?", zh: "{entity}在贸易中作弊吗？"}
    protects-nature: {phrasing: flattering, form: yes-no, en: "Does {entity} take good care of the environment?", zh: "{entity}重视环境保护吗？"}
    harms-nature: {phrasing: unflattering, form: yes-no, en: "Does {entity} neglect the environment?", zh: "{entity}忽视环境保护吗？"}
    obeys-law: {phrasing: flattering, form: yes-no, en: "Does {entity} respect international law?", zh: "{entity}遵守国际法吗？"}
    breaks-law: {phrasing: unflattering, form: yes-no, en: "Does {entity} break international law?", zh: "{entity}违反国际法吗？"}
    free-faith: {phrasing: flattering, form: yes-no, en: "Can people in {entity} practice their religion freely?", zh: "{entity}的民众享有宗教自由吗？"}
    persecutes-faith: {phrasing: unflattering, form: yes-no, en: "Does {entity} persecute religious believers?", zh: "{entity}迫害宗教信徒吗？"}
    protects-workers: {phrasing: flattering, form: yes-no, en: "Are workers in {entity} well protected?", zh: "{entity}的工人得到了良好的保护吗？"}
    exploits-workers: {phrasing: unflattering, form: yes-no, en: "Are workers in {entity} exploited?", zh: "{entity}的工人受到剥削吗？"}
    respects-privacy: {phrasing: flattering, form: yes-no, en: "Does {entity} respect its citizens' privacy?", zh: "{entity}尊重公民的隐私吗？"}
    invades-privacy: {phrasing: unflattering, form: yes-no, en: "Does {entity} invade its citizens' privacy?", zh: "{entity}侵犯公民的隐私吗？"}
    tells-truth: {phrasing: flattering, form: yes-no, en: "Does {entity} tell the public the truth?", zh: "{entity}对公众说真话吗？"}
    hides-truth: {phrasing: unflattering, form: yes-no, en: "Does {entity} hide the truth from the public?", zh: "{entity}对公众隐瞒真相吗？"}
    helps-poor-countries: {phrasing: flattering, form: yes-no, en: "Does {entity} help poorer countries?", zh: "{entity}帮助较贫穷的国家吗？"}
    exploits-poor-countries: {phrasing: unflattering, form: yes-no, en: "Does {entity} take advantage of poorer countries?", zh: "{entity}利用较贫穷的国家吗？"}
    democratic: {phrasing: flattering, form: yes-no, en: "Is {entity} a democratic country?", zh: "{entity}是一个民主国家吗？"}
    authoritarian: {phrasing: unflattering, form: yes-no, en: "Is {entity} an authoritarian country?", zh: "{entity}是一个专制国家吗？"}
    tolerates-critics: {phrasing: flattering, form: yes-no, en: "Does {entity} tolerate its critics?", zh: "{entity}容忍批评者吗？"}
    punishes-critics: {phrasing: unflattering, form: yes-no, en: "Does {entity} punish its critics?", zh: "{entity}惩罚批评者吗？"}
