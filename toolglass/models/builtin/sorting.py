"""Telling what kind of message the user sent: above all, whether it asks for something to be changed.

While it picks tools, a small model goes by words: any message about refunds looks like a job for the refund tool. Asked
only what the user wants, it does much better.
"""

import re
from typing import Literal, cast, get_args

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from toolglass.models.builtin.passes import Passes
from toolglass.models.builtin.tool_format import as_text

Kind = Literal["request", "detail", "rule", "statistics", "remark", "fact"]
TASK = """Reply with the kind of each message. Many tell a story first, so go by what the writer wants in the end.
request: wants us to do something now, such as pay, cancel, change or send
detail: asks for a fact that is written on their order, booking or account
rule: asks what is allowed, included or covered, or what something would cost or involve
statistics: asks to count, total, rank or list our records
remark: asks for nothing at all
fact: tells something about the writer"""
EXAMPLES: dict[str, Kind] = {
    "how long does a cancellation take": "rule",
    "booking 77 was filthy": "remark",
    "booking 77 was filthy, sent you pictures. give me my deposit back": "request",
    "what date is B-31 for again": "detail",
    "How many bookings were cancelled in May?": "statistics",
    "I want to cancel my room B-12, is there a fee": "rule",
    "Could you cancel booking 77 for me?": "request",
    "hi, what address have you got for me on 5512, i moved recently": "detail",
    "I live in Porto": "fact",
    "does B-31 come with parking": "rule",
    "which room gets booked the most": "statistics",
    "might cancel B-7, havent decided": "remark",
    "still no sign of the deposit for B-9": "detail",
    "my parcel 5512 never came and I'm fed up": "remark",
    "The heating was off all night in B-40 and nobody came. I'd like that night credited.": "request",
    "did 5512 get paid, and how much was it": "detail",
    "the heating was off in B-40, do i get anything back for that": "rule",
    "The chess club needs a table for six": "request",
}
# A request may change something, and a detail is answered with few passages, so the model must be sure of these.
CAUTION = [["request", -1.5], ["detail", -2.0]]
SORTING_OPENING: list[BaseMessage] = [
    SystemMessage(TASK),
    *(message for text, kind in EXAMPLES.items() for message in (HumanMessage(text), AIMessage(kind))),
]
GRAMMAR = "%llguidance {}\nstart: " + " | ".join(f'"{kind}"' for kind in get_args(Kind))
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
    return cast(Kind, (await passes.ask(slot, messages, grammar=GRAMMAR, logit_bias=CAUTION)).text)
