"""A workbook's tables as datasets. This runs in the worker only."""

from toolglass.documents.document import OnPage
from toolglass.documents.sheet import Sheet
from toolglass.refusal import Refusal
from toolglass.sheets.dataset import MAX_SHEETS, Dataset, Layout, table_key
from toolglass.sheets.tables import tables_on
from toolglass.sheets.tabulate import tabulate
from toolglass.text import well_formed


def datasets_of(sheets: list[Sheet], layouts: dict[str, Layout], on_page: OnPage) -> list[Dataset]:
    """Return a dataset for each table that can be read. A workbook is refused only if none can.

    `layouts` is keyed by `Dataset.key`.
    """
    if not sheets:
        raise Refusal("It isn't a spreadsheet. Save it as CSV or XLSX.")
    if len(sheets) > MAX_SHEETS:
        raise Refusal(f"It has {len(sheets):,} sheets, and the limit is {MAX_SHEETS}. Hide or remove some.")
    datasets, refusals = [], {}
    for sheet in [sheet for sheet in sheets if not sheet.is_cover] or sheets[:1]:
        name, tables = well_formed(sheet.name), tables_on(sheet)
        for index, table in enumerate(tables):
            layout = layouts.get(key := table_key(name, index), Layout())
            if layout.header and layout.header not in table.rows:
                # A person has pointed to the column names of another of the sheet's tables.
                table = next((each for each in tables if layout.header in each.rows), table)
            try:
                datasets.append(
                    tabulate(table, layout, on_page).model_copy(update={"table": index, "tables": len(tables)})
                )
            except Refusal as refusal:
                if key in layouts:
                    raise
                part = f"Table {index + 1} of “{name or 'the sheet'}”" if len(tables) > 1 else f"The sheet “{name}”"
                refusals[part] = refusal
    if not datasets:
        raise next(iter(refusals.values()))
    datasets[0].not_read = [f"{part} wasn't read. {refusal}" for part, refusal in refusals.items()]
    return datasets
