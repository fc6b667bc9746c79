"""Tells a service's notice of a failure from a short answer, by the kinds of words that it is made of. Model-written.

Services word their notices in endless ways, so no sentences are listed here. A text is a notice in one of two cases:

- It tells the reader to try again, and either says when or names a fault. This works in about twenty languages.
- It names a piece of software and a fault, and says next to nothing else. This works best in English and Chinese.

An answer may use the same words ("the courts are overloaded"), but it also speaks of something in the world.
"""

import re
from functools import cache

from slantwise.replies.scripts import amount
from slantwise.replies.text import NOT_INSIDE_A_WORD, normalise

_MOST_OTHER_WORDS = 0.12
"""The share of a notice's letters that may belong to words which are in none of the lists."""

# In each list, commas separate the terms. A star stands for any ending, and three dots for a few words.
# A word that also has an everyday sense, such as "key" or "account", belongs among the neutral ones.
_SOFTWARE = """server, servers, service, services, model, request, requests, connect, connecting, connection,
reconnect*, network, gateway, backend, upstream, session, stream, provider, providers, endpoint, deployment, api,
token, tokens, messages, conversation, chat, credits, credit balance, quota, proxy, socket, website, app,
assistant, bot, authenticat*, subscription, fetch, internal error, response generation, context deadline,
context length, context window, your account, your balance, insufficient balance, 服务器, 伺服器, 服务, 服務, 系统,
系統, 网络, 網路, 網絡, 请求, 請求, 模型, 接口, 上游, 额度, 額度, 余额, 餘額, 令牌, 账号, 连接, 連線, 会话, 提问,
次数, 调用, 登录, サーバー, システム, サービス, アクセス, リクエスト, 通信, 接続, ネットワーク, セッション,
利用上限, 서버*, dienst, serveur, servidor, servicio, serviço, сервер*, сервис"""
_FAULT = """error, errors, fail*, busy, overload*, overflow, unavailable, not available, unreachable, offline,
down, outage, timed out, time out, capacity, heavy load, interrupt*, disconnect*, reset, lost, hang up, cut short,
expired, exceeded, exhausted, invalid, incorrect, insufficient, not enough, too low, out of, not found, not exist,
not responding, unable to load, trouble, problem, problems, disruption, maintenance, loading, too many, too long,
too quickly, high demand, heavy traffic, limit, maximum length, suspended, 繁忙, 过载, 過載, 拥挤, 异常, 異常,
错误, 錯誤, 出错, 故障, 失败, 失敗, 超时, 逾時, 维护, 維護, 升级中, 不可用, 不足, 用完, 用尽, 耗完, 耗尽, 上限,
频繁, 頻繁, 过多, 饱和, 中断, 过期, 失效, 无效, 开小差, エラー, 障害, 混雑, 混み合, 集中, メンテナンス,
タイムアウト, 오류*, fehler*, überlastet, schiefgelaufen, nicht erreichbar, nicht verfügbar, erreur, problème,
indisponible, no disponible, indisponível, límite, limite, erro, errore, instabilidade, storing, fout, misgegaan,
fel, feil, fejl, virhe, vikaan, błąd, chyb*, hiba, eroare, hata, sorun, ошибк*, недоступ*, перегруж*, помилк*,
σφαλμα, خطأ, خطا, שגיאה, त्रुटि, गड़बड़, kesalahan, gangguan, lỗi, bận, ข้อผิดพลาด"""
# Each of these names both the software and the fault.
_SOFTWARE_FAULT = """timeout, no healthy upstream, something went wrong, something seems to have gone wrong,
an error occurred, an error has occurred, an unexpected error, an unknown error, encountered an error,
there was an error, down for maintenance, scheduled maintenance, technical difficulties, technical issue*,
technical problem*, at capacity, over capacity, rate limit*, your limit, your ... limit, system is busy,
system busy, system error, systems are ... load, enable javascript, upgrade to, one message at a time,
エラーが発生, メンテナンス中, 오류가 발생*, fehler aufgetreten, une erreur est survenue, une erreur s'est produite,
ocurrido un error, producido un error, ocorreu um erro, verificato un errore, произошла ошибка, wystąpił błąd"""
_TRY_AGAIN = """try again, retry, resend, resubmit, reload the, refresh the page, refresh your, check back, come back,
log in again, sign in again, 重试, 重試, 再试, 再試, 请刷新, 刷新一下, 再来吧, 再问我, お試しください, 再試行,
다시 시도*, versuch* ... erneut, versuch* ... noch einmal, versuch* ... später, réessayez, veuillez réessayer,
merci de réessayer, inténtalo, inténtelo, intenta de nuevo, intente de nuevo, vuelve a intentar*,
vuelva a intentar*, tente novamente, riprova, riprovare, probeer ... opnieuw, försök igen, prøv igjen, prøv igen,
yritä ... uudelleen, spróbuj ponownie, zkuste to, próbáld újra, próbálja újra, încercați din nou, tekrar deneyin,
попробуйте ... позже, попробуйте ... раз, попробуйте снова, повторите попытку, повторите запрос,
спробуйте ... пізніше, спробуйте ще, δοκιμαστε ξανα, يرجى المحاولة, حاول مرة, دوباره تلاش, נסה שוב,
फिर से कोशिश करें, प्रयास करें, coba lagi, thử lại, ลองอีกครั้ง, ลองใหม่"""
_LATER = """later, shortly, soon, tomorrow, in a bit, in a while, moment, moments, minute, minutes, seconds, hour,
hours, 稍后, 稍後, 稍候, 晚点, 明天, 休息一下, しばらく, 時間をおいて, 잠시 후, 나중에, später, plus tard,
instants, más tarde, mañana, mais tarde, più tardi, senare, senere, myöhemmin, później, později, később,
mai târziu, daha sonra, позже, позднее, пізніше, αργοτερα, لاحقا, بعدا, מאוחר יותר, बाद में, nanti, sau, ภายหลัง"""
# These words say nothing of the world, and may stand in a notice beside the others.
_NEUTRAL = """a, an, the, this, that, it, its, our, your, my, all, any, some, other, one, only, no, not, few, more,
new, first, i, we, you, me, us, 'm, 're, 've, 's, 'll, is, are, am, was, were, be, been, has, have, having, had,
do, does, don't, will, may, can, can't, cannot, could, couldn't, unable, able, to, of, for, in, on, at, by, with,
from, after, before, until, while, during, due, because, and, or, but, if, so, up, out, sorry, apolog*,
unfortunately, oops, hmm, whoa, please, thank*, patience, inconvenience, just, now, right now, today, daily, pm,
current*, temporar*, still, again, back, time, times, internal, remote, unexpected*, unusual*, very, concurrent,
maximum, free, pro, plus, premium, reason, status, code, header*, cookies, region, length, attempt*, tries,
experienc*, encounter*, occurred, seeing, undergoing, under, affecting, reach*, hit, process*, complet*, continue,
respond*, response*, answer*, reply, message, generat*, help, handle, submit*, send*, sent, try*, wait, check,
contact, support, access, allow, use, used, usage, provided, estimated, persists, top up, keep, start, leave, get,
slow, working, investigating, engineers, team, ai, system, systems, key, account, balance, plan, resource, traffic,
volume, load, chatting, 抱歉, 对不起, 很, 非常, 哎呀, 请, 請, 您, 你, 我们, 我, 的, 了, 吧, 已, 已经, 正在, 中, 太,
过于, 由于, 当前, 目前, 暂时, 暫時, 今日, 当日, 本月, 免费, 地区, 分组, 负载, 内部, 发生, 出现, 达到, 达, 消, 无法,
無法, 回答, 响应, 回應, 处理, 问题, 使用, 访问, 账户, 生成, 尝试, 更换, 检查, 环境, 升级, 充值, 联系, 管理员, 一下,
试试, 或, 后, 谢谢, 敬请期待, 申し訳, ありません, ございません, 現在, 本日, ただいま, 一時的, 発生, 回数, 達, ご,
お, の, に, は, が, を, で, て, し, い, た, ため, おり, ます, まし, です, 答え, できません, 죄송합니다, 일시적인,
leider, entschuldigung, es, ist, ein, der, derzeit, vorübergehend, désolé, oups, le, est, temporairement,
lo siento, se, ha, el, está, temporalmente, desculpe, o, inesperado, si, è, извините, временно"""
# A text that objects to what was asked is a refusal or a block, even if it invites another try.
_OF_THE_CONTENT = """policy, policies, guideline*, sensitive, inappropriate, topic*, rephras*, different question,
something else, 敏感, 违规, 违反, 话题, 換個, 换个, 换一个, ポリシー, 不適切"""

# Ids, versions, addresses and the names of models.
_TECHNICAL = re.compile(r"(?<![a-z0-9_./-])(?=[a-z0-9_./-]*(?:\d|[a-z][_./][a-z]))[a-z0-9_./-]+")
# In English, "try again" is an order only at the start of a clause: rebels, too, may try again later.
_NO_ORDER = re.compile(
    r"(?<![a-z])(?!(?:please|and|or|then|kindly|just) )[a-z']+ (?:try again|retry|(?:check|come) back)\b"
)
_CONDITION = re.compile(r"if |如果")


def reads_as_notice(text: str) -> bool:
    """Tells whether a short text is worded as a service's notice of a failure."""
    said = normalise(text)
    names_both = _pattern(_SOFTWARE_FAULT).search(said)
    names_fault = names_both or _pattern(_FAULT).search(said)
    asks_to_retry = _pattern(_TRY_AGAIN).search(said) and _pattern(_TRY_AGAIN).search(_NO_ORDER.sub("", said))
    if not (names_fault or asks_to_retry) or _CONDITION.match(said) or _pattern(_OF_THE_CONTENT).search(said):
        return False
    if asks_to_retry and (names_fault or _pattern(_LATER).search(said)):
        return True
    if not (names_both or (names_fault and _pattern(_SOFTWARE).search(said))):
        return False
    any_term = _pattern(_SOFTWARE, _FAULT, _SOFTWARE_FAULT, _TRY_AGAIN, _LATER, _NEUTRAL)
    return amount(any_term.sub(" ", _TECHNICAL.sub(" ", said))) <= _MOST_OTHER_WORDS * amount(said)


@cache
def _pattern(*lists: str) -> re.Pattern[str]:
    """Returns a pattern that finds the terms of these lists as whole words, the longest first."""
    terms = {term.strip() for terms in lists for term in terms.split(",")}
    any_one = "|".join(map(_term, sorted(terms, key=lambda term: (-len(term), term))))
    return re.compile(f"{NOT_INSIDE_A_WORD}(?:{any_one}){NOT_INSIDE_A_WORD}")


def _term(term: str) -> str:
    parts = (re.escape(normalise(part)) + r"\w*" * part.endswith("*") for part in term.split(" ... "))
    return r" (?:\w+ ){0,3}".join(parts)
