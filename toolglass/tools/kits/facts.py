"""Facts that an agent keeps across a visitor's conversations. Whose they are comes from the runtime context."""

import hashlib
import re
from typing import TYPE_CHECKING, Annotated

from toolglass.refusal import Refusal
from toolglass.text import counted, shorten, well_formed
from toolglass.tools.caller import caller
from toolglass.tools.function import tool
from toolglass.tools.tool import Tool

if TYPE_CHECKING:
    from langgraph.store.base import BaseStore

# All of them fit in one result. Given a search to fill in, a small model invents a fact there and then believes it.
MAX_FACTS = 50
MAX_FACT_CHARACTERS = 150
STEM = 6
FILLERS = {"a", "an", "the", "i", "m", "am", "is", "my", "user", "s", "to", "that", "has", "have"}
NOTHING = "Nothing has been saved about the user."


def saved_facts(store: "BaseStore", visitor: str) -> dict[str, str]:
    """Return a visitor's facts by key, newest first."""
    return {item.key: item.value["fact"] for item in store.search((visitor,), limit=MAX_FACTS)}


@tool
async def remember(fact: Annotated[str, "What the user said, as one full sentence"]) -> str:
    """Save a fact that the user tells about themselves, for later conversations."""
    store, visitor = _store_and_visitor()
    fact = " ".join(well_formed(fact).split())
    if not 0 < len(fact) <= MAX_FACT_CHARACTERS:
        raise Refusal(f"A fact is one sentence of up to {MAX_FACT_CHARACTERS} characters.")
    if len(saved_facts(store, visitor)) >= MAX_FACTS:
        raise Refusal(f"{MAX_FACTS} facts are saved, which is the limit. Forget one first.")
    await store.aput((visitor,), hashlib.sha256(fact.casefold().encode()).hexdigest(), {"fact": fact})
    return f"Saved: {fact}"


@tool
async def recall() -> tuple[str, list[dict[str, str]]]:
    """Look up everything that was saved about the user in earlier conversations."""
    facts = list(saved_facts(*_store_and_visitor()).values())
    listed = "\n".join(["The user told you these things, newest first:", *(f"- “{fact}”" for fact in facts)])
    return listed if facts else NOTHING, [{"Fact": fact} for fact in facts]


@tool
async def forget(topic: Annotated[str, "The user's own word or two for it"]) -> str:
    """Delete one saved fact, when the user asks for that."""
    store, visitor = _store_and_visitor()
    facts, words = saved_facts(store, visitor), _words(topic)
    matches = [key for key, saved in facts.items() if topic.strip().casefold() == saved.casefold()]
    matches = matches or [key for key, saved in facts.items() if words and words <= _words(saved)]
    if len(matches) != 1:
        listed = "; ".join(f"“{facts[key]}”" for key in matches or facts)
        raise Refusal(f"Nothing was deleted. Give exactly one of these facts: {listed}" if facts else NOTHING)
    await store.adelete((visitor,), matches[0])
    return f"Deleted: {facts[matches[0]]}"


def _store_and_visitor() -> tuple["BaseStore", str]:
    return caller().facts, caller().asker.visitor


def _words(text: str) -> set[str]:
    """Return the stems of a text's meaningful words, so that “my allergy” finds “I am allergic”."""
    return {word[:STEM] for word in re.findall(r"\w+", text.casefold()) if word not in FILLERS}


REMEMBER = Tool(
    remember,
    "Remember",
    lambda _, result, __: shorten(result, 200),
    toolkit="Facts about you",
    announce=lambda given: f"Keep this for later conversations: “{shorten(given['fact'], 200)}”",
    changes=True,
    examples=("I work as a nurse", "I like sunny days", "My sister is called Ana and she is ten", "I can't eat gluten"),
)
RECALL = Tool(
    recall,
    "Recall",
    lambda _, __, rows: f"Recalled {counted(len(rows), 'saved fact')}",
    toolkit="Facts about you",
    examples=("What is my job?", "Do I have a sister?", "Tell me all that you have on me", "Which town am I from?"),
)
FORGET = Tool(
    forget,
    "Forget",
    lambda _, result, __: shorten(result, 200),
    toolkit="Facts about you",
    announce=lambda given: f"Delete the saved fact about “{shorten(given['topic'], 80)}”",
    changes=True,
    examples=("Erase what I said about my car", "Please forget where I work"),
)
FACT_TOOLS = (REMEMBER, RECALL, FORGET)
