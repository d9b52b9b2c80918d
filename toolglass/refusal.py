"""The one exception whose message is written for users."""

from pydantic import ValidationError


class Refusal(Exception):
    """Something could not be done. The message names the cause and the next step, and holds no secret."""


def first_problem(error: ValidationError) -> str:
    first = error.errors()[0]
    place = "" if first["type"] == "value_error" else ascii(".".join(map(str, first["loc"]))[:80]).strip("'")
    return f"{place}: " * bool(place) + first["msg"].removeprefix("Value error, ")
