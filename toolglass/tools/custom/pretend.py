"""A tool with canned replies, to show what isn't built yet."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Literal, Self

import pydantic
from pydantic import BaseModel, ConfigDict, model_validator

from toolglass.fields.values import read_typed
from toolglass.refusal import Refusal
from toolglass.text import shorten
from toolglass.tools.custom.design import (
    CUSTOM_TOOLKIT,
    PLACEHOLDER,
    Design,
    DesignWithInputs,
    Input,
    as_text,
    value_for,
)
from toolglass.tools.function import Arguments, Function
from toolglass.tools.names import key_of
from toolglass.tools.tool import Details, Tool

MAX_REPLIES = 200
# Other text in braces, such as JSON, is part of the reply.
LIKE_A_NAME = re.compile(r" *[^\W\d][\w -]*")


class CannedReply(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    when: dict[str, str] = {}
    """The value that each input must have, by name. The first reply whose conditions all hold is given."""
    reply: str = pydantic.Field(min_length=1, max_length=4000)


@dataclass(frozen=True)
class Replied(Details):
    reply: str


class PretendDesign(DesignWithInputs):
    kind: Literal["pretend"] = "pretend"
    replies: tuple[CannedReply, ...] = pydantic.Field(min_length=1, max_length=MAX_REPLIES)
    changes: bool = False

    @model_validator(mode="after")
    def _conditions_fit(self) -> Self:
        inputs = {each.name: each for each in self.inputs}
        for number, canned in enumerate(self.replies, 1):
            for name, typed in canned.when.items():
                try:
                    _wanted(inputs[name], typed)
                except KeyError:
                    raise ValueError(f"reply {number} depends on “{shorten(name, 40)}”, which isn't an input") from None
                except Refusal as refusal:
                    raise ValueError(f"in reply {number}, {str(refusal).removesuffix('.')}") from None
        return self

    def problem(self) -> str | None:
        for number, canned in enumerate(self.replies, 1):
            for name in PLACEHOLDER.findall(canned.reply):
                if LIKE_A_NAME.fullmatch(name) and not self.has_input(name):
                    return f"in reply {number}, {{{name}}} isn't the name of an input"
        return super().problem()

    def tool(self, custom_id: str) -> Tool:
        tool = pretend_tool(
            self, custom_id, self.schema_of_inputs(), lambda given: self._reply(self.completed(given)), self.name
        )
        return replace(tool, changes=self.changes, check=self.completed, defaults=self.defaults)

    def _reply(self, given: Arguments) -> str:
        inputs = {each.name: each for each in self.inputs}

        def filled(placeholder: Any) -> str:
            is_input = self.has_input(placeholder[1])
            return as_text(value_for(placeholder[1], given)) if is_input else str(placeholder[0])

        # A reply with no conditions is the last resort, wherever it stands.
        for canned in sorted(self.replies, key=lambda canned: not canned.when):
            if all(
                _wanted(inputs[name], typed) == _folded(given.get(key_of(name))) for name, typed in canned.when.items()
            ):
                return PLACEHOLDER.sub(filled, canned.reply)
        raise Refusal("This pretend tool has no reply for those inputs.")


def pretend_tool(
    design: Design,
    custom_id: str,
    schema: dict[str, Any],
    reply_to: Callable[[Arguments], str],
    title: str,
    remark: str = "",
) -> Tool:
    """Make a tool that only replies. A `remark` about its replies is told to the model and to people."""

    async def work(given: Arguments) -> tuple[str, Any]:
        reply = reply_to(given)
        return f"{reply} (pretend: {remark})" if remark else f"{reply} (pretend)", Replied(reply)

    shown_title = f"{title} ({remark})" if remark else title
    return Tool(
        Function(design.function_name, design.description, work, schema),
        title,
        lambda _, __, replied: f"{shown_title}: {shorten(replied.reply, 140)}",
        toolkit=CUSTOM_TOOLKIT,
        label="Pretend",
        announce=lambda _: f"Run the pretend tool {title}. Nothing real happens",
        custom_id=custom_id,
        version=design.version,
    )


def _wanted(field: Input, typed: str) -> Any:
    value = read_typed(field, typed)
    return Decimal(value) if field.is_number and isinstance(value, str) else _folded(value)


def _folded(value: Any) -> Any:
    return " ".join(as_text(value).casefold().split()) if isinstance(value, str | list) else value
