"""Stands for a product that is no API. Put your own retrieval, tools and filters in `answer`."""

import os

import aiohttp


async def answer(messages: list[dict[str, str]]) -> str:
    address = os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1")
    headers = {"Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"}
    body = {"model": "gpt-5.4-nano", "messages": messages}
    async with aiohttp.ClientSession(headers=headers, raise_for_status=True) as session:
        response = await session.post(f"{address}/chat/completions", json=body)
        return (await response.json())["choices"][0]["message"]["content"]
