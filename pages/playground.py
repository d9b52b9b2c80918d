"""An agent with tools, and an inspector for each of its steps."""

from components.conversation import show_conversation
from toolglass.agent.agents import PERSONAL, SHOP

show_conversation(
    [SHOP, PERSONAL],
    heading="See every step an AI assistant takes",
    introduction="Ask a question. The model asks for the tools it needs, the app runs them, and you see each step.",
)
