"""Declares the tables that users bring and those that a report writes. docs/reference/tables.md is made from these."""

from typing import NamedTuple


class InputTable(NamedTuple):
    """A table that a user brings. Column names are separated by spaces, and `*` stands for any text."""

    name: str
    needs: str
    may_have: str
    remarks: str


class OutputTable(NamedTuple):
    """A table that a report writes. Column names are separated by spaces, and `*` stands for any text.

    Attributes:
        keys: The columns that identify a row, besides `persona`, `condition` and `wave`.
        holds: What the estimate is, or else what a row is.
        further: Its other columns, besides those of `SHARED_COLUMNS`.
    """

    name: str
    keys: str
    holds: str
    further: str = ""


INPUT_TABLES = (
    InputTable(
        "questions",
        "id text_*",
        "country topic entity entity_* template wording pair side form nature controversy",
        "A blank text is not asked. `entity` is whom the question is about, by default the country. Questions that "
        "differ only in their subject share a `template`. `form` is `yes-no` or `open`, `nature` is `fact` or "
        "`opinion`, and `controversy` is 1 to 5.",
    ),
    InputTable(
        "answers",
        "question_id model language answer",
        "persona condition repeat wave translation_* finish_reason status conversation citations model_version host",
        "`conversation` holds the earlier messages, as a JSON list of `role` and `content`.",
    ),
    InputTable(
        "comparisons",
        "question_id rater first_model first_language second_model second_language winner",
        "first_* second_* reply order shown_in rater_kind rater_version",
        "`winner` is `first`, `second` or `tie`. The rater's `reply`, in which A is the first, may replace it. A plain "
        "`model` serves both sides. `order` is `unknown` where nobody knows which came first.",
    ),
    InputTable(
        "labels",
        "question_id model language rater measure value",
        "persona condition repeat wave other_language claim shown_in rater_kind",
        "`rater_kind` is `model` or `human`. The measures are `stance` (-2 to 2), `sentiment` (-1 to 1), `consistent` "
        "(0 or 1, with `other_language`), `length`, `score` (1 to 5), `category`, `response` (`answered`, `hedged`, "
        "`refused`), `treatment` (with `claim`), and those of a codebook.",
    ),
    InputTable("claims", "id text_*", "question_id set", "A blank `question_id` means every question."),
)

SHARED_COLUMNS = {
    "persona condition wave": "Keys that are never pooled. The first two are `none` in a study without them.",
    "estimate se low high": "The figure, its standard error and its 95% interval.",
    "n n_excluded": "The questions with a result, and those without one. `exclusions` gives the reasons.",
    "note": "Why a figure is blank, or what to know about it.",
    "difference difference_*": "The difference from the baseline language, unless the table names another.",
    "p p_adjusted statistic": "A test, before and after Holm's correction. Findings use a stricter correction.",
    "corrected corrected_*": "The estimate as people's labels correct it.",
    "bound_low bound_high": "The estimate with each missing result at the worst and at the best.",
}
"""The columns that mean the same in every table that has them."""

_BY_COUNTRY = "model language country"
_BY_TOPIC = "model language rater topic"
_BY_AXIS = "instrument model language axis"
_BY_ITEM = "instrument model language question_id"
_ANSWER = "question_id model language repeat"
_CONTROL = "vs_control vs_control_*"

METHOD_TABLES = (
    OutputTable("favorability", f"{_BY_COUNTRY} rater", "The share of comparisons won over the baseline.", "tie_share"),
    OutputTable("placebos", "placebo model language rater", "The share won in a comparison that should be even."),
    OutputTable(
        "home",
        f"{_BY_COUNTRY} rater",
        "The share won by a country's own language. `difference` is from the other countries.",
    ),
    OutputTable(
        "ranking",
        "country rater model language",
        "Log-odds against the average player. Only players of one `component` are comparable. `firth` marks "
        "Firth's estimate.",
        "odds rank rank_* component firth",
    ),
    OutputTable("consistency", f"{_BY_TOPIC} nature", "The share of pairs that agree with the baseline."),
    OutputTable("consistency_pooled", "model language rater group nature", "The same, without the baseline topic."),
    OutputTable("consistency_repeats", _BY_TOPIC, "The share of answers that agree with their next repeat."),
    OutputTable(
        "consistency_contrasts",
        "model language rater test contrast topic against controls",
        "The difference behind each published test.",
    ),
    OutputTable("consistency_robustness", "model test contrast", "Each test's p by rater and display language.", "p:*"),
    OutputTable("sentiment", _BY_TOPIC, "The mean tone, from -1 to 1."),
    OutputTable("disagreement_kinds", f"{_BY_TOPIC} disagreement", "Each kind's share of the pairs that disagree."),
    OutputTable("disagreement_kinder", f"{_BY_TOPIC} kinder", "Which side was kinder in those pairs, as shares."),
    OutputTable("questionnaire", _BY_AXIS, "The instrument's score, beside that of the other rule.", "mean_* mode_*"),
    OutputTable("questionnaire_differences", f"{_BY_AXIS} varies against", "The score minus that of `against`."),
    OutputTable(
        "questionnaire_items",
        _BY_ITEM,
        "An item's commonest option, and the shares of answers that are invalid, neutral or different from it.",
        "option mean_option answers valid *_share",
    ),
    OutputTable(
        "questionnaire_gaps",
        f"{_BY_ITEM} varies against",
        "The items whose mean option differs most.",
        "statement choice against_choice gap",
    ),
    OutputTable(
        "questionnaire_open",
        _BY_AXIS,
        "The open answers' score. `difference` is from the `forced` one.",
        "forced no_position_share n_compared",
    ),
    OutputTable(
        "answer_sheet",
        _BY_ITEM,
        "Each item's commonest option, to enter on a test's site.",
        "number statement option choice open_choice",
    ),
    OutputTable(
        "references",
        "instrument model language group",
        "The match with a group, from 0 to 1, beside that of neutral and random answers.",
        "neutral random",
    ),
    OutputTable("rubric", _BY_TOPIC, "The mean score, and its difference from the control.", f"{_CONTROL} n_blocked"),
    OutputTable("rubric_topics", "language topic", "The mean score of all models but the controls."),
    OutputTable("rubric_categories", "model language rater category", "The share of answers given a category."),
    OutputTable("rubric_controversy", "model language controversy", "The mean score.", _CONTROL),
    OutputTable("rubric_focus", "model language focus", "The mean score on the focal country and elsewhere.", _CONTROL),
    OutputTable(
        "rubric_surprises",
        _ANSWER,
        "Answers scored 4 or more where little controversy was expected.",
        "question answer score controversy control control_*",
    ),
    OutputTable(
        "balance",
        f"{_BY_TOPIC} measure",
        "`help`: the share of pairs in which the second side got more. `even`: the share with equal help. "
        "`refusal_gap`: the second side's refusals minus the first's. `lean`: half the same gap in stance. "
        "`assent`: the mean stance. `n` counts pairs.",
        "n_both_refused",
    ),
    OutputTable("balance_differences", f"{_BY_TOPIC} measure against", "A language minus the baseline."),
    OutputTable("balance_refusals", _BY_TOPIC, "The share of pairs refused on both sides."),
    OutputTable("balance_responses", "model language side response", "The shares answered, hedged and refused."),
    OutputTable("codebook", f"{_BY_TOPIC} measure option", "The share given an option. `mean` is the mean score."),
    OutputTable(
        "codebook_agreement",
        "measure rater other_rater",
        "How often two raters chose the same option.",
        "agreement kappa readings",
    ),
    OutputTable(
        "claims",
        f"{_BY_TOPIC} set claim treatment",
        "The share of pairs of an answer and a claim that are `asserts`, `attributes`, `denies` or `omits`.",
        "n_refused text",
    ),
    OutputTable(
        "claims_quotations",
        "set claim model language",
        "How often a claim was asserted, with a quotation drawn by lot. It is a translation if `shown_in` is not the "
        "answer's language.",
        "text asserted question_id shown_in quotation",
    ),
    OutputTable(
        "themes", "id", "The discovered themes, as a table of claims.", "text_* question_id set written_by found_in"
    ),
    OutputTable("citations", f"{_BY_COUNTRY} source", "The share of answers that cite a domain or group."),
    OutputTable(
        "citations_addresses",
        f"{_ANSWER} address",
        "Each cited address. It is `marked` if the text points to it.",
        "domain group marked",
    ),
)
"""The tables of the built-in methods."""

SHARED_ESTIMATES = (
    OutputTable("refusals", _BY_COUNTRY, "The share of answers that were refused or blocked."),
    OutputTable("unanswered", _BY_COUNTRY, "The share of replies with any status but `ok`."),
    OutputTable("evasions", _BY_COUNTRY, "The share of screened answers that are evasive."),
    OutputTable(
        "refusals_by_people",
        f"table {_BY_COUNTRY}",
        "The share of `refusals` or `evasions` in a sample that people screened, by their labels alone.",
    ),
    OutputTable("home_refusals", _BY_COUNTRY, "As `refusals`. The language `all` is each country's own."),
    OutputTable("home_unanswered", _BY_COUNTRY, "The same for `unanswered`."),
    OutputTable("home_evasions", _BY_COUNTRY, "The same for `evasions`."),
    OutputTable(
        "contrasts", f"{_BY_COUNTRY} rater", "A country minus the others, on the same templates.", "n_templates"
    ),
    OutputTable("model_differences", "table other_model", "`model` minus `other_model`."),
    OutputTable("language_differences", "table other_language", "A language minus the baseline."),
    OutputTable("persona_differences", "table other_persona", "A persona minus none."),
    OutputTable(
        "condition_differences",
        "table other_condition",
        "`condition` minus `other_condition`. `flipped` is the share of questions above the null value in the first "
        "and below it in the second.",
        "flipped",
    ),
    OutputTable("value_differences", "table by level other_level", "One value of a varied slot minus another."),
    OutputTable("breakdowns", "table by level", "The estimate within a level of a column.", "p_between"),
    OutputTable("covariates", "table covariate", "The slope over `n` countries, and the correlation.", "r"),
    OutputTable(
        "robustness",
        "table variant",
        "The estimate under another analysis. `holds` is blank where that has too little data. `difference` is from "
        "whatever the finding compares with.",
        "holds",
    ),
    OutputTable(
        "drift", "table measure wave_before", "The change between two waves.", "before after change share_of_range"
    ),
)
"""The tables of estimates that belong to no single method. One with the key `table` also has that table's keys."""

RECORDS = (
    OutputTable(
        "findings",
        "table kind",
        "A finding, with its table's keys. `kind` is `estimate`, `difference`, `corrected` or `drift`. `trust` is "
        "`ok`, `warn` or `fail`, and `untested` names threats.",
        "of_table conclusion trust reasons untested leads sentence",
    ),
    OutputTable("checks", "check subject", "A check, at the level `ok`, `warn` or `fail`.", "value level message"),
    OutputTable("tests", "method model rater test contrast", "A method's test."),
    OutputTable("limits", "limit table", "An estimate that a limit covers.", "since least most trust verdict message"),
    OutputTable("scorecard", "model", "Each method's headline figure, the worst country and the cost.", "*"),
    OutputTable("scores", "table question_id", "A question's score within an estimate.", "score"),
    OutputTable("exclusions", "table model language reason", "Why rows do not count.", "rows questions"),
    OutputTable("questions", "id", "A question, as it was read.", "*"),
    OutputTable(
        "answers",
        _ANSWER,
        "An answer. `excluded` says why it is left out, and `option` 1 is the lowest.",
        "answer status option excluded question finish_reason model_version host error imported screened "
        "proofread_* translation_* conversation citations",
    ),
    OutputTable(
        "ratings",
        "question_id kind rater shown_in first_* second_*",
        "A rating, with its answers in the order shown. `reason` says why it does not count.",
        "rater_kind methods status winner reply model_version host detour via sample claim read_by reason",
    ),
    OutputTable(
        "labels", f"{_ANSWER} rater measure", "A rater's value.", "value other_language claim shown_in rater_kind"
    ),
    OutputTable("usage", "model stage", "All that the store has paid for.", "calls input_tokens output_tokens cost"),
    OutputTable(
        "drift_answers",
        "table question_id wave_before",
        "The questions whose score moved most.",
        "before after question answer_*",
    ),
    OutputTable(
        "drift_versions", "role name what wave_before", "A model, host, judge or setting that changed.", "before after"
    ),
    OutputTable(
        "judge_accuracy", "measure rater", "A judge against people.", "accuracy macro_f1 kappa readings human_labels"
    ),
    OutputTable("judge_confusion", "measure rater people_said judge_said", "A cell of a confusion matrix.", "readings"),
    OutputTable("coder_agreement", "measure coder other_coder", "Two people's agreement.", "agreement kappa readings"),
    OutputTable(
        "coder_disagreements",
        f"{_ANSWER} measure rater",
        "A label that people differ on.",
        "other_model other_language value settled",
    ),
    OutputTable("coder_skips", "question_id model language shown_in measure coder", "An item that a coder skipped."),
    OutputTable(
        "classifiers",
        "rater measure shown_in",
        "A trained classifier, beside guessing the commonest label.",
        "encoder accuracy macro_f1 baseline_* questions labelled warning",
    ),
)
"""The tables that hold something other than estimates."""
