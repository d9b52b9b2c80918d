"""The app's own search of the documents, made before the model is asked, so that it needn't think of searching."""

import json
from collections.abc import Sequence
from dataclasses import replace

from langchain_core.messages import BaseMessage

from toolglass.agent.agents import Agent
from toolglass.conversation.steps import Call, new_call_id
from toolglass.conversation.turns import Turn
from toolglass.knowledge.questions import is_follow_up, is_small_talk, query_about
from toolglass.models.model import Model, Prompt
from toolglass.tools.function import Arguments
from toolglass.tools.kits.documents import MAX_QUERY_CHARACTERS, SEARCH_DOCUMENTS

EARLIER_QUESTIONS = 2
EARLIER_CHARACTERS = 200


def searches_first(agent: Agent, model: Model) -> bool:
    """Say whether the app searches for this agent. Unless the agent says, it does for the built-in model."""
    if SEARCH_DOCUMENTS not in agent.tools:
        return False
    return model.address is None if agent.searches_first is None else agent.searches_first


def prompt_for(agent: Agent, model: Model, messages: list[BaseMessage]) -> Prompt:
    """Build the agent's prompt, which tells the built-in model of a search that the app makes for it."""
    prompt = agent.prompt(messages)
    return replace(prompt, searched_with=SEARCH_DOCUMENTS.name) if searches_first(agent, model) else prompt


def first_search(turns: Sequence[Turn], agent: Agent, model: Model, about: str = "") -> Call | None:
    """Return the search that the last turn starts with, or None if it needs none or has had it.

    `about` describes a thing that the question names only by its id.
    """
    turn = turns[-1]
    question = turn.question.text
    # Whoever attaches a long document is asking about it, whichever model answers.
    is_attached = SEARCH_DOCUMENTS in agent.tools and any(each.is_searched for each in turn.question.attachments)
    if turn.calls or turn.model_calls or not (is_attached or searches_first(agent, model)) or is_small_talk(question):
        return None
    lines = [" ".join(question.split())[:MAX_QUERY_CHARACTERS]]
    remembered = () if agent.memory.keeps == "none" else turns[:-1]
    earlier = (each.question.text for each in reversed(remembered) if not is_small_talk(each.question.text))
    while len(lines) <= EARLIER_QUESTIONS and is_follow_up(lines[0]) and (text := next(earlier, None)):
        lines.insert(0, " ".join(text.split())[-EARLIER_CHARACTERS:])
    return app_call(SEARCH_DOCUMENTS.name, {"query": query_about("\n".join(lines), about)})


def app_call(name: str, given: Arguments) -> Call:
    call_id = new_call_id()
    return Call(id=call_id, wire_id=call_id, name=name, arguments=json.dumps(given, ensure_ascii=False))
