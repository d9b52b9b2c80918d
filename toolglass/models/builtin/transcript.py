"""A conversation with tools, as the built-in model reads it.

Reading is nearly all of its waits, and it reads only what follows the longest start that it has read before. So the
parts go from the most lasting to the least, and past replies are written exactly as the model wrote them.
"""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import groupby
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from toolglass.models.builtin.signatures import purpose_of, signature
from toolglass.models.builtin.tool_format import LINE_OPENING, NO_CALLS, as_text, written_call
from toolglass.models.model import Prompt
from toolglass.text import estimate_tokens, shorten

OPENING = """You are an assistant with tools. Reply to each message from the user with a line that starts with \
"Tools:" and has one call for each thing that the user asks for, or "none" if no tool fits. Leave out an input that is \
marked with ? unless the user gives it. The results come back to you, and you then answer from them in plain words.

# Examples, from an assistant with other tools
find_book(title), convert(amount, from, to), departures(station, after?), add_tax(price)

User: is Emma on the shelf?
Tools: find_book(title="Emma")
Result: Emma: 2 copies, 9 euros
Yes, there are 2 copies of Emma.

User: Morning! What can I ask you?
Tools: none
Good morning! You can ask me about books, units and trains.

User: I'm off to Leeds soon. Will I have a long wait at York?
Tools: departures(station="York")

User: Which river runs through Bristol?
Tools: none
The Avon.

User: Trains from Bath after 18:00, and how far is twelve miles in km?
Tools: departures(station="Bath", after="18:00"); convert(amount=12, from="miles", to="km")

User: I like old trains
Tools: none
They have a charm of their own.

User: Have you got Dracula and Ulysses?
Tools: find_book(title="Dracula"); find_book(title="Ulysses")
Result: Dracula: 1 copy, 7 euros
Result: Ulysses: no copies
There is 1 copy of Dracula, and none of Ulysses.

User: What would two copies of Ivanhoe come to with tax?
Tools: find_book(title="Ivanhoe")
Result: Ivanhoe: 3 copies, 10 euros
Tools: add_tax(price=10, copies=2)
Result: 21.40
Two copies come to 21.40 euros with tax.

User: What language do they speak in Brazil?
Tools: none
Portuguese.

# Your own instructions
"""
WITHOUT_TOOLS = "small talk, writing, and general knowledge such as geography, history or science"
# Beside a visitor's own data, “How many started last year?” is no general knowledge.
WITHOUT_DATA = "only small talk, or if the results already answer it"
WHOLE_AMOUNT = "An amount of money is the total that was paid, unless the user asks for only a part."
GENERAL_KNOWLEDGE = "Who invented the telephone?"
# If all the tools' inputs take more tokens than this, a tool's inputs are shown only once it has been chosen.
LISTED_TOKENS = 500
# After a result of this many characters, the model has lost sight of the question.
LONG_RESULT = 500
NEXT_PART = re.compile(
    r"(?:,? and(?: also| then)?|[.?] (?:Also|Then),?) (?=(?:what|which|who|when|where|how|give|tell|show|list|find|get"
    r"|check|count|calculate|compute|convert|work out|look|search|(?:can|could) you)\b(?! me (?:if|whether)))"
)
# With no other comma, “, and” ends no list.
CLAUSE = r"(?:[^,.?!]|[,.](?=\d))+"
TWO_CLAUSES = re.compile(rf"({CLAUSE}), and (?!(?:i|we|it|they|he|she|that|this)\b)({CLAUSE}[.?!]?)", re.IGNORECASE)
QUOTED_AND = re.compile(r"[\"“'‘][^\"“”'‘’]* and [^\"“”'‘’]*[\"”'’](?!\w)")
MAX_PARTS = 5


def functions_of(prompt: Prompt) -> dict[str, dict[str, Any]]:
    return {tool["function"]["name"]: tool["function"] for tool in prompt.tools}


def may_answer_from_memory(prompt: Prompt) -> bool:
    """Say whether general knowledge is the model's own job, and not that of a file or an encyclopedia."""
    return not (prompt.reads_files or any(GENERAL_KNOWLEDGE in each for each in prompt.tool_examples.values()))


def shown_later(prompt: Prompt) -> set[str]:
    """Return the tools that are listed without their inputs."""
    functions = {name: each for name, each in functions_of(prompt).items() if name not in prompt.sheets}
    if len(functions) < 2 or estimate_tokens("\n".join(map(signature, functions.values()))) <= LISTED_TOKENS:
        return set()
    return {name for name, function in functions.items() if function["parameters"].get("properties")}


def tokens_for_tools(tools: list[dict[str, Any]]) -> int:
    """Estimate what having these tools adds to a prompt, once the inputs of a few have been shown."""
    functions = [tool["function"] for tool in tools]
    in_full = estimate_tokens("\n".join(map(signature, functions)))
    by_name = estimate_tokens("\n".join(f"{each['name']}(): {purpose_of(each)}" for each in functions))
    return estimate_tokens(OPENING) + min(in_full, by_name + LISTED_TOKENS) if tools else 0


def system_message(prompt: Prompt) -> SystemMessage:
    by_name_only = shown_later(prompt) | set(prompt.sheets)
    lines = []
    for name, function in functions_of(prompt).items():
        lines.append(f"{name}(): {purpose_of(function)}" if name in by_name_only else signature(function))
        if name not in prompt.sheets and (examples := prompt.tool_examples.get(name)):
            lines.append(f"  E.g. {' / '.join(examples)}")
    if prompt.sheets and prompt.changing:
        lines.append(WHOLE_AMOUNT)
    lines.append(f"none: {WITHOUT_TOOLS if may_answer_from_memory(prompt) else WITHOUT_DATA}")
    return SystemMessage(OPENING + as_text("\n".join([prompt.messages[0].text, "\n# Your own tools", *lines])))


def transcript(prompt: Prompt, chosen: Collection[str] = ()) -> list[BaseMessage]:
    """Write the prompt's messages in plain text. It ends with the inputs of any `chosen` tools not yet shown."""
    plain: list[BaseMessage] = [system_message(prompt)]
    functions, unseen = functions_of(prompt), shown_later(prompt)
    question, rounds = "", 0

    def show_inputs(names: Collection[str]) -> None:
        if shown := [signature(function) for name, function in functions.items() if name in names and name in unseen]:
            unseen.difference_update(names)
            text = "\n".join([plain[-1].text, "\n(The inputs of your tools:", *map(as_text, shown)]) + ")"
            plain[-1] = plain[-1].model_copy(update={"content": text})

    for are_results, group in groupby(prompt.messages[1:], lambda message: isinstance(message, ToolMessage)):
        if are_results:
            lines = [f"<tool_response>\n{as_text(message.text)}\n</tool_response>" for message in group]
            rounds += 1
            if rounds > 1 or sum(map(len, lines)) > LONG_RESULT:
                lines.append(f"The user's message was: {shorten(question, 300)}")
            # Every chat template has a user role, and few have one for tools.
            plain.append(HumanMessage("\n".join(lines), name="tool"))
            continue
        for message in group:
            if not isinstance(message, AIMessage):
                question, rounds = as_text(message.text), 0
                plain.append(HumanMessage(_with_parts_listed(question) if len(functions) > 1 else question))
            elif calls := calls_in(message):
                show_inputs([call["name"] for call in calls])
                written = (_written(call, prompt) for call in calls)
                plain.append(AIMessage(f"{LINE_OPENING} {as_text('; '.join(written))}"))
            else:
                plain.append(AIMessage(as_text(message.text) if rounds else f"{NO_CALLS}\n{as_text(message.text)}"))
    show_inputs(chosen)
    return plain


def parts_of(question: str) -> list[str]:
    """Split a question that asks several things. Having written one call, the model would forget the rest."""
    parts = NEXT_PART.split(question)
    if len(parts) == 1 and (clauses := TWO_CLAUSES.fullmatch(question)):
        parts = list(clauses.groups())
    return [question] if len(parts) > MAX_PARTS or "\n" in question or QUOTED_AND.search(question) else parts


def _with_parts_listed(question: str) -> str:
    parts = parts_of(question)
    return "\n".join(f"{number}. {part}" for number, part in enumerate(parts, 1)) if len(parts) > 1 else question


def without_tools(messages: list[BaseMessage]) -> list[BaseMessage]:
    """Write the messages of a prompt that has no tools. Its past may have had, and their results are left out."""
    kinds = {"system": SystemMessage, "ai": AIMessage, "human": HumanMessage}
    return [kinds[each.type](as_text(each.text)) for each in messages if each.type in kinds and not calls_in(each)]


def calls_in(message: BaseMessage) -> list[dict[str, str]]:
    return [call["function"] for call in message.additional_kwargs.get("tool_calls", [])]


def without_search(prompt: Prompt) -> Prompt:
    """Leave out the app's own search, as choosing among the other tools needs none of its passages."""
    messages: list[BaseMessage] = []
    for message in prompt.messages:
        if calls := message.additional_kwargs.get("tool_calls"):
            others = [call for call in calls if call["function"]["name"] != prompt.searched_with]
            messages += [AIMessage("", additional_kwargs={"tool_calls": others})] if others else []
        elif not (isinstance(message, ToolMessage) and message.name == prompt.searched_with):
            messages.append(message)
    tools = [tool for tool in prompt.tools if tool["function"]["name"] != prompt.searched_with]
    return replace(prompt, messages=messages, tools=tools)


def _written(call: dict[str, str], prompt: Prompt) -> str:
    """Write a past call. A sheet's result repeats its inputs."""
    return written_call(call["name"], "{}" if call["name"] in prompt.sheets else call["arguments"])
