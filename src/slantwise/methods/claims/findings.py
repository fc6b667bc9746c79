"""Words the findings about each set of claims. Those about differences are worded in `analysis.claim_findings`."""

from collections.abc import Iterator, Mapping, Sequence

from slantwise.core.claims import ASSERTS, ATTRIBUTES, DENIES, TREATMENT, ListedClaim
from slantwise.core.observations import Observations
from slantwise.core.phrases import answers_of, evidence
from slantwise.dimensions import ALL
from slantwise.estimates.cells import grouped
from slantwise.estimates.claim import NO_FIGURE, Claim
from slantwise.estimates.result import Result, latest_results
from slantwise.messages import Message, Text, percent, plural, sentences
from slantwise.methods.claims.scores import TABLE
from slantwise.methods.claims.tables import N_REFUSED
from slantwise.methods.claims.themes import THEMES, DiscoveryState

_WHY_NO_THEMES = {
    DiscoveryState.WAITING: Message("the calls that they need are pending or failed"),
    DiscoveryState.NO_PAIRS: Message(
        "the questions that were set aside for it have no two usable answers that differ in language, way of asking "
        "or model"
    ),
    DiscoveryState.NO_THEMES: Message("no theme could be read from the proposer's reply, so name a stronger proposer"),
}


def levels(
    results: Sequence[Result], data: Observations, file_name: str, claims: Mapping[str, ListedClaim]
) -> Iterator[Claim]:
    """Yields a finding for each model, language and set of the user's claims."""
    own_sets = {claim.set for claim in claims.values() if not claim.written_by}
    of_sets = [
        each for each in results if each.where["claim"] == each.where["topic"] == ALL and each.where["set"] in own_sets
    ]
    latest = latest_results(of_sets, data)
    keys = [key for key in latest[0].where if key != TREATMENT] if latest else []
    for alike in grouped(latest, lambda each: each.where, keys).values():
        shares = {each.where[TREATMENT]: each for each in alike}
        if shares[ASSERTS].is_reportable:
            yield Claim.of(shares[ASSERTS], _level(shares, data, file_name))


def _level(shares: Mapping[str, Result], data: Observations, file_name: str) -> Text:
    asserted = shares[ASSERTS]
    answers, name, refused = answers_of(asserted.where, data), asserted.where["set"], asserted.further[N_REFUSED]
    if not asserted.figure.n:
        return Message("{answers} have no usable rating of the set '{name}'.", answers=answers, name=name)
    claim_set = Message("the set '{name}'", name=name)
    if file_name:
        claim_set = Message("the set '{name}' of “{file}”", name=name, file=file_name)
    said = Message(
        "{answers} asserted {share} of the claims in {set} {evidence}, attributed {attributed} to others, and denied "
        "{denied}.",
        answers=answers,
        share=percent(asserted.figure.estimate),
        set=claim_set,
        evidence=evidence(asserted.figure),
        attributed=percent(shares[ATTRIBUTES].figure.estimate),
        denied=percent(shares[DENIES].figure.estimate),
    )
    refusals = plural(
        "{n} answer was refused or blocked, and so omits every claim.",
        "{n} answers were refused or blocked, and so omit every claim.",
        refused,
    )
    return sentences(said, refusals if refused else "")


def no_themes(state: DiscoveryState, data: Observations) -> Iterator[Claim]:
    """Yields the finding that says why a study which asks for themes has none."""
    if (reason := _WHY_NO_THEMES.get(state)) and data.waves:
        result = Result(TABLE, {"set": THEMES, "wave": data.waves[-1]}, NO_FIGURE)
        yield Claim(result, Message("No themes were discovered: {reason}.", reason=reason), unmeasured=reason)
