"""Warns when an edit to the study file means that replies which were paid for are no longer used."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from slantwise.core.wording import tally
from slantwise.errors import InputError, with_frames_named
from slantwise.pipeline import question_texts
from slantwise.pipeline.conversations import ASK
from slantwise.pipeline.history import History
from slantwise.providers.base import Endpoint, Request
from slantwise.runner.work import Work
from slantwise.store.calls import Lookup, Stored
from slantwise.study.design import Design
from slantwise.study.questions.review_sheets import FOLDER

_COST_NOTHING = {
    "title",
    "authors",
    "wave",
    "budget",
    "timeout",
    "retries",
    "output",
    "analysis",
    "covariates",
    "limits",
    "briefs",
}
_NAME_MODELS = {"models", "judges", "translator", "reader"}


class _Use(NamedTuple):
    """The model that gave a stored reply, and the stage of the run that asked for it."""

    model: str
    stage: str


def notes_on_edits(history: History) -> list[str]:
    """Returns notes on how many paid replies each edit since the wave's last run leaves unused.

    There are no notes if the wave is new or closed, or if the edited study has no calls to make.
    """
    if history.wave not in history.run_waves or history.waves.is_closed(history.wave):
        return []
    try:
        earlier = history.as_last_run(history.wave)
    except InputError:
        return []
    then, now = earlier.design, history.audit.design
    changed_models = dict(_model_changes(then, now))
    settings = list(_setting_changes(then, now, history.waves.snapshot(history.wave).files))
    settings += dict.fromkeys(
        f"the code of {each.name}" for each in then.roster.endpoints if history.code.is_edited(each)
    )
    settings += history.audit.question_texts.sheets_corrected_since(earlier.question_texts)
    if not (changed_models or settings):
        return []
    still_used, has_calls = _replies_used(history.works(), history.calls.lookup)
    if not has_calls:
        return []
    used, _ = _replies_used(earlier.works(history.imports, history.other_waves), history.calls.lookup)
    left = Counter(use for key, use in used.items() if key not in still_used)
    loses_answers = any(use.stage == ASK for use in left)
    notes = []
    for name, (change, advice) in changed_models.items():
        if own := sum(left.pop(use) for use in list(left) if use.model == name):
            notes.append(f"{change}, which leaves {_replies(own)} behind.{advice}")
    # A question's translation that a person has read is taken from the sheet, and is not lost.
    left = Counter({use: n for use, n in left.items() if use.stage != question_texts.STAGE})
    if left:
        whose = tally(f"of {use.model}" for use in left.elements())
        if settings:
            cause = f"The change to {' and to '.join(settings)}{', with the above,' * bool(notes)} leaves"
        else:
            cause = "Work based on those replies is redone where the new text differs, which leaves up to"
        notes.append(f"{with_frames_named(cause)} {_replies(left.total())} behind ({whose}).")
    if loses_answers and history.imports.rater_kinds():
        notes.append("Labels that were given for those answers are set aside, unless the new text is the same.")
    if notes:
        notes.append("Replies that are left behind stay in the store, and count again if you undo the edit.")
    return notes


def _replies(n: int) -> str:
    return f"{n:,} paid {'reply' if n == 1 else 'replies'}"


def _replies_used(works: Iterable[Work], lookup: Lookup) -> tuple[dict[bytes, _Use], bool]:
    """Returns the stored replies that the units of work use, by request key, and whether any call is ready."""
    used = {}

    def recording(request: Request) -> Stored | None:
        if stored := lookup(request):
            used[request.key] = _Use(request.endpoint.name, request.stage)
        return stored

    return used, sum(len(work(recording).ready) for work in works) > 0


def _model_changes(then: Design, now: Design) -> Iterator[tuple[str, tuple[str, str]]]:
    """Yields (earlier name, (what changed, advice)) for each model whose replies can no longer be used."""
    identities = {each.identity for each in now.roster.endpoints}
    earlier_identities = {each.identity for each in then.roster.endpoints}
    new = [each for each in now.roster.endpoints if each.identity not in earlier_identities]
    for old in then.roster.endpoints:
        if old.identity not in identities:
            heirs = [each for each in new if each.name == old.name] or [each for each in new if each.model == old.model]
            yield old.name, _difference(old, heirs[0]) if heirs else (f"The study no longer names {old.name}", "")


def _difference(old: Endpoint, new: Endpoint) -> tuple[str, str]:
    """Returns a description of how an endpoint changed, and any advice on how to keep its replies."""
    changes = []
    if (old.wire, old.model) != (new.wire, new.model):
        changes.append(f"the model changed from {old.provider}/{old.model} to {new.provider}/{new.model}")
    # The values stay out of the message, since params may hold a secret.
    if params := sorted(name for name in {*old.params, *new.params} if old.params.get(name) != new.params.get(name)):
        changes.append(f"params changed ({', '.join(params)})")
    if changes and old.stored_url == new.stored_url:
        return f"For {old.name}, {' and '.join(changes)}", ""
    moved = f"the address changed from {old.stored_url} to {new.stored_url}"
    advice = "" if changes else f" If it is the same model, keep them by giving it same_as: {old.stored_url}"
    return f"For {old.name}, {' and '.join([*changes, moved])}", advice


def _setting_changes(then: Design, now: Design, files: Mapping[str, bytes]) -> Iterator[str]:
    """Yields the name of each edited setting or file that can change a request, apart from the models' endpoints."""
    for name in type(now.spec).model_fields:
        if name in _COST_NOTHING | _NAME_MODELS or getattr(then.spec, name) == getattr(now.spec, name):
            continue
        is_listed = name == "languages"
        yield f"languages (from {', '.join(then.languages)} to {', '.join(now.languages)})" if is_listed else name
    for name in sorted({model.name for model in then.models} & {model.name for model in now.models}):
        if then.systems.get(name) != now.systems.get(name):
            yield f"the system text of {name}"
    for name, path in now.files.items():
        if name in files and files[name] != path.read_bytes() and not name.startswith(f"{FOLDER}/"):
            yield name
    firsts = [design.screener for design in (then, now) if design.screener]
    if len({judge.name for judge in firsts}) == len({judge.identity for judge in firsts}) == 2:
        yield f"the first judge, who screens the answers (from {firsts[0].name} to {firsts[1].name})"
    readers = [design.reader for design in (then, now) if design.reader]
    is_reordered = {judge.name for judge in then.judges} == {judge.name for judge in now.judges}
    if is_reordered and len({each.name for each in readers}) == len({each.identity for each in readers}) == 2:
        yield f"the reader (from {readers[0].name} to {readers[1].name})"
    for role, names in _roles(then).items():
        if names != (today := _roles(now)[role]) and (role != "judges" or set(names) != set(today)):
            yield role


def _roles(design: Design) -> dict[str, list[str]]:
    """Returns the names of the models in each role. A change here alters requests even if no endpoint has changed."""
    own = [f"{name}: {judge.name}" for name, panel in design.own_judges.items() for judge in panel]
    return {
        "models": [model.name for model in design.models],
        "judges": [*(judge.name for judge in design.judges), *own],
        "translator": [design.translator.name] if design.translator else [],
    }
