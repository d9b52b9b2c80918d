"""The one exception whose message is written for users."""

from collections.abc import Sized

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from toolglass.text import shorten, well_formed


class Refusal(Exception):
    """Something could not be done. The message names the cause and the next step, and holds no secret."""

    @property
    def for_the_model(self) -> str:
        return str(self)


class TechnicalRefusal(Refusal):
    """A refusal with a second wording, whose details help a model to correct its call and would puzzle a person."""

    def __init__(self, message: str, details: str) -> None:
        super().__init__(message)
        self._details = details

    @property
    def for_the_model(self) -> str:
        return self._details


# Pydantic's own messages speak of tuples, strings and patterns. These follow the name of the field.
PLAIN_PROBLEMS = {
    "missing": "is missing",
    "extra_forbidden": "isn't a setting that Toolglass knows",
    "too_long": "can have up to {max_length:,} entries, and this has {length:,}",
    "too_short": "can't be empty",
    "string_too_long": "can have up to {max_length:,} characters, and this has {length:,}",
    "string_too_short": "can't be empty",
    "greater_than_equal": "must be {ge} or more",
    "less_than_equal": "must be {le} or less",
    "greater_than": "must be more than {gt}",
    "less_than": "must be less than {lt}",
    "json_invalid": "isn't readable JSON",
    "union_tag_invalid": "must be of one of the kinds {expected_tags}",
    "union_tag_not_found": "doesn't say what kind it is",
    **dict.fromkeys(("float_type", "float_parsing", "finite_number", "decimal_parsing"), "must be a number"),
    "enum": "must be {expected}",
    "literal_error": "must be {expected}",
    "string_pattern_mismatch": "isn't one of the allowed values",
    "string_type": "must be text",
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "must be a whole number"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "must be true or false"),
    **dict.fromkeys(("list_type", "tuple_type"), "must be a list"),
    **dict.fromkeys(("dict_type", "model_type", "model_attributes_type", "dataclass_type"), "must be a JSON object"),
}


def first_problem(error: ValidationError) -> str:
    """Describe the first problem in a validation error, in plain words."""
    first = error.errors()[0]
    return problem_at("" if first["type"] == "value_error" else place_of(first), first)


def place_of(problem: ErrorDetails) -> str:
    return shorten(well_formed(".".join(map(str, problem["loc"]))), 80)


def problem_at(place: str, problem: ErrorDetails) -> str:
    """Describe one problem with the value that `place` names. Only a validator written for people is quoted."""
    context = problem.get("ctx", {})
    if type(context.get("error")) is ValueError:
        return f"{place}: {context['error']}" if place else str(context["error"])
    length = len(problem["input"]) if isinstance(problem["input"], Sized) else 0
    wording = PLAIN_PROBLEMS.get(problem["type"], "has a value that can't be used")
    return f"{place or 'it'} {wording.format(length=length, **context)}"
