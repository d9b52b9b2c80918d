"""Wikipedia, through langchain-community's wrapper."""

import asyncio
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import Annotated, Any

from pydantic import BaseModel, Field

from toolglass.refusal import Refusal
from toolglass.text import counted, shorten
from toolglass.tools.caller import caller
from toolglass.tools.function import tool
from toolglass.tools.search_results import SearchHit, SearchResults
from toolglass.tools.tool import Tool
from toolglass.tools.web import PRODUCT, Service, Web

# Wikimedia's limits depend on whether the User-Agent says how to reach whoever runs the client.
IDENTIFIED = Service("wikipedia", "Wikipedia", "https://en.wikipedia.org", requests_a_minute=200)
UNIDENTIFIED = replace(
    IDENTIFIED,
    requests_a_minute=10,
    limit_advice="It allows more once whoever runs Toolglass puts their email address in TOOLGLASS_WIKIPEDIA_CONTACT.",
)
ARTICLES, SUMMARY_CHARACTERS = 2, 1_200
QUERY = {"action": "query", "format": "json", "formatversion": 2, "generator": "search", "redirects": 1}
QUERY |= {"prop": "extracts|info", "exintro": 1, "explaintext": 1, "inprop": "url"}


class Article(BaseModel):
    title: str
    index: int = 0
    extract: str = ""
    fullurl: str


class Pages(BaseModel):
    pages: list[Article] = []


class WikipediaReply(BaseModel):
    query: Pages = Pages()
    error: dict[str, Any] | None = None


@dataclass
class _WikipediaClient:
    """Replaces the `wikipedia` package, whose requests are plain HTTP with no limit on time or size."""

    web: Web
    loop: asyncio.AbstractEventLoop
    contact: str | None
    pages: dict[str, Article] = field(default_factory=dict)

    def search(self, query: str, results: int) -> list[str]:
        asking = self.web.request(
            IDENTIFIED if self.contact else UNIDENTIFIED,
            "/w/api.php",
            params=QUERY | {"gsrsearch": query, "gsrlimit": results},
            headers={"User-Agent": f"{PRODUCT} ({self.contact})"} if self.contact else {},
        )
        reply = asyncio.run_coroutine_threadsafe(asking, self.loop).result().read(WikipediaReply)
        if reply.error:
            raise Refusal(f"Wikipedia refused the search: {shorten(str(reply.error.get('info')), 200)}")
        self.pages = {page.title: page for page in sorted(reply.query.pages, key=lambda page: page.index)}
        return list(self.pages)

    def page(self, title: str, **_: object) -> SimpleNamespace:
        page = self.pages[title]
        return SimpleNamespace(summary=f"{shorten(page.extract, SUMMARY_CHARACTERS)}\nAddress: {page.fullurl}")


@tool
async def search_wikipedia(
    query: Annotated[str, Field(description="The name of the person, place or thing", min_length=1, max_length=300)],
) -> tuple[str, SearchResults]:
    """Look a person, place, event or idea up in Wikipedia."""
    client = _WikipediaClient(caller().web, asyncio.get_running_loop(), caller().services.settings.wikipedia_contact)
    text = await asyncio.to_thread(_run_wrapper, client, query)
    hits = [SearchHit(page.title, page.fullurl, shorten(page.extract, 300)) for page in client.pages.values()]
    return text, SearchResults(hits)


def _run_wrapper(client: _WikipediaClient, query: str) -> str:
    from langchain_community.utilities.wikipedia import WikipediaAPIWrapper

    return WikipediaAPIWrapper.model_construct(wiki_client=client, top_k_results=ARTICLES).run(query)


WIKIPEDIA = Tool(
    search_wikipedia,
    "Wikipedia",
    lambda given, _, rows: f"Looked up “{shorten(given['query'], 60)}” in Wikipedia: {counted(len(rows), 'article')}",
    toolkit="Research",
    examples=("Who invented the telephone?", "Tell me about the Suez Canal"),
    sends_to="Wikipedia",
)
