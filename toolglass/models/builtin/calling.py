"""One reply of the built-in model to a prompt with tools: its calls, or else its answer."""

import asyncio
import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from toolglass.knowledge.questions import is_follow_up, is_small_talk
from toolglass.models.builtin.answer_prompt import ANSWER_OPENING, FileAnswer, answers_from_files
from toolglass.models.builtin.known_numbers import KnownNumbers
from toolglass.models.builtin.passes import PLAIN_SLOT, TOOL_SLOT, Passes
from toolglass.models.builtin.sheet_calls import sheet_calls
from toolglass.models.builtin.sheet_question import follow_up
from toolglass.models.builtin.signatures import purpose_of
from toolglass.models.builtin.sorting import Kind, kind_of, only_asks
from toolglass.models.builtin.tool_format import LINE_OPENING, NO_CALLS, answer_grammar, calls_grammar, read_calls
from toolglass.models.builtin.transcript import (
    calls_in,
    functions_of,
    may_answer_from_memory,
    parts_of,
    shown_later,
    transcript,
    without_search,
)
from toolglass.models.builtin.warming import load_tools
from toolglass.models.model import Prompt
from toolglass.models.reply import DraftCall
from toolglass.sheets.asked_about import closeness, look_up_by_name
from toolglass.sheets.mentions import words_in

# Attached documents come before the question, and a sheet needs none of them.
QUESTION_CHARACTERS = 600
# Offered several tools, the model takes one that is only near the subject, such as the weather for any city.
NONE_BIAS = 1.7


@dataclass
class TurnPlan:
    """What one reply leaves for the next in the same turn."""

    waiting: list[str] = field(default_factory=list)
    """The tools that were chosen, and need another's result first."""
    kind: Kind | None = None
    """The kind of the user's message, once that was needed."""
    left_out: set[str] = field(default_factory=set)
    """The tools that are no longer offered."""
    has_begun: bool = False
    messages: int = 0
    """How many messages the last reply's prompt had."""


class ToolReply:
    def __init__(self, passes: Passes, prompt: Prompt, plan: TurnPlan) -> None:
        self._whole, self._is_from_files = prompt, answers_from_files(prompt)
        prompt = without_search(prompt)
        self._passes, self._prompt, self._plan, self._reply = passes, prompt, plan, passes.reply
        self._functions, self._unseen = functions_of(prompt), shown_later(prompt)
        self._chosen: list[str] = []
        messages = prompt.messages
        self._start = max(place for place, message in enumerate(messages) if isinstance(message, HumanMessage))
        self._question = messages[self._start].text
        self._numbers = KnownNumbers(self._question, "\n".join(message.text for message in self._whole.messages))
        self._made = [call for message in messages[self._start :] for call in calls_in(message)]
        self._used = {call["name"] for call in self._made}
        self._unseen -= {call["name"] for message in messages for call in calls_in(message)}

    async def write(self) -> None:
        calls = await (self._next_calls() if self._plan.has_begun else self._first_calls())
        self._plan.has_begun = True
        if calls := await self._settled(calls):
            self._reply.calls = calls
        elif not self._reply.text:
            await self._answer()

    async def _first_calls(self) -> list[DraftCall]:
        if self._made or self._is_from_files:
            return await self._first_calls_beside_files()
        if sheet := await self._sheet_that_is_due():
            return [DraftCall(name=sheet)]
        # Left to decide while it answers, a small model often guesses where it should have asked.
        is_one_of_several = len(self._functions) > 1 and len(parts_of(self._question)) == 1
        leans_to_none = is_one_of_several and may_answer_from_memory(self._prompt)
        return await self._draft((), "none", **({"logit_bias": [[" none", NONE_BIAS]]} if leans_to_none else {}))

    async def _first_calls_beside_files(self) -> list[DraftCall]:
        """Go on from the app's own search and look-ups, which often are all that the answer needs."""
        if is_small_talk(self._question) and not self._asked_before():
            return []
        self._plan.left_out |= self._used
        self._plan.waiting = [name for name in sorted(self._prompt.changing) if await self._may_be_wanted(name)]
        if self._used.isdisjoint(self._prompt.sheets) and (sheet := await self._sheet_that_is_due()):
            return [DraftCall(name=sheet)]
        if self._made or self._prompt.searched_with:
            self._plan.left_out |= set(self._prompt.sheets)
        self._plan.waiting = []
        return await self._draft((), "none")

    async def _next_calls(self) -> list[DraftCall]:
        waiting, self._plan.waiting = self._plan.waiting, []
        due = [name for name in waiting or self._to_correct() if name not in self._prompt.changing]
        if due or waiting:
            return await self._draft(due, "" if due else "none")
        if not self._is_from_files:
            return await self._draft((), "words")
        others = self._functions.keys() - self._prompt.sheets.keys() - self._prompt.changing - self._plan.left_out
        return await self._draft((), "none") if others else []

    async def _sheet_that_is_due(self) -> str | None:
        """Return the sheet that the question is for, if its words show that."""
        sheets, question = self._prompt.sheets, self._question_for_a_sheet()
        if not sheets or is_small_talk(self._question):
            return None
        has_only_sheets = self._is_from_files and not self._prompt.searched_with and not self._plan.waiting
        if has_only_sheets and len(self._functions) == 1:
            return next(iter(sheets))
        near = await asyncio.to_thread(lambda: {name: closeness(sheet, question) for name, sheet in sheets.items()})
        best = max(near, key=near.__getitem__)
        if near[best].names_a_row or (near[best].words and has_only_sheets):
            return best
        if not (near[best].words and self._prompt.searched_with):
            return None
        return best if await self._kind_of_message() == "statistics" else None

    def _question_for_a_sheet(self) -> str:
        """Return the question, after the one before it if it may need that to be understood."""
        earlier = [each.text for each in self._prompt.messages[: self._start] if isinstance(each, HumanMessage)]
        question = " ".join(self._question[-QUESTION_CHARACTERS:].split())
        if earlier and is_follow_up(question) and not is_small_talk(earlier[-1]):
            return follow_up(" ".join(earlier[-1][-200:].split()), question)
        return question

    async def _draft(self, due: Sequence[str], otherwise: str, **options: Any) -> list[DraftCall]:
        """Ask for a line of calls. Words in its place go to the reply."""
        offered = [each for name, each in self._functions.items() if name not in self._plan.left_out]
        due = [name for name in due if name not in self._plan.left_out]
        if not offered:
            return []
        self._chosen += due
        await load_tools(self._passes.prompts, self._passes.endpoint, self._prompt)
        by_name_only = self._unseen.difference(self._chosen) | set(self._prompt.sheets)
        is_first_choice = otherwise == "none" and len(offered) > 1 and not (self._made or self._chosen)
        parts = len(parts_of(self._question)) if is_first_choice else 1
        options["grammar"] = calls_grammar(offered, by_name_only, due=due, otherwise=otherwise, parts=parts)
        self._reply.hidden_opening = LINE_OPENING
        own = self._temperature() if otherwise == "words" else {"stop": ["\n"]}
        messages = transcript(self._prompt, self._chosen)
        await self._passes.ask(TOOL_SLOT, messages, into=self._reply, **options, **own)
        return read_calls(self._reply.held_text.strip())

    async def _settled(self, calls: list[DraftCall]) -> list[DraftCall]:
        """Return the calls to make now, in place of those that the model drafted."""
        wanted = [call for call in calls if await self._may_be_wanted(call.name)]
        if calls and not wanted:
            return await self._settled(await self._draft((), "none"))
        if look_ups := self._look_ups_before(wanted):
            self._plan.waiting = _names(call for call in wanted if call.name in self._prompt.changing)
            wanted = [call for call in wanted if call.name not in self._prompt.changing]
            if missing := [name for name in look_ups if name not in _names(wanted)]:
                wanted += [call for call in await self._draft(missing, "") if call.name in missing]
        if unseen := [name for name in _names(wanted) if name in self._unseen and name not in self._chosen]:
            wanted = await self._with_inputs(wanted, unseen)
        for name in (name for name in _names(wanted) if name in self._prompt.sheets):
            asked = await self._sheet_calls(name)
            wanted = [*(call for call in wanted if call.name != name), *asked]
            # Asked again, it would write the same query.
            self._plan.left_out.add(name)
        wanted = [self._numbers.without_invented(call, self._functions[call.name]) for call in wanted]
        nouns = {word for sheet in self._prompt.sheets.values() for word in words_in(sheet.name)}
        changes = (call for call in wanted if call.name in self._prompt.changing)
        on_nothing = [call for call in changes if self._numbers.has_unknown_id(call, nouns)]
        wanted = [call for call in wanted if call not in on_nothing]
        made = {(call["name"], call["arguments"]) for call in self._made}
        return self._ready([call for call in wanted if (call.name, call.arguments) not in made])

    async def _sheet_calls(self, name: str) -> list[DraftCall]:
        """Ask a sheet. A customer who gives their name gets their rows whole, as if they had given an id."""
        sheet, question = self._prompt.sheets[name], self._question_for_a_sheet()
        given = await asyncio.to_thread(look_up_by_name, sheet, question) if self._prompt.searched_with else None
        if given and await self._kind_of_message() != "statistics":
            return [DraftCall(name=name, arguments=json.dumps(given, ensure_ascii=False))]
        return await sheet_calls(self._passes, name, sheet, question)

    async def _may_be_wanted(self, name: str) -> bool:
        """Say whether a tool may be called. One that changes things may only if the user asked for that."""
        if name in self._prompt.changing and not await self._is_asked_for(name):
            self._plan.left_out.add(name)
        return name not in self._plan.left_out

    async def _is_asked_for(self, name: str) -> bool:
        if self._only_asks(name):
            return False
        # A fact is all that a notebook needs, but beside documents or records it is only the background.
        return await self._kind_of_message() in (("request",) if self._prompt.reads_files else ("request", "fact"))

    def _only_asks(self, name: str) -> bool:
        return only_asks(self._question[-QUESTION_CHARACTERS:], purpose_of(self._functions[name]).partition(" ")[0])

    async def _kind_of_message(self) -> Kind:
        if self._plan.kind is None:
            # Its opening is restored from disk, so it takes the slot that this agent needs least.
            slot = TOOL_SLOT if self._is_from_files else PLAIN_SLOT
            message = self._question[-QUESTION_CHARACTERS:]
            self._plan.kind = await kind_of(self._passes, slot, message, self._asked_before())
        return self._plan.kind

    def _asked_before(self) -> str:
        """Return the answer before this question if it asked something, such as whether to go ahead."""
        before = self._prompt.messages[self._start - 1]
        return before.text if isinstance(before, AIMessage) and "?" in before.text else ""

    def _look_ups_before(self, calls: list[DraftCall]) -> list[str]:
        """Return the tools that must first look up what these calls would change."""
        names = (self._prompt.looked_up_with.get(call.name) for call in calls)
        return list(dict.fromkeys(name for name in names if name in self._functions and name not in self._used))

    async def _with_inputs(self, calls: list[DraftCall], unseen: Collection[str]) -> list[DraftCall]:
        """Show the inputs of the tools that were chosen by name, and ask for their calls."""
        self._chosen += unseen
        due = [name for name in unseen if name not in self._prompt.changing]
        written = await self._draft(due, "" if due else "none")
        return [*(call for call in calls if call.name not in unseen), *(c for c in written if c.name in unseen)]

    def _ready(self, calls: list[DraftCall]) -> list[DraftCall]:
        """Hold back the calls whose numbers must come from the others' results, as the model has made those up."""
        ready = [call for call in calls if not self._numbers.has_unknown(call, self._functions[call.name])]
        waiting = [name for name in _names(calls) if name not in _names(ready)] if ready else []
        self._plan.waiting += waiting
        return [call for call in calls if call.name not in waiting]

    def _to_correct(self) -> list[str]:
        """Return the tool to call again if a turn's first call was invalid.

        The model would otherwise write its correction out as the answer.
        """
        match self._prompt.messages[-3:]:
            case [HumanMessage(), AIMessage(), ToolMessage(name=str(name)) as result] if name in self._functions:
                return [name] if result.tool_call_id in self._prompt.invalid_calls else []
        return []

    async def _answer(self) -> None:
        passes, options = self._passes, self._temperature()
        if self._is_from_files:
            self._reply.hidden_opening = None
            await passes.prompts.load(passes.endpoint, PLAIN_SLOT, ANSWER_OPENING)
            answer = FileAnswer(self._whole, await self._kind_of_answer())
            await passes.ask(PLAIN_SLOT, answer.messages(), into=self._reply, **options, **answer.options())
            return
        self._reply.hidden_opening = None if self._made else NO_CALLS
        grammar = answer_grammar(after_no_calls=not self._made)
        await load_tools(passes.prompts, passes.endpoint, self._prompt)
        await passes.ask(TOOL_SLOT, transcript(self._prompt), into=self._reply, grammar=grammar, **options)

    async def _kind_of_answer(self) -> Kind | None:
        """Return the message's kind where the answer depends on it: beside both rows and passages, or for a change."""
        if not self._used.isdisjoint(self._prompt.changing):
            return None
        has_rows = not self._used.isdisjoint(self._prompt.sheets)
        kind = await self._kind_of_message() if has_rows and self._prompt.searched_with else self._plan.kind
        is_for_a_change = any(not self._only_asks(name) for name in self._prompt.changing)
        return "rule" if kind == "request" and not is_for_a_change else kind

    def _temperature(self) -> dict[str, float]:
        return {"temperature": self._prompt.temperature or 0}


def _names(calls: Iterable[DraftCall]) -> list[str]:
    return list(dict.fromkeys(call.name for call in calls))
