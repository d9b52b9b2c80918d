"""Plain words for the inputs of a sheet's tool, whose schema is written for a model."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from toolglass.sheets.query import TESTS


@dataclass(frozen=True)
class InputWording:
    """How one input is shown. Whatever is left empty comes from the schema."""

    label: str = ""
    hint: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    row: Mapping[str, "InputWording"] = field(default_factory=dict)
    """For a list, the wording of each row's inputs."""


CALCULATION_WORDS = {
    "sum": "Add up",
    "average": "Find the average",
    "minimum": "Find the lowest",
    "maximum": "Find the highest",
    "count_rows": "Count the rows",
    "count_different": "Count the different values",
    "show_rows": "List the rows",
    "look_up": "Look up a value",
    "first_row": "Show the first row",
    "last_row": "Show the last row",
    "row_before": "Show the row before a given one",
    "row_after": "Show the row after a given one",
    "compare": "Compare two values",
    "share": "Find the percentage that matches a filter",
}
# In the order that a person would say them. A call needs the first or the last, which the schema doesn't say.
SHEET_WORDING = {
    "calculate": InputWording("What to calculate", choices=CALCULATION_WORDS),
    "column": InputWording(),
    "multiply_by": InputWording(),
    "period": InputWording(hint="Such as May 2026, March to June, or weekends"),
    "filters": InputWording(row={"column": InputWording(), "test": InputWording("Condition", choices=TESTS)}),
    "group_by": InputWording(),
    "then_by": InputWording("Then group by (optional)"),
    "order": InputWording(),
    "limit": InputWording("Most rows to show (optional)"),
    "sql": InputWording("Or an SQL query, in place of all the above", "One SELECT statement"),
}


def wording_for(inputs: Collection[str]) -> Mapping[str, InputWording]:
    """Return the wording for a tool with these inputs. A sheet's tool is known by two of them."""
    return SHEET_WORDING if "calculate" in inputs and "sql" in inputs else {}
