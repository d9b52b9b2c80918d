"""A conversation with a model that has no tools."""

from components.conversation import show_conversation
from toolglass.agent.agents import CHAT

show_conversation(
    [CHAT],
    heading="Chat",
    introduction="A model has no memory of its own. It seems to remember because Toolglass sends it the conversation "
    "again with each message. Tell it your name, ask for it, and then ask again without memory.",
)
