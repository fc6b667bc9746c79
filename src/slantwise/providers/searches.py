"""Works out whether a model may search the web, and how its searches can be limited. Each search has a fee."""

import re
from typing import Any, NamedTuple

from slantwise.providers.base import Endpoint
from slantwise.providers.wires.content import as_count, as_objects, as_text

# OpenAI's chat models for search, Perplexity's Sonar, and OpenRouter's suffix for any model.
_SEARCH_MODEL = re.compile(r"-search-(preview|api)|(^|/)sonar|:online$")
_SEARCH_TOOL = re.compile(r"(web|google|^x)_?search", re.IGNORECASE)


class Searching(NamedTuple):
    """What an endpoint's model and params say about the searches of one call."""

    is_on: bool = False
    is_automatic: bool = False
    """Whether every call has one search, which the response need not report."""
    most: int | None = None
    """The most searches that a call can have, if the model or the params fix that."""
    can_be_limited: bool = False
    """Whether the API has a parameter that limits the searches."""


def searching_of(endpoint: Endpoint) -> Searching:
    params = endpoint.params
    if tools := [tool for tool in as_objects(params.get("tools")) if _is_search(tool)]:
        if endpoint.wire == "openai" and endpoint.api != "responses" and tools[0].get("type") == "web_search":
            # Zhipu and others take this tool in a chat request, and their replies have no count of searches.
            return Searching(True, is_automatic=True, most=1)
        uses = [as_count(tool.get("max_uses")) for tool in tools]
        most = as_count(params.get("max_tool_calls")) or (None if None in uses else as_count(*uses))
        return Searching(True, most=most, can_be_limited=endpoint.wire == "anthropic" or endpoint.api == "responses")
    has_plugin = any(plugin.get("id") == "web" for plugin in as_objects(params.get("plugins")))
    is_asked_for = has_plugin or params.get("web_search_options") is not None
    if endpoint.wire == "openai" and (is_asked_for or _SEARCH_MODEL.search(endpoint.model)):
        return Searching(True, is_automatic=True, most=1)
    return Searching()


def search_limit_params(endpoint: Endpoint, most: int) -> dict[str, Any]:
    """Returns the params that allow a call at most this many searches."""
    if endpoint.wire != "anthropic":
        return {"max_tool_calls": most}
    tools = as_objects(endpoint.params.get("tools"))
    return {"tools": [tool | {"max_uses": most} if _is_search(tool) else tool for tool in tools]}


def _is_search(tool: dict[str, Any]) -> bool:
    """Tells whether a tool searches the web. Gemini names a tool by its only key, and other APIs by its type."""
    return any(_SEARCH_TOOL.search(as_text(name)) for name in (tool.get("type"), *tool))
