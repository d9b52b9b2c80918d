"""Telling the numbers that the built-in model was given from those that it made up."""

import re
from collections.abc import Collection
from dataclasses import replace

from toolglass.models.builtin.signatures import Schema, inputs_of
from toolglass.models.builtin.tool_format import as_json, values_in
from toolglass.models.reply import DraftCall
from toolglass.sheets.mentions import words_in

NUMBER = re.compile(r"-?(\d+(?:\.\d*[1-9])?)(?:\.?0*)")
LARGE_NUMBER = re.compile(r"\d|\b(?:hundred|thousand|grand|lakh|crore|million|billion)", re.IGNORECASE)
# The digits in a name, such as “X1”, stand for no amount.
IN_A_NAME = re.compile(r"\b[A-Z]+\d\w*|\b\d[A-Z]\b(?= [A-Za-z])")
ID_NAMES = ("id", "number", "no", "ref", "reference")
# Any language has words for these.
SMALL = 100


class KnownNumbers:
    def __init__(self, question: str, conversation: str) -> None:
        self._question, self._text = question, re.sub(r"[, ]", "", conversation)
        self._letters = re.sub(r"[\W_]", "", conversation).casefold()

    def has_unknown(self, call: DraftCall, function: Schema) -> bool:
        """Say whether a required input is a number that the conversation doesn't have."""
        required, _ = inputs_of(function)
        return any(name in required for name in self._unknown(call))

    def has_unknown_id(self, call: DraftCall, nouns: Collection[str]) -> bool:
        """Say whether a call names a thing by an id that the conversation doesn't have. `nouns` are such things."""
        return any(
            (words := words_in(name))
            and (words[-1] in ID_NAMES or words[-1] in nouns)
            and re.sub(r"[\W_]", "", value).casefold() not in self._letters
            for name, value in values_in(call.arguments).items()
            if value != "null"
        )

    def without_invented(self, call: DraftCall, function: Schema) -> DraftCall:
        """Leave out an optional number, such as a highest price, that nothing in the question could stand for."""
        _, optional = inputs_of(function)
        invented = {name for name, number in self._unknown(call).items() if name in optional and number > SMALL}
        if not invented or LARGE_NUMBER.search(IN_A_NAME.sub("", self._question)) or not call.arguments.endswith("}"):
            return call
        kept = {name: value for name, value in values_in(call.arguments).items() if name not in invented}
        return replace(call, arguments=as_json(kept))

    def _unknown(self, call: DraftCall) -> dict[str, float]:
        numbers = ((name, NUMBER.fullmatch(value)) for name, value in values_in(call.arguments).items())
        return {name: float(number[1]) for name, number in numbers if number and number[1] not in self._text}
