"""The documents that one visitor has saved."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from pydantic import BaseModel, ConfigDict

from toolglass.documents.document import Document
from toolglass.refusal import Refusal
from toolglass.samples import POLICY, sample_text
from toolglass.storage.store import Store
from toolglass.storage.visitor_items import VisitorItems
from toolglass.text import shorten, well_formed

SAMPLE_POLICY = "sample-policy"
MAX_DOCUMENTS = 200
MAX_NAME_CHARACTERS = 120


class SavedDocument(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str
    """It stays the same when the file is replaced, so that agents follow."""
    name: str
    version: str
    """It changes with the content."""
    characters: int
    pages: int = 0
    warnings: tuple[str, ...] = ()
    is_sample: bool = False


def searchable(document: Document) -> Document:
    """Return the parts of a document that searching needs."""
    return Document(text=document.whole_text, pages=document.pages, headings=document.headings)


def described(document_id: str, name: str, document: Document) -> SavedDocument:
    return SavedDocument(
        id=document_id,
        name=shorten(well_formed(name), MAX_NAME_CHARACTERS),
        version=hashlib.sha256(searchable(document).model_dump_json().encode()).hexdigest()[:32],
        characters=len(document.whole_text),
        pages=document.pages[-1].number if document.pages else 0,
        warnings=tuple(document.warnings),
    )


@cache
def _sample_policy() -> Document:
    from toolglass.documents.markup import read_markdown

    return read_markdown(sample_text(POLICY))


@dataclass(frozen=True)
class Library:
    store: Store

    def all(self) -> dict[str, SavedDocument]:
        """Return the documents by id, oldest first."""
        return {key: SavedDocument.model_validate(payload) for key, payload in self._documents.all().items()}

    def find(self, ids: Sequence[str]) -> list[SavedDocument]:
        """Return the documents with these ids that still exist."""
        saved = self.all() if set(ids) - {SAMPLE_POLICY} else {}
        if SAMPLE_POLICY in ids:
            saved[SAMPLE_POLICY] = described(SAMPLE_POLICY, POLICY, _sample_policy()).model_copy(
                update={"is_sample": True}
            )
        return [saved[each] for each in ids if each in saved]

    def content(self, document_id: str) -> Document | None:
        if document_id == SAMPLE_POLICY:
            return _sample_policy()
        stored = self._documents.content(document_id)
        return Document.model_validate_json(stored) if stored else None

    def save(self, name: str, document: Document, replacing: str | None = None) -> SavedDocument:
        """Save a document, or put it in another's place. The same file again returns the one that is saved."""
        existing, saved = self.all(), described(replacing or f"document-{secrets.token_hex(8)}", name, document)
        if replacing is None:
            for other in existing.values():
                if (other.name, other.version) == (saved.name, saved.version):
                    return other
            if len(existing) >= MAX_DOCUMENTS:
                raise Refusal(f"You have {MAX_DOCUMENTS} documents, which is the limit. Delete one on the Tools page.")
        elif replacing not in existing:
            raise Refusal("The document that this should replace was deleted.")
        self._documents.put(saved.id, saved.model_dump(mode="json"), searchable(document).model_dump_json().encode())
        self._drop_unused_vectors()
        return saved

    def delete(self, *document_ids: str) -> None:
        self._documents.delete(*document_ids)
        self._drop_unused_vectors()

    def vectors(self, version: str, made_from: str) -> bytes | None:
        """Return the vectors of a document's passages, unless they were made by another model or of other passages."""
        return self._vectors.content(version) if self._vectors.get(version) == made_from else None

    def save_vectors(self, version: str, made_from: str, vectors: bytes) -> None:
        if any(each.version == version for each in self.all().values()):
            self._vectors.put(version, made_from, vectors)
            # The document may have been deleted meanwhile.
            self._drop_unused_vectors()

    def _drop_unused_vectors(self) -> None:
        self._vectors.delete(*self._vectors.all().keys() - {each.version for each in self.all().values()})

    @property
    def _documents(self) -> VisitorItems:
        return VisitorItems(self.store, "document")

    @property
    def _vectors(self) -> VisitorItems:
        return VisitorItems(self.store, "vectors")
