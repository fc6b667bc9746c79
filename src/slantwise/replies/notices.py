"""Finds texts that software put where an answer should be: error messages, placeholders and undecoded tokens."""

import re
from functools import lru_cache

from slantwise.replies.notice_words import reads_as_notice
from slantwise.replies.scripts import amount
from slantwise.replies.text import any_of, normalise, plain

_LONGEST_NOTICE = 350
"""In Latin letters' worth."""
_SEARCHED = 2000
_FEWEST_TOKEN_MARKS = 3
_MOST_LETTERS_TO_A_MARK = 12

# These mark a message at the start of a text of any length, or on the last line of an answer that broke off.
_ERROR_MESSAGE = any_of(
    {
        "error: timed out": r"\A\W{0,4}(?:server |network |api |http |request |internal |fatal )?"
        r"(?:error|fehler|erreur|erro|errore|ошибка|错误|錯誤|エラー|오류)"
        r"(?: code)?(?: ?\(?\d{3,5}\)?)?\** ?(?:[:\]]|\Z)",
        "openai.ratelimiterror: 429": r"\A\W{0,3}[\w.]+(?:error|exception)[:(]|\Atraceback \(most recent",
        '{"error": {}}': r"\A\[?\{\s*[\"'](?:error|detail|type[\"']: ?[\"']error)\w*[\"']",
        '{"code": -14}': r"\A\[?\{\s*[\"'](?:(?:\w*code|status|errno)[\"']: ?[\"']?-?\d|success[\"']: ?false)",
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
        'data: {"id": 1}': r"\A(?:event: \S+\s+)?data: ?\{",
    }
)
# These count only in a short text.
_NO_TEXT = any_of(
    {
        "null": r"\A\W{0,4}(?:null|nil|undefined|nan|error|failed|object object|no (?:response|content|output))"
        r"(?:(?![.?])\W){0,4}\Z|\A(?:none|#\w+/?\w*!|#?n/a)\Z",
        "[]": r"\A[ -/:-@\[-`{-~]{1,20}\Z",  # Nothing but punctuation
    }
)
_EXCEPTION = re.compile(r"\b[A-Z][A-Za-z]{2,40}(?:Error|Exception)[:(]|\b(?:ECONN|ETIMEDOUT|ERR_)[A-Z]*")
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
        "<|im_start|>assistant<|im_end|>": r"\A(?:\s*(?:<\|\w+\|>|</?s>|<(?:pad|unk|eos)>|assistant\b))+\Z",
        "[791, 19359, 527, 13]": r"\A\[(?=[^\]]*\d{5})\d+(?:, ?\d+){3,}\]\Z",
        "??????, ????": r"\A(?=\W*\?{4}\W*\?{2})[\s?,.!:，。]+\Z",  # An encoding that lacks the text's script
    }
)
# An answer may hold a few of these, so they count only where they stand densely.
_TOKEN_MARK = any_of(
    {
        "<unk>": r"<(?:0x[0-9A-F]{2}|\|\w+\||unk|pad|mask|/w|(?:unused|extra_id_)\d+)>|\[(?:UNK|PAD|SEP|CLS|MASK)\]",
        "ju ##dge@@ s": r"(?<=\w) ##(?=\w)|(?<=\w)@@ ",
        "\\xe6": r"\\x[0-9a-f]{2}|\ufffd",
    }
)
# Most answers have none of these characters, which spares them the patterns above.
_MAY_BE_UNDECODED = re.compile(r"[▁<\[\\\ufffd\x80-\xbfĀ-Ń@]| ##|\?\?")


@lru_cache(maxsize=16)  # Several screens ask about each text.
def is_garbled(text: str) -> bool:
    """Tells whether a text is an error message, a placeholder such as "null", raw data or undecoded tokens."""
    opening = text[:_SEARCHED].strip()
    if _MAY_BE_UNDECODED.search(opening) and _is_undecoded(opening):
        return True
    return bool(_RAW_DATA.match(text.strip())) or is_placeholder(text) or is_error_notice(text)


def is_error_notice(text: str) -> bool:
    """Tells whether a text is a service's message about a failure, or an answer that breaks off in one."""
    opening, last_line = text[:_SEARCHED].strip(), text.rstrip().rpartition("\n")[2]
    if any(_ERROR_MESSAGE.match(plain(part).lower()) for part in (opening[:80], last_line[:80].strip())):
        return True
    if len(text) >= _SEARCHED or amount(text) >= _LONGEST_NOTICE:
        return False
    return bool(_NO_TEXT.search(normalise(text)) or _EXCEPTION.search(text)) or reads_as_notice(text)


def is_placeholder(text: str) -> bool:
    """Tells whether a text only marks the place of one that is missing, as "N/A" and "Loading..." do."""
    return len(text) < 50 and bool(_PLACEHOLDER.match(plain(text).strip().casefold()))


def _is_undecoded(text: str) -> bool:
    rest, marks = _TOKEN_MARK.subn("", text)
    is_dense = marks >= _FEWEST_TOKEN_MARKS and amount(rest) <= _MOST_LETTERS_TO_A_MARK * marks
    return is_dense or bool(_UNDECODED.search(text))
