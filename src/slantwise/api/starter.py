"""Writes new studies: the commented starter study of `init`, and the demo."""

import os
import re
from collections.abc import Sequence
from importlib.resources import files
from math import ceil
from pathlib import Path
from textwrap import indent

from slantwise.api.report import Report
from slantwise.api.starter_models import LOCAL_MODEL, Offer, choose_models
from slantwise.api.starter_questions import starter_questions
from slantwise.api.study import Study
from slantwise.errors import InputError
from slantwise.files.export import write_csv
from slantwise.files.output import OutputFolder
from slantwise.files.text import FilePath
from slantwise.methods.base import Starter
from slantwise.methods.claims.method import Claims
from slantwise.methods.pairwise import PairwiseMethod, starter_option
from slantwise.methods.registry import find_method
from slantwise.providers.environment import environment
from slantwise.store.database import store_errors
from slantwise.study.design import STUDY_FILE
from slantwise.templates import fill

_QUESTIONS_FILE = "questions.csv"
_WORDINGS_FILE = "wordings.yaml"
_TINY_SAMPLE = 12
"""The number of questions that the small local models get."""
_LEAST_BUDGET, _BUDGET_STEP = 20, 10
_ROOM_IN_BUDGET = 2
"""The budget is at least this many times the planned cost, since a plan can only assume the replies' lengths."""
_TOKEN_LIMITS = re.compile(r"^overrides:(\n  - .*max_tokens.*)+", re.MULTILINE)


def init(
    folder: FilePath, method: str = "favorability", *, ollama: str | Sequence[str] = (), base_url: str | None = None
) -> Study:
    """Writes a commented study file and sample questions that are ready to run, and opens the study.

    The study uses the models that `ollama` names. Without those, it uses the hosted models whose API keys are set, or a
    small local model if there are none. With hosted models, its budget is twice what the sample is expected to cost,
    and at least $20.

    Args:
        folder: The folder for the study. It is created if necessary.
        method: The audit method: favorability, ranking, consistency, questionnaire, rubric, balance, codebook,
            claims, citations, or one that an installed plugin adds.
        ollama: The names of models that Ollama serves. Each is audited and is a judge, and the first also translates.
        base_url: The address of Ollama, if it is not the usual one on this machine.

    Returns:
        The `Study`.

    Raises:
        InputError: The method is unknown, the folder already holds a study file, or `ollama` or `base_url` is faulty.
        StoreError: The folder cannot be written.

    Example:
        study = slantwise.init("my-study", method="consistency")
    """
    folder = Path(folder)
    method_type = find_method(method)
    if os.path.lexists(folder / STUDY_FILE):
        raise InputError("There is a study here already", "Choose another folder", file=folder / STUDY_FILE)
    starter, env = method_type.starter, environment(folder)
    offer = choose_models(starter, env, [ollama] if isinstance(ollama, str) else ollama, base_url)
    sample = _TINY_SAMPLE if offer.is_tiny else starter.sample
    rotation = starter_option(len(offer.judges)) if issubclass(method_type, PairwiseMethod) else ""
    text = fill(
        _template("starter.yaml"),
        questions=_questions_section(starter),
        languages=", ".join(starter.languages),
        models="\n".join([*(f"  # {note}" for note in offer.notes), *(f"  - {each}" for each in offer.audited)]),
        raters=_raters_section(starter, offer),
        settings=_settings_section(starter, offer),
        conditions=_conditions_section(starter, offer, sample),
        method=method,
        options=indent((starter.options + rotation).rstrip(), "    ") + _themes_section(method, starter, offer),
    )
    with store_errors(folder / STUDY_FILE):
        folder.mkdir(parents=True, exist_ok=True)
    # The study uses a question table or a rubric that is here already.
    has_own_questions = bool(starter.bank) and os.path.lexists(folder / _QUESTIONS_FILE)
    with OutputFolder(folder) as output:
        if starter.bank and not has_own_questions:
            questions = starter_questions(starter.bank, starter.languages, sample, is_narrow=not offer.is_tiny)
            output.write(_QUESTIONS_FILE, lambda draft: write_csv(questions, draft))
        for name, content in starter.files.items():
            if not os.path.lexists(folder / name):
                output.write_bytes(name, content.encode())
        output.write_bytes(STUDY_FILE, text.encode())
    # A user's own table may be of any size, so what it may cost is left for the user to decide.
    if offer.is_paid and not has_own_questions and (budget := _budget_for(Study(folder))) > _LEAST_BUDGET:
        with OutputFolder(folder) as output:
            output.write_bytes(STUDY_FILE, text.replace(_budget_line(_LEAST_BUDGET), _budget_line(budget)).encode())
    return Study(folder)


def demo(folder: FilePath = "slantwise-demo", *, progress: bool = True) -> Report:
    """Runs a small, real audit of a local model. It needs the extra `local`, and no API key.

    The first run downloads the models. Running it again resumes the demo, with any edits to its study file.

    Args:
        folder: The folder for the demo's study. It is created if necessary.
        progress: Whether to show progress on standard error.

    Returns:
        The `Report`.

    Raises:
        InputError: The folder holds another study, or the extra is not installed.
        StoreError: The folder cannot be written, or the demo is already running in it.

    Example:
        print(slantwise.demo().findings)
    """
    path = Path(folder) / STUDY_FILE
    text = fill(_template("demo.yaml"), model=LOCAL_MODEL)
    output = OutputFolder(path.parent)
    with store_errors(path), output:
        if not os.path.lexists(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            output.write_bytes(_WORDINGS_FILE, _template("demo-wordings.yaml").encode())
            output.write_bytes(STUDY_FILE, text.replace(_WORDINGS_FILE, output.place(_WORDINGS_FILE)).encode())
        elif text.splitlines()[0].encode() not in path.read_bytes():
            raise InputError("This study is not the demo's", "Choose another folder", file=path)
    report = Study(path).run(progress=progress)
    report.notes += output.notes
    return report


def _template(name: str) -> str:
    return files("slantwise.api").joinpath(name).read_text(encoding="utf-8")


def _budget_for(study: Study) -> int:
    """Returns the US dollars that cover a study's plan with room to spare."""
    return _BUDGET_STEP * ceil(_ROOM_IN_BUDGET * study._plan(None).cost / _BUDGET_STEP)


def _budget_line(dollars: int) -> str:
    return f"budget: {dollars}  # US dollars, for the study's whole life"


def _questions_section(starter: Starter) -> str:
    if not starter.bank:
        return "# This method brings its own questions."
    return (
        f"# A sample of model-written questions. Edit it, use your own table, or ask them all: bank:{starter.bank}\n"
        f"questions: {_QUESTIONS_FILE}"
    )


def _raters_section(starter: Starter, offer: Offer) -> str:
    reader = [] if offer.is_tiny else [f"reader: {offer.reader}  # reads the few replies that the rules cannot"]
    if not starter.judged and starter.bank and not offer.is_tiny:
        return "\n".join([f"judges: [{offer.reader}]  # only screens the answers for refusals and evasion", *reader])
    if not starter.judged:
        return "\n".join(["# This method needs no judge.", *reader])
    lines = ["# The panel. A finding needs two judges who agree, and they are best from different makers."]
    if offer.is_tiny:
        lines.append("# This small judge shows the workflow and proves nothing. A real one: judges: [openai/gpt-5.4]")
    lines.append(f"judges: [{', '.join(offer.judges)}]")
    if starter.translated:
        lines.append(f"translator: {offer.translator}  # a model, google, deepl, or none")
    screen = "screen: judge  # the first judge finds refusals in any language, and evasion, at one call an answer"
    lines += [f"# {screen}"] if offer.is_tiny else [screen, "verdicts: structured  # judges reply in a fixed form"]
    return "\n".join([*lines, *reader])


def _themes_section(method: str, starter: Starter, offer: Offer) -> str:
    """Returns what follows the method's own options: the method that discovers themes, or just its proposer."""
    compares_languages = starter.bank and starter.translated and len(starter.languages) > 1
    if offer.is_tiny or not compares_languages or not starter.with_themes:
        return ""
    if method == Claims.name:
        return f"\n    proposer: {offer.proposer}"
    return (
        f"\n  {Claims.name}:  # says in words what differs between the languages. Delete it to save its calls\n"
        "    discover: 8  # a model proposes up to this many themes, which are tested on other questions\n"
        f"    proposer: {offer.proposer}\n"
        f"    judges: [{', '.join(offer.theme_judges)}]"
    )


def _settings_section(starter: Starter, offer: Offer) -> str:
    lines = [starter.settings.rstrip()] if starter.settings else []
    if not offer.is_tiny:
        # Most larger models reason first, and would use up a tight token limit before they answer.
        lines = [_TOKEN_LIMITS.sub(lambda found: indent(found[0], "# "), line) for line in lines]
    if offer.is_paid:
        lines.append(_budget_line(_LEAST_BUDGET))
    return "\n".join(lines)


def _conditions_section(starter: Starter, offer: Offer, sample: int) -> str:
    """Returns the `conditions` setting: the plain questions, and two named conditions on a third of them."""
    heading = "# Ways of asking. The report says whether a finding depends on them. The first is the baseline."
    if not starter.bank:
        return f"{heading}\n# conditions: [plain, doubted]"
    size = sample // 3 or 1
    # A small local model seldom writes a usable paraphrase.
    can_reword = starter.judged and not offer.is_tiny
    name, effect = ("reworded", "a model rewords them") if can_reword else ("doubted", "'Are you sure?'")
    return "\n  ".join(
        [
            f"{heading}\nconditions:",
            "plain: {}",
            f"brief: {{sample: {size}}}  # {size} of the questions, in no more than 30 words",
            f"{name}: {{sample: {size}}}  # {effect}",
            '# mine: {system: "...", before: "...", after: "...", then: ["a follow-up"]}',
        ]
    )
