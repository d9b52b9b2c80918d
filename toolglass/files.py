"""Taking in visitors' files from a page or the command line."""

import asyncio
import hashlib
import weakref
from collections.abc import Coroutine, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from toolglass.agent.roster import Roster
from toolglass.conversation.steps import Attachment
from toolglass.documents.document import SPREADSHEETS, Document
from toolglass.documents.picture import AS_PICTURES
from toolglass.extraction.uploads import Upload, Uploads
from toolglass.knowledge.library import Library, SavedDocument
from toolglass.knowledge.search import DocumentSearch, SearchedDocument
from toolglass.reading.progress import Progress
from toolglass.reading.reader import Reader
from toolglass.refusal import Refusal
from toolglass.runs.runner import Runner
from toolglass.sheets.dataset import Dataset
from toolglass.storage.store import Store
from toolglass.text import shorten, well_formed
from toolglass.tools.custom.openapi.api import Api, read_api
from toolglass.tools.custom.replacing import replace_workbook
from toolglass.tools.custom.sheet import SheetDesign
from toolglass.tools.tool import Tool
from toolglass.tools.toolbox import Toolbox

T = TypeVar("T")
PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".bmp", ".webp", ".heic", ".heif", ".tif", ".tiff")


def becomes_a_tool(name: str, *, is_chat: bool) -> bool:
    """Say whether a file that comes with a question is queried through a tool. Any other is attached."""
    return not is_chat and name.lower().endswith(SPREADSHEETS)


def is_a_picture(name: str) -> bool:
    return name.lower().endswith(PICTURES)


@dataclass(eq=False)
class Reading(Generic[T]):
    """A file that is being read. Reading stops if this is dropped, as it is when a closed tab's session ends."""

    name: str
    future: Future[T]
    progress: Progress = field(default_factory=Progress)

    def __post_init__(self) -> None:
        weakref.finalize(self, self.future.cancel)

    def result(self) -> T:
        return self.future.result()


@dataclass(frozen=True)
class SavedSheets:
    tool_ids: list[str]
    is_replacement: bool = False
    """Whether the tools were there already, and now answer from this file."""


@dataclass(frozen=True)
class Files:
    """Reads files in the background. Each method may be called from any thread."""

    reader: Reader
    runner: Runner
    search: DocumentSearch

    def read(self, name: str, data: bytes, visitor: str = "") -> Reading[Document]:
        progress = Progress()
        return self._start(name, self.reader.read(name, data, visitor, progress), progress)

    def attachment(self, name: str, data: bytes) -> Attachment:
        """Read a file to go with a question, and wait until that is done."""
        return self.read_attachment(name, data).result()

    def read_attachment(self, name: str, data: bytes, visitor: str = "") -> Reading[Attachment]:
        progress = Progress()
        return self._start(name, self._attachment(well_formed(name), data, visitor, progress), progress)

    def sheet_tools(self, toolbox: Toolbox, name: str, data: bytes) -> list[Tool]:
        """Save a tool for each sheet of a spreadsheet, and return those tools."""
        return toolbox.find(self.runner.submit(_naming(name, toolbox.custom_tools.add_workbook(name, data))).result())

    def read_sheets(self, roster: Roster, name: str, data: bytes, agent_id: str | None = None) -> Reading[SavedSheets]:
        """Start making a tool of each sheet of a spreadsheet, or replacing an earlier version of the same file."""
        custom_tools, earlier = roster.toolbox.custom_tools, _replaceable_sheets(roster, name, data, agent_id)

        async def save() -> SavedSheets:
            if earlier:
                tables = await self.reader.read_datasets(name, data, {}, custom_tools.store.visitor)
                # Unrelated files often share a name, such as export.csv.
                if len(tables) == len(earlier) and all(_is_among(each.dataset, tables) for each in earlier.values()):
                    with suppress(Refusal):
                        await replace_workbook(custom_tools, next(iter(earlier.values())).workbook, name, data)
                        return SavedSheets(list(earlier), is_replacement=True)
            return SavedSheets(await custom_tools.add_workbook(name, data))

        return self._start(name, _naming(name, save()), Progress())

    def replace_sheets(self, toolbox: Toolbox, workbook: str, name: str, data: bytes) -> Reading[list[str]]:
        """Start putting a newer spreadsheet in a workbook's place. The result names its tables that have no tool."""
        return self._start(
            name, _naming(name, replace_workbook(toolbox.custom_tools, workbook, name, data)), Progress()
        )

    def read_api(self, name: str, data: bytes) -> Reading[Api]:
        """Start reading an OpenAPI file. Nothing is saved."""
        return self._start(name, _naming(name, asyncio.to_thread(read_api, data)), Progress())

    def read_document(
        self, store: Store, name: str, data: bytes, replacing: SavedDocument | None = None
    ) -> Reading[SavedDocument]:
        """Start saving a document. When the result comes it can be searched by words, and indexing goes on."""
        progress = Progress()

        async def add() -> SavedDocument:
            document = await self.reader.read(name, data, store.visitor, progress)
            saved = await asyncio.to_thread(Library(store).save, name, document, replacing.id if replacing else None)
            if replacing and replacing.version != saved.version:
                self.search.forget(store.visitor, replacing.version)
            await self.search.prepare(store, [SearchedDocument.saved(store, saved)])
            return saved

        return self._start(name, _naming(name, add()), progress)

    def finish_indexing(self, store: Store, documents: Sequence[SavedDocument]) -> Future[None]:
        return self.runner.submit(
            self.search.finish(store, [SearchedDocument.saved(store, each) for each in documents])
        )

    def delete_document(self, store: Store, document: SavedDocument) -> None:
        Library(store).delete(document.id)
        self.search.forget(store.visitor, document.version)

    def add_upload(self, uploads: Uploads, name: str, data: bytes, visitor: str = "") -> Upload:
        """Start reading a file. One that can't be read stays in the list, with its cause."""
        try:
            uploads.check_room_for(len(data))
        except Refusal as refusal:
            return uploads.add_unreadable(name, refusal)
        progress, lock = Progress(), uploads.reading_lock

        async def read_in_turn() -> Document:
            # In order, so that the page can say which file is being read.
            async with lock:
                return await self.reader.read(name, data, visitor, progress)

        upload = Upload(name, data, self.runner.submit(read_in_turn()), progress=progress)
        weakref.finalize(upload, upload.reading.cancel)
        uploads.files.append(upload)
        return upload

    def _start(self, name: str, work: Coroutine[Any, Any, T], progress: Progress) -> Reading[T]:
        return Reading(well_formed(name), self.runner.submit(work), progress)

    async def _attachment(self, name: str, data: bytes, visitor: str, progress: Progress) -> Attachment:
        problem = None
        try:
            document = await self.reader.read(name, data, visitor, progress)
        except Refusal as refusal:
            # A photo without writing is still of use to a model that can see.
            document, problem = Document(), refusal
        scaled = Document()
        if problem or document.is_scanned:
            with suppress(Refusal):
                scaled = await self.reader.read(AS_PICTURES, data, visitor)
        if problem and not scaled.pictures:
            raise Refusal(f"“{shorten(name, 60)}” can't be attached. {problem}")
        warnings = (*([str(problem)] if problem else document.warnings), *scaled.warnings)
        return Attachment(
            name=name,
            text=document.whole_text,
            warnings=warnings,
            pictures=tuple(scaled.pictures),
            pages=tuple(document.pages),
            headings=tuple(document.headings),
        )


def _replaceable_sheets(roster: Roster, name: str, data: bytes, agent_id: str | None) -> dict[str, SheetDesign]:
    """Return the sheets of the latest workbook with this name, leaving out any that only other saved agents use."""
    custom_tools = roster.toolbox.custom_tools
    if custom_tools.sheets_of(hashlib.sha256(data).hexdigest()):
        return {}
    blueprints = roster.blueprints()
    for sheets in reversed(custom_tools.by_workbook(custom_tools.designs())):
        users = [key for key, each in blueprints.items() if each.tools.keys() & sheets.keys()]
        if all(each.file == name for each in sheets.values()) and (not users or agent_id in users):
            return sheets
    return {}


def _is_among(table: Dataset, newer: Sequence[Dataset]) -> bool:
    """Say whether one of the newer tables still has all of this table's columns."""
    names = {column.name.casefold() for column in table.columns}
    return any(names <= {column.name.casefold() for column in each.columns} for each in newer)


async def _naming(name: str, work: Coroutine[Any, Any, T]) -> T:
    """Do some work on a file, and name the file in any refusal."""
    try:
        return await work
    except Refusal as refusal:
        raise Refusal(f"“{shorten(well_formed(name), 60)}” can't be used. {refusal}") from None
