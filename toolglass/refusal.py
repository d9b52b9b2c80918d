"""The one exception whose message is written for users."""

from collections.abc import Sized

from pydantic import ValidationError


class Refusal(Exception):
    """Something could not be done. The message names the cause and the next step, and holds no secret."""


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
    "literal_error": "must be {expected}",
    "string_pattern_mismatch": "isn't one of the allowed values",
    "string_type": "must be text",
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "must be a whole number"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "must be true or false"),
    **dict.fromkeys(("list_type", "tuple_type"), "must be a list"),
    **dict.fromkeys(("dict_type", "model_type", "dataclass_type"), "must be a JSON object"),
}


def first_problem(error: ValidationError) -> str:
    """Describe the first problem in a validation error, in plain words."""
    first = error.errors()[0]
    place = "" if first["type"] == "value_error" else ascii(".".join(map(str, first["loc"]))[:80]).strip("'")
    if wording := PLAIN_PROBLEMS.get(first["type"]):
        length = len(first["input"]) if isinstance(first["input"], Sized) else 0
        return f"{place or 'it'} {wording.format(length=length, **first.get('ctx', {}))}"
    message = first["msg"].removeprefix("Value error, ")
    return f"{place}: {message}" if place else message
