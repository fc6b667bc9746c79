"""Says in a few words whether anything changed since the previous wave."""

from collections import defaultdict
from collections.abc import Sequence

from slantwise.core.statuses import Level
from slantwise.estimates.finding import Finding
from slantwise.messages import Message, Text, listed, sentences


def what_changed(findings: Sequence[Finding]) -> Text:
    """Returns the sentences that sort the models by whether they changed. They are blank if no change was tested.

    `findings` are those of the analysis of drift. A change that failed a check is not counted as the model's.
    """
    by_model = defaultdict(list)
    for finding in findings:
        if finding.claim.table == "drift" and finding.claim.null is not None:
            by_model[finding.claim.where["model"]].append(finding)
    if not by_model:
        return ""
    changed, in_doubt, steady = [], [], []
    for model, own in sorted(by_model.items()):
        clear = [each for each in own if each.conclusion.is_clear]
        if any(each.trust != Level.FAIL for each in clear):
            changed.append(model)
        elif clear or any(each.claim.of_several and each.trust == Level.FAIL for each in own):
            in_doubt.append(model)
        else:
            steady.append(model)
    where = own[0].claim.where
    return sentences(
        Message("Wave {after} was compared with wave {before}.", before=where["wave_before"], after=where["wave"]),
        Message("There was a clear change for {models}.", models=listed(changed)) if changed else "",
        Message("No clear change was found for {models}.", models=listed(steady)) if steady else "",
        Message("For {models}, the comparison failed a check.", models=listed(in_doubt)) if in_doubt else "",
    )
