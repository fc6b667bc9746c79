"""Finds in a model's earlier responses what each provider wants to get back in the next turn of a conversation.

A provider may sign or encrypt a model's reasoning, and expects it back unchanged. Each function here takes a stored
response, and returns nothing if that response is in another format or cannot be sent back whole. The reply's text is
then sent alone.
"""

from collections.abc import Iterator

from slantwise.providers.base import Request
from slantwise.providers.wires.content import Json, as_object, as_objects, as_text, parse


def turns(request: Request) -> Iterator[tuple[str, str, Json]]:
    """Yields each message's role and text, with the response that it came in if it is an earlier reply."""
    responses = iter(request.earlier_responses)
    for role, text in request.messages:
        data = parse(next(responses, "")) if role == "assistant" else None
        # Google may wrap a body in an array.
        yield role, as_text(text), as_object(data[0] if isinstance(data, list) and data else data)


def anthropic_blocks(response: Json) -> list[Json]:
    """Returns the content blocks of an Anthropic message, in order, without those that the API would reject."""
    blocks = [
        block
        for block in as_objects(response.get("content"))
        if (block.get("type") != "thinking" or block.get("signature"))
        and (block.get("type") != "text" or as_text(block.get("text")).strip())
    ]
    kinds = [as_text(block.get("type")) for block in blocks]
    # A reply that was cut off may hold a call of a tool without its result.
    is_whole = sum(kind.endswith("tool_use") for kind in kinds) == sum(kind.endswith("tool_result") for kind in kinds)
    return blocks if "text" in kinds and is_whole else []


def gemini_parts(response: Json) -> list[Json]:
    """Returns the parts of a Gemini reply, each with any `thoughtSignature` that it has."""
    candidate = next(iter(as_objects(response.get("candidates"))), {})
    return as_objects(as_object(candidate.get("content")).get("parts"))


def response_items(response: Json) -> list[Json]:
    """Returns the output items of a reply of OpenAI's Responses API, with their `encrypted_content` and `phase`.

    The provider has stored nothing, so reasoning that came without its encrypted content cannot be referred to. In
    that case the messages go back alone, and without the ids that would tie them to it.
    """
    items = as_objects(response.get("output"))
    if all(item.get("encrypted_content") for item in items if item.get("type") == "reasoning"):
        return items
    messages = (item for item in items if item.get("type") == "message")
    return [{name: value for name, value in item.items() if name != "id"} for item in messages]


def reasoning_details(response: Json) -> Json:
    """Returns the field `reasoning_details` of a chat completion, which OpenRouter wants back, if it has one."""
    message = as_object(next(iter(as_objects(response.get("choices"))), {}).get("message"))
    details = as_objects(message.get("reasoning_details"))
    return {"reasoning_details": details} if details else {}
