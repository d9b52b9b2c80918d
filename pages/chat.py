"""A conversation with a model that has no tools."""

from components.conversation.history import show_history
from components.conversation.state import open_conversation
from components.conversation_page.view import show_conversation
from toolglass.agent.presets import CHAT

conversation = open_conversation(CHAT.kind, CHAT)
show_history(conversation, "conversation", conversation)
show_conversation(
    conversation,
    heading="Chat",
    introduction="A model has no memory of its own. It seems to remember because Toolglass sends it the conversation "
    "again with each message. Tell it your name, ask for it, and then ask again without memory.",
)
