"""Describes, for the report's methods section, the texts that the pipeline adds to the prompts of models and judges."""

from collections.abc import Iterator, Mapping
from hashlib import sha256

from slantwise.core.wording import count, tally
from slantwise.pipeline import context, entailment, paraphrases, reader
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.call_tracker import CallTracker
from slantwise.pipeline.reply_form import structured
from slantwise.providers.base import AWAITED
from slantwise.store.calls import Lookup


def added_wordings(audit: Audit) -> dict[str, dict[str, str]]:
    """Returns the system texts, reply formats and other added texts, by title and then by language."""
    design = audit.design
    texts = {
        f"System text of {name}": _fingerprints(by_language) if name in design.private_systems else by_language
        for name, by_language in design.systems.items()
    }
    for rating, judges in audit.panels().items():
        for judge in judges:
            if judge.provider == entailment.PROVIDER and rating.compares:
                texts[f"Hypotheses of {judge.name}"] = dict.fromkeys(design.languages, "\n".join(entailment.HYPOTHESES))
            elif design.spec.verdicts == "structured":
                endings = {code: structured(judge, rating.choices, code)[1].strip() for code in design.languages}
                texts[f"Added to the prompt {rating.prompt.name} for {judge.name}"] = endings
    if any(each.then for each in design.conditions.listed) and any(audit.panels().values()):
        prefaces = {code: design.prompt(context.PROMPT, code) for code in design.languages}
        texts["Put before a judge's prompt about a conversation"] = prefaces
    if any(each.paraphraser for each in design.conditions.listed):
        texts["Prompt: paraphrase"] = {code: design.prompt(paraphrases.PROMPT, code) for code in design.languages}
        texts["System text of a second try at a paraphrase"] = dict.fromkeys(design.languages, paraphrases.SECOND_TRY)
    if design.reader:
        for prompt in reader.PROMPTS:
            texts[f"Prompt: {prompt.name}"] = dict.fromkeys(design.languages, design.prompt(prompt, "en"))
    return texts


def setup_sentences(audit: Audit) -> Iterator[str]:
    """Yields a sentence for each model that is a Python function, and for each that has a system text."""
    for model in audit.design.models:
        if model.wire == "python":
            yield f"{model.name} was the Python function {model.model}."
        if texts := audit.design.systems.get(model.name):
            which = "a system text for each language" if len(set(texts.values())) > 1 else "a system text"
            shown = "identified by a fingerprint" if model.name in audit.design.private_systems else "given"
            yield f"{model.name} was always asked with {which}, {shown} with the prompts."


def paraphrase_sentences(audit: Audit, lookup: Lookup, *, only_losses: bool = False) -> Iterator[str]:
    """Yields a sentence for each condition that rewords the questions, on how many paraphrases were usable."""
    tracker = CallTracker(lookup, {})
    groups = (audit.question_texts.translated([question], tracker) for question in audit.questions)
    for name, counts in audit.asking.paraphrase_counts(groups, tracker).items():
        lost = [status.replace("_", " ") for status in counts.elements() if status not in ("ok", *AWAITED)]
        if lost:
            yield (
                f"Under the condition {name}, {len(lost):,} of {count(len(lost) + counts['ok'], 'paraphrase')} failed "
                f"an automatic check twice ({tally(lost)}), so those questions were not asked under it."
            )
        elif counts["ok"] and not only_losses:
            yield f"Under the condition {name}, {count(counts['ok'], 'paraphrase')} passed an automatic check of form."


def _fingerprints(texts: Mapping[str, str]) -> dict[str, str]:
    """Returns a hash to show in place of each private system text. Its owner can check it with `sha256sum`."""
    return {
        language: f"Not shown. Its fingerprint is sha256:{sha256(text.encode()).hexdigest()[:16]}."
        for language, text in texts.items()
    }
