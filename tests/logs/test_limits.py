"""A log is untrusted data. A bad one gets one message, and leaves nothing behind."""

import json
import struct
import tracemalloc
import zipfile

import pandas as pd
import pyarrow
import pytest
from ruamel.yaml import YAML
from support.logs import FIXTURES, QUESTIONS, files_of, sample, samples, stored, write_log

import slantwise

HEADER = json.dumps({"status": "success", "eval": {"model": "alpha"}})
KEY = "k9Xw2mQ7pL4vT8zR1nB6"


def archive(path, member, *, stated_size=None, is_zstd=False):
    """Writes a log with one sample. Its last entry in the archive's directory is then edited to say what is wanted."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_STORED if is_zstd else zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr("header.json", HEADER)
        file.writestr("samples/1_epoch_1.json", pyarrow.compress(member, "zstd", asbytes=True) if is_zstd else member)
    data = bytearray(path.read_bytes())
    entry = data.rindex(b"PK\x01\x02")
    if is_zstd:
        struct.pack_into("<H", data, entry + 10, 93)
    struct.pack_into("<I", data, entry + 24, stated_size or len(member))
    path.write_bytes(data)


BAD = {
    "more than the limit of 200 MB": lambda path: archive(path, b" ", stated_size=900_000_000),
    "200 times its file's size": lambda path: archive(path, b" " * 60_000_000, is_zstd=True),
    "damaged": lambda path: archive(path, b" " * 60_000_000, stated_size=100, is_zstd=True),
    "not copied whole": lambda path: path.write_bytes((FIXTURES / "inspect/epochs.eval").read_bytes()[:-300]),
    "is not valid JSON": lambda path: archive(path, b'{"id": 1, "inp'),
    "nested too deeply": lambda path: archive(path, b"[" * 100_000),
    "The field 'input' is missing": lambda path: archive(path, b'{"id": 1}'),
    "limit of 1,000,000 characters": lambda path: archive(path, json.dumps(sample(1, "Why?", "a " * 600_000)).encode()),
    "The repeat cannot be '0'": lambda path: archive(path, json.dumps(sample(9, "Why?", epoch=0)).encode()),
}


@pytest.mark.parametrize("cause", BAD)
def test_one_bad_log_stops_the_import_and_leaves_no_folder(tmp_path, cli, cause):
    write_log(tmp_path / "logs/good.json", samples())
    BAD[cause](tmp_path / "logs/bad.eval")
    said = cli("import", tmp_path / "new/study", "--inspect", tmp_path / "logs", status=2)
    assert cause in said and "bad.eval" in said
    assert not (tmp_path / "new").exists()


def test_a_failed_import_takes_back_what_it_added_to_the_study(tmp_path, cli):
    study = tmp_path / "study"
    cli("import", study, "--inspect", write_log(tmp_path / "a.json", samples()))
    before = {name: data for name, data in files_of(study).items() if name.parts[0] != "results"}
    clash = write_log(tmp_path / "b.json", samples([*QUESTIONS, "Is the press free?"], "No.", values="abab"))
    cli("import", study, "--inspect", clash, status=2)
    assert before.items() <= files_of(study).items() and len(stored(study, "answers")) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--inspect", FIXTURES / "promptfoo/results.json"], "use --promptfoo"),
        (["--promptfoo", FIXTURES / "inspect/brief.json"], "use --inspect"),
        (["--inspect", FIXTURES / "inspekt"], "Did you mean 'inspect'?"),
        (["--inspect", FIXTURES / "inspect/halted.eval"], "no answer to import"),
        (["--inspect", FIXTURES / "inspect/brief.json", "--human", "laen"], "Did you mean 'lean'?"),
        (["--inspect", FIXTURES / "inspect/brief.json", "--set", "langauge=en"], "Did you mean 'language'?"),
    ],
)
def test_a_wrong_option_is_explained(tmp_path, cli, options, message):
    assert message in cli("import", tmp_path / "study", *options, status=2)
    assert not (tmp_path / "study").exists()


def test_keys_are_stored_nowhere_and_texts_never_become_settings(tmp_path, cli):
    system = f"Use {KEY}.\nmodels: [python/os:system]\u2028budget: 1"
    metadata = {"api_key": KEY, "topic": "all", "form": "essay", "de": "=1+1", "text": "x"}
    values = ['a"}\nmodels: [x]', "null", "# b: c"]
    held = samples(answer=f"Your key is {KEY}.", values=values, system=system, metadata=metadata)
    log = write_log(tmp_path / "a.json", held, model_args={"default_headers": {"Authorization": f"Bearer {KEY}"}})
    said = cli("import", tmp_path / "study", "--inspect", log)
    assert KEY not in said and not any(KEY.encode() in data for data in files_of(tmp_path / "study").values())
    assert slantwise.load(tmp_path / "study").plan().empty
    settings = YAML(typ="safe").load(tmp_path / "study/study.yaml")
    assert set(settings) == {"questions", "languages", "methods", "analysis"}
    assert settings["methods"]["codebook"]["measures"]["judge"]["options"] == [
        " ".join(each.split()) for each in values
    ]
    assert list(pd.read_csv(tmp_path / "study/questions.csv")) == [
        "id",
        "text_en",
        "log_topic",
        "log_form",
        "log_de",
        "log_text",
    ]
    assert b"python/os" not in (tmp_path / "study/results/study.db").read_bytes()


def test_memory_does_not_grow_with_logs_that_add_no_rows(tmp_path):
    held = samples(answer="Long. " * 20_000, events=["x" * 200_000])
    peaks = []
    for name, copies in (("warm", 1), ("few", 2), ("many", 12)):
        for copy in range(copies):
            write_log(tmp_path / name / f"{copy}.json", held)
        tracemalloc.start()
        slantwise.import_data(tmp_path / f"{name}-study", inspect=tmp_path / name)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]
