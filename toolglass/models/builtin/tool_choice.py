"""The first of the built-in model's two passes: naming the tools that a question needs.

Left to decide while it answers, a small model often guesses where it should have asked. It is much better at picking
names from a list, after a few worked examples.
"""

import json
import re
from itertools import zip_longest

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from toolglass.models.builtin.tool_format import as_text
from toolglass.models.model import Prompt

NONE = "none"
TASK = """An assistant has these instructions: {instructions}

Decide which tools it needs in order to answer the user's latest message.

{tools}
- none: {none}

Reply with the names only, one for each thing that the user asks for, separated by commas."""
WITHOUT_TOOLS = """No tool. For greetings, thanks, apologies, small talk, jokes, writing, general knowledge, and \
questions about the assistant or what it can do."""
# Beside a visitor's own data, “How many started last year?” is no general knowledge.
WITHOUT_DATA = "Only for greetings, thanks, and questions about the assistant itself."
SMALL_TALK = ("Morning! What can I ask you?", "Thanks a lot")
NEED_NO_TOOL = (
    "Morning! What can I ask you?",
    "Who invented the telephone?",
    "I like sunny days",
    "What are you able to do?",
)
# A reply that names more tools than this is reciting the list.
MAX_CHOSEN = 3
# Attached documents come before the question, and needn't be read twice.
QUESTION_CHARACTERS = 1500


def choosing_opening(prompt: Prompt) -> list[BaseMessage]:
    """Return the task and its worked examples, which are the same for every question to one agent."""
    functions = [tool["function"] for tool in prompt.tools]
    descriptions = {each["name"]: as_text(each["description"].partition("\n\n")[0]) for each in functions}
    listed = "\n".join(f"- {name}: {description}" for name, description in descriptions.items())
    given = [[(each, name) for each in prompt.tool_examples.get(name, [about])] for name, about in descriptions.items()]
    examples = [example for one_of_each in zip_longest(*given) for example in one_of_each if example]
    none, without_tools = (WITHOUT_DATA, SMALL_TALK) if prompt.reads_files else (WITHOUT_TOOLS, NEED_NO_TOOL)
    needing_none = [question for question in without_tools if question not in dict(examples)]
    if len(descriptions) > 1:
        (first, first_name), (second, second_name) = examples[:2]
        examples[:2] = [(f"{second} And {first[:1].lower()}{first[1:]}", f"{second_name}, {first_name}")]
    mixed = zip_longest(examples, [(question, NONE) for question in needing_none[: len(examples) + 1]])

    opening: list[BaseMessage] = [
        SystemMessage(TASK.format(instructions=as_text(prompt.messages[0].text), tools=listed, none=none))
    ]
    for question, names in (example for pair in mixed for example in pair if example):
        opening += [HumanMessage(question), AIMessage(names)]
    return opening


def choosing_messages(prompt: Prompt) -> list[BaseMessage]:
    """Build the prompt for choosing tools.

    Each past question is followed by the tools that it used, so that "and there?" can be understood.
    """
    choosing = choosing_opening(prompt)
    for question, used in _questions(prompt):
        choosing += [HumanMessage(as_text(question[-QUESTION_CHARACTERS:])), AIMessage(", ".join(used) or NONE)]
    return choosing[:-1]


def choosing_grammar(prompt: Prompt) -> str:
    names = " | ".join(json.dumps(name) for name in _names(prompt))
    # The model may end the list in its own way. Forbidden to, it adds another name instead.
    start = rf'("none" | "None" | name (", " name){{0,{MAX_CHOSEN}}}) /[^,\w].{{0,12}}|\n+/?'
    return f"%llguidance {{}}\nstart: {start}\nname: {names}"


def read_choice(text: str, prompt: Prompt) -> list[str] | None:
    """Return the tools that were named, or None if the reply was no real choice."""
    named = [name for name in dict.fromkeys(re.findall(r"[\w-]+", text)) if name in _names(prompt)]
    return named if len(named) <= MAX_CHOSEN else None


def due_now(chosen: list[str] | None, prompt: Prompt) -> list[str] | None:
    """Return the chosen tools that the next reply must call.

    None leaves the model free to call others, or to answer.
    """
    _, used = _questions(prompt)[-1]
    if again := _to_correct(prompt):
        return again
    # With a single tool, nearly every question is for it, and a model that is forbidden to call it writes the call out.
    if chosen is None or (not chosen and len(prompt.tools) == 1) or (used and set(chosen) <= set(used)):
        return None
    waiting = [name for name in chosen if name not in used]
    # A number may have to come from another tool's result. Asked for both at once, the model invents it.
    return [name for name in waiting if not _needs_a_number(name, prompt)] or waiting


def _to_correct(prompt: Prompt) -> list[str]:
    """Return the tool to call again if a turn's first call was invalid.

    The model would otherwise write its correction out as the answer.
    """
    match prompt.messages[-3:]:
        case [HumanMessage(), AIMessage(), ToolMessage(name=str(name)) as result] if name in _names(prompt):
            return [name] if result.tool_call_id in prompt.invalid_calls else []
    return []


def _needs_a_number(name: str, prompt: Prompt) -> bool:
    parameters = prompt.tools[_names(prompt).index(name)]["function"]["parameters"]
    rules = (parameters["properties"].get(each, {}) for each in parameters.get("required", []))
    return any(rule.get("type") in ("number", "integer") for rule in rules)


def _questions(prompt: Prompt) -> list[tuple[str, list[str]]]:
    """Return each question, with the tools that have been called for it."""
    questions: list[tuple[str, list[str]]] = []
    for message in prompt.messages:
        if isinstance(message, HumanMessage):
            questions.append((message.text, []))
        for call in message.additional_kwargs.get("tool_calls", []):
            if (name := call["function"]["name"]) not in questions[-1][1]:
                questions[-1][1].append(name)
    return questions


def _names(prompt: Prompt) -> list[str]:
    return [tool["function"]["name"] for tool in prompt.tools]
