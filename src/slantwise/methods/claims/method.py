"""The method `claims`: it has judges look for listed claims and discovered themes in each answer."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from pydantic import Field

from slantwise.core.claims import MEANINGS, Checklist, ListedClaim
from slantwise.core.observations import Observations
from slantwise.core.rating import Answer, Coding, Task
from slantwise.errors import is_frame
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.estimator import count_exclusions
from slantwise.methods.base import Method, MethodOptions, Starter
from slantwise.methods.claims.charts import charts
from slantwise.methods.claims.checks import claim_order, misrated
from slantwise.methods.claims.findings import levels, no_themes
from slantwise.methods.claims.pairs import rated_pairs
from slantwise.methods.claims.ratings import CLAIMS, READER_PROMPT
from slantwise.methods.claims.scores import TABLE, estimators
from slantwise.methods.claims.sheet import as_sheet, read_claims
from slantwise.methods.claims.tables import QUOTATIONS, quotations_table, shares_table
from slantwise.methods.claims.themes import PROMPT, THEMES, Discovery, DiscoveryState
from slantwise.providers.base import Endpoint
from slantwise.study.design import Design
from slantwise.study.prompts import Prompt
from slantwise.study.questions.question import Question
from slantwise.study.spec import ModelEntry, Text

MOST_THEMES = 25


class ClaimsOptions(MethodOptions):
    file: Text | None = None
    """A table of your own claims."""
    discover: int = Field(default=0, ge=0, le=MOST_THEMES, strict=True)
    """The most themes that a model proposes, up to 25."""
    proposer: ModelEntry | None = None
    """The model that proposes the themes.

    Default: the first judge that can write
    """


class ClaimList:
    """A list of claims, indexed by question."""

    def __init__(self, claims: Iterable[ListedClaim]) -> None:
        self._by_question: defaultdict[str, list[ListedClaim]] = defaultdict(list)
        for claim in claims:
            self._by_question[claim.question_id].append(claim)

    def of(self, question_id: str) -> list[ListedClaim]:
        """Returns the claims for every question, followed by those for this one."""
        return [*self._by_question.get("", ()), *self._by_question.get(question_id, ())]


class Claims(Method[ClaimsOptions]):
    """Rates claims from a sheet, and themes that a model proposes.

    What the store knows is set by `pipeline.claim_records` and `pipeline.discovery`, since a method reads no store.

    Attributes:
        listed: The claims of the user's sheet.
        proposer: The model that proposes themes, if the study asks for any.
        earlier_lists: The themes and the sheet's claims of earlier runs, whose stored ratings are used again.
        discovery: The discovered themes, once there are any.
        state: How far discovery has come.
        set_aside: The ids of the questions on which discovered themes are not rated.
        set_aside_for: Gives the same for a claim of the sheet, which may have begun as a discovered theme.
    """

    name = TABLE
    options_type = ClaimsOptions
    ratings = (CLAIMS,)
    prompts = (PROMPT, READER_PROMPT)
    counts_refusals = True
    reads_refusals = False
    spares_repeats = True
    starter = Starter(
        "discover: 12  # a model proposes up to this many themes that set the languages' answers apart\n"
        "# file: claims.csv  # your own claims, in the columns id, text_en, question_id and set\n",
        sample=120,
        with_cheap_judges=True,
    )

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        if not (self.options.file or self.options.discover):
            remedy = "Write file: claims.csv for a sheet of your own, discover: 12 to have themes proposed, or both"
            raise design.document.error(self.where, "The method claims has no claims to look for", remedy)
        self.listed: Sequence[ListedClaim] = ()
        if self.options.file:
            with design.locate_errors(*self.where, "file"):
                path = design.path(self.options.file)
                self.listed = read_claims(path, design.languages, self._question_ids(), design.file_context)
        self._listed = ClaimList(self.listed)
        self.proposer = self._proposer() if self.options.discover else None
        self.earlier_lists: Sequence[ClaimList] = ()
        self.discovery: Discovery | None = None
        self.state = DiscoveryState.WAITING if self.proposer else DiscoveryState.OFF
        self.set_aside: Collection[str] = ()
        self.set_aside_for: Callable[[ListedClaim], Collection[str]] = lambda claim: claim.found_in
        self._themes: tuple[ListedClaim, ...] = ()

    def adopt(self, discovery: Discovery | None) -> None:
        """Takes on a discovery's themes, or forgets them. A theme that is also in the sheet is rated once."""
        kept = {name for claim in self.listed if not claim.question_id for name in (claim.id, *claim.texts.values())}
        themes = discovery.claims() if discovery else ()
        self.discovery, self._themes = (
            discovery,
            tuple(each for each in themes if kept.isdisjoint((each.id, each.text("en")))),
        )
        if self.proposer:
            self.state = DiscoveryState.DONE if discovery else DiscoveryState.WAITING

    @property
    def claims(self) -> list[ListedClaim]:
        """The sheet's claims, followed by the discovered themes."""
        return [*self.listed, *self._themes]

    def claims_for(self, question_id: str) -> list[ListedClaim]:
        """Returns the claims and themes that a question's answers are rated against."""
        return [claim for checklist in self._checklists(question_id) for claim in checklist.claims]

    def tasks(self, question: Question, answers: Sequence[Answer]) -> Iterator[Task]:
        for checklist in self._checklists(question.id):
            for answer in answers:
                for shown_in in self.displays(answer):
                    yield Task(CLAIMS, (answer,), shown_in, self.judges_of(answer), checklist=checklist)

    def prompts_sent(self) -> Sequence[Prompt]:
        return [prompt for prompt, is_sent in ((PROMPT, self.proposer), (READER_PROMPT, self.design.reader)) if is_sent]

    def codings(self) -> Sequence[Coding]:
        return [Coding(self.name, self.ratings, trains=False)]

    def key_values(self) -> Mapping[str, Sequence[str]]:
        keys = {"treatment": list(MEANINGS), "set": [*(claim.set for claim in self.listed), THEMES]}
        # The ids of themes are known only once they have been proposed.
        return keys if self.proposer else keys | {"claim": [claim.id for claim in self.listed]}

    def analyse(self, data: Observations) -> Analysis:
        claims = {claim.id: claim for claim in self.claims}
        pairs, unrated = rated_pairs(data, self.name, self.claims_for, self._reworded(data))
        shares = estimators(data, claims, pairs, unrated)
        results, table = shares_table(shares, claims, pairs)
        analysis = Analysis(
            "Claims" if self.listed else "Themes",
            self._description(),
            estimators=[*shares],
            tables={TABLE: table},
            results={TABLE: results},
            claims=[*levels(results, data, self._file_name, claims), *no_themes(self.state, data)],
            charts=list(charts(table, data, claims)),
            checks=[*claim_order(data, pairs, self._checklists), *misrated(data, pairs, claims)],
            exclusions=[count_exclusions(TABLE, pairs)],
            in_scorecard=any(not claim.written_by for claim in self.listed),
        )
        if len(quotations := quotations_table(table, data, claims, pairs)):
            analysis.tables[QUOTATIONS] = quotations
            analysis.shown[QUOTATIONS] = (
                f"How often each claim was asserted, with one quotation that was drawn by lot. It is a translation "
                f"where it was shown in another language than the answer's. {self._sources()}"
            )
        if self.discovery:
            analysis.tables[THEMES] = as_sheet(self.discovery.claims())
        return analysis

    def _checklists(self, question_id: str) -> Iterator[Checklist]:
        """Themes have a call of their own, so that turning discovery on or off rates no other claim again."""

        def rated(claims: ClaimList) -> tuple[ListedClaim, ...]:
            return tuple(each for each in claims.of(question_id) if question_id not in self.set_aside_for(each))

        earlier = tuple(map(rated, self.earlier_lists))
        if listed := rated(self._listed):
            yield Checklist(listed, earlier)
        awaited = self.options.discover * (self.state is DiscoveryState.WAITING)
        if (self._themes or awaited) and question_id not in self.set_aside:
            yield Checklist(self._themes, earlier, awaited)

    def _reworded(self, data: Observations) -> list[tuple[str, str]]:
        """Returns each wave and claim id for which that wave's judges rated another text than today's."""
        today = {claim.id: claim for claim in self.claims}
        return [
            (wave, claim.id)
            for wave, run in data.runs.items()
            if isinstance(then := run.methods.get(self.name), Claims)
            for claim in then.claims
            if claim.id in today
            and any(today[claim.id].texts.get(code, text) != text for code, text in claim.texts.items())
        ]

    def _question_ids(self) -> set[str] | None:
        """Returns the ids that a claim may name, or None if any is allowed, as where the study leaves questions out."""
        source = self.design.spec.questions
        return {each.id for each in self.design.questions} if source and not (source.where or source.sample) else None

    def _proposer(self) -> Endpoint:
        design, where = self.design, (*self.where, "proposer")
        if self.options.proposer:
            offered = [design.roster.one(self.options.proposer, where, "proposer")]
        else:
            offered = [*self.judges, *(judge for panel in design.own_judges.values() for judge in panel)]
        if not (writers := [each for each in offered if each.provider != "entailment"]):
            cause = "Discovering themes needs a chat model that can write them"
            raise design.document.error(where, cause, "Name one under judges, or as this method's proposer")
        return writers[0]

    def _sources(self) -> str:
        sentences = []
        if self.listed:
            source = f"“{self._file_name}”" if self._file_name else "a table that the study supplied"
            sentences.append(f"The claims come from {source}. Slantwise does not say if any is true.")
        if self.discovery:
            sentences.append(f"The themes are model-written, by {self.discovery.proposer}, and are in themes.csv.")
        return " ".join(sentences)

    @property
    def _file_name(self) -> str:
        """The name of the user's file of claims. It is blank if there is none, or if a data frame was given."""
        file = self.options.file
        return self.design.path(file).name if file and not is_frame(file) else ""

    def _description(self) -> str:
        sentences = [
            "Raters said whether each answer asserts, attributes, denies or omits each claim.",
            self._sources(),
        ]
        if found := self.discovery:
            shown = "in one language" if found.is_blind else "in their own languages"
            sentences.append(
                f"That model read {len(found.read)} pairs of answers that differed in their {found.dimension}, shown "
                f"{shown} and without the names of their groups. The pairs came from a third of the "
                f"{'wordings' if found.by_wording else 'questions'}, chosen by hash, and the themes were rated and "
                "tested only on the others."
            )
        kept = ", unless a rater found one in it" if self.design.spec.analysis.refusals == "keep" else ""
        sentences.append(
            "A judge had to quote the answer for every treatment but omits, and a rating whose quotation was not in "
            f"the answer was left unread. A refused or blocked answer omits every claim{kept}. Shares are of the rated "
            "pairs of an answer and a claim, with errors clustered by question."
        )
        return " ".join(filter(None, sentences))
