"""Telling what kind of message the user sent: above all, whether it asks for something to be changed.

While it picks tools, a small model goes by words: any message about refunds looks like a job for the refund tool. Asked
only what the user wants, it does much better.
"""

import re
from typing import Literal, cast

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from toolglass.models.builtin.passes import Passes
from toolglass.models.builtin.tool_format import as_text

Kind = Literal["question", "statistics", "complaint", "command", "fact"]
TASK = """Reply with the kind of each message.
question: asks about rules, or whether, how or when something can be done
statistics: asks to count, total, rank or list our records
complaint: only reports a problem
command: says in so many words what to do now
fact: tells something about the user"""
EXAMPLES = {
    "how long does a cancellation take": "question",
    "booking 77 was filthy": "complaint",
    "Could you cancel booking 77 for me?": "command",
    "How many bookings were cancelled in May?": "statistics",
    "I want to cancel my room, is there a fee": "question",
    "B-31 was a mistake, I want my money back": "command",
    "I live in Porto": "fact",
    "which guest paid the most": "statistics",
    "my parcel 5512 never came and I'm fed up": "complaint",
    "how much is late checkout": "question",
    "The chess club needs a table for six": "command",
}
SORTING_OPENING: list[BaseMessage] = [
    SystemMessage(TASK),
    *(message for text, kind in EXAMPLES.items() for message in (HumanMessage(text), AIMessage(kind))),
]
GRAMMAR = '%llguidance {}\nstart: "question" | "statistics" | "complaint" | "command" | "fact"'
CLAUSE_START = r"(?:^|[.,;:!?\n—–-] *|\b(?:and|but|so|hi|hello|hey|just|then) )"
ASKS = re.compile(
    rf"\?|\b(?:can|could|may|will|would|do|am|should) (?:i|we)\b|\b(?:wonder|know (?:if|whether|how|wh))"
    rf"|{CLAUSE_START}(?:how|wh(?:at|en|ere|y|ich|o)'?s?|is|are|does|did|has|was)\b",
    re.IGNORECASE,
)
ORDERS = re.compile(
    r"\b(?:(?:can|could|would|will) (?:you|u)(?! (?:please |pls )?(?:tell|let|explain|check|confirm|say|look|show))"
    r"|please|pls|plz|go ahead|kindly)\b",
    re.IGNORECASE,
)


def only_asks(message: str, verb: str) -> bool:
    """Say whether a message is plainly a question, with nothing like an order to `verb` in it."""
    begins_with_verb = re.search(rf"{CLAUSE_START}{re.escape(verb)}\b", message, re.IGNORECASE)
    return bool(ASKS.search(message)) and not (ORDERS.search(message) or begins_with_verb)


async def kind_of(passes: Passes, slot: int, message: str, asked_before: str) -> Kind:
    """Sort a message. `asked_before` is a question that it may be the reply to."""
    await passes.prompts.load(passes.endpoint, slot, SORTING_OPENING)
    before = f"(Asked “{asked_before[-200:]}”) " if asked_before else ""
    messages = [*SORTING_OPENING, HumanMessage(as_text(before + message))]
    return cast(Kind, (await passes.ask(slot, messages, grammar=GRAMMAR)).text)
