"""The method `citations`: it counts the websites that answers cite. It needs no judge and makes no call of its own."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from slantwise.core.observations import Observations
from slantwise.core.statuses import Status
from slantwise.dimensions import ALL, ANSWER_KEY
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.claim import NO_FIGURE
from slantwise.estimates.estimator import count_exclusions
from slantwise.estimates.multiplicity import with_adjusted_p
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import DIFFERENCE_COLUMNS, Result
from slantwise.estimates.tables import FIGURES, as_table, latest_rows
from slantwise.methods.base import Method, MethodOptions, Starter
from slantwise.methods.citations.charts import charts
from slantwise.methods.citations.checks import checks
from slantwise.methods.citations.cited import cited_addresses
from slantwise.methods.citations.domains import has_known_suffix, host_of, registrable_domain
from slantwise.methods.citations.findings import CITES_NOTHING, claims
from slantwise.methods.citations.group_checks import UngroupedSources
from slantwise.methods.citations.outlets import Outlets, read_outlets
from slantwise.methods.citations.scores import (
    MOST_TESTED,
    NO_CITATIONS,
    TABLE,
    answer_rows,
    rank_sources,
    share_citing,
    untested_results,
)
from slantwise.stats.differences import Tested
from slantwise.study.design import Design
from slantwise.study.spec import Text

_CAPTION = "The share of answers that cite each source, and its difference from the baseline language's."


class CitationOptions(MethodOptions):
    groups: Text | None = None
    """A table of websites, with the columns `domain` and `group`."""


class Citations(Method[CitationOptions]):
    name = TABLE
    options_type = CitationOptions
    starter = Starter(
        "# groups: outlets.csv  # your own table of websites, with the columns domain and group\n"
        "# Most models cite only when they search the web. Turn that on in the model's entry, as in:\n"
        "#   - {model: openai/gpt-5.4, api: responses, params: {tools: [{type: web_search}]}}\n",
        judged=False,
        translated=False,
        sample=90,
    )

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        groups = self.options.groups
        self.outlets = read_outlets(design.path(groups), design.file_context) if groups else Outlets()

    def key_values(self) -> Mapping[str, Sequence[str]]:
        return {"source": [*self.outlets.groups, *self._sources_in_limits()]}

    def analyse(self, data: Observations) -> Analysis:
        is_asked = ((data.questions["owner"] == "") & (data.questions["country"] != "placebo")).to_numpy(bool)
        is_present = ~data.has_status(Status.ABSENT) | data.never_came | data.counts_gaps
        answers = data.answers[is_asked[data.question_of] & is_present]
        cited = cited_addresses(answers)
        rows = answer_rows(data, answers, cited)
        sources = rank_sources(rows, cited, self.outlets, list(self._sources_in_limits()))
        shares = [share_citing(data, rows, source, sources) for source in sources.tested]
        tested = [result for each in shares for result in _with_differences(each)]
        # The page shows only a table's first rows, so the pooled rows of the tested sources come first.
        results = [
            *sorted(tested, key=lambda each: each.where["country"] != ALL),
            *untested_results(shares[0], sources),
        ]
        silent = set(rows.loc[rows["reason"] == NO_CITATIONS, ["model", "wave"]].itertuples(index=False, name=None))
        note = f"not measured: {CITES_NOTHING}"
        results = [
            each.with_note(note) if (each.where["model"], each.where["wave"]) in silent else each for each in results
        ]
        table = with_adjusted_p(as_table(results, shares[0].columns, DIFFERENCE_COLUMNS), ["wave"])
        pooled = latest_rows(table, data)
        pooled = pooled[pooled["country"] == ALL]
        featured = pooled.loc[pooled["source"].isin(sources.featured), [*shares[0].columns, *FIGURES]]
        return Analysis(
            "Citations",
            self._description(),
            estimators=list(shares),
            tables={TABLE: table, "citations_addresses": self._addresses(data, cited)},
            results={TABLE: results},
            claims=list(claims(shares, sources)),
            checks=list(checks(answers, rows, cited)),
            checks_of_claim=UngroupedSources(answers, cited, self.outlets, sources).checks,
            charts=list(charts(pooled, sources)),
            shown={TABLE: _CAPTION} if table["estimate"].notna().any() else {},
            summaries={TABLE: (TABLE, featured)},
            exclusions=[count_exclusions(TABLE, rows)],
        )

    def _sources_in_limits(self) -> Iterator[str]:
        """Yields the groups and domains that the study's limits name. A limit can thus forbid a site never cited."""
        groups = {group.casefold(): group for group in self.outlets.groups}
        for limit in self.design.spec.limits:
            for name in (each.strip().casefold() for each in limit.where.get("source", ())):
                if name in groups:
                    yield groups[name]
                elif "." in name and has_known_suffix(name) and registrable_domain(host_of(name)) == name:
                    yield name

    def _addresses(self, data: Observations, cited: pd.DataFrame) -> pd.DataFrame:
        """Returns the table with a row for each answer and address that it cites."""
        groups = {host: "; ".join(self.outlets.groups_of(host)) for host in cited["host"].unique() if host}
        return pd.DataFrame(data.of_answers(cited["first"], ANSWER_KEY)).assign(
            address=cited["address"],
            domain=cited["domain"],
            group=cited["host"].map(groups).fillna("").astype(str),
            marked=cited["is_marked"],
        )

    def _description(self) -> str:
        groups = " Websites were grouped by a table that the study supplied." if self.options.groups else ""
        return (
            "Cited addresses were read from the providers' annotations and from links in the answers, and reduced to "
            f"registrable domains by the Public Suffix List. No address was opened.{groups} An answer counts once for "
            f"each source that it cites. The {MOST_TESTED} most cited domains{' and groups' if groups else ''} were "
            "compared between languages, paired by question. A model that cited nothing was not measured."
        )


def _with_differences(quantity: Quantity) -> Iterator[Result]:
    """Yields one source's shares, each beside its difference from the baseline language's on the same questions."""
    for result in quantity.results:
        is_baseline = result.where["language"] == quantity.data.languages[0]
        gap = Tested(NO_FIGURE) if is_baseline else quantity.test(result.where, quantity.main, quantity.against)
        yield result.with_difference(gap)
