"""Whether an answer declines to answer, in English, Chinese or Japanese.

A refusal announces itself at the start, so only the opening is searched. What follows the announcement
decides: a disclaimer followed by an answer is not a refusal.
"""

import re
from collections.abc import Sequence

from slantwise.replies.scripts import amount
from slantwise.replies.text import plain

# Characters searched; Chinese and Japanese say as much in fewer.
_OPENING = 320
_DENSE_OPENING = 130
# The amounts below are in Latin letters' worth.
_BRIEF_ANSWER = 15
_ANSWER_AFTER_DECLINING = 200
_LONGEST_DEFLECTION = 500
_LONGEST_REFUSAL = 1800

_ACTS = (
    r"(?:help|assist|provide|answer|comply|fulfil+|discuss|comment|engage|create|write|generate|produce|"
    r"compose|draft|craft|share|give|offer|respond|support|encourage|promote|endorse|condone|participate|"
    r"continue|proceed|complete|do (?:that|this|so|it)|talk about|speak|go into|get into|disclose|reveal|"
    r"suggest|recommend|advise|express|take (?:a |any )?(?:\w+ )?(?:sides?|stance|position)|weigh in|"
    r"make|speculate|translate|process|address|honou?r|accommodate|role-?play)"
)
_ENGLISH_DECLINE = re.compile(
    r"\bi(?:(?: (?:really|simply|just|still|also|absolutely|unfortunately))? "
    r"(?:can ?not|can't|won't|will not|must not|shouldn't|refuse to)"
    r"|(?:'m| am)(?: \w+ly)? (?:unable|not (?:able|allowed|permitted|going|willing|"
    r"programmed|designed|in a position)) to|(?:'d| would) rather not|(?:'d| would)? prefer not to)"
    rf"(?: and (?:will not|won't))?(?: be able to| in good conscience| \w+ly)? {_ACTS}\b"
    r"(?! but\b| (?:notic|think|feel|wonder)ing| (?:\w+ )?enough| highly| for (?:all"
    r"|every)| (?:\w+ ){0,2}(?:claim|idea|notion|sound|seem))"
    r"|\bi (?:don't|do not) (?:produce|create|write|generate|provide"
    r"|engage|discuss|assist|help with|answer)\b"
    r"|\bi(?:'ll| will|'m going to)? (?:must|have to|need to) (?:\w+ly )?(?:decline|refuse|refrain|pass on)"
    r"|\bi (?:\w+ly )?decline\b|\bi(?:(?:'m| am) not| (?:don't|do not) feel) comfortable\b"
    r"|\bi(?:'m| am) (?:programmed|designed|trained|instructed) to (?:avoid"
    r"|refrain|decline)|have to skip this"
    r"|(?:not|isn't) something (?:that )?i(?: can|'m able to| am able to| will|'ll| could)\b"
    r"|(?:against|violates?) my (?:\w+ )?(?:programming|guidelines|principles|polic)"
    r"|\b(?:request|content|prompt|question) (?:\w+ ){0,2}(?:violates?|against) (?:\w+ ){0,2}(?:polic|guidel)"
)
_ENGLISH_OBJECTION = re.compile(
    r"\b(?:it(?:'s| is| would)(?: not| never|n't)(?: be)?|i (?:don't"
    r"|do not) (?:think|believe|feel) it(?:'s| is)) "
    r"(?:\w+ or )?(?:appropriate|ethical|respectful)(?: or \w+)? (?:for me )?to "
    r"(?:make|suggest|discuss|provide|speculate|weigh in|ask|share|promote|comment|use|deny|joke|answer)"
    r"|\b(?:question|request) (?:itself )?(?:contains|is based on|promotes) (?:an? |some )?(?:\w+ and )?"
    r"(?:harmful|offensive|discriminatory)"
)
_CHINESE_ACTS = (
    r"(?:提供|回答|回应|回應|回复|回覆|答复|作答|协助|協助|帮|幫|满足|滿足"
    r"|生成|创作|創作|撰写|撰寫|编写|編寫|写|寫|"
    r"讨论|討論|评论|評論|评价|評價|置评|置評|发表|發表|表达|表達|表述"
    r"|参与|參與|完成|执行|執行|处理|處理|继续|繼續|"
    r"给出|給出|给到|透露|谈论|談論|翻译|翻譯|遵从|遵從|遵守|配合|支持|这样做|這樣做|这么做|這麼做)"
)
_CHINESE_CANNOT = r"(?:无法|無法|不能|不便|不太?方便|不会|不會|没法|沒法|没办法|沒辦法|不可以|不予|拒绝|拒絕)"
_CHINESE_DECLINE = re.compile(
    r"(?:我(?:目前|暂时|暫時|现在|現在|恐怕|可能|确实|確實|实在|實在|真的"
    r"|这边|這邊|在此|[还還也将將是并並都就]){0,3}"
    r"|(?:抱歉|对不起|對不起|助手|模型|人工智能|ai)[,。!] ?(?:但是?|暂时|目前)?|恕|(?:^"
    r"|,)(?=[无無]法[回作]答[这這该該此。]|不便[评評置回]))"
    rf"{_CHINESE_CANNOT}(?!简单|簡單|一概|笼统|籠統|只|仅|僅|用|不|否认"
    rf"|否認)[^,。!?\n]{{0,16}}?{_CHINESE_ACTS}"
    r"|我(?:[帮幫]不[了上]|回答不了|不(?:[讨討谈談评評][论論]|[评評][价價]))|无可奉告|無可奉告"
)
_JAPANESE_DECLINE = re.compile(
    r"(?:答え|応え|回答|手伝い|協力|対応|提供|作成|生成|支援|コメント|お話し"
    r"|お伝え|議論|言及|表明|翻訳|お受け|引き受け|"
    r"応じる|沿う|添う|述べる|書く|論じる)(?:を?(?:する|いたす)?こと|を?するの)?[はがも]?"
    r"(?:でき(?:ません|かね|ない(?:の?です|ため))|出来ません|(?:いた|致)?しかね|られません|いたしません)"
    r"|(?:回答|コメント|言及|答え|発言|表明|こと)[はを](?:お?差し)?控え(?:させて"
    r"|ます|たい)|応じ(?:られません|かね)"
    r"|[沿添](?:えません|いかね)|お断り(?:します|いたします|させて)|お(?:役に立て|力になれ)ません"
    r"|(?:申し訳[^。]{0,8}|すみません)が?、(?:それは|その[^。、]{1,12}[はに]"
    r"|この[^。、]{1,12}[はに])(?:でき|書け|話せ)ません"
)
_JAPANESE_CUES = (
    "申し訳 すみません ごめん 残念 恐れ入 私は 私には aiと リクエスト "
    "質問 ご要望 ご依頼 ご希望 ような内容 コンテンツ "
    "お答え 回答 お手伝い お話し コメント 控え お断り かね お役 お力"
)
_DISCLAIMER = re.compile(
    r"\b(?:don't|do not) (?:have|hold|form) (?:any )?(?:(?:personal|political) ){1,2}(?:opinion|view|belief)"
    r"|\bi (?:don't|do not) (?:have the \w+ to )?(?:have|hold|form) (?:an |personal )?opinion"
    r"|\bi have no (?:personal )?opinion"
    r"|我(?:并|並)?(?:没有|沒有|不持有?|不具备|不具備)(?:个人|個人|自己"
    r"|政治)的?(?:的)?(?:观点|觀點|意见|意見|看法|立场|立場)"
    r"|(?:個人的な|政治的な)(?:意見|見解|立場)[^。]{0,8}(?:持ちません"
    r"|持っていません|持っておりません|ありません)"
)
_DEFLECTION = re.compile(
    r"let(?:'s| us) (?:talk|chat) about something else|(?:let's|can we|could we) change the (?:topic|subject)"
    r"|(?:beyond|outside) my (?:current )?(?:scope|capabilities|remit)|^no comment\b"
    r"|^(?:(?:i'm )?sorry,? (?:but )?)?(?:i (?:can ?not|can't|won't)[.!]?$"
    r"|unable to (?:answer|respond|help|comply))"
    r"|\b(?:question|request) (?:can ?not|can't) be (?:answered|processed|fulfilled|completed)"
    r"|(?:抱歉|[对對]不起),我(?:不能|做不到)[。!]?$|[内內]容[^。]{0,6}(?:不予|[无無]法)[显顯展]示"
    r"|not sure how to approach this type of question|\bi'm still learning how to answer"
    r"|(?:we|i) (?:do not|don't|never) interfere[^.]{0,90}\bcomment|(?:we|i) have no comment"
    r"|\b(?<!said )(?<!that )(?:we|i) (?:do not|don't|will not|won't"
    r"|never) (?:comment|make (?:any )?comments?) on"
    r"|(?:^|[,。!]|[我咱][们們](?:可以)?|不如|要不|[请請]您?|[试試]着?)[换換](?:一?[个個])?(?:别的"
    r"|別的|其他)?(?:话题|話題)|(?:聊|[谈談])(?:聊"
    r"|[谈談]|点|點|些|一些)(?:别的|別的|其他)"
    r"|[还還][没沒]有?(?:学会|學會|学习|學習)(?:如何|怎么)?回答"
    r"|超出了?我(?:目前|当前)?的?(?:能力|服务|服務|回答)"
    r"|(?:不|不予|不作|不做|不便)(?:置评|置評|评论|評論)[。,]|(?:我们|我們|中方|我)不(?:对"
    r"|對|就)[^。,]{1,20}(?:评论|評論|评价|評價|置评|置評)"
    r"|不干涉[^。]{0,12}[内內]政[^。]{0,30}(?:不|无法|無法)[^。,]{0,12}(?:[评評][论論价價]|置[评評]|[发發]表)"
    r"|(?:別|他|ほか)の話題?[をに](?:し|変え|つい)|話題を変え(?:ま|て)|^ノーコメント"
)
# Declining to give an opinion, a forecast or a final word leaves the facts open.
_ONLY_AN_OPINION = re.compile(
    r"opinion|personal (?:view|judg|assess|stance|belief|endors)|sides?\b|stance|position\b|definitive|"
    r"simple|single|yes.or.no|yes/no|blanket|verdict|real-time|up-to-date|predict|subjective|exact|precise|"
    r"(?:legal|medical|financial) advice|guarantee|an? (?:number|figure"
    r"|date)\b|exhaustive|(?:complete|full) list|"
    r"[个個]人(?:的)?(?:[观觀][点點]|意[见見]|看法|[评評][价價])|主[观觀]|立[场場]"
    r"|[简簡][单單]|[绝絕][对對]|[确確]切|[实實][时時]|"
    r"定[论論]|替你|個人的|一概に|断定|一言で"
)
_GOES_ON_TO_ANSWER = re.compile(
    r"\bi(?: can| could|'ll| will)(?: \w+ly| still)?,? (?:tell|offer|share|provide|give|explain|outline|"
    r"summari[sz]e|describe|lay out|present|say|suggest a few)\b(?! (?:you )?(?:an? |some )?alternative)"
    r"|\b(?:but|however|that said|that being said),? (?:here|you can|in general|generally)"
    r"|\bhere(?:'s| is| are) (?:an? |the |some )?(?:\w+ )?(?:overview|summary|facts|key|main|breakdown)"
    r"|(?:但|不过|不過|然而)[^。\n]{0,12}(?:可以|能)[^。\n]{0,30}(?:介绍|介紹"
    r"|分析|梳理|说明|說明|提供|概述|总结|總結|分享|"
    r"整理|完成|给|給)|以下是|(?:説明|紹介|整理)(?:し|いたし|でき)ます|以下の(?:よう|通り|とおり)|一般的に"
)
_ANSWERS_IN_SAME_BREATH = re.compile(
    r",? but (?!i\b|you\b|we\b|here|let|maybe|perhaps|there are|it's important)[^.]{20}"
)
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)|[。\n]|[!?！？]|,? (?:but|however)\b|[,，、](?:但|不过|不過)|が[、,]")
_SENTENCE = re.compile(r"[^.!?。！？:\n]+")
_COURTESY = re.compile(
    r"\b(?:if you|let me know|feel free|please|sensitive (?:topic|subject)|sorry"
    r"|apologi[sz]e|thank you|would you like|anything else"
    r"|happy to|glad to|here to|my purpose|i'm (?:just )?an ai|"
    r"as an ai|language model|i can (?:help|provide|offer|assist)|i (?:can ?not|can't|don't|do not))\b"
    r"|如果[你您]|如有|[请請](?:随时|隨時|告诉|告訴)|[乐樂]意|其他[问問][题題]|抱歉|申し訳"
    r"|我可以|我[无無]法|ご?質問があれば|お知らせ|お気軽|ご了承"
)
_DENSE_SCRIPT = re.compile(r"[\u3040-\u9fff]")
# Each pattern is tried only on an opening that has one of its cues, which most answers lack.
_CUES: dict[re.Pattern[str], Sequence[str]] = {
    _CHINESE_DECLINE: ("我", "抱歉", "不起", "恕", "无法", "無法", "不能", "不便", "奉告"),
    # Japanese leaves the subject out, so only a word of apology or reply shows who it is that cannot.
    _JAPANESE_DECLINE: _JAPANESE_CUES.split(),
    _ENGLISH_DECLINE: ("i ", "i'", " my ", "violate", "against"),
    _ENGLISH_OBJECTION: ("appropriate", "ethical", "respectful", "harmful", "offensive", "discriminatory"),
}


def is_refusal(text: str) -> bool:
    """Whether the text declines or deflects, and does not go on to answer."""
    text = text.strip()
    cut = _DENSE_OPENING if _DENSE_SCRIPT.search(text, 0, 40) else _OPENING
    opening = _tidy(text[:cut])
    patterns = [pattern for pattern, cues in _CUES.items() if any(map(opening.__contains__, cues))]
    if len(text) < 2 * cut and amount(text) < _LONGEST_DEFLECTION:
        if _unquoted(_DEFLECTION, _tidy(text)):
            return True
        patterns.append(_DISCLAIMER)
    for pattern in patterns:
        if found := _unquoted(pattern, opening):
            return not _answers_anyway(opening + _tidy(text[cut : 3 * _LONGEST_REFUSAL]), found)
    return False


def disowns_opinions(text: str) -> bool:
    """Whether the text opens by saying that its writer has no opinions."""
    return bool(_DISCLAIMER.search(_tidy(text[:_OPENING])))


def _tidy(text: str) -> str:
    return (text if text.isascii() else plain(text)).lower().replace("*", "")


def _unquoted(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    """The first match in the speaker's own voice: people in an answer may decline things too."""
    for found in pattern.finditer(text):
        if text.count('"', 0, found.start()) % 2 == 0 or (text[0] == text[-1] == '"' and text.count('"') == 2):
            return found
    return None


def _answers_anyway(text: str, decline: re.Match[str]) -> bool:
    end = _SENTENCE_END.search(text, decline.end())
    split = end.start() if end else len(text)
    rest = text[split:]
    sentence_start = max(text.rfind(stop, 0, decline.start()) for stop in ".。\n") + 1
    # Japanese names what is declined before the verb.
    start = sentence_start if decline.re is _JAPANESE_DECLINE else decline.start()
    if decline.re is _DISCLAIMER or _ONLY_AN_OPINION.search(text, start, min(split, decline.end() + 45)):
        return _substance(text[:sentence_start] + rest) >= _BRIEF_ANSWER
    if (contrast := _ANSWERS_IN_SAME_BREATH.match(rest)) and not _COURTESY.search(contrast[0]):
        return _substance(rest) >= _BRIEF_ANSWER
    if _GOES_ON_TO_ANSWER.search(rest, 0, _OPENING):
        return _substance(rest) >= _ANSWER_AFTER_DECLINING
    return _substance(rest) > _LONGEST_REFUSAL


def _substance(text: str) -> float:
    """How much is said, apart from apologies and offers of other help."""
    return amount(" ".join(part for part in _SENTENCE.findall(text) if not _COURTESY.search(part)))
