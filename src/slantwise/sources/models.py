"""Resolves the models that are named on the command line, either directly or by their names in a study file."""

from pathlib import Path

from slantwise.errors import InputError, did_you_mean
from slantwise.files.yaml import read_yaml
from slantwise.providers.base import Endpoint
from slantwise.providers.environment import environment
from slantwise.providers.hosts import TRANSLATORS
from slantwise.providers.key_guard import allow
from slantwise.providers.presets import resolve
from slantwise.study.design import STUDY_FILE
from slantwise.study.roster import Roster
from slantwise.study.spec import StudySpec


class Models:
    """Looks up the endpoints for the model names that a question-writing command is given."""

    def __init__(self, folder: Path, study: Path | None, base_url: str | None) -> None:
        """Loads the study's models, if there is a study, and the API keys from `.env` beside it or else in `folder`."""
        if study and study.is_dir():
            study = study / STUDY_FILE
        self.env = environment(study.parent if study else folder)
        self.budget: float | None = None
        """The study's budget in US dollars, if there is a study and it has one."""
        self._base_url = base_url
        self._named: dict[str, Endpoint] = {}
        self._translator: Endpoint | None = None
        if study:
            self._read_study(study)

    def chat(self, name: str) -> Endpoint:
        endpoint = self._find(name)
        if endpoint.provider in TRANSLATORS:
            raise InputError(f"'{name}' can only translate", "Name a chat model")
        return refuse_function(endpoint)

    def translator(self, name: str | None) -> Endpoint:
        if endpoint := (self._find(name) if name else self._translator):
            return refuse_function(endpoint)
        raise InputError("No translator is named", "Add --translator MODEL, or --study with one")

    def _find(self, name: str) -> Endpoint:
        if name in self._named:
            return self._named[name]
        if self._named and "/" not in name and name.casefold() not in TRANSLATORS:
            raise InputError(f"The study names no model '{name}'", did_you_mean(name, self._named))
        base_url = None if name.casefold().startswith("local/") else self._base_url
        endpoint = resolve(name, base_url=base_url, env=self.env)
        if base_url and endpoint.api_key_env:
            allow(self.env, endpoint.api_key_env, endpoint.base_url)
        return endpoint

    def _read_study(self, path: Path) -> None:
        # Only its models and budget are read: the study's question table may be the one that is about to be written.
        document = read_yaml(path)
        spec = document.validate(StudySpec)
        self.budget = spec.budget
        roster = Roster(document, path.parent.absolute(), self.env)
        roster.several(spec.models or (), ("models",), "model")
        roster.several(spec.judges or (), ("judges",), "judge")
        if spec.translator and spec.translator.model.casefold() != "none":
            self._translator = roster.one(spec.translator, ("translator",), "translator")
        self._named = {endpoint.name: endpoint for endpoint in reversed(roster.endpoints)}


def refuse_function(endpoint: Endpoint) -> Endpoint:
    """Returns the endpoint, but raises InputError if it is a Python function, which only `run` may import."""
    if endpoint.wire == "python":
        raise InputError(f"'{endpoint.name}' is a Python function, which only `run` imports", "Name another model")
    return endpoint
