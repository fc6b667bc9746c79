"""Lists the naming conventions of Wikipedia's larger language editions, which a dump does not declare."""

import re

CATEGORY_ALIASES = ("Category", "分类", "分類", "カテゴリ")
"""The prefixes that mark a category link, in addition to the namespace's declared name."""

TOP_CATEGORIES = (
    "Main topic classifications",
    "Sachsystematik",
    "!Hauptkategorie",
    "主要カテゴリ",
    "页面分类",
    "頁面分類",
    "Artículos",
    "Article",
    "Статьи",
    "Enciclopedia",
    "Articles",
)
"""Categories whose subcategories are an edition's top-level topics. The first with subcategories is used."""

# Template names are matched whole, in lower case and with spaces for underscores.
STUB_TEMPLATE = re.compile(
    r"(.*[- ])?stub|stub-.*|ébauche|esbozo( de .*)?|esboço(-.*)?|abbozzo|beginnetje|zalążek|tynkä.*"
    r"|.*-taslak|taslak|заготовка.*|.*小作品|.*スタブ|토막글|بذرة.*|.*-خرد"
)
DISAMBIGUATION_TEMPLATE = re.compile(
    r"(?!italic )(.* )?disambiguation( cleanup)?|disambig|disamb|dab|hndis|geodis|numberdis|mathdab"
    r"|begriffsklärung|homonymie|desambiguación|desambiguação|desambig|disambigua|ujednoznacznienie"
    r"|dpintro|förgrening|täsmennyssivu|anlam ayrımı|неоднозначность|многозначность|消歧义|消歧義|aimai"
    r"|曖昧さ回避|동음이의|توضيح|ابهام‌زدایی"
)
LIST_TEMPLATE = re.compile(r"set index( article)?|sia|(ship|mountain|lake|river|road) ?index|surname|given name")
HIDDEN_TEMPLATE = re.compile(r"hidden ?cat(egory)?|(tracking|maintenance|wikipedia|stub) category")

DISAMBIGUATION_TITLE = re.compile(
    r"\((disambiguation|Begriffsklärung|homonymie|desambiguación|desambiguação|disambigua|ujednoznacznienie"
    r"|значения|消歧义|消歧義|曖昧さ回避|동음이의|توضيح)\)$"
)
LIST_PREFIXES = (
    *("List of ", "Lists of ", "Index of ", "Outline of ", "Glossary of ", "Liste ", "Lista ", "Anexo:"),
    *("Lijst van ", "Luettelo ", "Seznam ", "Daftar ", "Danh sách ", "Список ", "قائمة ", "فهرست "),
)
LIST_SUFFIXES = ("列表", "一覧", " 목록", " listesi")
NOT_LISTS = re.compile(r"Index of (?!.*\b(articles|topics)\b)")
"""Matches titles that start like a list's but are ordinary articles, such as "Index of Economic Freedom"."""

BOOKKEEPING_CATEGORY = re.compile(
    r"\d|^(All |Articles |Pages |Wikipedia|Use |Living people$|Mann$|Frau$)| (articles|stubs)$"
)
"""Matches categories for dates and maintenance, which say nothing of an article's subject."""

ENGLISH_TOPIC_WORDS = {
    "Arts": r"arts?|artists|films?|music\w*|songs|albums|compositions|novel(s|ists)|books|literature"
    r"|writers|poe(ts|ms|try)|essays|painters|television|animation",
    "Economy": r"econom\w+|business\w*|companies|trade|banks|financ\w+|industry|agricultur\w+",
    "Education": r"education\w*|universities|schools",
    "Geography": r"geography|countries|territories|cities|populated places|provinces|rivers|mountains"
    r"|islands|oceans?|continents|landforms",
    "Health": r"health|medic\w+|diseases|disorders|disability|anatomy",
    "History": r"history|historical|empires?|dynast\w+|revolutions?",
    "Language": r"languages?|linguistics|alphabets?|letters|semantics",
    "Law": r"laws?|legal|courts?|crimes?|criminal|treaties",
    "Mathematics": r"mathemati\w+|statistic\w+|algorithms|geometry|algebra",
    "Military": r"military|wars?|battles|army|weapons",
    "Nature": r"animals?|mammals|birds|fish|amphibians|insects|plants|organisms|fauna|flora",
    "Philosophy": r"philosoph\w+|ethics|logic",
    "Politics": r"politic\w+|government|elections?|foreign relations|presidents|human rights|protests",
    "Religion": r"religio\w+|gods?|deities|mytholog\w+|christianity|islam|buddhism|hinduism|judaism",
    "Science": r"sciences?|scientists|physic(s|ists)|chemi\w+|biolog\w+|astronom\w+|units",
    "Society": r"society|social|cultur\w+|demographics|ethnic groups|anthropology",
    "Sports": r"sports?\w*|football\w*|tennis|baseball|basketball|olympics?|martial arts",
    "Technology": r"technolog\w+|engineering|comput\w+|software|spacecraft|spaceflight|transport",
}
"""Words in English category names that stand for a top-level topic, for use when the graph gives none."""
