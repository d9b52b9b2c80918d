"""Replacing the spreadsheet that tools were made from with a newer one."""

import hashlib

from toolglass.refusal import Refusal
from toolglass.sheets.dataset import Dataset, Layout
from toolglass.storage.visitor_items import VisitorItems
from toolglass.text import shorten, well_formed
from toolglass.tools.custom.custom_tools import CustomTools
from toolglass.tools.custom.sheet import SheetDesign, without_rows
from toolglass.tools.custom.sheet_tool import usual_description


async def replace_workbook(custom_tools: CustomTools, workbook: str, file: str, data: bytes) -> list[str]:
    """Have a workbook's tools answer from a newer file, and return the names of its tables that have no tool.

    The tools keep their ids and names, so their agents follow. If any has no table in the new file, nothing changes.
    """
    store = custom_tools.store
    datasets = await custom_tools.services.reader.read_datasets(file, data, {}, store.visitor)
    if not (old := custom_tools.sheets_of(workbook)):
        raise Refusal("The spreadsheet that it should replace was deleted.")
    digest, file = hashlib.sha256(data).hexdigest(), shorten(well_formed(file), 120)
    if digest == workbook:
        return []
    successors = _successors(old, datasets)
    store.reserve(len(data) + sum(len(each.parquet) for each in successors.values()))
    workbooks = VisitorItems(store, "workbook")
    workbooks.put(digest, {"file": file}, data)
    for tool_id, dataset in successors.items():
        design = old[tool_id]
        is_usual = design.description == usual_description(design.name, design.dataset)
        # Corrections go by row numbers, which mean nothing in another file.
        changes = {"file": file, "workbook": digest, "layout": Layout(), "first_version": None}
        changes |= {"description": usual_description(design.name, dataset)} if is_usual else {}
        updated = design.model_copy(update=changes | {"dataset": without_rows(dataset)})
        custom_tools.save(updated, tool_id, rows=dataset.parquet)
    workbooks.delete(workbook)
    custom_tools.built.clear()
    return [each.title or each.sheet for each in datasets if all(each is not used for used in successors.values())]


def _successors(old: dict[str, SheetDesign], datasets: list[Dataset]) -> dict[str, Dataset]:
    """Pair each tool with its new table: by its place and columns, or else by its columns, or else by its place."""
    if len(old) == 1 == len(datasets):
        return dict(zip(old, datasets, strict=True))
    found: dict[str, Dataset] = {}
    for likeness in (lambda each: (each.key, _columns(each)), _columns, lambda each: each.key):
        for tool_id, design in old.items():
            free = [each for each in datasets if all(each is not used for used in found.values())]
            alike = [each for each in free if likeness(each) == likeness(design.dataset)]
            if tool_id not in found and len(alike) == 1:
                found[tool_id] = alike[0]
    for tool_id, design in old.items():
        if tool_id not in found:
            raise Refusal(
                f"It has no table with the sheet name or the columns of “{design.name}”, so nothing was replaced. "
                "Add it as a new file, or delete that tool first."
            )
    return found


def _columns(dataset: Dataset) -> frozenset[str]:
    return frozenset(column.name.casefold() for column in dataset.columns)
