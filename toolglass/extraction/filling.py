"""Asking a model to fill a form from a text, in as many parts as it takes. Parts already in the log are reused."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from toolglass.conversation.steps import FormCheck
from toolglass.documents.message_pictures import MessagePicture, message_with
from toolglass.exact_json import exact_json, parse_object
from toolglass.extraction.chances import chances_by_field
from toolglass.extraction.evidence import Finding
from toolglass.extraction.form import Form
from toolglass.extraction.grammar import grammar_for
from toolglass.extraction.habits import Habits
from toolglass.extraction.instructions import COMBINING, ONE_PART, WITH_PICTURES, instructions_for
from toolglass.extraction.merging import disputed_judgements, findings_of
from toolglass.extraction.replies import CUT_OFF, parse_reply, raw_reply
from toolglass.extraction.source import Place, SourceText
from toolglass.fields.field import object_schema
from toolglass.models.errors import TooLong
from toolglass.models.model import Model, Prompt
from toolglass.models.reply import Reply
from toolglass.refusal import Refusal
from toolglass.runs.run import Run
from toolglass.text import estimate_tokens

ATTEMPTS = 2
# Most models hold this much, and one that doesn't says so. Given far more at once, they overlook things.
PART_TOKENS = 24_000
SMALLEST_PART = 400
CHARACTERS_WORTH_A_THREAD = 5_000
TOO_LITTLE_ROOM = (
    "The form leaves this model too little room for the text. Use fewer or shorter fields, or a larger model."
)


class WroteTooMuch(Refusal):
    def __init__(self) -> None:
        super().__init__("The model's reply was cut off at its length limit. Use fewer fields, or a larger model.")


def part_tokens(model: Model, form: Form) -> int:
    """Return how many tokens of a text the model is given at once."""
    room = model.room(instructions_for(form, "", ONE_PART), [])
    if room is not None and room < SMALLEST_PART:
        raise Refusal(TOO_LITTLE_ROOM)
    return min(room or PART_TOKENS, PART_TOKENS)


@dataclass
class Filling:
    """The work of filling one form from one text."""

    run: Run
    form: Form
    habits: Habits | None = None
    on_part: Callable[[], None] = lambda: None
    """Called when a part is finished and others are still to come."""
    pictures: Sequence[MessagePicture] = ()
    """A scan's pages. They go only with the whole text, since a part can't be matched to its pages."""

    async def findings(self) -> dict[str, Finding]:
        text = self.run.log.turn.question.text
        await self.run.model.prepare()
        parts = await self._read_parts(text)
        combined = await self._combine(parts) if len(parts) > 1 else {}
        examine = partial(findings_of, self.form, text, self.habits, parts, combined)
        return examine() if len(text) < CHARACTERS_WORTH_A_THREAD else await asyncio.to_thread(examine)

    async def _read_parts(self, text: str) -> list[FormCheck]:
        checks = (step for step in self.run.log.turn.steps.values() if isinstance(step, FormCheck))
        finished = {check.part[0]: check for check in checks if check.part and check.values}
        tokens, longest = part_tokens(self.run.model, self.form), len(text)
        parts: list[FormCheck] = []
        start = 0
        while start < len(text):
            if (check := finished.get(start)) is None:
                end = _end_of_part(text, start, tokens, longest)
                remark = "" if end - start == len(text) else ONE_PART
                try:
                    check = await self._ask(self.form, text[start:end], remark, (start, end))
                except (TooLong, WroteTooMuch) as error:
                    if self.pictures and isinstance(error, TooLong):
                        self.pictures = ()
                        continue
                    if end - start < 2 * SMALLEST_PART:
                        raise error if isinstance(error, WroteTooMuch) else Refusal(TOO_LITTLE_ROOM) from None
                    longest = (end - start) * 3 // 5
                    continue
                if remark:
                    self.on_part()
            assert check.part
            parts.append(check)
            start = check.part[1]
        return parts

    async def _combine(self, parts: list[FormCheck]) -> dict[str, Any]:
        """Ask for the fields that are about the whole document, such as a summary, from the answers for its parts."""
        answers = [parse_object(part.values or "{}") for part in parts]
        if not (fields := disputed_judgements(self.form, answers)):
            return {}
        form = self.form.model_copy(update={"fields": fields})
        lines = Counter(
            exact_json({field.name: answer[field.name] for field in fields}, indent=0) for answer in answers
        )
        text = "\n".join(f"{count} of the parts: {line}" for line, count in lines.items())
        try:
            if estimate_tokens(text) <= part_tokens(self.run.model, form):
                return parse_object((await self._ask(form, text, COMBINING, None)).values or "{}")
        except (TooLong, WroteTooMuch):
            pass  # The disagreement is then flagged.
        return {}

    def _pictures_that_fit(self, text: str) -> Sequence[MessagePicture]:
        if not self.pictures:
            return ()
        room = self.run.model.room(instructions_for(self.form, text, WITH_PICTURES), [])
        needed = estimate_tokens(text) + sum(each.picture.tokens for each in self.pictures)
        return self.pictures if room is None or needed <= room else ()

    async def _ask(self, form: Form, text: str, remark: str, part: Place | None) -> FormCheck:
        """Ask the model to fill the form. A reply that doesn't validate is retried once, with the reason."""
        pictures = () if remark else self._pictures_that_fit(text)
        instructions = instructions_for(form, text, WITH_PICTURES if pictures else remark)
        messages: list[BaseMessage] = [SystemMessage(instructions), message_with(text, pictures)]
        schema = object_schema(form.fields) if form.style == "fields" else None
        grammar = partial(grammar_for, form, text, self.habits)
        for _ in range(ATTEMPTS):
            reply = Reply()
            prompt = Prompt(messages, schema=schema, grammar=grammar, can_wait=True)
            call = await self.run.call_model(prompt, reply=reply)
            if call.was_request_cut:
                self.run.log.append(FormCheck(problem="the server dropped some of the text", part=part))
                raise TooLong
            try:
                values = exact_json(parse_reply(form, call, SourceText(text, self.habits)))
                chances = (
                    chances_by_field(form.fields, reply.text, reply.chances)
                    if schema and self.run.model.address is None
                    else {}
                )
                saw_pictures = bool(call.requests[-1].pictures)
                check = FormCheck(values=values, part=part, chances=chances, saw_pictures=saw_pictures)
            except ValueError as error:
                check = FormCheck(problem=str(error), part=part)
            self.run.log.append(check)
            if check.problem is None:
                return check
            if (
                check.problem == CUT_OFF
                and len(text) >= 2 * SMALLEST_PART
                and any(field.is_plural for field in form.fields)
            ):
                raise WroteTooMuch
            complaint = f"That reply doesn't fit the form: {check.problem}. Send the whole reply again, corrected."
            messages = [*messages, AIMessage(raw_reply(call) or "{}"), HumanMessage(complaint)]
        raise Refusal(f"The model's reply didn't fit the form, even on a second try: {check.problem}.")


def _end_of_part(text: str, start: int, tokens: int, longest: int) -> int:
    """Find where a part ends: as late as fits, and between paragraphs if possible, so a label keeps its value."""
    end = min(len(text), start + longest, start + tokens * 4)
    while (needed := estimate_tokens(text[start:end])) > tokens:
        end = start + (end - start) * tokens // needed - 1
    if end == len(text):
        return end
    breaks = (text.rfind(gap, (start + end) // 2, end) for gap in ("\n\n", "\n", ". ", " "))
    return next((place + 1 for place in breaks if place > start), end)
