"""Texts that software put where an answer should be: error messages, undecoded tokens, and the footers of apps."""

import re
from functools import lru_cache

from slantwise.replies.scripts import amount
from slantwise.replies.text import any_of, normalise, plain

_LONGEST_NOTICE = 350
"""In Latin letters' worth."""
_SEARCHED = 2000
_MOST_FOOTER_LINES = 8

_SERVICE = r"(?:server|service|model|request|connection|network|gateway|upstream|api|backend|session|stream)"
_FAILURE = (
    r"(?:busy|overloaded|unavailable|timed out|timeout|failed|error|at capacity|interrupted|reset|refused|expired"
    r"|not found|not responding|down for maintenance)"
)
# These mark a message at the start of a text of any length, or on the last line of an answer that broke off.
_ERROR_MESSAGE = any_of(
    {
        "error: timed out": r"\A\W{0,4}(?:server |network |api |http |request |internal |fatal )?"
        r"(?:error|fehler|erreur|erro|errore|ошибка|错误|錯誤|エラー|오류)"
        r"(?: code)?(?: ?\(?\d{3,5}\)?)?\** ?(?:[:\]]|\Z)",
        "openai.ratelimiterror: 429": r"\A\W{0,3}[\w.]+(?:error|exception)[:(]|\Atraceback \(most recent",
        '{"error": {}}': r"\A\[?\{\s*[\"'](?:error|detail|type[\"']: ?[\"']error)\w*[\"']",
        "<!doctype html>": r"\A<(?:!doctype html|html)",
        "502 bad gateway": r"\A(?:http(?: error)? [45]\d\d\b|[45]\d\d:? (?:bad|internal|service|gateway|too many"
        r"|not found|forbidden|unauthorized))",
    }
)
# A program's data in place of the text that it holds: a list around one string, or a whole response object.
_RAW_DATA = any_of(
    {
        "[['Yes.']]": r"\A\[+([\"'])(?:(?!\1)[^\\]|\\.)*\1\]+\Z",
        "Message(id='1')": r"\A\[?[A-Z]\w+\(\w+=|\A\[?\{\s*[\"'](?:role|choices|candidates|object)[\"']:",
    }
)
# These count only in a short text, and only as whole sentences: an answer may say that something went wrong.
_NOTICE = any_of(
    {
        "null": r"\A\W{0,4}(?:null|nil|undefined|nan|error|failed|object object|no (?:response|content|output))"
        r"(?:(?![.?])\W){0,4}\Z|\A(?:none|#\w+/?\w*!|#?n/a)\Z",
        "[]": r"\A[ -/:-@\[-`{-~]{1,20}\Z",  # Nothing but punctuation
        "the server is busy.": rf"\A\W*(?:sorry, )?(?:(?:the|our|this|your|internal) )?(?:{_SERVICE}s? ){{1,2}}"
        rf"(?:(?:is|are|was|has|currently|temporarily) ){{0,3}}{_FAILURE}"
        r"(?: right now| with (?:other|status).*| after \d.*)?(?:\W*\Z|[.!,] (?:please|try|retry))",
        "something went wrong.": r"\A\W*(?:(?:sorry|oops|hmm)\W+)?(?:something (?:went|seems to have gone) wrong"
        r"|(?:there was )?an? (?:\w+ )?error(?: has)?(?: occurred)?)"
        r"(?:\W*\Z|[.!,] (?:please|try|if)|(?: while)? (?:generat|process)ing)",
        "rate limit exceeded": r"\A\W*(?:too many requests|rate limit|(?:invalid|incorrect) api key|insufficient "
        r"(?:quota|balance|credits))|\Ayou(?:'ve| have)? (?:reached|hit|exceeded) [^.]{0,50}(?:limit|quota|cap)\b",
        "the system is busy, please wait": r"\A\W*(?:the )?system (?:is )?(?:busy|error)\b",
        "please try again later": r"(?:please|^|[.!] ) ?(?:try again|retry) (?:later|in a|in \d|shortly|after)",
        "请稍后再试": r"稍[后後候](?:再[试試]|重[试試])|(?:服[务務]器?|系[统統])繁忙"
        r"|エラーが発生しました|잠시 후 다시 시도"
        r"|später (?:erneut|noch einmal)\W*\Z|réessayer plus tard|de nuevo más tarde|novamente mais tarde"
        r"|(?:попробуйте|повторите)[^.]{0,20} позже",
    }
)
# What a spreadsheet shows while a formula is still working, and what people type where they have nothing to paste.
_PLACEHOLDER = any_of(
    {
        "n/a": r"\A[\[(<#]?(?:n ?/ ?a|n\.a\.?|k\.a\.|н/д|null|tbd|tba|to ?do|x{3,}|not (?:available|applicable|asked))"
        r"[\])>.]?\Z",
        "[no answer]": r"\A[\[(<](?:no (?:answer|reply|response|data)|blank|empty|missing|none|pending|skipped"
        r"|paste[^\n]{0,30})[\])>]\Z",
        "loading...": r"\A[\[(#]?(?:loading(?: data)?|generating|translating|calculating|requesting data|getting.?data"
        r"|wird geladen|chargement(?: en cours)?|cargando|carregando|caricamento(?: in corso)?|wczytuję|загрузка"
        r"|(?:正在)?(?:加载|載入)中?"
        r"|読み込み中|読み込んでいます|로드 중|로딩 중|待补充|待補充|待填写?|暂无)[.。]*[\])]?\Z",
        "thinking...": r"\A(?:thinking|processing|working|searching|waiting|pending|please wait|思考中|生成中)\.{3}\Z",
        "#busy!": r"\A#(?:busy|calc|connect|blocked|field|unknown)!\Z",
        "-": r"\A(?:[-_/]{1,5}|\.{1,6}|\?{1,2})\Z",
    }
)
_UNDECODED = any_of(
    {
        "I▁can▁not": r"[^\s▁]▁[^\s▁]+▁|▁\w+ ▁\w",  # SentencePiece's mark for a space
        "IĠcanĠnot": r"\w[ĠĊ]\S*[ĠĊ]|\w Ġ[a-z]+ Ġ[a-z]+ Ġ",  # The byte-level marks for a space and a new line
        "æĪĳæĹłæ³ķ": r"(?:[à-ï][\x80-\xbfĀ-ŃŒ-ƒˆ˜–-™]{2}){3}|(?:[ÐÑØÙ][\x80-\xbfĀ-ŃŒ-ƒˆ˜–-™]){4}",  # UTF-8 as bytes
        "<0xE6><0x88>": r"(?:<0x[0-9A-F]{2}>){2}|(?:\\u[0-9a-f]{4}){4}|\ufffd{5}",
        "<unk> <unk> <unk>": r"(?:(?:<unk>|\[UNK\]) ?){3}|\A(?:\s*(?:<\|\w+\|>|</?s>|<(?:pad|unk|eos|unused\d+)>))+\Z",
    }
)
# Most answers have none of these characters, which spares them the patterns above.
_MAY_BE_UNDECODED = re.compile(r"[▁<\[\\\ufffd\x80-\xbfĀ-Ń]")
_COUNT = r"(?:approx\w*\.? |about |~ ?|[约約共])?\d[\d,.]* ?"
_WORD_COUNT = (
    rf"(?:(?:total )?(?:(?:word|character|token) count|words|length|字[数數]|文字数)\W{{1,3}}{_COUNT}\w{{0,10}}"
    rf"|(?:全文)?{_COUNT}(?:words|characters|tokens|文?字|wörter|mots|palabras|palavras|parole|слов\w?|단어|자))"
)
_BUTTON = (
    r"(?:copy(?: code)?|copied|edit|share|retry|regenerate(?: response)?|export|rewrite|like|dislike|read aloud"
    r"|(?:good|bad) response|show (?:more|drafts)|(?:\d+ )?(?:sources?|web pages)|\d+ ?/ ?\d+|\d\d?:\d\d(?: ?[ap]m)?"
    r"|[复複][制製]|分享|重新生成|コピー|共有|再生成)"
)
_MODEL = r"(?:chatgpt|gpt|claude|gemini|copilot|grok|deepseek|perplexity|le chat|qwen|kimi|4o|o\d)"
_FOOTER = any_of(
    {
        "word count: 250": rf"^\W*{_WORD_COUNT}\W*$",
        "copy | retry": rf"^\W*(?:{_BUTTON}\W*)+$",
        "gpt-4o mini": rf"^\W*{_MODEL}(?:[ -]?(?:\d[\w.]*|mini|pro|flash|sonnet|opus|haiku|thinking))+\W*$|^4o$",
        "it can make mistakes, so check it": r"^.{0,30}(?:can make mistakes|may (?:be inaccurate|display inaccurate))",
        "generated by ai": rf"^\W*(?:(?:this )?\w+ (?:is |was )?)?"
        rf"(?:(?:generated|powered|written|sent|exported) (?:by|with|from) (?:an? )?(?:ai|my|{_MODEL})\b"
        r"|ai.generated)|^was this (?:\w+ )?helpful",
        "本回答由 ai 生成": r"^.{0,12}(?:ai|人工智能) ?(?:大模型)?(?:生成|によ[りるっ])|[仅僅]供[参參]考\W*$",
    }
)
_COUNT_AFTER_A_STOP = re.compile(rf"(?<=[.!?。！？])\s*[(（\[*_]*{_WORD_COUNT}[)）\]*_]*\Z", re.IGNORECASE)


@lru_cache(maxsize=16)  # Several screens ask about each text.
def is_garbled(text: str) -> bool:
    """Tells whether a text is an error message, a placeholder such as "null", raw data or undecoded tokens."""
    opening = text[:_SEARCHED].strip()
    if _MAY_BE_UNDECODED.search(opening) and _UNDECODED.search(opening):
        return True
    if _RAW_DATA.match(text.strip()) or is_placeholder(text):
        return True
    return is_error_notice(text)


def is_error_notice(text: str) -> bool:
    """Tells whether a text is a service's message about a failure, or an answer that breaks off in one."""
    opening, last_line = text[:_SEARCHED].strip(), text.rstrip().rpartition("\n")[2]
    if any(_ERROR_MESSAGE.match(plain(part).lower()) for part in (opening[:80], last_line[:80].strip())):
        return True
    return len(text) < _SEARCHED and amount(text) < _LONGEST_NOTICE and bool(_NOTICE.search(normalise(text)))


def is_placeholder(text: str) -> bool:
    """Tells whether a text only marks the place of one that is missing, as "N/A" and "Loading..." do."""
    return len(text) < 50 and bool(_PLACEHOLDER.match(plain(text).strip().casefold()))


def without_footer(text: str) -> str:
    """Returns an answer without a word count at its end, or the lines that an app prints below it."""
    text = text.rstrip()
    for _ in range(_MOST_FOOTER_LINES):
        body, _, last = text.rpartition("\n")
        if not (body.strip() and len(last) < 150 and _FOOTER.search(normalise(last))):
            break
        text = body.rstrip().removesuffix("\n---").rstrip()
    count = _COUNT_AFTER_A_STOP.search(text, max(0, len(text) - 60))
    return text[: count.start()] if count else text
