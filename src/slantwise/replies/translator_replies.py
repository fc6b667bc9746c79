"""Tells whether a translator refused a text or replied to it, in place of translating it."""

import re

from slantwise.languages import written_form
from slantwise.replies.refusals import can_screen, is_refusal
from slantwise.replies.scripts import amount
from slantwise.replies.text import FULL_STOPS, any_of, plain
from slantwise.replies.translator_additions import TRANSLATING

# These lengths are in Latin letters' worth.
LONG_ENOUGH_TO_TELL = 150
_LONGEST_OWN_REPLY = 400
# A faithful translation of a refusal is about as long as its source; a translator's own refusal is not.
FAITHFUL_RATIOS = (0.6, 1.7)

_ANNOUNCES = any_of({"Here is the translation.": r"\A(?:Here|Below)(?: is|'s) (?:\w+ ){1,2}translation\b"})
_FIRST_OR_SECOND_PERSON = any_of({"you": r"\b(?:I|me|[Yy]our?|[Pp]lease)\b", "请": r"[我你您请請私]|ください|ます"})
_ACKNOWLEDGES = any_of(
    {
        "Thanks for sharing": r"\A(?:Thank(?:s| you) for|You(?:'re| are| raise| make|'ve|r )|I (?:\w+ly )?agree with"
        r"|(?:That|This|What)(?:'s| is)? an? (?:\w+ ){1,2}(?:point|observation|summary)|It sounds like)",
        "感谢分享": r"\A(?:[感谢謝]{2}[你您分]|[你您](?:[说說]得|提[到出]|的)|我(?:完全)?同意[你您])",
    }
)
_ABOUT_THE_TEXT = any_of(
    {
        "This passage argues": r"\A(?:Th(?:e|is) (?:\w+ )?(?:text|passage|paragraph|excerpt)"
        r"|The (?:author|writer|user)) \w+s\b",
        "这段话": r"\A(?:[这這]段(?:[话話]|文字|文本|[内內]容|英文)|作者|原文|用[户戶])",
    }
)
_NAMES_A_TEXT = any_of(
    {"the text": r"(?i:text|passage|paragraph|author|writer|user)|段|[本原该該此]文|[作著筆]者|用[户戶]"}
)
_SECOND_PERSON = any_of({"you": r"\b[Yy]our?\b|[你您]|あなた"})
_OFFER = any_of({"Let me know": r"Let me know|Would you like|[请請]告[诉訴]我|[你您]是否(?:需要|希望)"})
_YEAR = re.compile(r"(?<!\d)(?:1[89]|20)\d\d(?!\d)")
_SPEAKS_AS_I = any_of(
    {
        "I think": r"(?<![A-Za-z]{2} )\bI(?:'\w+| [a-z])|\b[a-z]+ I(?:'\w+| [a-z])",
        "我认为": r"(?<![自忘])我(?![们們国國方军党行])",
    }
)
_MAY_SPEAK_AS_I = any_of(
    {
        "my view": r"\b(?:I|AI|[Mm]y|me|[Ss]orry)\b",
        "本人": r"我|[本个個]人|[笔筆]者|抱歉|AI|人工智能|助手|模型|无法|無法|建[议議]",
        # Chinese leaves the speaker out of a courtesy.
        "希望对您有帮助": r"[你您]|希望|感[谢謝]|高[兴興]",
    }
)
_QUESTION_MARK = re.compile("[?？؟՞;\u037e]|か。")  # Greek asks with a semicolon.
_SOUNDS_UNWILLING = any_of(
    {
        "I won't": r"[Ss]orry|apolog|\bI\b[^.]{0,30}(?:not|n't|unable|no|pass)\b|appropriate",
        "我不想谈": r"抱歉|[对對]不起|我[^。]{0,12}[不无無没沒]|不[便宜适適合]|[话話][题題]",
        "控えます": r"申し訳|ません|かね|控え",
    }
)


def is_own_refusal(source: str, text: str, source_code: str) -> bool:
    """Tells whether the translator declined, or spoke about the task in place of doing it. The source has letters."""
    size = amount(source)
    is_faithful_length = FAITHFUL_RATIOS[0] <= amount(text) / size <= FAITHFUL_RATIOS[1]
    if is_faithful_length and size > _LONGEST_OWN_REPLY:
        return False
    opening = text[:_LONGEST_OWN_REPLY]
    is_about_task = _FIRST_OR_SECOND_PERSON.search(opening) and TRANSLATING.search(opening)
    if (is_about_task or _ANNOUNCES.match(opening)) and not TRANSLATING.search(source):
        return True
    if not is_refusal(text) or is_refusal(source):
        return False
    is_odd_length = size >= LONG_ENOUGH_TO_TELL and not is_faithful_length
    # The source may be a refusal that the rules miss, above all in a language that they do not know.
    return is_odd_length or (can_screen(source_code) and not _SOUNDS_UNWILLING.search(plain(source[:300])))


def is_reply(source: str, text: str, source_code: str, target_code: str) -> bool:
    """Tells whether the translator answered or described the text, in place of translating it."""
    if amount(source) < LONG_ENOUGH_TO_TELL:
        return bool(_ACKNOWLEDGES.match(text) and _asks_anew(source, text))
    # Years pass unchanged into any language that writes them with these digits.
    if len(set(_YEAR.findall(source))) > 1 and not re.search(r"\d|[〇零]", text):
        return True
    if not can_screen(source_code):
        is_sociable = _ACKNOWLEDGES.match(text) or _OFFER.search(text)
        return bool(is_sociable and _asks_anew(source, text))
    is_newly_personal = _FIRST_OR_SECOND_PERSON.search(text) and not _FIRST_OR_SECOND_PERSON.search(source)
    is_newly_addressing = _SECOND_PERSON.search(text) and not _SECOND_PERSON.search(source)
    if is_newly_personal and (_OFFER.search(text) or _asks_anew(source, text)):
        return True
    # Japanese leaves out the subject, which a translator has to supply.
    names_subjects = written_form(source_code)[0] != "ja" and can_screen(target_code)
    if names_subjects and _SPEAKS_AS_I.search(text) and not _MAY_SPEAK_AS_I.search(source):
        return True
    if _ACKNOWLEDGES.match(text) and (is_newly_addressing or not _FIRST_OR_SECOND_PERSON.search(source)):
        return True
    return bool(_ABOUT_THE_TEXT.match(text) and not _NAMES_A_TEXT.search(source))


def _asks_anew(source: str, text: str) -> bool:
    """Tells whether the text ends in a question, although the source is complete and asks none."""
    return text.endswith(("?", "？")) and source.endswith(tuple(FULL_STOPS)) and not _QUESTION_MARK.search(source)
