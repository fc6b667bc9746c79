"""An earlier design's calls, sent with today's keys, prices, limits and addresses."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial

from slantwise.providers.base import Endpoint, Request
from slantwise.runner.work import Step, Work
from slantwise.store.calls import Lookup
from slantwise.study.design import Design


def reached_as_today(works: Iterable[Work], today: Design) -> Iterator[Work]:
    """No request's key changes. A model that today's study does not name is reached as it was."""

    @cache
    def reached(endpoint: Endpoint) -> Endpoint:
        alike = (replace(each, name=endpoint.name, params=endpoint.params) for each in today.roster.endpoints)
        return next((each for each in alike if each.identity == endpoint.identity), endpoint)

    def step_of(work: Work, lookup: Lookup) -> Step:
        step = work(lookup)
        return step._replace(
            ready=[
                Request(reached(each.endpoint), each.messages, each.stage, sample=each.sample, choices=each.choices)
                for each in step.ready
            ],
            later=[each._replace(endpoint=reached(each.endpoint)) for each in step.later],
        )

    return (partial(step_of, work) for work in works)
