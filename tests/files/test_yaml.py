from typing import Literal

import pytest
from pydantic import Field

from slantwise.errors import InputError
from slantwise.files.yaml import Document, Settings, read_yaml


class Entry(Settings):
    model: str
    name: str = ""
    concurrency: int = Field(8, ge=1)


class Method(Settings):
    order: Literal["balanced", "both"] = "balanced"


class Study(Settings):
    languages: tuple[str, ...] = ()
    models: tuple[str | Entry, ...] = ()
    methods: dict[str, Method] | None = None
    wave: str = "1"
    budget: float | None = None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("languages: [en, no]", Study(languages=("en", "no"))),
        ("wave: 2026.10\nbudget: 2.50", Study(wave="2026.10", budget=2.5)),
        ("wave: 2026-12-01", Study(wave="2026-12-01")),
        ("models: [007, {model: 1e3}]", Study(models=("007", Entry(model="1e3")))),
        ("models:\n\xa0\xa0-\xa0model:\xa0a\xa0\n", Study(models=(Entry(model="a"),))),
        ("methods:\n  ranking:\n", Study(methods={"ranking": Method()})),
        ("```yaml\nwave: a\t\n```\n", Study(wave="a")),
        ("wave: 他说：“好”", Study(wave="他说：“好”")),
        ("wave: .inf\n---\n", Study(wave=".inf")),
        ("wave: 2026_01", Study(wave="2026_01")),
        ("# nothing\n", Study()),
        (
            "models:\n- &a {model: 1.10, name: a}\n- {<<: *a, name: b}",
            Study(models=(Entry(model="1.10", name="a"), Entry(model="1.10", name="b"))),
        ),
    ],
)
def test_values_are_read_as_meant(save, text, expected):
    assert read_yaml(save(text)).validate(Study) == expected


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 9))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wave: a\nlangauges: [en]", "line 2: Unknown key 'langauges'. Did you mean 'languages'"),
        ("models:\n- a\n- name: b\n  modle: c", "line 4: Unknown key 'modle'. Did you mean 'model'"),
        ("models:\n- name: b", "line 2: Item 1 of 'models' has no 'model'"),
        ("models:\n- model: b\n  concurrency: 0", "line 3: 'concurrency' must be at least 1, not 0"),
        (
            "methods:\n  x:\n    order: balance",
            "line 3: 'order' cannot be 'balance'. Did you mean 'balanced'",
        ),
        ("methods:\n  x: {ordr: both}", "line 2: .*Did you mean 'order'"),
        ("languages: en, zh", "line 1: 'languages' must be a list"),
        ("budget: $50", "'budget' must be a number"),
        ("wave:", "'wave' is blank"),
        ("- a", "The file must be a set of keys"),
        ("wave: a\nwave: b", "line 2: 'wave' is already set on line 1"),
        ("models:\n\t- a", "line 2: .*tab"),
        ("wave: “2026”", "line 1: Curly quotes"),
        ("wave: a\nlanguages：[en, zh]\nbudget: 1", "line 2: A full-width colon"),
        ("languages: [en，zh]", "full-width comma"),
        ("languages: [en, zh\nwave: a", "line 1: .*is closed"),
        ("wave: a\n---\nwave: b", "line 3: A second document"),
        ("wave: !!python/name:os.getcwd", "tag .* is not supported"),
        ("wave: *a", "line 1: .*refers to nothing"),
        ("wave: &a [*a]", "no alias refer to itself"),
        ("methods: &a {<<: *a}", "no alias refer to itself"),
        ("wave: Question #1", "line 1: The text ends at the #"),
        ("methods: {a: b, Even now.}", "The comma before 'Even now.'"),
        pytest.param("wave: " + "[" * 100, "line 1: .*limit of 30 levels", id="deep"),
    ],
)
def test_faults_get_one_message_with_their_line(save, text, message):
    with pytest.raises(InputError, match=message):
        read_yaml(save(text)).validate(Study)


def test_aliases_count_towards_the_limit_on_values(save, monkeypatch):
    monkeypatch.setattr("slantwise.files.yaml_syntax.MAX_VALUES", 1000)
    with pytest.raises(InputError, match="limit of 1,000 values"):
        read_yaml(save(LAUGHS))


def test_a_section_is_validated_alone_and_the_data_is_left_as_it_was(save):
    document = read_yaml(save("models:\n- model: 1.0\nmethods:\n  x:\n    order: no"))
    assert document.validate(Entry, ("models", 0)).model == "1.0"
    assert document.data["models"] == [{"model": 1.0}]
    assert document.validate(Method, ("methods", "absent")) == Method()
    assert document.error(("methods", "x", "absent"), "Wrong").line == 4
    with pytest.raises(InputError, match="line 5: 'order' cannot be 'no'"):
        document.validate(Method, ("methods", "x"))


def test_plain_data_is_validated_too():
    assert Document({"wave": 2}, None).validate(Study).wave == "2"
