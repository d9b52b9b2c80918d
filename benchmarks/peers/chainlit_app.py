import chainlit as cl
from turn import events


@cl.on_chat_start
def start():
    cl.user_session.set("history", [])


@cl.on_message
async def answer(message):
    reply = cl.Message("")
    async for kind, value in events(cl.user_session.get("history"), message.content):
        if kind == "word":
            await reply.stream_token(value)
        else:
            async with cl.Step("calculator", type="tool") as step:
                step.input, step.output = value
    await reply.send()
