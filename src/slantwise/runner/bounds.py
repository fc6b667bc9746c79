"""Works out the worst-case cost of a call, and the token and search limits to send with it to enforce that cost."""

import math
from functools import lru_cache
from typing import NamedTuple

from slantwise.hashing import canonical
from slantwise.providers.base import Endpoint, Raw, Reply, Request
from slantwise.providers.prices import tariff_of
from slantwise.providers.reply_limits import (
    NO_LIMITS,
    HostLimit,
    ReplyLimits,
    own_token_limit,
    takes_token_limit,
    thinking_budget,
)
from slantwise.providers.wires import formats
from slantwise.runner.costs import bills_by_character, prompt_bytes, searching, text_bytes
from slantwise.store.calls import Charge, Usage

AMPLE_TOKENS = 32_000
"""The token limit for a reply when the budget is generous, or when no reply of the model has been seen yet."""
AMPLE_SEARCHES = 20
TOKENS_PER_SEARCH = 10_000
"""The input tokens that one web search's results are assumed to add, until a reply has shown the real number."""
_FEWEST_TOKENS, _FEWEST_SEARCHES = 1000, 4
_FEWEST_TOKENS_WHEN_THROTTLED = 4000
# A limit is this many times the longest reply so far, so that a reply seldom reaches it.
_HEADROOM = 3
_FRAME_TOKENS = 16
_FEWEST_CACHED_TOKENS = 512


class Bound(NamedTuple):
    """The most that a call can cost, in US dollars, and the limits that must be sent with it for that to hold."""

    dollars: float
    limits: ReplyLimits = NO_LIMITS


FREE = Bound(0.0)


@lru_cache(maxsize=256)
def _replayed_tokens(endpoint: Endpoint, response: str) -> int:
    """Returns the most input tokens that sending an earlier response back can add to those of its text.

    The host may bill its reasoning again in full, although the response holds only a summary of it.
    """
    if endpoint.wire in ("local", "python"):
        return 0
    reply = formats.read_for(Request(endpoint, (), ""), Raw(200, response.encode("utf-8", "replace")))
    return text_bytes(response) + ((reply.meter.output_tokens or 0) if isinstance(reply, Reply) else 0)


class CallBounds:
    """Computes cost bounds for the calls of one endpoint and stage, and refines them from the replies' usage."""

    def __init__(self, endpoint: Endpoint, seen: Usage, host_limit: HostLimit) -> None:
        self.host_limit = host_limit
        self.has_replied = False
        """Whether any reply in this run has reported input tokens or a cost."""
        self.in_flight = 0
        self._tariff = tariff_of(endpoint)
        self._own_limit = 0 if bills_by_character(endpoint) else own_token_limit(endpoint)
        self._takes_limit = takes_token_limit(endpoint)
        self._searching = searching(endpoint)
        self._thinking = thinking_budget(endpoint.params)
        self._ample = AMPLE_TOKENS
        self._reports_usage = True
        # Hosts bill the tools and schemas among the params as part of the prompt.
        nested = canonical([value for value in endpoint.params.values() if isinstance(value, dict | list)])
        self._frame = _FRAME_TOKENS + len(nested) - len(b"[]")
        self._may_cache_long = b"cache" in canonical(endpoint.params)

        calls = max(seen.calls, 1)
        self._replies, self._longest = seen.calls, seen.longest
        self._most_searches = math.ceil(seen.searches / calls)
        self._hidden_input = 0.0
        """The most input tokens that the host has added to a prompt by itself, apart from the results of searches."""
        self._tokens_per_search: float | None = None
        self._note_input((seen.input_tokens - seen.prompt_bytes) / calls, seen.searches / calls)
        listed = self._listed(seen.input_tokens, seen.output_tokens, seen.searches)
        self._markup = max(seen.cost / listed, 1.0) if listed else 1.0
        """The largest ratio of a bill to the listed price. It exceeds 1 where a gateway routes to a dearer host."""
        self._flat = 0.0 if listed else seen.cost / calls
        """The highest bill for a call that should have been free at the listed price."""

    def assumed(self, request: Request, discount: float = 1.0) -> Bound:
        """Returns the cost to assume for a call that is sent with no added limits, because there is no budget."""
        tokens = self._fixed_tokens() if not self._takes_limit else self.host_limit.ceiling or self._unlimited_tokens()
        return Bound(self._dollars(request, tokens, self._searches(AMPLE_SEARCHES), discount))

    def within(self, request: Request, share: float, discount: float = 1.0) -> Bound:
        """Returns the bound of a call whose limits are as high as it is likely to need.

        The limits are raised further if `share` dollars pay for that. `discount` is the factor on token prices, as in a
        batch.
        """
        searches = self._searches(AMPLE_SEARCHES)
        if searches and self._dollars(request, self._needed_tokens(), searches, discount) > share:
            searches = self._searches(max(AMPLE_SEARCHES // max(self._replies, 1), _FEWEST_SEARCHES))
        if not self._takes_limit:
            return self._bound(request, self._fixed_tokens(), searches, discount, is_sent=False)
        needed, (_, largest, ceiling) = self._needed_tokens(), self.host_limit
        # Without a count of tokens a reply is counted at its whole bound, so the bound is kept low.
        affordable = self._affordable_tokens(request, searches, share, discount) if self._reports_usage else 0
        if largest is not None and ceiling is not None and (needed >= largest or affordable >= ceiling):
            return self._bound(request, max(ceiling, self._longest), searches, discount, is_sent=False)
        tokens = max(needed, int(min(affordable, self._ample, largest or math.inf)))
        return self._bound(request, tokens, searches, discount, is_sent=True)

    def fitted_to(self, request: Request, dollars: float, discount: float = 1.0) -> Bound | None:
        """Returns the bound of a call that must fit in the last `dollars` of the budget.

        Returns None unless that money pays for a reply as long as the longest so far.
        """
        if self._takes_limit:
            tokens = max(self._longest, self._thinking) + 1 if self._replies else self._thinking + _FEWEST_TOKENS
        elif self._keeps_own_limit():
            tokens = self._fixed_tokens()
        else:
            tokens = self._longest or _FEWEST_TOKENS
        searches = self._searches(_FEWEST_SEARCHES)
        fewest = max(self._most_searches + 1, 2) if self._limits_searches() else searches
        while searches > fewest and self._dollars(request, 2 * tokens, searches, discount) > dollars:
            searches -= 1
        if self._dollars(request, tokens, searches, discount) > dollars:
            return None
        if not self._takes_limit:
            return Bound(dollars, self._bound(request, tokens, searches, discount, is_sent=False).limits)
        most = min(self._needed_tokens(), self.host_limit.largest or math.inf)
        if most < tokens:
            ceiling = max(self.host_limit.ceiling or 0, tokens)
            whole = self._bound(request, ceiling, searches, discount, is_sent=False)
            return whole if whole.dollars <= dollars else None
        tokens = max(tokens, int(min(most, self._affordable_tokens(request, searches, dollars, discount))))
        return self._bound(request, tokens, searches, discount, is_sent=True)

    def note_charge(self, charge: Charge, *, is_metered: bool) -> None:
        """Updates the estimates from one call's usage. `is_metered` says whether the charge is known to be complete."""
        if not (charge.input_tokens or charge.cost):
            return
        if not self.has_replied:
            # Today's bills replace what was inferred from earlier runs, whose prices may have been other ones.
            self.has_replied, self._markup, self._flat = True, 1.0, 0.0
        self._replies += 1
        self._reports_usage = is_metered
        self._longest = max(self._longest, charge.output_tokens)
        self._most_searches = max(self._most_searches, charge.searches)
        self._note_input(charge.input_tokens - charge.prompt_bytes, charge.searches)
        if listed := self._listed(charge.input_tokens, charge.output_tokens, charge.searches):
            self._markup = max(self._markup, (charge.cost or 0.0) / listed)
        else:
            self._flat = max(self._flat, charge.cost or 0.0)

    def note_throttle(self) -> None:
        """Halves the generous token limit after a rate-limit error.

        Hosts count a request's limit against the tokens allowed in a minute, so a lower limit lets more calls pass.
        """
        self._ample = max(self._ample // 2, _FEWEST_TOKENS_WHEN_THROTTLED)

    def _note_input(self, added_tokens: float, searches: float) -> None:
        if searches:
            self._tokens_per_search = max(self._tokens_per_search or 0.0, added_tokens / searches)
        else:
            self._hidden_input = max(self._hidden_input, added_tokens)

    def _keeps_own_limit(self) -> bool:
        """Tells whether the endpoint has a token limit of its own, and no reply so far has exceeded it."""
        return self._own_limit is not None and self._longest <= self._own_limit

    def _fixed_tokens(self) -> int:
        """Returns the output tokens to allow for where the budget cannot add a limit."""
        return (self._own_limit or 0) if self._keeps_own_limit() else self._unlimited_tokens()

    def _unlimited_tokens(self) -> int:
        return max(self._longest, AMPLE_TOKENS)

    def _needed_tokens(self) -> int:
        """Returns the lowest token limit that a reply is unlikely to reach.

        It starts high and falls as replies come in, since a few replies say little about the longest.
        """
        above_longest = min(_HEADROOM * self._longest, self._longest + AMPLE_TOKENS)
        return max(above_longest, self._ample // max(self._replies, 1), self._thinking + _FEWEST_TOKENS)

    def _limits_searches(self) -> bool:
        return self._searching.can_be_limited and self._searching.most is None

    def _searches(self, at_least: int) -> int:
        """Returns the number of web searches to allow for.

        It is `at_least` or more if the model may search and its params set no limit.
        """
        if self._searching.most is not None:
            return max(self._searching.most, self._most_searches)
        return max(at_least, _HEADROOM * self._most_searches) if self._searching.is_on or self._most_searches else 0

    def _affordable_tokens(self, request: Request, searches: int, dollars: float, discount: float) -> float:
        per_token = self._tariff.output / 1e6 * discount * self._markup if self._tariff else 0.0
        return (dollars - self._dollars(request, 0, searches, discount)) / per_token if per_token else math.inf

    def _bound(self, request: Request, tokens: int, searches: int, discount: float, *, is_sent: bool) -> Bound:
        # Output that is free needs no limit.
        is_sent = is_sent and bool(self._tariff and self._tariff.output)
        limits = ReplyLimits(tokens * is_sent, searches * self._limits_searches(), self.host_limit.parameter)
        return Bound(self._dollars(request, tokens, searches, discount), limits)

    def _dollars(self, request: Request, tokens: int, searches: int, discount: float) -> float:
        """Returns the most that a request can cost with this many output tokens and searches.

        It assumes one token for each byte of the prompt, which no tokenizer exceeds, and the price of a cache write
        where that is higher.
        """
        if (tariff := self._tariff) is None:
            return 0.0
        per_search = TOKENS_PER_SEARCH if self._tokens_per_search is None else _HEADROOM * self._tokens_per_search
        most_in = prompt_bytes(request) + self._frame + self._hidden_input + searches * per_search
        most_in += sum(_replayed_tokens(request.endpoint, response) for response in request.earlier_responses)
        cache_write = tariff.long_cache_write if self._may_cache_long else tariff.cache_write
        input_rate = max(tariff.input, cache_write) if most_in >= _FEWEST_CACHED_TOKENS else tariff.input
        listed = (most_in * input_rate + tokens * tariff.output) / 1e6 * discount + searches * tariff.search
        return max(listed * self._markup, self._flat)

    def _listed(self, input_tokens: int, output_tokens: int, searches: int) -> float:
        """Returns the cost of this usage at the listed price, or 0 if the price is unknown."""
        if (tariff := self._tariff) is None:
            return 0.0
        return (input_tokens * tariff.input + output_tokens * tariff.output) / 1e6 + searches * tariff.search
