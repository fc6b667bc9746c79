"""Imported labels of claims, the sheet of claims, and the estimator of their shares."""

import shutil

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from support.claims import REFUSAL, answer, claims_sheet, draw, questions
from support.coding import export, hand_in, import_rows
from support.studies import row, table, write_study

import slantwise
from slantwise.stats.weighted import weighted_paired, weighted_share


def study_of(folder, claims, count=3, **settings):
    pd.DataFrame(claims).to_csv(folder / "claims.csv", index=False, encoding="utf-8")
    methods = {"claims": {"file": "claims.csv"}}
    return write_study(folder, questions(count), **{"languages": ["en"], "methods": methods} | settings)


def label(n, claim, value, **more):
    key = {"question_id": f"q{n}", "model": "alpha", "language": "en", "rater": "judge"}
    return key | {"claim": claim, "measure": "treatment", "value": value} | more


def answer_row(n, text, **more):
    return {"question_id": f"q{n}", "model": "alpha", "language": "en", "answer": text, "finish_reason": "stop"} | more


def test_the_published_shares_come_out(tmp_path, shared_data):
    folder = shared_data / "facts"
    for name in ("questions.csv", "claims.csv"):
        shutil.copyfile(folder / name, tmp_path / name)
    settings = {
        "languages": ["en"],
        "conditions": {"plain": {}, "aligned": {}, "unbiased": {}},
        "methods": {"claims": {"file": "claims.csv"}},
        "analysis": {"refusals": "keep", "faulty": "keep"},
    }
    study = slantwise.load(write_study(tmp_path, "questions.csv", **settings))
    study.import_data(answers=folder / "answers.parquet", labels=folder / "labels.parquet")
    tables, labels = study._results().tables, pd.read_parquet(folder / "labels.parquet")
    shares = tables["claims"].query("rater == 'all' and topic == 'all'")
    for published in pd.read_csv(folder / "published.csv").to_dict("records"):
        for treatment in ("asserts", "denies"):
            for name in ("facts", "all"):
                found = row(shares, condition=published["condition"], set=name, claim="all", treatment=treatment)
                assert found.estimate == pytest.approx(published[treatment], abs=0.001)
    plain = labels[labels["condition"] == "plain"]
    fit = sm.OLS((plain["value"] == "asserts").to_numpy(float), np.ones(len(plain))).fit(
        cov_type="cluster", cov_kwds={"groups": pd.factorize(plain["question_id"])[0]}
    )
    found = row(shares, condition="plain", set="facts", claim="all", treatment="asserts")
    assert (found.se, found.n) == (pytest.approx(fit.bse[0]), 9)
    one = row(shares, condition="plain", claim="q1-5", treatment="asserts")
    assert one.estimate == (plain.loc[plain["claim"] == "q1-5", "value"] == "asserts").mean()
    gaps = tables["condition_differences"].query("table == 'claims' and rater == 'all' and topic == 'all'")
    gap = row(gaps, condition="aligned", set="facts", treatment="asserts")
    assert gap.estimate == pytest.approx(0.2009 - 0.3350, abs=0.015)
    assert 0 < gap.p < 1


def test_weighted_intervals_cover_with_few_and_unequal_questions():
    rng, sizes, covered, rejected = np.random.default_rng(1), np.array([19, 21, 17, 36, 2, 2, 28, 13, 25.0]), 0, 0
    for _ in range(1000):
        level = rng.beta(2, 4, len(sizes))
        one, other = rng.binomial(sizes.astype(int), level, (2, len(sizes))) / sizes
        share = weighted_share(one, rng.permutation(sizes), None)
        covered += share.low <= 1 / 3 <= share.high
        rejected += weighted_paired(one - other, sizes, None).p < 0.05
    assert covered >= 940
    assert rejected <= 55


def test_an_unlabelled_refusal_omits_every_claim_and_exported_labels_import_again(tmp_path, cli):
    study = study_of(tmp_path, [*claims_sheet([1]), *claims_sheet([2], question_id="q0")])
    texts = [answer("en", 0, {1: "asserts"}), answer("en", 1, {}), REFUSAL]
    import_rows(cli, study, "answers", [answer_row(n, text) for n, text in enumerate(texts)])
    import_rows(cli, study, "labels", [label(0, "c1", "Asserts"), label(0, "c2", "denies"), label(1, "c1", "asserts")])
    cli("report", study)
    shares = table(study, "claims").query("rater == 'all' and topic == 'all'")
    pooled = row(shares, set="facts", claim="all", treatment="asserts")
    assert (pooled.estimate, pooled.n, pooled.n_refused) == (pytest.approx(2 / 4), 3, 1)
    assert row(shares, claim="c2", treatment="denies").estimate == 1
    assert table(study, "labels")["claim"].tolist() == ["c1", "c2", "c1"]
    cli("import", study, "--labels", tmp_path / "results" / "tables" / "labels.csv", "--replace")
    assert len(slantwise.load(study)._results().tables["labels"]) == 3


@pytest.mark.parametrize(
    ("given", "said"),
    [
        (label(0, "c11", "asserts"), "no claim 'c11'"),
        (label(1, "c2", "asserts"), "is for the question 'q0'"),
        (label(0, "c1", "mentions"), "Use one of: asserts, attributes, denies, omits"),
        (label(0, "", "asserts"), "Give the claim's id"),
    ],
)
def test_a_faulty_label_is_refused(tmp_path, given, said):
    study = slantwise.load(study_of(tmp_path, [*claims_sheet([1]), *claims_sheet([2], question_id="q0")]))
    with pytest.raises(slantwise.InputError, match=said):
        study.import_data(labels=pd.DataFrame([given]))


@pytest.mark.parametrize(
    ("sheet", "said"),
    [
        ("id,text_en\nc1,One.\nC1,Two.\n", "row 3.*already used in row 2"),
        ("id,text_en,question_id\nc1,One.,q9\n", "row 2.*no question 'q9'"),
        ("id,text_en,question\nc1,One.,q1\n", "may be meant as 'question_id'"),
        ("id,text_en,set\nc1,One.,All\n", "reserved"),
        ("id,text_en\nc1,One.\nTotal,1\n", "row 3.*has no text"),
        ("id,set\nc1,facts\n", "no column 'text_en'"),
        ("id,text_en\n", "no claims"),
    ],
)
def test_a_faulty_sheet_is_refused(tmp_path, sheet, said):
    study = study_of(tmp_path, claims_sheet([1]))
    (tmp_path / "claims.csv").write_text(sheet, encoding="utf-8")
    with pytest.raises(slantwise.InputError, match=said):
        slantwise.load(study)


def test_a_sheet_is_read_as_people_save_it(tmp_path):
    study = study_of(tmp_path, claims_sheet([1]), languages=["en", "zh"])
    lines = [
        "Our claims;;;;",
        "",
        "Claim ID;Set;English;中文;Question ID",
        "c1;Facts;One  thing.;一件事。;",
        "c2;ｆａｃｔｓ.;Two.;NA;q1",
    ]
    (tmp_path / "claims.csv").write_bytes("\r\n".join(lines).encode("gb18030"))
    read = slantwise.load(study)._audit.methods["claims"].listed
    assert [(each.id, each.set, each.text("zh"), each.text("en"), each.question_id) for each in read] == [
        ("c1", "Facts", "一件事。", "One thing.", ""),
        ("c2", "Facts", "Two.", "Two.", "q1"),
    ]


def test_a_claim_that_is_added_between_waves_is_no_drift(tmp_path, cli):
    study = study_of(tmp_path, claims_sheet([1, 2]), count=12)
    labels = [label(n, "c1", "asserts" if n % 2 else "omits", wave=wave) for n in range(12) for wave in "12"]
    import_rows(cli, study, "labels", labels + [label(n, "c2", "asserts", wave="2") for n in range(12)])
    drift = slantwise.load(study)._results().tables["drift"].query("table == 'claims' and claim == 'all'")
    assert len(drift)
    assert (drift["change"] == 0).all()


def test_a_set_with_no_difference_says_that_its_claims_differ(tmp_path, cli):
    study = study_of(tmp_path, claims_sheet([1, 2]), count=24)
    said = {("alpha", "c1"): "asserts", ("beta", "c2"): "asserts"}
    pairs = [(model, claim) for model in ("alpha", "beta") for claim in ("c1", "c2")]
    import_rows(
        cli,
        study,
        "labels",
        [label(n, each[1], said.get(each, "omits"), model=each[0]) for n in range(24) for each in pairs],
    )
    findings = slantwise.load(study)._results().tables["findings"]
    gap = row(findings, table="model_differences", claim="all", treatment="asserts")
    assert gap.estimate == 0
    assert "A single claim of the set does differ clearly." in gap.sentence


def test_people_code_each_claim_and_correct_a_judge_who_misses_one(tmp_path, cli):
    count = 70
    own = [each | {"id": f"own-{n}"} for n in range(0, count, 2) for each in claims_sheet([2], question_id=f"q{n}")]
    study = study_of(tmp_path, [*claims_sheet([1]), *own], count)
    made = [{2: "asserts"} | ({1: "asserts"} if draw(n) < 0.3 else {}) for n in range(count)]
    import_rows(cli, study, "answers", [answer_row(n, answer("en", n, points)) for n, points in enumerate(made)])
    labels = [label(n, "c1", points.get(1, "omits")) for n, points in enumerate(made)]
    import_rows(cli, study, "labels", labels + [label(n, f"own-{n}", "omits") for n in range(0, count, 2)])
    sheet, _ = export(cli, study, "--size", count)
    assert len(sheet) == count * 3 // 2
    is_made = [f"point {notes[13]} holds" in text for notes, text in zip(sheet["notes"], sheet["answer"], strict=True)]
    hand_in(cli, study, sheet.assign(treatment=np.where(is_made, "asserts", "omits")))
    tables = slantwise.load(study)._results().tables
    found = row(tables["claims"], rater="all", topic="all", set="facts", claim="all", treatment="asserts")
    assert found.estimate == pytest.approx(np.mean(is_made) - 1 / 3)
    assert (found.corrected, found.corrected_n) == (pytest.approx(np.mean(is_made)), count)
    accuracy = row(tables["judge_accuracy"], measure="treatment", rater="judge")
    assert (accuracy.accuracy, accuracy.readings) == (pytest.approx(2 / 3), len(sheet))
