"""A sheet as it is saved: its file, how it is read, and its columns."""

from functools import partial
from pathlib import PurePath
from typing import Literal, Self

from toolglass.reading.reader import Reader
from toolglass.refusal import Refusal
from toolglass.sheets.dataset import READER_VERSION, Dataset, Layout, StableRepr
from toolglass.storage.store import Store
from toolglass.storage.visitor_items import VisitorItems
from toolglass.tools.caller import caller
from toolglass.tools.custom.design import Design
from toolglass.tools.custom.sheet_tool import SavedSheet
from toolglass.tools.tool import Tool


class SheetDesign(StableRepr, Design):
    added = ("first_version",)

    kind: Literal["sheet"] = "sheet"
    file: str
    workbook: str
    """The id of the file as it was given, from which the sheet can be read again in another layout."""
    layout: Layout = Layout()
    dataset: Dataset
    """The dataset without its rows, which are stored beside this payload."""
    first_version: str | None = None
    """Its version before the sheet was read again. It is kept, so that an unfinished turn goes on with this tool."""

    @property
    def version(self) -> str:
        return self.first_version or super().version

    @property
    def is_outdated(self) -> bool:
        return self.dataset.reader_version < READER_VERSION

    async def read_again(self, store: Store, reader: Reader, custom_id: str, layout: Layout | None = None) -> Self:
        """Read the sheet from its file and save the result, in another layout or with the corrections that it has."""
        tools = VisitorItems(store, "tool")
        if not (data := VisitorItems(store, "workbook").content(self.workbook)):
            raise Refusal("The sheet was deleted.")
        datasets = await reader.read_datasets(self.file, data, {self.dataset.key: layout or self.layout}, store.visitor)
        dataset = next((each for each in datasets if each.key == self.dataset.key), None)
        if dataset is None or (saved := tools.get(custom_id)) is None:
            raise Refusal("The sheet was deleted.")
        changes = {
            "layout": layout or self.layout,
            "dataset": without_rows(dataset),
            "first_version": self.version,
        }
        design = self.model_validate(saved).model_copy(update=changes)
        tools.put(custom_id, design.model_dump(mode="json"), dataset.parquet)
        return design

    def tool(self, custom_id: str, store: Store | None = None) -> Tool:
        """Build the tool. With its owner's `store`, the rows can be read to find links to other sheets."""
        sheet = self.dataset.sheet
        rows = partial(VisitorItems(store, "tool").content, custom_id) if store and not self.is_outdated else None
        return SavedSheet(
            id=custom_id,
            title=self.name,
            short_title=sheet if sheet and self.name == f"{PurePath(self.file).stem} {sheet}" else self.name,
            function_name=self.function_name,
            description=self.description,
            file=self.file,
            version=self.version,
            dataset=self.dataset,
            stored_rows=rows,
            load=partial(self._load, custom_id),
        ).alone

    async def _load(self, custom_id: str) -> Dataset:
        """Return the dataset with its rows, which a correction may have changed since the tool was built."""
        tools = VisitorItems(caller().store, "tool")
        if (saved := tools.get(custom_id)) is None:
            raise Refusal("The sheet was deleted.")
        if (design := self.model_validate(saved)).is_outdated:
            design = await design.read_again(caller().store, caller().services.reader, custom_id)
        return design.dataset.model_copy(update={"parquet": tools.content(custom_id) or b""})


def without_rows(dataset: Dataset) -> Dataset:
    return dataset.model_copy(update={"parquet": b""})
