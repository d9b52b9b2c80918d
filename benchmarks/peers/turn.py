"""What both peers do for a question: LangChain sends the whole history to the model, and runs a calculator call.

It is the plain loop, with no graph, no database and no check of the answer.
"""

import json
import operator
from typing import Literal

from langchain_core.messages import AIMessageChunk, HumanMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI


@tool
async def calculator(operation: Literal["add", "multiply"], a: int, b: int) -> int:
    """Calculate."""
    return {"add": operator.add, "multiply": operator.mul}[operation](a, b)


model = ChatOpenAI(model="scripted", use_responses_api=False).bind_tools([calculator])


async def events(history, question):
    """Yield each ("call", (inputs, result)) and ("word", text) of a turn, and add its messages to `history`."""
    history.append(HumanMessage(question))
    while True:
        chunks = []
        async for chunk in model.astream(history):
            chunks.append(chunk)
            if chunk.text:
                yield "word", str(chunk.text)
        history.append(reply := AIMessageChunk("") + chunks)
        if not reply.tool_calls:
            return
        for call in reply.tool_calls:
            history.append(result := await calculator.ainvoke(call))
            yield "call", (json.dumps(call["args"]), result.content)
