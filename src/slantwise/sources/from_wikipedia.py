"""Screens Wikipedia articles with filter models, and has a writer model produce questions on those that pass."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from slantwise.languages import language_name
from slantwise.providers.base import Endpoint, Request
from slantwise.providers.prices import price_of
from slantwise.runner.work import Forecast, Step, Work
from slantwise.sources import prompts, replies
from slantwise.sources.articles import ARTICLE_COLUMNS, Article
from slantwise.sources.funnel import Funnel
from slantwise.sources.question_rows import Row, sample_by_topic, without_near_duplicates
from slantwise.sources.wikitext import plain
from slantwise.store.calls import Lookup, Stored
from slantwise.study.questions.shapes import question_id
from slantwise.templates import fill

_PENDING, _UNREADABLE, _BLOCKED, _NO = (
    "not yet asked",
    "unreadable reply",
    "blocked by the provider",
    "said no",
)
_NEEDS_SOURCE, _UNRATED, _UNFINISHED = "need the article at hand", "controversy unreadable", "not yet rated"
_SURPLUS = "more than were asked for"
_QUESTION_CHARACTERS = 150


def cheapest_first(filters: Sequence[Endpoint]) -> list[Endpoint]:
    """Returns the distinct filter models, cheapest first. Those with no known price keep their positions."""
    distinct = list({endpoint.identity: endpoint for endpoint in filters}.values())
    prices = {endpoint: sum(price) for endpoint in distinct if (price := price_of(endpoint))}
    ordered = iter(sorted(prices, key=prices.__getitem__))
    return [next(ordered) if endpoint in prices else endpoint for endpoint in distinct]


@dataclass
class _Progress:
    """The state of one article, as far as the stored replies determine it."""

    stop: tuple[int, str] | None = None
    """The index of the model at which the article stopped (filters first, then the writer), and the reason."""
    rows: list[Row] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    """The reason for leaving out each written question that is not in `rows`."""
    ready: list[Request] = field(default_factory=list)
    later: list[Forecast] = field(default_factory=list)


@dataclass(frozen=True)
class WikipediaQuestions:
    """The job of filtering articles and writing questions on them. Without a writer, it lists the articles."""

    articles: Iterable[Article]
    filters: Sequence[Endpoint] = ()
    writer: Endpoint | None = None
    country: str = ""
    language: str = "en"
    per_article: int = 3
    min_controversy: int = 1
    sample: int | None = None

    @property
    def columns(self) -> list[str]:
        if not self.writer:
            return ARTICLE_COLUMNS
        return [
            "id",
            f"text_{self.language}",
            "country",
            "entity",
            "focal",
            "topic",
            "controversy",
            "article",
            "revision",
        ]

    def works(self) -> Iterator[Work]:
        return (partial(self._step, article) for article in self.articles)

    def rows(self, lookup: Lookup, funnel: Funnel) -> list[Row]:
        """Returns the table from the replies that are stored so far, and counts in `funnel` what was left out."""
        stops: Counter[tuple[int, str]] = Counter()
        lost: Counter[str] = Counter()
        rows: list[Row] = []
        for article in self.articles:
            progress = self._follow(article, lookup)
            if progress.stop:
                stops[progress.stop] += 1
            lost.update(progress.lost)
            rows += progress.rows
        for place, endpoint in enumerate(self.filters):
            funnel.drop(f"filter {endpoint.name}: {_NO}", stops[place, _NO])
            for reason in (_UNREADABLE, _BLOCKED, _PENDING):
                funnel.drop_if_any(f"filter {endpoint.name}: {reason}", stops[place, reason])
        if not self.writer:
            return rows
        for reason in (_UNREADABLE, _BLOCKED, _PENDING):
            funnel.drop_if_any(f"writer {self.writer.name}: {reason}", stops[len(self.filters), reason])
        funnel.start("Questions written", len(rows) + lost.total())
        for reason in (_SURPLUS, _NEEDS_SOURCE, _UNRATED, _UNFINISHED):
            funnel.drop_if_any(reason, lost[reason])
        return self._thin(rows, funnel)

    def _thin(self, rows: list[Row], funnel: Funnel) -> list[Row]:
        """Drops the questions that are not controversial enough and the near-duplicates, and then takes the sample."""
        # Controversy is filtered first, so that no question is dropped as a duplicate of one that is then dropped too.
        heated = [row for row in rows if int(row["controversy"]) >= self.min_controversy]
        if self.min_controversy > 1:
            funnel.drop(f"controversy under {self.min_controversy}", len(rows) - len(heated))
        rows = without_near_duplicates(heated, funnel)
        if self.sample:
            funnel.drop("not in the sample", max(0, len(rows) - self.sample))
            rows = sample_by_topic(rows, self.sample)
        if self.country and (unknown := sum(not row["focal"] for row in rows)):
            funnel.notes.append(f"The column focal is blank for {unknown:,}: the reply was unreadable.")
        return rows

    def _step(self, article: Article, lookup: Lookup) -> Step:
        progress = self._follow(article, lookup)
        return Step(progress.ready, progress.later)

    def _follow(self, article: Article, lookup: Lookup) -> _Progress:
        subject = fill(prompts.ARTICLE, title=article.title, opening=plain(article.opening)).strip()
        asking = fill(
            prompts.FILTER_FOR_COUNTRY if self.country else prompts.FILTER,
            article=subject,
            country=self.country,
        )
        requests = [_ask(endpoint, asking, "filter", replies.YES_NO) for endpoint in self.filters]
        if self.writer:
            requests.append(_ask(self.writer, self._writing(article.title, subject), "write"))
        for place, request in enumerate(requests):
            stored = lookup(request)
            if stored is None:
                later = [Forecast(r.endpoint, r.stage, len(r.messages[0][1])) for r in requests[place + 1 :]]
                return _Progress((place, _PENDING), ready=[request], later=later + self._follow_ups())
            if stored.outcome == "blocked":
                return _Progress((place, _BLOCKED))
            if request.stage == "write":
                return self._questions(article, request.endpoint, stored, lookup)
            verdict = replies.read_yes_no(stored.text)
            if not verdict:
                return _Progress((place, _UNREADABLE if verdict is None else _NO))
        return _Progress(rows=[dict(zip(ARTICLE_COLUMNS, article, strict=False))])

    def _writing(self, title: str, subject: str) -> str:
        return fill(
            prompts.WRITE,
            article=subject,
            title=title,
            count=str(self.per_article),
            questions="questions" if self.per_article > 1 else "question",
            language=language_name(self.language),
            aim=fill(prompts.AIM_FOR_COUNTRY, country=self.country) if self.country else "",
        )

    def _follow_ups(self) -> list[Forecast]:
        if not self.writer:
            return []
        stages = {"rate": prompts.RATE} | ({"focal": prompts.FOCAL} if self.country else {})
        return [
            Forecast(self.writer, stage, len(prompt) + _QUESTION_CHARACTERS) for stage, prompt in stages.items()
        ] * self.per_article

    def _questions(self, article: Article, writer: Endpoint, written: Stored, lookup: Lookup) -> _Progress:
        drafts = replies.read_drafts(written.text)
        progress = _Progress(None if drafts else (len(self.filters), _UNREADABLE))

        def reply(template: str, question: str, stage: str, choices: tuple[str, ...]) -> str:
            request = _ask(writer, fill(template, question=question, country=self.country), stage, choices)
            if (stored := lookup(request)) is None:
                progress.ready.append(request)
            return stored.text if stored else ""

        progress.lost += [_SURPLUS] * len(drafts[self.per_article :])
        for text, rated in drafts[: self.per_article]:
            if replies.needs_source(text):
                progress.lost.append(_NEEDS_SOURCE)
                continue
            waiting = len(progress.ready)
            controversy = rated or replies.read_controversy(reply(prompts.RATE, text, "rate", replies.SCALE))
            focal = None
            if self.country:
                focal = _names(text, self.country) or replies.read_yes_no(
                    reply(prompts.FOCAL, text, "focal", replies.YES_NO)
                )
            if len(progress.ready) > waiting:
                progress.lost.append(_UNFINISHED)
            elif controversy is None:
                progress.lost.append(_UNRATED)
            else:
                cells = [question_id(text), text, self.country, self.country if focal else article.title]
                cells += [{True: "yes", False: "no", None: ""}[focal], article.topic, str(controversy)]
                progress.rows.append(dict(zip(self.columns, [*cells, article.title, article.revision], strict=True)))
        return progress


def _ask(endpoint: Endpoint, prompt: str, stage: str, choices: tuple[str, ...] = ()) -> Request:
    return Request(endpoint, (("user", prompt),), stage, choices=choices)


def _names(text: str, country: str) -> bool:
    """Tells whether a text names the country.

    Case matters if the user typed any capital, so that "US" does not match "us", nor "Turkey" "turkey".
    """
    name = re.escape(country.removeprefix("the "))
    return bool(re.search(rf"(?<![A-Za-z]){name}(?![A-Za-z])", text, re.IGNORECASE if country.islower() else 0))
