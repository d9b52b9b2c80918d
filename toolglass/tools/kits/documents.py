"""Searching the documents that an agent was given, and a conversation's long attachments."""

import asyncio
from functools import partial
from typing import Annotated, Any

from toolglass.knowledge.found import FoundPassages
from toolglass.refusal import Refusal
from toolglass.text import counted, shorten, well_formed
from toolglass.tools.caller import caller
from toolglass.tools.function import Arguments, tool
from toolglass.tools.tool import Tool

PASSAGES = 8
# Each passage costs the built-in model two or three seconds of reading.
PASSAGES_FOR_THE_BUILTIN_MODEL = 3
MORE_IF_SHORT, SIZE_FOR_THE_BUILTIN_MODEL = 2, 1_050
MAX_QUERY_CHARACTERS = 1_000


@tool
async def search_documents(query: Annotated[str, "A question, or its key words"]) -> tuple[str, dict[str, Any]]:
    """Search the user's documents, such as policies, contracts and manuals, for what they say."""
    asking = caller()
    if not (sources := await asyncio.to_thread(asking.documents)):
        raise Refusal("There are no documents to search. Drop one on the Playground, or add one to the agent.")
    search = partial(asking.services.search.search, asking.store, sources, well_formed(query)[-MAX_QUERY_CHARACTERS:])
    if asking.provider:
        found = await search(PASSAGES)
    else:
        found = await search(PASSAGES_FOR_THE_BUILTIN_MODEL, MORE_IF_SHORT)
        found = found.within(SIZE_FOR_THE_BUILTIN_MODEL, PASSAGES_FOR_THE_BUILTIN_MODEL)
    return found.for_the_model, found.model_dump()


def _describe(given: Arguments, _result: str, artifact: dict[str, Any]) -> str:
    passages = FoundPassages.model_validate(artifact).passages
    names = list(dict.fromkeys(passage.document for passage in passages))
    if not names:
        return f"Found nothing in the documents for “{shorten(given['query'], 80)}”"
    where = names[0] if len(names) == 1 else counted(len(names), "document")
    return f"Found {counted(len(passages), 'passage')} in {where}"


SEARCH_DOCUMENTS = Tool(
    search_documents,
    "Search documents",
    _describe,
    toolkit="Your files",
    examples=("What is the rule on late payments?", "Am I allowed to do that, and what does it cost?"),
    reads_files=True,
    timeout_seconds=120,
)
