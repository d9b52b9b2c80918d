"""The app's own look-up of the ids in a question, so that the built-in model sees a thing before it speaks or acts."""

import asyncio
from collections.abc import Sequence

from toolglass.agent.agents import Agent
from toolglass.agent.search_first import app_call, first_search
from toolglass.conversation.steps import Call
from toolglass.conversation.turns import Turn
from toolglass.models.model import Model
from toolglass.sheets.asked_about import look_ups_for


async def first_calls(turns: Sequence[Turn], agent: Agent, model: Model) -> tuple[Call, ...]:
    """Return the search and the look-ups that the last turn starts with. With only sheets, the model asks them."""
    turn, sheets, look_ups = turns[-1], agent.sheets, []
    if model.address is None and not (turn.calls or turn.model_calls) and 0 < len(sheets) < len(agent.tools):
        look_ups = await asyncio.to_thread(look_ups_for, turn.question.text, sheets)
    search = first_search(turns, agent, model, ", ".join(each.about for each in look_ups if each.about))
    return (*([search] if search else ()), *(app_call(each.sheet, each.given) for each in look_ups))
