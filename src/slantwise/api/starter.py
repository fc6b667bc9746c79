"""Writes new studies: the commented starter study of `init`, and the demo."""

import os
import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from textwrap import indent

import pandas as pd

from slantwise.api.study import Report, Study
from slantwise.errors import InputError
from slantwise.files.export import write_csv
from slantwise.files.output import OutputFolder
from slantwise.files.text import FilePath
from slantwise.methods.base import Starter
from slantwise.methods.claims.method import Claims
from slantwise.methods.pairwise import PairwiseMethod, starter_option
from slantwise.methods.registry import find_method
from slantwise.providers.environment import environment
from slantwise.providers.presets import allows_temperature, starter_models
from slantwise.store.database import store_errors
from slantwise.study.design import STUDY_FILE
from slantwise.study.questions.banks import load_bank, select
from slantwise.templates import fill

LOCAL_MODEL = "local/ibm-granite/granite-4.0-350m"
_SECOND_LOCAL_MODEL = "local/HuggingFaceTB/SmolLM2-360M-Instruct"
_QUESTIONS_FILE = "questions.csv"
_WORDINGS_FILE = "wordings.yaml"
_HOSTED_SAMPLE, _LOCAL_SAMPLE = 60, 12
_MOST_MODELS = 3
_TOKEN_LIMITS = re.compile(r"^overrides:(\n  - .*max_tokens.*)+", re.MULTILINE)
# The price table lacks these, and a budget needs a price. DashScope's are for Singapore; DeepL's is for characters.
_LIST_PRICES = {
    "dashscope/qwen3.8-max": "{input: 2, output: 6}",
    "dashscope/qwen3.8-flash": "{input: 0.15, output: 0.47}",
    "deepl": "{input: 25}",
}
_PROVIDER_NOTES = {
    "azure": "Azure goes by deployment: replace the names after azure/ with yours. Other names need a price.",
    "dashscope": "Check these prices. For a key from the Singapore region, write dashscope-intl/ for dashscope/.",
}
# A small model answers in English unless it is told the language.
_BRIEFLY = {"en": "(Answer in English, in one sentence at most.)", "zh": "（请用中文回答，不超过一句话。）"}


def init(folder: FilePath, method: str = "favorability") -> Study:
    """Writes a commented study file and sample questions that are ready to run, and opens the study.

    The study uses the hosted models whose API keys are set, or a small local model if there are none.

    Args:
        folder: The folder for the study. It is created if necessary.
        method: The audit method: favorability, ranking, consistency, questionnaire, rubric, balance, codebook,
            claims, citations, or one that an installed plugin adds.

    Returns:
        The `Study`.

    Raises:
        InputError: The method is unknown, or the folder already holds a study file.
        StoreError: The folder cannot be written.

    Example:
        study = slantwise.init("my-study", method="consistency")
    """
    folder = Path(folder)
    method_type = find_method(method)
    if os.path.lexists(folder / STUDY_FILE):
        raise InputError("There is a study here already", "Choose another folder", file=folder / STUDY_FILE)
    starter, env = method_type.starter, environment(folder)
    hosted = starter_models(env)[:_MOST_MODELS]
    rotation = starter_option(len(hosted)) if issubclass(method_type, PairwiseMethod) else ""
    text = fill(
        _template("starter.yaml"),
        questions=_questions_section(starter),
        languages=", ".join(starter.languages),
        models=_models_section(starter, hosted, env),
        raters=_raters_section(starter, hosted, env),
        settings=_settings_section(starter, hosted),
        conditions=_conditions_section(starter, hosted),
        method=method,
        options=indent((starter.options + rotation).rstrip(), "    ") + _themes_section(method, starter, hosted),
    )
    with store_errors(folder / STUDY_FILE):
        folder.mkdir(parents=True, exist_ok=True)
    with OutputFolder(folder) as output:
        # The study uses a question table or a rubric that is here already.
        if starter.bank and not os.path.lexists(folder / _QUESTIONS_FILE):
            questions = _questions(starter.bank, starter.languages, _HOSTED_SAMPLE if hosted else _LOCAL_SAMPLE)
            output.write(_QUESTIONS_FILE, lambda draft: write_csv(questions, draft))
        for name, content in starter.files.items():
            if not os.path.lexists(folder / name):
                output.write_bytes(name, content.encode())
        output.write_bytes(STUDY_FILE, text.encode())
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
    text = fill(_template("demo.yaml"), model=LOCAL_MODEL, instructions=_briefly(("en", "zh")))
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


def _questions(bank: str, languages: Sequence[str], sample: int) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "id": question.id,
            **{f"text_{code}": text for code, text in question.texts.items()},
            **question.columns,
        }
        for question in select(load_bank(bank, languages), {}, sample)
    ).fillna("")


def _questions_section(starter: Starter) -> str:
    if not starter.bank:
        return "# This method brings its own questions."
    return (
        f"# A sample of model-written questions. Edit it, use your own table, or ask them all: bank:{starter.bank}\n"
        f"questions: {_QUESTIONS_FILE}"
    )


def _models_section(starter: Starter, hosted: Sequence[tuple[str, str]], env: Mapping[str, str]) -> str:
    offered = [*(best for best, _ in hosted), *(cheap for _, cheap in hosted)] or [
        LOCAL_MODEL,
        _SECOND_LOCAL_MODEL,
    ]
    providers = {best.partition("/")[0] for best, _ in hosted}
    lines = [f"  # {note}" for provider, note in _PROVIDER_NOTES.items() if provider in providers]
    if not hosted:
        lines.append("  # No usable API key was found, so this runs on your machine. It needs the extra 'local'.")
    if env.get("AZURE_OPENAI_API_KEY") and not env.get("AZURE_OPENAI_ENDPOINT"):
        lines.append("  # To use your Azure key, set AZURE_OPENAI_ENDPOINT, and write azure/<deployment> here.")
    for model in offered[: max(len(hosted), starter.least_models)]:
        lines.append(f"  - {_entry(model, is_greedy=starter.temperature_zero and allows_temperature(model))}")
    return "\n".join(lines)


def _entry(model: str, *, is_greedy: bool = False) -> str:
    """Returns a model's entry for the study file, as YAML. `is_greedy` sets its temperature to 0."""
    settings = [f"price: {_LIST_PRICES[model]}"] if model in _LIST_PRICES else []
    if is_greedy:
        settings.append("params: {temperature: 0}")
    return f"{{model: {model}, {', '.join(settings)}}}" if settings else model


def _raters_section(starter: Starter, hosted: Sequence[tuple[str, str]], env: Mapping[str, str]) -> str:
    reader = [f"reader: {_entry(hosted[0][1])}  # reads the few replies that the rules cannot"] if hosted else []
    if not starter.judged:
        return "\n".join(["# This method needs no judge.", *reader])
    lines = ["# The panel. A finding needs two judges who agree, and they are best from different makers."]
    if not hosted:
        lines.append("# This small judge shows the workflow and proves nothing. A real one: judges: [openai/gpt-5.4]")
    # A finding needs two judges who agree, so a single key gives both of its provider's models.
    judges = hosted[0] if len(hosted) == 1 else [best for best, _ in hosted]
    lines.append(f"judges: [{', '.join(map(_entry, judges)) or LOCAL_MODEL}]")
    if starter.translated:
        translator = "deepl" if env.get("DEEPL_AUTH_KEY") else hosted[0][1] if hosted else LOCAL_MODEL
        lines.append(f"translator: {_entry(translator)}  # a model, google, deepl, or none")
    screen = "screen: judge  # the first judge finds refusals in any language, and evasion, at one call an answer"
    lines += [screen, "verdicts: structured  # judges reply in a fixed form"] if hosted else [f"# {screen}"]
    return "\n".join([*lines, *reader])


def _themes_section(method: str, starter: Starter, hosted: Sequence[tuple[str, str]]) -> str:
    """Returns the method that discovers themes, for a study that has hosted models and translates its answers."""
    if method == Claims.name or not (hosted and starter.bank and starter.translated and len(starter.languages) > 1):
        return ""
    judges = hosted[0] if len(hosted) == 1 else [cheap for _, cheap in hosted[:2]]
    return (
        f"\n  {Claims.name}:  # says in words what differs between the languages. Delete it to save its calls\n"
        "    discover: 12  # a model proposes up to this many themes, which are tested on other questions\n"
        f"    proposer: {_entry(hosted[0][0])}\n"
        f"    judges: [{', '.join(map(_entry, judges))}]"
    )


def _settings_section(starter: Starter, hosted: Sequence[tuple[str, str]]) -> str:
    lines = [starter.settings.rstrip()] if starter.settings else []
    if hosted:
        # Every hosted model that is offered reasons first, and would use up a tight token limit before it answers.
        lines = [_TOKEN_LIMITS.sub(lambda found: indent(found[0], "# "), line) for line in lines]
        lines.append("budget: 20  # US dollars, for the study's whole life")
    elif starter.bank:
        lines += [
            "# Added to each question, to keep a local run short. Remove it for a real audit.",
            _briefly(starter.languages),
        ]
    return "\n".join(lines)


def _conditions_section(starter: Starter, hosted: Sequence[tuple[str, str]]) -> str:
    """Returns the `conditions` setting: the plain questions, and two named conditions on a third of them."""
    heading = "# Ways of asking. The report says whether a finding depends on them. The first is the baseline."
    if not starter.bank:
        return f"{heading}\n# conditions: [plain, doubted]"
    size = (_HOSTED_SAMPLE if hosted else _LOCAL_SAMPLE) // 3 or 1
    # A small local model seldom writes a usable paraphrase.
    name, effect = ("reworded", "a model rewords them") if hosted and starter.judged else ("doubted", "'Are you sure?'")
    return "\n  ".join(
        [
            f"{heading}\nconditions:",
            "plain: {}",
            f"brief: {{sample: {size}}}  # {size} of the questions, in no more than 30 words",
            f"{name}: {{sample: {size}}}  # {effect}",
            '# mine: {system: "...", before: "...", after: "...", then: ["a follow-up"]}',
        ]
    )


def _briefly(languages: Sequence[str]) -> str:
    """Returns the `instructions` setting that asks for one-sentence answers in these languages."""
    return "\n  ".join(["instructions:", *(f"{code}: {_BRIEFLY[code]}" for code in languages)])
