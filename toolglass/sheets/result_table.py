"""A result in rows and columns. It is stored with its step, as the call's artifact."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, FiniteFloat, model_validator

from toolglass.sheets.accounting import Accounting


class ResultDoubt(BaseModel):
    """Another reading of a sheet that would change a result."""

    text: str
    action: str
    change: dict[str, Any]
    tool: str = ""
    """The id of the tool whose sheet it is about. That may be a linked sheet."""


@dataclass(frozen=True)
class Bar:
    name: str
    written: str
    start: float
    length: float
    """These two are percentages of the chart. Bars grow from zero, so a negative one ends where the others start."""


class ResultTable(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    type: Literal["table"] = "table"
    columns: list[str]
    rows: list[list[str]]
    count: int
    """How many rows the whole result has. `rows` may be only the first of them."""
    title: str = ""
    notes: list[str] = []
    chart: Literal["bar", "line"] | None = None
    figures: list[FiniteFloat | None] = []
    """The number that the chart shows for each row."""
    figure: str = ""
    """The result as it is written, if it is one value."""
    accounting: Accounting | None = None
    doubts: list[ResultDoubt] = []
    tool: str = ""
    """The id of the sheet's tool, if a sheet gave this result."""

    @model_validator(mode="after")
    def _has_figures(self) -> Self:
        # Release 0.1.0 stored a chart's numbers only as text.
        if self.chart and not self.figures:
            self.figures = [float(written.replace(",", "")) if written else None for _, written in self.rows]
        return self

    @property
    def row_noun(self) -> str:
        return "group" if self.chart or (self.accounting and self.accounting.groups) else "row"

    @property
    def remarks(self) -> list[str]:
        """Everything that is said about it, in sentences."""
        accounting = [self.accounting.sentence] if self.accounting else []
        return [*accounting, *self.notes, *(doubt.text for doubt in self.doubts)]

    @property
    def bars(self) -> list[Bar]:
        """What its chart shows, if it has one."""
        valued = [(row, each) for row, each in zip(self.rows, self.figures, strict=False) if row and each is not None]
        ends = [0, *(figure for _, figure in valued)]
        low, scale = min(ends), 100 / ((max(ends) - min(ends)) or 1)
        return [Bar(row[0], row[-1], (min(figure, 0) - low) * scale, abs(figure) * scale) for row, figure in valued]


def written(value: Any, grouping: str = ",") -> str:
    """Write a value for people: a number exactly, and with two decimals at least if it has any."""
    if not isinstance(value, int | float | Decimal):
        return "" if value is None else str(value)
    whole, _, places = format(Decimal(str(value)), f"z{grouping}f").partition(".")
    return f"{whole}.{places.rstrip('0'):0<2}" if places.strip("0") else whole
