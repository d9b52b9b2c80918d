"""Indexing and searching visitors' documents in the background. Their only cache is here."""

import asyncio
import logging
from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from toolglass.documents.document import Document
from toolglass.knowledge.embedding import EmbeddingModel
from toolglass.knowledge.found import FoundPassages
from toolglass.knowledge.library import Library, SavedDocument, described, searchable
from toolglass.refusal import Refusal
from toolglass.storage.quota import StorageFull
from toolglass.storage.store import Store

if TYPE_CHECKING:
    from toolglass.knowledge.index import Index, IndexedDocument

logger = logging.getLogger(__name__)

# Visitors take turns at the embedding model, with this many passages each.
PASSAGES_A_TURN = 8
# A search waits this long for documents that are nearly indexed, and then goes by words alone.
PATIENCE_SECONDS = 8.0
NEARLY_INDEXED_PASSAGES = 400
KEPT_CHARACTERS = 30_000_000
KEPT_INDEXES = 16


@dataclass(frozen=True)
class SearchedDocument:
    """A document to search, and how to get its content if it isn't in memory."""

    about: SavedDocument
    load: Callable[[], Document | None]

    @classmethod
    def saved(cls, store: Store, about: SavedDocument) -> "SearchedDocument":
        return cls(about, partial(Library(store).content, about.id))

    @classmethod
    def unsaved(cls, document_id: str, name: str, document: Document) -> "SearchedDocument":
        return cls(described(document_id, name, document), partial(searchable, document))


@dataclass
class _Entry:
    characters: int
    cutting: "asyncio.Task[IndexedDocument]"
    embedding: asyncio.Task[None] | None = None


class DocumentSearch:
    """Indexes and searches documents.

    Its async methods run on the runner's loop, and do their work in threads. Any thread may call the others.
    """

    def __init__(self, model: EmbeddingModel) -> None:
        self.model = model
        self._entries: OrderedDict[tuple[str, str], _Entry] = OrderedDict()
        self._indexes: OrderedDict[tuple[str, ...], asyncio.Task[Index]] = OrderedDict()
        self._embedding = asyncio.Lock()
        self._visitors_turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def prepare(self, store: Store, sources: Sequence[SearchedDocument]) -> None:
        """Make documents searchable by words, and start indexing them by meaning."""
        await self._index(store, sources)

    async def finish(self, store: Store, sources: Sequence[SearchedDocument]) -> None:
        """Wait until documents are indexed by meaning, or until it is clear that they can't be."""
        await self._index(store, sources)
        await self._wait_for_vectors(store, sources, None)

    async def search(
        self, store: Store, sources: Sequence[SearchedDocument], query: str, count: int, more: int = 0
    ) -> FoundPassages:
        index = await self._index(store, sources)
        left = sum(len(each.passages) - each.embedded for each in index.documents)
        encoder = None
        if left <= NEARLY_INDEXED_PASSAGES and not self.model.needs_download:
            await self._wait_for_vectors(store, sources, PATIENCE_SECONDS)
            if all(each.is_embedded for each in index.documents):
                encoder = await asyncio.wrap_future(self.model.encoder())
        passages = await asyncio.to_thread(index.best, query, count, encoder, [each.about for each in sources], more)
        return FoundPassages(passages=passages, documents=len(sources), by_meaning=encoder is not None)

    def progress(self, visitor: str, documents: Sequence[SavedDocument]) -> float | None:
        """Return the share of these documents that is indexed by meaning, or None if none is being indexed."""
        entries = [entry for each in documents if (entry := self._entries.get((visitor, each.version)))]
        if not any(entry.embedding and not entry.embedding.done() for entry in entries):
            return None
        cut = [entry.cutting.result() for entry in entries if _has_result(entry.cutting)]
        return sum(each.embedded for each in cut) / (sum(len(each.passages) for each in cut) or 1)

    def forget(self, visitor: str, version: str | None = None) -> None:
        """Stop indexing one of a visitor's documents, or all of them, and drop it from memory."""
        for key in list(self._entries):
            if key[0] == visitor and version in (None, key[1]):
                self._drop(key)

    async def close(self) -> None:
        tasks = [entry.embedding for entry in list(self._entries.values()) if entry.embedding]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _drop(self, key: tuple[str, str]) -> None:
        if (entry := self._entries.pop(key, None)) and entry.embedding and not entry.embedding.done():
            entry.embedding.get_loop().call_soon_threadsafe(entry.embedding.cancel)
        for index_key in list(self._indexes):
            if index_key[0] == key[0] and key[1] in index_key[1:]:
                self._indexes.pop(index_key, None)

    async def _index(self, store: Store, sources: Sequence[SearchedDocument]) -> "Index":
        entries = [self._entry(store, source) for source in sources]
        key = (store.visitor, *(source.about.version for source in sources))
        task = self._indexes.pop(key, None)
        if task is None or (task.done() and not _has_result(task)):
            task = asyncio.create_task(_build_index(entries))
        self._indexes[key] = task
        self._make_room(keeping=len(entries))
        # A search that is stopped leaves the work for the next one.
        return await asyncio.shield(task)

    def _entry(self, store: Store, source: SearchedDocument) -> _Entry:
        key = store.visitor, source.about.version
        entry = self._entries.pop(key, None)
        if entry is None or (entry.cutting.done() and not _has_result(entry.cutting)):
            entry = _Entry(
                source.about.characters, asyncio.create_task(asyncio.to_thread(_cut_document, store, source))
            )
        self._entries[key] = entry
        is_embedded = _has_result(entry.cutting) and entry.cutting.result().is_embedded
        if self.model.is_possible and not is_embedded and (entry.embedding is None or entry.embedding.done()):
            entry.embedding = asyncio.create_task(self._embed(store, source.about.version, entry.cutting))
        return entry

    def _make_room(self, keeping: int) -> None:
        """Drop what was used longest ago. The last `keeping` documents are in use."""
        entries = list(self._entries.items())
        held = sum(entry.characters for _, entry in entries)
        for key, entry in entries[:-keeping]:
            if held > KEPT_CHARACTERS:
                held -= entry.characters
                self._drop(key)
        for index_key in list(self._indexes)[:-KEPT_INDEXES]:
            self._indexes.pop(index_key, None)

    async def _embed(self, store: Store, version: str, cutting: "asyncio.Task[IndexedDocument]") -> None:
        try:
            loading = asyncio.wrap_future(self.model.encoder())
            document = await asyncio.shield(cutting)
            if document.is_embedded or (encoder := await loading) is None:
                return
            own_turn = self._visitors_turns.setdefault(store.visitor, asyncio.Lock())
            while not document.is_embedded:
                async with own_turn, self._embedding:
                    await asyncio.to_thread(document.embed_next, encoder, PASSAGES_A_TURN)
            # Without room to store them, they are worked out again after a restart.
            with suppress(StorageFull):
                await asyncio.to_thread(
                    Library(store).save_vectors, version, document.made_from, document.packed_vectors
                )
        except Refusal:
            # The document was deleted meanwhile.
            return
        except Exception:
            logger.exception("A document couldn't be indexed by meaning")

    async def _wait_for_vectors(self, store: Store, sources: Sequence[SearchedDocument], seconds: float | None) -> None:
        entries = (self._entries.get((store.visitor, source.about.version)) for source in sources)
        if tasks := [entry.embedding for entry in entries if entry and entry.embedding]:
            await asyncio.wait(tasks, timeout=seconds)


def _cut_document(store: Store, source: SearchedDocument) -> "IndexedDocument":
    from toolglass.knowledge.index import IndexedDocument

    content = source.load()
    if content is None or described("", "", content).version != source.about.version:
        raise Refusal(f"“{source.about.name}” has just been replaced or deleted. Ask again.")
    document = IndexedDocument(content)
    if packed := Library(store).vectors(source.about.version, document.made_from):
        document.unpack_vectors(packed)
    return document


async def _build_index(entries: list[_Entry]) -> "Index":
    documents = await asyncio.gather(*(entry.cutting for entry in entries))
    # Cutting has imported it by now, off the loop.
    from toolglass.knowledge.index import Index

    return await asyncio.to_thread(Index, documents)


def _has_result(task: "asyncio.Task[Index] | asyncio.Task[IndexedDocument]") -> bool:
    return task.done() and not task.cancelled() and task.exception() is None
