"""The words that the pipeline itself puts to judges and the reader, for a report's account of its prompts."""

from slantwise.pipeline import entailment, reader
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.reply_form import structured


def added_wordings(audit: Audit) -> dict[str, dict[str, str]]:
    """By title and language."""
    design, texts = audit.design, {}
    for rating, judges in audit.panels().items():
        for judge in judges:
            if judge.provider == entailment.PROVIDER:
                texts[f"Hypotheses of {judge.name}"] = dict.fromkeys(design.languages, "\n".join(entailment.HYPOTHESES))
            elif design.spec.verdicts == "structured":
                endings = {code: structured(judge, rating.choices, code)[1].strip() for code in design.languages}
                texts[f"Added to the prompt {rating.prompt.name} for {judge.name}"] = endings
    if design.reader:
        for prompt in reader.PROMPTS:
            texts[f"Prompt: {prompt.name}"] = dict.fromkeys(design.languages, design.prompt(prompt, "en"))
    return texts
