"""What both peers do for a question: the whole history goes to the model, and a calculator call is run."""

import json
import operator

from openai import AsyncOpenAI

NUMBER = {"type": "number"}
INPUTS = {"operation": {"enum": ["add", "multiply"]}, "a": NUMBER, "b": NUMBER}
CALCULATOR = {"name": "calculator", "description": "Calculate.", "parameters": {"type": "object", "properties": INPUTS}}
client = AsyncOpenAI()


async def events(history):
    """Yield each ("call", (inputs, result)) and ("word", text) of a turn, and add its messages to `history`."""
    while True:
        tools, text, calls = [{"type": "function", "function": CALCULATOR}], "", {}
        async for chunk in await client.chat.completions.create(
            model="scripted", messages=history, tools=tools, stream=True
        ):
            for delta in (choice.delta for choice in chunk.choices):
                if delta.content:
                    text += delta.content
                    yield "word", delta.content
                for part in delta.tool_calls or []:
                    function = {"name": part.function.name, "arguments": ""}
                    call = calls.setdefault(part.index, {"id": part.id, "type": "function", "function": function})
                    call["function"]["arguments"] += part.function.arguments
        history.append({"role": "assistant", "content": text} | ({"tool_calls": list(calls.values())} if calls else {}))
        if not calls:
            return
        for call in calls.values():
            given = json.loads(call["function"]["arguments"])
            result = str({"add": operator.add, "multiply": operator.mul}[given["operation"]](given["a"], given["b"]))
            history.append({"role": "tool", "tool_call_id": call["id"], "content": result})
            yield "call", (call["function"]["arguments"], result)
