"""Taking in visitors' files from a page or the command line."""

from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass

from toolglass.conversation.steps import Attachment
from toolglass.documents.document import SPREADSHEETS, Document
from toolglass.documents.picture import AS_PICTURES
from toolglass.extraction.uploads import Upload, Uploads
from toolglass.reading.reader import Reader
from toolglass.refusal import Refusal
from toolglass.runs.runner import Runner
from toolglass.text import shorten, well_formed
from toolglass.tools.tool import Tool
from toolglass.tools.toolbox import Toolbox


def becomes_a_tool(name: str, *, is_chat: bool) -> bool:
    """Say whether a file that comes with a question is queried through a tool. Any other is attached."""
    return not is_chat and name.lower().endswith(SPREADSHEETS)


@dataclass(frozen=True)
class Files:
    """Reads files in the background. Each method may be called from any thread."""

    reader: Reader
    runner: Runner

    def read(self, name: str, data: bytes) -> Future[Document]:
        return self.runner.submit(self.reader.read(name, data))

    def attachment(self, name: str, data: bytes) -> Attachment:
        """Read a file to go with a question, and wait until that is done."""
        name, problem = well_formed(name), None
        try:
            document = self.read(name, data).result()
        except Refusal as refusal:
            # A photo without writing is still of use to a model that can see.
            document, problem = Document(), refusal
        scaled = Document()
        if problem or document.is_scanned:
            with suppress(Refusal):
                scaled = self.read(AS_PICTURES, data).result()
        if problem and not scaled.pictures:
            raise Refusal(f"“{shorten(name, 60)}” can't be attached. {problem}")
        warnings = (*([str(problem)] if problem else document.warnings), *scaled.warnings)
        return Attachment(name=name, text=document.whole_text, warnings=warnings, pictures=tuple(scaled.pictures))

    def sheet_tools(self, toolbox: Toolbox, name: str, data: bytes) -> list[Tool]:
        """Save a tool for each sheet of a spreadsheet, and return those tools."""
        try:
            return toolbox.find(self.runner.submit(toolbox.custom_tools.add_workbook(name, data)).result())
        except Refusal as refusal:
            raise Refusal(f"“{shorten(well_formed(name), 60)}” can't be used. {refusal}") from None

    def add_upload(self, uploads: Uploads, name: str, data: bytes) -> Upload:
        """Start reading a file. One that can't be read stays in the list, with its cause."""
        try:
            uploads.check_room_for(len(data))
        except Refusal as refusal:
            return uploads.add_unreadable(name, refusal)

        async def read_in_turn() -> Document:
            # Only one of a visitor's files waits at a time, so that 200 scans don't hold up another visitor's one.
            async with uploads.reading_lock:
                return await self.reader.read(name, data)

        uploads.files.append(Upload(name, data, self.runner.submit(read_in_turn())))
        return uploads.files[-1]
