"""Web search: Tavily with a key, and otherwise DuckDuckGo's page for browsers without scripts."""

import asyncio
from dataclasses import replace
from typing import Annotated, Any
from urllib.parse import parse_qs, urlsplit

from pydantic import BaseModel, Field

from toolglass.refusal import Refusal
from toolglass.settings import Settings
from toolglass.text import counted, shorten
from toolglass.tools.caller import caller
from toolglass.tools.function import tool
from toolglass.tools.search_results import SearchHit, SearchResults
from toolglass.tools.tool import Tool
from toolglass.tools.web import Service

TAVILY = Service("tavily", "Tavily", "https://api.tavily.com")
DUCKDUCKGO = Service("duckduckgo", "DuckDuckGo", "https://html.duckduckgo.com")
RESULTS = 5
OUT_OF_CREDIT = (432, 433)


class SearchResult(BaseModel):
    title: str
    url: str
    content: str = ""


class Results(BaseModel):
    results: list[SearchResult]


@tool
async def search_web(
    query: Annotated[str, Field(description="A few words to search for", min_length=1, max_length=400)],
) -> tuple[str, SearchResults]:
    """Search the web, for news and anything recent. It gives titles, addresses and short extracts."""
    key = caller().services.settings.tavily_key
    found = await (_ask_tavily(query, key.get_secret_value()) if key else _ask_duckduckgo(query))
    hits = [SearchHit(shorten(each.title, 120), each.url[:500], shorten(each.content, 300)) for each in found[:RESULTS]]
    text = "\n\n".join(f"{hit.title}\n{hit.address}\n{hit.extract}" for hit in hits)
    return text or "The search found nothing.", SearchResults(hits)


async def _ask_tavily(query: str, key: str) -> list[SearchResult]:
    body, headers = {"query": query, "max_results": RESULTS}, {"Authorization": f"Bearer {key}"}
    answer = await caller().web.request(TAVILY, "/search", "POST", json=body, headers=headers)
    if answer.status in OUT_OF_CREDIT:
        raise Refusal("The Tavily key has no credit left.")
    return answer.read(Results).results


async def _ask_duckduckgo(query: str) -> list[SearchResult]:
    answer = (await caller().web.request(DUCKDUCKGO, "/html/", params={"q": query})).checked()
    # It answers 202, with a puzzle, when it suspects a program.
    if answer.status != 200:
        raise Refusal("DuckDuckGo turned the search down, as it often does to programs. A Tavily key avoids that.")
    return await asyncio.to_thread(_read_results, answer.body)


def _read_results(html: bytes) -> list[SearchResult]:
    from bs4 import BeautifulSoup

    page, results = BeautifulSoup(html, "html.parser"), []
    for result in page.select(".result:not(.result--ad)"):
        link, extract = result.select_one("a.result__a[href]"), result.select_one(".result__snippet")
        if link and "duckduckgo.com/y.js" not in (address := str(link["href"])):
            [address, *_] = parse_qs(urlsplit(address).query).get("uddg", [address])
            results.append(
                SearchResult(title=link.get_text(), url=address, content=extract.get_text() if extract else "")
            )
    if not (results or page.select(".no-results, .result")):
        raise Refusal("DuckDuckGo sent a page that Toolglass can't read.")
    return results


def _describe(arguments: dict[str, Any], _result: str, rows: list[dict[str, str]]) -> str:
    return f"Searched the web for “{shorten(arguments['query'], 60)}”: {counted(len(rows), 'result')}"


SEARCH = Tool(
    search_web,
    "Web search (keyless)",
    _describe,
    toolkit="Research",
    examples=("Any news on the rail strike?",),
    sends_to="DuckDuckGo",
    service_note="It needs no key, but may turn a search down. With TAVILY_API_KEY set, Tavily is used instead.",
)


def tools(settings: Settings) -> list[Tool]:
    if settings.tavily_key:
        return [replace(SEARCH, title="Web search (Tavily)", sends_to="Tavily", service_note="")]
    return [SEARCH]
