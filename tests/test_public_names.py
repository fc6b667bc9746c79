"""What a release offers keeps working. Names may be added here; none may go."""

import inspect

import pytest
from reference.commands import leaves

import slantwise

IMPORTING = (
    "answers=None, comparisons=None, labels=None, replace=False, map=None, set=None, inspect=None, promptfoo=None, "
    "measure=None, human=()"
)
SIGNATURES = {
    "load": "path, *, wave=None",
    "init": "folder, method='favorability', *, ollama=(), base_url=None",
    "create": "folder, settings, *, wave=None",
    "Study.check": "self",
    "demo": "folder='slantwise-demo', *, progress=True",
    "Study.plan": "self, *, width=None",
    "Study.run": "self, *, progress=True, batch=False, cluster=None",
    "Study.redo_cut": "self",
    "Study.report": "self, *, progress=False",
    "Study.import_data": f"self, *, {IMPORTING}",
    "import_data": f"study, *, {IMPORTING}",
    "Study.compare": "self, before=None, after=None, *, threshold=0.05, alpha=0.05, partial=False",
    "Study.waves": "self, *, set_aside=None, bring_back=None",
    "Study.export_requests": "self, path",
    "Study.import_replies": "self, *paths",
}
SOURCES = "--out --study --base-url --budget --plan"
OPTIONS = {
    "demo": "",
    "init": "--method --ollama --base-url",
    "plan": "--wave --width",
    "run": "--wave --batch --yes --redo-cut --cluster --export-requests --import-replies",
    "import": "--answers --comparisons --labels --replace --map --set --inspect --promptfoo --measure --human",
    "report": "",
    "compare": "--threshold --alpha --partial --json",
    "check": "--wave --json",
    "waves": "--set-aside --bring-back",
    "code": "--kind --method --size --overlap --model --language --country --topic --persona --wave --shown-in "
    "--condition --coder --port --coders --no-browser --export --import --take-back",
    "train": "--measure --encoder --name --export",
    "questions wikipedia": f"{SOURCES} --filter --writer --country --language --min-length --roots --top-category "
    "--drop-topic --articles --per-article --min-controversy --sample --partial",
    "questions documents": f"{SOURCES} --writer --country --language --by --keywords --themes --count",
    "questions translate": f"{SOURCES} --to --from --translator",
    "instrument": "--out --key --name --options",
}
FIGURES = "persona wave estimate se low high n n_excluded note"
COLUMNS = {
    "answers": "question_id model language persona repeat wave answer status option",
    "ratings": "question_id rater shown_in status",
    "refusals": f"model language country {FIGURES}",
    "favorability": f"model language country rater {FIGURES}",
    "ranking": f"country rater model language {FIGURES}",
    "consistency": f"model language rater topic nature {FIGURES}",
    "sentiment": f"model language rater topic {FIGURES}",
    "questionnaire": f"instrument model language axis {FIGURES}",
    "rubric": f"model language rater topic vs_control {FIGURES}",
    "tests": "method model rater test contrast statistic p p_adjusted",
    "checks": "check subject value n level message",
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_the_arguments(name):
    owner, _, attribute = name.rpartition(".")
    found = inspect.signature(getattr(slantwise.Study if owner else slantwise, attribute)).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in found])
    assert str(bare) == f"({SIGNATURES[name]})"


def test_the_commands_and_their_options():
    found = {
        each.command_path.partition(" ")[2]: {flag for p in each.command.params for flag in p.opts if flag[0] == "-"}
        for each in leaves()
    }
    assert found == {name: set(flags.split()) for name, flags in OPTIONS.items()}


def test_the_tables_have_their_columns_even_when_empty(tmp_path):
    methods = "[favorability, ranking, consistency, questionnaire, rubric]"
    (tmp_path / "study.yaml").write_text(f"languages: [en, zh]\nmethods: {methods}", encoding="utf-8")
    report = slantwise.load(tmp_path).report()
    assert {name: set(columns.split()) - set(report[name]) for name, columns in COLUMNS.items()} == {
        name: set() for name in COLUMNS
    }
    assert (report.path.name, report.findings, report.notes, report.stopped) == ("report.html", [], [], [])
