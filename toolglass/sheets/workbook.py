"""A workbook's sheets as datasets. This runs in the worker only."""

from toolglass.documents.document import OnPage
from toolglass.documents.sheet import Sheet
from toolglass.refusal import Refusal
from toolglass.sheets.dataset import MAX_SHEETS, Dataset, Layout
from toolglass.sheets.tabulate import tabulate


def datasets_of(sheets: list[Sheet], layouts: dict[str, Layout], on_page: OnPage) -> list[Dataset]:
    """Return a dataset for each sheet that can be read. A workbook is refused only if none can."""
    if not sheets:
        raise Refusal("It isn't a spreadsheet. Save it as CSV or XLSX.")
    if len(sheets) > MAX_SHEETS:
        raise Refusal(f"It has {len(sheets):,} sheets, and the limit is {MAX_SHEETS}. Hide or remove some.")
    datasets, refusals = [], []
    for sheet in [sheet for sheet in sheets if not sheet.is_cover] or sheets[:1]:
        try:
            datasets.append(tabulate(sheet, layouts.get(sheet.name, Layout()), on_page))
        except Refusal as refusal:
            if sheet.name in layouts:
                raise
            refusals.append(refusal)
    if not datasets:
        raise refusals[0]
    return datasets
