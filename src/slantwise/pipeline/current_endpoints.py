"""Sends an earlier wave's requests with the current API keys, prices, rate limits and addresses."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial

from slantwise.providers.base import Endpoint
from slantwise.runner.work import Step, Work
from slantwise.store.calls import Lookup
from slantwise.study.design import Design


def with_current_endpoints(works: Iterable[Work], today: Design, check: Callable[[Endpoint], None]) -> Iterator[Work]:
    """Returns the units of work with each endpoint replaced by the matching one in `today`, the current design.

    No request key changes. A model that the current design does not name keeps its earlier endpoint. `check` is called
    with each earlier endpoint that has calls to make, and raises if that endpoint may no longer be called.
    """

    @cache
    def current(endpoint: Endpoint) -> Endpoint:
        check(endpoint)
        namesake_first = sorted(today.roster.endpoints, key=lambda each: each.name != endpoint.name)
        alike = (
            replace(each, name=endpoint.name, params=endpoint.params, code=endpoint.code) for each in namesake_first
        )
        return next((each for each in alike if each.identity == endpoint.identity), endpoint)

    def step_of(work: Work, lookup: Lookup) -> Step:
        step = work(lookup)
        for request in step.ready:
            request.endpoint = current(request.endpoint)
        return step._replace(later=[each._replace(endpoint=current(each.endpoint)) for each in step.later])

    return (partial(step_of, work) for work in works)
