"""Reading what the visitor uploaded. A name is looked up among their own files, and is never a path."""

import asyncio
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from toolglass.knowledge.search import SearchedDocument
from toolglass.refusal import Refusal
from toolglass.storage.store import Store
from toolglass.storage.visitor_items import VisitorItems
from toolglass.text import counted, shorten
from toolglass.tools.caller import caller
from toolglass.tools.function import tool
from toolglass.tools.tool import Details, Tool

PART_CHARACTERS = 6_000
NO_FILES = "The user has no files. They can attach one, or give the agent documents."


@dataclass(frozen=True)
class FilePart(Details):
    file: str
    part: int
    parts: int

    @property
    def title(self) -> str:
        return self.file if self.parts == 1 else f"{self.file}, part {self.part} of {self.parts}"


def saved_files(store: Store) -> dict[str, dict[str, Any]]:
    return VisitorItems(store, "file").all()


@tool
async def list_files() -> tuple[str, list[dict[str, Any]]]:
    """List the names of the files that the user has uploaded."""
    names = await asyncio.to_thread(_readable)
    return "\n".join(names) or NO_FILES, [{"File": name} for name in names]


@tool
async def read_file(
    name: Annotated[str, "The file's name"],
    part: Annotated[int, Field(description="A long file is read in parts, from 1", ge=1)] = 1,
) -> tuple[str, FilePart]:
    """Read one of the files that the user has uploaded."""
    names, wanted = await asyncio.to_thread(_readable), name.strip().casefold()
    exact = [each for each in names if each.casefold() == wanted]
    found = exact or [each for each in names if wanted in each.casefold()]
    if len(found) != 1:
        raise Refusal(
            f"“{shorten(name, 60)}” isn't one of the user's files: {', '.join(names)}." if names else NO_FILES
        )
    text = await asyncio.to_thread(names[found[0]])
    parts = math.ceil(len(text) / PART_CHARACTERS)
    if part > parts:
        raise Refusal(f"{found[0]} has only {counted(parts, 'part')}.")
    read = FilePart(found[0], part, parts)
    return f"{read.title}\n\n{text[(part - 1) * PART_CHARACTERS : part * PART_CHARACTERS]}", read


def _readable() -> dict[str, Callable[[], str]]:
    """Return a way to get each file's text, by its name. An attachment comes before a saved file of the same name."""
    asking = caller()
    saved = VisitorItems(asking.asker, "file")
    return {
        **{about["name"]: partial(_saved_text, saved, key) for key, about in saved.all().items()},
        **{source.about.name: partial(_document_text, source) for source in asking.documents()},
        **{name: partial(str, text) for name, text in asking.attachments.items()},
    }


def _saved_text(saved: VisitorItems, key: str) -> str:
    return (saved.content(key) or b"").decode()


def _document_text(source: SearchedDocument) -> str:
    document = source.load()
    return document.text if document else ""


LIST_FILES = Tool(
    list_files,
    "List your files",
    lambda _, __, rows: f"Listed {counted(len(rows), 'file')}",
    toolkit="Your files",
    examples=("Which documents did I give you?",),
    reads_files=True,
)
READ_FILE = Tool(
    read_file,
    "Read your file",
    lambda _, __, read: f"Read {read.title}",
    toolkit="Your files",
    examples=("What does my lease.pdf say about pets?",),
    reads_files=True,
)
