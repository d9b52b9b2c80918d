"""Suggesting a form's fields, by having the model fill a form whose one table lists them."""

import re
from contextlib import suppress
from typing import Any, get_args

from pydantic import ValidationError

from toolglass.agent.turns import Turns
from toolglass.conversation.log import LeasedWriter, Log
from toolglass.conversation.steps import FormCheck, Question
from toolglass.exact_json import parse_object
from toolglass.extraction.filling import Filling
from toolglass.extraction.form import Form
from toolglass.fields.field import MAX_FIELDS, Field, FieldType, label_of
from toolglass.refusal import Refusal
from toolglass.runs.run import Run
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.store import Store
from toolglass.text import shorten, well_formed

SAMPLE_CHARACTERS = 3_000
SUGGESTION = Form(
    name="suggestion",
    description="You are designing a spreadsheet. The text either says what someone wants to collect from their "
    "documents, or is one such document. List the columns for the spreadsheet: those that they ask for, or else the "
    "up to eight that matter most. Don't give any document's values.",
    fields=(
        Field(name="kind_of_document", description="In one or two words", judged=True, required=True),
        Field(
            name="columns",
            type="table",
            required=True,
            fields=(
                Field(name="name", description="Short, such as Order number", judged=True, required=True),
                Field(name="description", description="What goes in it, in a few words", judged=True, required=True),
                Field(
                    name="type",
                    description="Codes and phone numbers are text. A category is a choice. Repeated lines are a table",
                    type="choice",
                    choices=get_args(FieldType),
                    required=True,
                ),
                Field(
                    name="options",
                    description="For a choice its options, for a table its columns, with commas between",
                    judged=True,
                ),
                Field(
                    name="is_opinion",
                    description="True for a summary or a rating, false for what is copied",
                    type="yes_no",
                    required=True,
                ),
            ),
        ),
    ),
)


def suggest_fields(turns: Turns, store: Store, text: str) -> Run:
    """Ask for fields, from a description or the start of a sample document. Only the latest suggestion is kept."""
    if not (text := well_formed(text).strip()[:SAMPLE_CHARACTERS]):
        raise Refusal("Say what you want to collect, or add a sample document.")
    model = turns.model_for(store)
    for earlier in store.recent(ConversationKind.SUGGESTION, 10):
        store.delete(earlier.id)
    writer = LeasedWriter(Log(store, store.create(ConversationKind.SUGGESTION, "")))
    return turns.begin(writer, model, _suggest, Question(text=text, definition=""), SUGGESTION.definition())


async def _suggest(run: Run) -> None:
    await Filling(run, SUGGESTION).findings()


def suggested(log: Log) -> tuple[str, list[Field]]:
    """Return the suggested form's name and its valid fields."""
    answers = [parse_object(step.values) for step in log.steps if isinstance(step, FormCheck) and step.values]
    fields: dict[str, Field] = {}
    for row in (row for answer in answers for row in answer.get("columns", [])):
        with suppress(ValidationError):
            field = _field(row)
            fields.setdefault(field.label.casefold(), field)
    return shorten(answers[0]["kind_of_document"], 60) if answers else "", list(fields.values())[:MAX_FIELDS]


def _field(row: dict[str, Any]) -> Field:
    parts = [part.strip() for part in re.split(r"[,;|\n]", row["options"] or "") if part.strip()]
    options = tuple({label_of(part).casefold(): shorten(part, 60) for part in parts}.values())
    kind = "text" if row["type"] in ("choice", "table") and len(options) < 2 else row["type"]
    return Field(
        name=shorten(row["name"], 60),
        description=shorten(row["description"], 300),
        type=kind,
        choices=options if kind == "choice" else (),
        fields=tuple(Field(name=option) for option in options) if kind == "table" else (),
        judged=row["is_opinion"] or (row["type"], kind) == ("choice", "text"),
    )
