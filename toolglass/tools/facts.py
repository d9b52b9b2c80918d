"""Facts that an agent keeps across a visitor's conversations. Whose they are comes from the runtime context."""

import hashlib
import re
from typing import Annotated, Any

from langchain_core.tools import tool
from langgraph.prebuilt import ToolRuntime
from langgraph.store.base import BaseStore

from toolglass.refusal import Refusal
from toolglass.storage.facts import facts_of
from toolglass.text import counted, shorten, well_formed
from toolglass.tools.tool import Tool

MAX_FACTS = 200
MAX_FACT_CHARACTERS = 300
RECALLED_AT_ONCE = 25
NOTHING = "Nothing has been saved about the user."


def saved_facts(store: BaseStore, visitor: str) -> dict[str, str]:
    """By key, newest first."""
    return {item.key: item.value["fact"] for item in store.search(facts_of(visitor), limit=MAX_FACTS)}


@tool
async def remember(
    runtime: ToolRuntime[Any, Any], fact: Annotated[str, "One short sentence that makes sense by itself"]
) -> str:
    """Save a fact that the user tells about themselves, for later conversations."""
    store, visitor = _place(runtime)
    if not 0 < len(fact := " ".join(well_formed(fact).split())) <= MAX_FACT_CHARACTERS:
        raise Refusal(f"A fact is one sentence of up to {MAX_FACT_CHARACTERS} characters.")
    if len(saved_facts(store, visitor)) >= MAX_FACTS:
        raise Refusal(f"{MAX_FACTS} facts are saved, which is the limit. Forget one first.")
    await store.aput(facts_of(visitor), hashlib.sha256(fact.casefold().encode()).hexdigest(), {"fact": fact})
    return f"Saved: {fact}"


@tool(response_format="content_and_artifact")
async def recall(
    runtime: ToolRuntime[Any, Any], about: Annotated[str | None, "A few words on what is wanted"] = None
) -> tuple[str, list[dict[str, str]]]:
    """Look up what was saved about the user in earlier conversations."""
    facts = list(saved_facts(*_place(runtime)).values())
    # Words only rank the facts: "where I live" shares none with "Home is in Leeds".
    best = sorted(facts, key=lambda fact: -len(_words(fact) & _words(about or "")))[:RECALLED_AT_ONCE]
    lines = [f"- {fact}" for fact in facts if fact in best]
    lines += (
        [f"These are {len(best)} of {len(facts)}. Ask with other words for more."] if len(best) < len(facts) else []
    )
    return "\n".join(["Saved about the user, newest first:", *lines]) if facts else NOTHING, [
        {"Fact": fact} for fact in best
    ]


@tool
async def forget(runtime: ToolRuntime[Any, Any], fact: Annotated[str, "The fact, or words that only it has"]) -> str:
    """Delete one saved fact, when the user asks for that."""
    store, visitor = _place(runtime)
    facts, words = saved_facts(store, visitor), _words(fact)
    matches = [key for key, saved in facts.items() if words == _words(saved)]
    matches = matches or [key for key, saved in facts.items() if words and words <= _words(saved)]
    if len(matches) != 1:
        listed = "; ".join(f"“{facts[key]}”" for key in (matches or list(facts))[:RECALLED_AT_ONCE])
        raise Refusal(f"Nothing was deleted. Give exactly one of these facts: {listed}" if facts else NOTHING)
    await store.adelete(facts_of(visitor), matches[0])
    return f"Deleted: {facts[matches[0]]}"


def _place(runtime: ToolRuntime[Any, Any]) -> tuple[BaseStore, str]:
    assert runtime.store is not None
    return runtime.store, runtime.context.caller.visitor


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


REMEMBER = Tool(remember, "Remember", lambda _, result, __: shorten(result, 200), example="I work as a nurse")
RECALL = Tool(
    recall, "Recall", lambda _, __, rows: f"Recalled {counted(len(rows), 'saved fact')}", example="What is my job?"
)
FORGET = Tool(forget, "Forget", lambda _, result, __: shorten(result, 200), example="Erase what I said about my car")
