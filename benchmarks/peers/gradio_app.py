import sys

import gradio as gr
from turn import events

histories = {}


async def answer(message, _shown, request: gr.Request):
    steps, text = [], ""
    async for kind, value in events(histories.setdefault(request.session_hash, []), message):
        if kind == "word":
            text += value
        else:
            steps.append(gr.ChatMessage(" = ".join(value), metadata={"title": "calculator"}))
        yield [*steps, gr.ChatMessage(text)] if text else steps


gr.ChatInterface(answer).launch(server_port=int(sys.argv[1]))
