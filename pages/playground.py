"""An agent with tools, and an inspector for each of its steps."""

from components.agents.builder import show_builder
from components.conversation.history import show_history
from components.conversation.state import open_conversation
from components.conversation_page.view import show_conversation
from components.runtime.drafts import keep_draft
from toolglass.agent.presets import SHOP

conversation = open_conversation(SHOP.kind, SHOP)
keep_draft(conversation, "agent")
show_history(conversation, "conversation", conversation)
if conversation.draft and not conversation.log:
    show_builder(conversation, conversation.draft)
else:
    show_conversation(
        conversation,
        heading="See every step an AI assistant takes",
        introduction="Ask a question. The model asks for the tools it needs, the app runs them, and you see each step.",
    )
