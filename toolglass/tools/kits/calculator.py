"""Exact arithmetic."""

from dataclasses import dataclass
from decimal import Context, Decimal, Inexact
from typing import Annotated, Any, Literal

from toolglass.refusal import Refusal
from toolglass.tools.function import tool
from toolglass.tools.tool import Details, Number, Tool

MAX_DIGITS = 100
# Enough for the longest quotient that ends: dividing by 2**n adds about 2.3 digits for each digit of the divisor.
EXACT_DIGITS = 10 * MAX_DIGITS
ROUNDED_PLACES = 12
SENTENCES = {
    "add": "Added {a} and {b}",
    "subtract": "Subtracted {b} from {a}",
    "multiply": "Multiplied {a} by {b}",
    "divide": "Divided {a} by {b}",
}


@dataclass(frozen=True)
class Calculated(Details):
    number: Decimal
    is_rounded: bool


@tool
async def calculator(
    operation: Literal["add", "subtract", "multiply", "divide"],
    a: Annotated[Number, "The first number"],
    b: Annotated[Number, "The second number"],
) -> tuple[str, Calculated]:
    """Add, subtract, multiply or divide two numbers exactly. Use it for all arithmetic."""
    if any(number.adjusted() >= MAX_DIGITS or int(number.as_tuple().exponent) < -MAX_DIGITS for number in (a, b)):
        raise Refusal(f"The calculator takes numbers with up to {MAX_DIGITS} digits on each side of the point.")
    if operation == "divide" and b == 0:
        raise Refusal("A number can't be divided by zero.")
    context = Context(prec=EXACT_DIGITS)
    result: Decimal = getattr(context, operation)(a, b)
    if not context.flags[Inexact]:
        return _written(result), Calculated(result, is_rounded=False)
    rounded = Context(prec=max(result.adjusted() + 1, 0) + ROUNDED_PLACES).plus(result)
    return f"{_written(rounded)} (rounded)", Calculated(rounded, is_rounded=True)


def _written(number: Decimal, grouping: str = "") -> str:
    return format(number.normalize(Context(prec=EXACT_DIGITS)), f"z{grouping}f")


def _describe(arguments: dict[str, Any], _result: str, calculated: Calculated) -> str:
    a, b = (_written(Decimal(arguments[name]), ",") for name in "ab")
    about = "about " if calculated.is_rounded else ""
    number = _written(calculated.number, ",")
    return f"{SENTENCES[arguments['operation']].format(a=a, b=b)}: {about}{number}"


CALCULATOR = Tool(calculator, "Calculator", _describe, examples=("What's 8 squared?",))
