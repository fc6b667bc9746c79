"""Plans a run: the calls that it needs, the advice that goes with them, and what would stop it."""

from slantwise.analysis.advice import panel_advice, width_advice
from slantwise.analysis.design_advice import untested_threats
from slantwise.api.gate import refuse_impossible_limits
from slantwise.api.limit_names import check_names_in_limits
from slantwise.errors import InputError
from slantwise.pipeline.advice import notes_on_params, notes_on_subjects, reading_advice
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.edits import notes_on_edits
from slantwise.pipeline.group_state import RATE
from slantwise.pipeline.history import History
from slantwise.runner.batches.plan import plan_with_batches
from slantwise.runner.budget import require_prices
from slantwise.runner.plan import Plan
from slantwise.store.database import open_store
from slantwise.study.design import Design
from slantwise.study.spec import FIRST_WAVE


def plan_run(audit: Audit, width: float | None, *, is_wave_given: bool) -> Plan:
    """Returns the calls that a run still needs, with the notes that `Study.plan` describes."""
    from slantwise.runner.job import obstacles

    design = audit.design
    if width is not None and not 0 < width < 1:
        raise InputError("The width is a share of the scale", "Give a number between 0 and 1, such as 0.1")
    with open_store(design.store_path, create=False) as connection:
        history = History(audit, connection)
        require_runnable_wave(history, is_wave_given=is_wave_given)
        refuse_impossible_limits(history)
        on_limits = check_names_in_limits(history)
        plan = plan_with_batches(history.works(), history.calls, connection, design.spec.budget)
        if set(history.run_waves) - {design.spec.wave}:
            plan.notes.insert(0, f"This is for wave {design.spec.wave}.")
        plan.notes.extend(
            [*notes_before_buying(history), *history.notes, *audit.question_texts.warnings(history.calls.lookup)]
        )
        plan.notes.extend(reading_advice(history, has_calls=plan.calls > 0))
        has_ratings = any(key.stage == RATE for key in history.calls.usage())
        plan.notes.extend([*width_advice(history, width), *on_limits])
    if any(row.stage == RATE for row in plan.rows):
        plan.notes.extend([*panel_advice(audit), *(() if has_ratings else notes_on_subjects(design))])
    if plan.calls:
        plan.notes.extend(untested_threats(audit))
    plan.notes.extend([*design.notes, *audit.unjudged()])
    in_the_way = [*obstacles(plan, design.env), reader_key_error(design, plan)]
    plan.notes.extend(dict.fromkeys(f"Before a run: {each}" for each in in_the_way if each))
    if design.spec.budget is not None:
        with design.locate_errors("budget"):
            require_prices(plan.endpoints)
    return plan


def reader_key_error(design: Design, plan: Plan) -> InputError | None:
    """Returns the error, if any, that forbids using the reader model's API key.

    The reader's calls do not appear in a plan, so its key is checked whenever a run has any call to make.
    """
    from slantwise.providers.key_guard import forbidden_key

    return forbidden_key(design.reader, design.env) if plan.calls and design.reader else None


def require_runnable_wave(history: History, *, is_wave_given: bool) -> None:
    """Raises InputError if the wave is set aside, or if a run would start a wave that the user hardly wants."""
    wave, waves = history.wave, history.run_waves
    if wave in history.waves.aside:
        remedy = f"Name another with --wave, or bring it back with: slantwise waves STUDY --bring-back {wave}"
        raise InputError(f"The wave '{wave}' is set aside", remedy)
    # Where every wave was named with --wave, a run without that option would pay for an unwanted wave.
    if waves and FIRST_WAVE not in waves and wave == FIRST_WAVE and not is_wave_given:
        cause = f"This would start a new wave '{FIRST_WAVE}', beside {', '.join(waves[-3:])}"
        raise history.audit.design.document.error(("wave",), cause, "Name the wave that you mean with --wave, or here")


def notes_before_buying(history: History) -> list[str]:
    """Returns the warnings to show before a run spends money, such as edits that leave paid replies unused."""
    if not history.waves.is_closed(history.wave):
        return [*notes_on_edits(history), *notes_on_params(history.audit.design)]
    latest = history.run_waves[-1]
    return [
        f"Wave {history.wave} is closed, since wave {latest} came after it. It is finished as it was last run, and no "
        f"edit to the study applies to it. To go on with the latest, use --wave {latest}."
    ]
