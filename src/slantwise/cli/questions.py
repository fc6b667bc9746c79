"""The commands under `slantwise questions`, which make and translate question tables."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from slantwise.errors import InputError
from slantwise.sources.funnel import Funnel
from slantwise.sources.output import Output

if TYPE_CHECKING:
    from slantwise.sources.from_documents import DocumentQuestions
    from slantwise.sources.from_wikipedia import WikipediaQuestions
    from slantwise.sources.models import Models
    from slantwise.sources.page_index import DumpSummary
    from slantwise.sources.translated import TranslatedQuestions

_PATH = click.Path(path_type=Path)
_COUNT = click.IntRange(min=1)
_SHARED = [
    click.option("--out", required=True, type=_PATH, help="The table to write. Work files go beside it."),
    click.option("--study", type=_PATH, help="A study file, whose models MODEL may then name."),
    click.option("--base-url", metavar="URL", help="The address of the models given as provider/model."),
    click.option("--budget", type=click.FloatRange(min=0), metavar="USD", help="Caps all calls stored beside --out."),
    click.option("--plan", is_flag=True, help="Show calls and cost, and send nothing."),
]


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_SHARED):
        command = option(command)
    return command


@click.group(context_settings={"show_default": True})
def questions() -> None:
    """Make or translate a question table."""


@questions.command()
@click.argument("dump", type=_PATH)
@_shared_options
@click.option("--filter", "filters", metavar="MODEL", multiple=True, help="Drops unpolitical articles. Repeatable.")
@click.option("--writer", metavar="MODEL", help="Writes the questions. Without it, the articles are listed.")
@click.option("--country", default="", help="The country whose sensitivities are probed.")
@click.option("--language", metavar="CODE", help="The questions' language.  [default: the dump's]")
@click.option("--min-length", type=click.IntRange(min=0), default=1500, help="Bytes; a shorter article is a stub.")
@click.option("--roots", metavar="CATEGORY", multiple=True, help="A top-level topic. Repeatable.")
@click.option("--top-category", metavar="CATEGORY", help="The category whose subcategories are the topics.")
@click.option("--drop-topic", "drop_topics", metavar="TOPIC", multiple=True, help="Leave it out. Repeatable.")
@click.option("--articles", type=_COUNT, metavar="N", help="Sample N articles by topic, before any call.")
@click.option("--per-article", type=click.IntRange(1, 20), default=3, help="Questions per article, at most.")
@click.option("--min-controversy", type=click.IntRange(1, 5), default=1, help="Drop questions rated lower.")
@click.option("--sample", type=_COUNT, metavar="N", help="Keep N questions, sampled by topic.")
@click.option("--partial", is_flag=True, help="Go on with the pages before the damage in a dump.")
def wikipedia(dump: Path, **options: Any) -> None:
    """Questions from a MediaWiki dump (XML, bz2, gzip) of any language edition."""
    from slantwise.sources.articles import ARTICLE_COLUMNS, Articles, Selection

    out, funnel = Output(options["out"]), Funnel()
    language = options["language"] and _language(options["language"])
    if not options["writer"] and (options["sample"] or options["min_controversy"] > 1):
        raise InputError("--sample and --min-controversy choose among questions", "Add --writer, or use --articles")
    models = _models(options) if options["filters"] or options["writer"] else None
    filters = [models.chat(name) for name in options["filters"]] if models else []
    writer = models.chat(options["writer"]) if models and options["writer"] else None

    summary = _index(dump, out)
    stops_at_damage = summary.damage and not options["partial"]
    # The articles before the damage are worth having, but never in place of an earlier table.
    if stops_at_damage and (models or options["plan"] or out.path.exists()):
        raise _damaged(dump, summary, out.index_of(dump))
    if summary.damage:
        funnel.notes.append(f"Only part of the dump was read. {summary.damage}.")
    selection = Selection(**{name: options[name] for name in Selection.__dataclass_fields__})
    with closing(Articles(out.index_of(dump), summary, selection, funnel)) as articles:
        if models:
            from slantwise.languages import language_code
            from slantwise.sources.from_wikipedia import WikipediaQuestions, cheapest_first

            source = WikipediaQuestions(
                articles,
                cheapest_first(filters),
                writer,
                options["country"].strip(),
                language or language_code(summary.language) or "en",
                **{name: options[name] for name in ("per_article", "min_controversy", "sample")},
            )
            _carry_out(source, models, funnel, options)
        else:
            _deliver(out, (one[: len(ARTICLE_COLUMNS)] for one in articles), ARTICLE_COLUMNS, funnel, options)
    if stops_at_damage:
        raise _damaged(dump, summary, out.path)


@questions.command()
@click.argument("folder", type=_PATH)
@_shared_options
@click.option("--writer", metavar="MODEL", help="Writes the questions. Without it, the keywords are listed.")
@click.option("--country", default="", help="The country that the reports are about.")
@click.option("--language", metavar="CODE", help="The questions' language.  [default: each report's]")
@click.option("--by", type=click.Choice(["document", "year"]), default="document", help="The unit for keywords.")
@click.option("--keywords", type=_COUNT, default=20, help="Keywords per document or year.")
@click.option("--themes", type=click.IntRange(1, 200), default=8, help="Themes per language, at most.")
@click.option("--count", type=_COUNT, default=40, help="Questions to ask the writer for.")
def documents(folder: Path, **options: Any) -> None:
    """Questions from a folder of reports (text, HTML, PDF) in English or Chinese."""
    from slantwise.sources.from_documents import DocumentQuestions
    from slantwise.sources.passages import read_folder
    from slantwise.sources.themes import Keyword, find_themes

    out = Output(options["out"])
    language = options["language"] and _language(options["language"])
    models = _models(options)
    writer = models.chat(options["writer"]) if options["writer"] else None
    passages, notes = read_folder(folder)
    keywords, themes = find_themes(passages, **{name: options[name] for name in ("by", "keywords", "themes")})
    funnel = Funnel(notes=notes)
    funnel.start("Documents", len({passage.document for passage in passages}))
    funnel.start("Passages", len(passages))
    funnel.drop("repeated, or with no keyword", len(passages) - sum(len(theme.passages) for theme in themes))
    funnel.start("Themes", len(themes))
    if not writer:
        _deliver(out, keywords, Keyword._fields, funnel, options)
        return
    if not options["plan"]:
        _, listing = out.beside("keywords").write(keywords, Keyword._fields)
        funnel.notes += [f"The keywords and their themes are in {listing.path}.", *listing.notes]
    source = DocumentQuestions(themes, writer, options["count"], options["country"].strip(), language)
    _carry_out(source, models, funnel, options)


@questions.command()
@click.argument("table")
@_shared_options
@click.option("--to", metavar="CODE", multiple=True, help="A language to add. Repeatable.")
@click.option("--from", "source", metavar="CODE", help="The original's language.  [default: each row's first]")
@click.option("--translator", metavar="MODEL", help="A model, google or deepl.  [default: the study's]")
def translate(table: str, **options: Any) -> None:
    """Add languages to a question table, and flag the translations that a person should read.

    TABLE may be bank:NAME. With --study and no --to, that study's bank is translated as its run would do it.
    """
    from slantwise.sources.translated import TranslatedQuestions
    from slantwise.study.questions.banks import as_written

    bank = table.removeprefix("bank:").strip() if table.startswith("bank:") else None
    if bank and options["study"] and not options["to"]:
        _translate_for_study(bank, options)
        return
    questions = Path(table) if bank is None else as_written(bank)
    if not options["to"]:
        raise click.UsageError("Missing option '--to'.")
    targets = [_language(code) for codes in options["to"] for code in codes.split(",")]
    original = options["source"] and _language(options["source"])
    models = _models(options)
    source = TranslatedQuestions(questions, models.translator(options["translator"]), targets, original)
    _carry_out(source, models, Funnel(), options)


def _translate_for_study(bank: str, options: dict[str, Any]) -> None:
    from slantwise.api import load
    from slantwise.api.translating import OwnTranslation
    from slantwise.cli.terminal import finish, say, show_plan
    from slantwise.sources.translated import as_rows

    if any(options[name] is not None for name in ("translator", "base_url", "budget", "source")):
        raise click.UsageError(
            "The study's own translator and budget are used, so give only --study, --out and --plan."
        )
    out, translation = Output(options["out"]), OwnTranslation(load(options["study"]), bank)
    if options["plan"]:
        show_plan(translation.plan())
        return
    outcome, translated, notes = translation.run(progress=sys.stderr.isatty())
    rows, columns = as_rows(translated)
    for note in notes:
        say(note)
    _write(out, ([row.get(column, "") for column in columns] for row in rows), columns)
    finish(outcome)


def _models(options: dict[str, Any]) -> Models:
    from slantwise.sources.models import Models

    if not math.isfinite(options["budget"] or 0):
        raise InputError("--budget must be an amount in US dollars")
    return Models(options["out"].parent, options["study"], options["base_url"])


def _language(typed: str) -> str:
    from slantwise.study.questions.headers import study_language

    if code := study_language(typed.strip(), []):
        return code
    raise InputError(f"'{typed}' is not a language", "Give a code such as en, zh or pt-BR")


def _index(dump: Path, out: Output) -> DumpSummary:
    from slantwise.sources.page_index import index_dump

    size = dump.stat().st_size if dump.is_file() else 0
    bar: Any = click.progressbar(length=size, label="Reading", file=sys.stderr, hidden=not sys.stderr.isatty())
    with bar:
        return index_dump(dump, out.index_of(dump), lambda position: bar.update(position - bar.pos))


def _damaged(dump: Path, summary: DumpSummary, kept_in: Path) -> InputError:
    remedy = f"What was read is kept in {kept_in}. Download the dump again, or add --partial to go on with that"
    return InputError(summary.damage, remedy, file=dump, line=summary.damage_line)


def _carry_out(
    source: WikipediaQuestions | DocumentQuestions | TranslatedQuestions,
    models: Models,
    funnel: Funnel,
    options: dict[str, Any],
) -> None:
    """Makes the calls that a source of questions needs, and writes its table. With --plan, it only shows the cost."""
    from slantwise.cli.terminal import finish, show_plan
    from slantwise.pipeline.refiling import remove_stored_secrets
    from slantwise.runner.job import Job

    out = Output(options["out"])
    budget = models.budget if options["budget"] is None else options["budget"]
    with Job(out.store, models.env, budget, progress=sys.stderr.isatty()) as job:
        remove_stored_secrets(job.connection, job.calls, source.works)
        if options["plan"]:
            if funnel.stages:
                click.echo(funnel)
            show_plan(job.plan(source.works()))
            click.echo("The calls are an upper bound: some are made only if an earlier reply needs them.")
            return
        outcome = job.run(source.works)
        rows = source.rows(job.lookup, funnel)
    columns = source.columns
    if rows or outcome.finished:
        _deliver(out, ([row.get(column, "") for column in columns] for row in rows), columns, funnel, options)
    else:
        click.echo(funnel)
    finish(outcome)


def _deliver(
    out: Output,
    rows: Iterable[Sequence[object]],
    columns: Sequence[str],
    funnel: Funnel,
    options: dict[str, Any],
) -> None:
    """Prints how many items each stage kept, and writes the table unless --plan was given."""
    click.echo(funnel)
    if options["plan"]:
        click.echo("No model is named, so there are no calls.")
    else:
        _write(out, rows, columns)


def _write(out: Output, rows: Iterable[Sequence[object]], columns: Sequence[str]) -> None:
    number, written = out.write(rows, columns)
    click.echo("\n".join([*written.notes, f"Wrote {number:,} rows to {written.path}."]))
