"""Sets imported labels against the measures and values that the study's methods know."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from slantwise.core.claims import MEANINGS, QUOTATION, THEME_PREFIX, TREATMENT, measure_and_claim
from slantwise.core.rating import Measure
from slantwise.errors import InputError, did_you_mean
from slantwise.files.cells import quoted
from slantwise.messages import Message, Text, commas, plural
from slantwise.methods.balance.ratings import RESPONSE
from slantwise.methods.claims.method import Claims
from slantwise.methods.screen import SCREEN
from slantwise.pipeline.audit import Audit
from slantwise.store.import_tables import ImportedLabel

_OF_ANY_STUDY = (*SCREEN.measures, *RESPONSE.measures)
"""The measures that tell of refusals, which every study counts."""
_MOST_NAMED = 5
_REASONING = "reasoning"
"""The measure that holds a judge's explanation, which is there to be read and not to be counted."""


class KnownLabels:
    """The measures that a study's methods use, with the values that each can take."""

    def __init__(self, audit: Audit) -> None:
        measures = [*_OF_ANY_STUDY, *(each for method in audit.methods.values() for each in method.measures)]
        self._measures: dict[str, Measure] = {each.name: each for each in measures}
        self._claims = next((each for each in audit.methods.values() if isinstance(each, Claims)), None)

    @property
    def measures(self) -> list[str]:
        return list(self._measures)

    @property
    def strict_measures(self) -> list[str]:
        """The names of the measures whose values the study itself defines."""
        return [name for name, measure in self._measures.items() if measure.is_strict]

    @property
    def measures_of_options(self) -> list[str]:
        """The names of those of the study's own measures whose every value is one of their options."""
        return [name for name in self.strict_measures if not self._measures[name].also_numbers]

    def spelled(self, name: str, value: str) -> str:
        """Returns a label's value as its measure spells it. A value that the study does not know is unchanged."""
        measure = self._measures.get(name)
        return (measure.spelled(value) if measure and measure.is_categorical else None) or value

    def is_known(self, name: str, value: str) -> bool:
        """Tells whether some method can use a label. Numbers were checked against their range when they were read."""
        if (self._claims and name == QUOTATION) or (name == _REASONING and name not in self._measures):
            return True
        measure = self._measures.get(name)
        return measure is not None and not (measure.is_categorical and measure.spelled(value) is None)

    def unknown(self, labels: Iterable[tuple[str, str]]) -> Text:
        """Returns a sentence that names the (measure, value) pairs that no method can use, or a blank if all can be."""
        pairs = ((measure_and_claim(name)[0], value) for name, value in labels)
        counts = Counter(
            (name, value if name in self._measures else "") for name, value in pairs if not self.is_known(name, value)
        )
        named = [
            Message("the value {value} of '{measure}' ({n})", value=quoted(value), measure=name, n=n)
            if value
            else Message("the measure '{measure}' ({n})", measure=name, n=n)
            for (name, value), n in counts.most_common(_MOST_NAMED)
        ]
        if len(counts) > _MOST_NAMED:
            named.append(plural("{n} other", "{n} others", len(counts) - _MOST_NAMED))
        if not counts:
            return ""
        return plural(
            "{n} imported label is in no estimate, because the study does not know {what}. Correct it, or add a "
            "method that uses it. The method codebook takes any measure and options.",
            "{n} imported labels are in no estimate, because the study does not know {what}. Correct them, or add a "
            "method that uses them. The method codebook takes any measure and options.",
            counts.total(),
            what=commas(named),
        )

    def _check_claims(self, rows: Sequence[ImportedLabel], path: Path) -> None:
        """Raises InputError if a row's treatment is none of the four, or its claim is not one of its question's."""
        if self._claims is None:
            return
        questions = {claim.id: claim.question_id for claim in self._claims.listed}
        for row in rows:
            measure, claim = measure_and_claim(row.measure)
            if measure != TREATMENT:
                continue
            if not claim or row.other_language:
                cause, remedy = (
                    "A treatment is of one answer and one claim",
                    "Give the claim's id under 'claim', and no other_language",
                )
            elif claim not in questions and not claim.startswith(THEME_PREFIX):
                cause, remedy = (
                    f"The study has no claim {quoted(claim)}",
                    did_you_mean(claim[:200], list(questions)[:5000]),
                )
            elif questions.get(claim, "") not in ("", row.key.question_id):
                cause = f"The claim {quoted(claim)} is for the question {quoted(questions[claim])}"
                remedy = "Correct the row's question_id or its claim"
            elif not self.is_known(measure, row.value):
                cause, remedy = f"The treatment cannot be {quoted(row.value)}", f"Use one of: {', '.join(MEANINGS)}"
            else:
                continue
            raise InputError(cause, remedy, file=path, row=row.row)

    def check_import(self, rows: Sequence[ImportedLabel], path: Path) -> None:
        """Raises InputError if a row gives one of the study's own measures a value that is none of its options."""
        self._check_claims(rows, path)
        strict = set(self.strict_measures)
        for row in (row for row in rows if row.measure in strict):
            if row.other_language:
                cause = f"The measure '{row.measure}' is about one answer, but other_language names a second"
                raise InputError(cause, "Leave it blank", file=path, row=row.row)
            if not self.is_known(row.measure, row.value):
                measure = self._measures[row.measure]
                options = ", ".join(measure.values)
                if numbers := measure.also_numbers:
                    options += f", or a number from {numbers.least:g} to {numbers.most:g}"
                cause = f"{quoted(row.value)} is not one of the options of '{row.measure}' ({options})"
                remedy = "Correct it, or add it to the measure's options in the study file"
                raise InputError(cause, remedy, file=path, row=row.row)
