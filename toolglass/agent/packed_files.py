"""An agent's documents and spreadsheets, as they travel inside its exported file."""

import base64
from collections.abc import Mapping
from pathlib import PurePath
from typing import Self

from pydantic import BaseModel, ConfigDict, Field

from toolglass.agent.blueprint import MAX_TOOLS
from toolglass.conversation.definition import Use
from toolglass.documents.document import MAX_FILE_CHARACTERS, Document, Heading, Page
from toolglass.knowledge.library import Library, SavedDocument
from toolglass.refusal import Refusal
from toolglass.sheets.dataset import Layout
from toolglass.sheets.plain_workbook import PLAIN_LAYOUT, plain_workbook
from toolglass.sheets.visible import VisibleSheet, visible_sheet
from toolglass.storage.visitor_items import VisitorItems
from toolglass.text import well_formed
from toolglass.tools.custom.sheet import SheetDesign
from toolglass.tools.custom.sheet_tool import usual_description
from toolglass.tools.toolbox import Toolbox


class Packed(BaseModel):
    model_config = ConfigDict(extra="forbid")


class PackedDocument(Packed):
    name: str = Field(min_length=1, max_length=200)
    text: str | None = Field(default=None, pattern=r"\S", max_length=MAX_FILE_CHARACTERS)
    """None if the agent was exported without its files."""
    pages: list[Page] = []
    headings: list[Heading] = []

    @classmethod
    def of(cls, library: Library, saved: SavedDocument, *, with_text: bool) -> Self:
        if with_text and (content := library.content(saved.id)):
            return cls(name=saved.name, text=content.text, pages=content.pages, headings=content.headings)
        return cls(name=saved.name)

    def unpack(self, library: Library) -> SavedDocument | None:
        """Save the document. Without its text, return the visitor's latest one of that name, if there is any."""
        if self.text is None:
            return next((each for each in reversed(library.all().values()) if each.name == self.name), None)
        return library.save(self.name, Document(text=well_formed(self.text), pages=self.pages, headings=self.headings))


class PackedSheet(Packed):
    key: str
    """Which of the workbook's tables it is."""
    name: str = Field(min_length=1, max_length=64)
    description: str = Field(min_length=1, max_length=1000)
    layout: Layout = Layout()


class PackedWorkbook(Packed):
    file: str = Field(min_length=1, max_length=200)
    base64: str
    sheets: dict[str, PackedSheet] = Field(max_length=MAX_TOOLS)
    """The agent's sheets in it, by their tools' ids."""

    def unpack(self, toolbox: Toolbox) -> dict[str, str]:
        """Make the workbook's tools, and return their new ids by their old ones. Tools that exist stay as they are."""
        custom_tools = toolbox.custom_tools
        try:
            data = base64.b64decode(self.base64, validate=True)
        except ValueError:
            raise Refusal(
                f"The copy of “{well_formed(self.file)}” in this agent is damaged. Export it again."
            ) from None
        before = custom_tools.designs().keys()
        made = toolbox.wait_for(custom_tools.add_workbook(self.file, data))
        designs = {key: each for key, each in custom_tools.designs().items() if isinstance(each, SheetDesign)}
        by_table = {designs[tool_id].dataset.key: tool_id for tool_id in made}
        ids = {old_id: by_table[sheet.key] for old_id, sheet in self.sheets.items() if sheet.key in by_table}
        for old_id, tool_id in ((old, new) for old, new in ids.items() if new not in before):
            sheet, design = self.sheets[old_id], designs[tool_id]
            name = design.name if sheet.name == design.name else custom_tools.free_name(sheet.name)
            custom_tools.save(design.model_copy(update={"name": name, "description": sheet.description}), tool_id)
            if sheet.layout != Layout():
                toolbox.wait_for(custom_tools.lay_out(tool_id, sheet.layout))
        return ids


def packed_workbooks(toolbox: Toolbox, uses: Mapping[str, Use]) -> list[PackedWorkbook]:
    """Pack what an agent can see of its sheets. The files themselves may hold other columns, sheets and comments."""
    custom_tools, packed = toolbox.custom_tools, []
    for tool_id, design in custom_tools.designs().items():
        if tool_id in uses and isinstance(design, SheetDesign) and design.is_outdated:
            toolbox.wait_for(custom_tools.lay_out(tool_id, None))
    for designs in custom_tools.by_workbook(uses):
        visible = []
        for tool_id, design in designs.items():
            rows = VisitorItems(custom_tools.store, "tool").content(tool_id) or b""
            dataset = design.dataset.model_copy(update={"parquet": rows})
            visible.append(visible_sheet(dataset, uses[tool_id].hidden_columns))
        data, keys = plain_workbook(visible)
        sheets = {
            tool_id: PackedSheet(
                key=key, name=design.name, description=_description(design, sheet), layout=PLAIN_LAYOUT
            )
            for (tool_id, design), sheet, key in zip(designs.items(), visible, keys, strict=True)
        }
        file = f"{PurePath(next(iter(designs.values())).file).stem}.xlsx"
        packed.append(PackedWorkbook(file=file, base64=base64.b64encode(data).decode(), sheets=sheets))
    return packed


def _description(design: SheetDesign, sheet: VisibleSheet) -> str:
    """The saved description may name the hidden columns."""
    is_whole = sheet.dataset.columns == design.dataset.columns
    return design.description if is_whole else usual_description(design.name, sheet.dataset)
