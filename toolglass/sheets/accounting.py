"""How a result accounts for the table's rows."""

from pydantic import BaseModel

from toolglass.sheets.dataset import ROLE_NOUNS
from toolglass.text import counted


class Accounting(BaseModel):
    rows: int
    """The table's rows of data."""
    matched: int
    """Those that the filters let through."""
    used: int
    """Those of them that had a value to calculate with."""
    groups: int | None = None
    left_out: dict[str, int] = {}
    """The rows that aren't data, by their role."""
    hidden: int = 0
    """The matched rows that the spreadsheet hides."""
    undated: int = 0
    """The rows that have no date, where the result goes by dates."""
    empty: int = 0
    unreadable: int = 0
    """The matched rows that weren't used, because their cell is empty or holds something else."""
    agreeing_totals: int = 0
    """How many of the sheet's own totals of the column were found to be right."""
    is_upper_bound: bool = False
    """Whether `matched` and `used` are only the rows that SQL could choose from, as after a join."""

    @property
    def omissions(self) -> str:
        """What the result leaves out, apart from what was filtered, or "" if nothing."""
        parts = [counted(count, ROLE_NOUNS.get(role, role)) for role, count in self.left_out.items()]
        parts += [f"{counted(self.empty, 'row')} with no value"] if self.empty else []
        return f"Left out: {', '.join(parts)}." if parts else ""

    @property
    def sentence(self) -> str:
        hidden = f", {self.hidden:,} of them hidden in the sheet" if self.hidden else ""
        agreeing = "The sheet's own totals agree with its rows." if self.agreeing_totals else ""
        rows = counted(self.rows, "row")
        used = f"The query chose among {rows}." if self.is_upper_bound else f"Used {self.used:,} of {rows}{hidden}."
        return " ".join(filter(None, [used, self.omissions, agreeing]))
