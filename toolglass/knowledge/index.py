"""The passages of some documents, and ranking them for a query."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from toolglass.documents.document import Document
from toolglass.knowledge.embedding import REPOSITORY
from toolglass.knowledge.encoder import DIMENSIONS, Encoder
from toolglass.knowledge.found import FoundPassage
from toolglass.knowledge.library import SavedDocument
from toolglass.knowledge.passages import cut_into_passages
from toolglass.knowledge.questions import split_query
from toolglass.knowledge.running_lines import without_running_lines
from toolglass.knowledge.word_index import WordIndex
from toolglass.text import short_hash

# What a good match by words adds to a passage's cosine, which lies between about 0.4 and 0.9.
WEIGHT_OF_WORDS = 0.15
# How much the earlier lines of a query count, beside its last.
WEIGHT_OF_EARLIER_LINES = 0.6
# How much the values of the thing that is asked about count, beside the question's own words.
WEIGHT_OF_VALUES = 1 / 3
CANDIDATES_FOR_EACH = 20


class IndexedDocument:
    """A document's passages, with as many of their vectors as have been worked out."""

    def __init__(self, document: Document) -> None:
        document = without_running_lines(document)
        self.text, self.passages = document.text, cut_into_passages(document)
        self.vectors = np.zeros((len(self.passages), DIMENSIONS), np.float32)
        self.embedded = 0

    @property
    def is_embedded(self) -> bool:
        return self.embedded == len(self.passages)

    def searched_text(self, place: int) -> str:
        passage = self.passages[place]
        return "\n".join(filter(None, [passage.heading, passage.lead, self.text[passage.start : passage.end]]))

    def embed_next(self, encoder: Encoder, count: int) -> None:
        for place in range(self.embedded, min(self.embedded + count, len(self.passages))):
            # Rounded as they are stored, so that a restart changes no result.
            self.vectors[place] = encoder.vector(self.searched_text(place)).astype(np.float16)
            self.embedded = place + 1

    @cached_property
    def made_from(self) -> str:
        """A hash of the model's name and the passages. Stored vectors are used only if it is the same."""
        return short_hash((REPOSITORY, self.passages), 32)

    @property
    def packed_vectors(self) -> bytes:
        return self.vectors.astype("<f2").tobytes()

    def unpack_vectors(self, packed: bytes) -> None:
        self.vectors[:] = np.frombuffer(packed, "<f2").reshape(self.vectors.shape)
        self.embedded = len(self.passages)


class Index:
    """Searches several documents as one, so that a word's rarity is judged among all of them."""

    def __init__(self, documents: Sequence[IndexedDocument]) -> None:
        self.documents = documents
        self._places = [(at, place) for at, each in enumerate(documents) for place in range(len(each.passages))]
        self._words = WordIndex(documents[at].searched_text(place) for at, place in self._places)

    def best(
        self, query: str, count: int, encoder: Encoder | None, names: Sequence[SavedDocument], more: int = 0
    ) -> list[FoundPassage]:
        """Return the best passages, none of them twice. With no encoder, only words count.

        A query of several lines is a question after those that it follows up, so its last line counts most. The values
        of what it is about only help to choose among the passages that fit.

        `more` passages follow by meaning alone. People seldom ask in a document's words, and shared words then mislead.
        """
        question, values = split_query(query)
        by_words, by_meaning = self._scores(question, encoder)
        if (last := question.rpartition("\n")[2]) != question:
            by_words, by_meaning = (
                WEIGHT_OF_EARLIER_LINES * whole + (1 - WEIGHT_OF_EARLIER_LINES) * own
                for whole, own in zip((by_words, by_meaning), self._scores(last, encoder), strict=True)
            )
        if values:
            # Each value is scored alone, or a long one would drown the others.
            by_values = np.max([self._words.scores(each) for each in values], axis=0)
            by_meaning = by_meaning + WEIGHT_OF_WORDS * WEIGHT_OF_VALUES * by_values
        by_both = by_meaning + WEIGHT_OF_WORDS * by_words
        found: dict[tuple[str, ...], FoundPassage] = {}
        for scores, wanted in ((by_both, count), (by_meaning if encoder else by_both, count + more)):
            for row in _best_rows(scores, wanted * CANDIDATES_FOR_EACH):
                if len(found) == wanted:
                    break
                at, place = self._places[row]
                passage = _found(names[at], self.documents[at], place)
                found.setdefault((passage.heading, *passage.text.split()), passage)
        return list(found.values())

    def _scores(self, query: str, encoder: Encoder | None) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Return each passage's score by words, and by meaning."""
        by_words = self._words.scores(query)
        if encoder is None:
            return by_words, np.zeros_like(by_words)
        vector = encoder.vector(query)
        # A matrix product would start a thread on every core.
        return by_words, np.concatenate([np.einsum("ij,j", each.vectors, vector) for each in self.documents])


def _best_rows(scores: NDArray[np.float32], count: int) -> Iterator[int]:
    candidates = np.argpartition(-scores, min(count, len(scores) - 1))[:count]
    return (row for row in sorted(candidates, key=lambda row: (-scores[row], row)) if scores[row] > 0)


def _found(saved: SavedDocument, document: IndexedDocument, place: int) -> FoundPassage:
    passage = document.passages[place]
    return FoundPassage(
        document=saved.name,
        document_id=saved.id,
        version=saved.version,
        text=document.text[passage.start : passage.end],
        is_sample=saved.is_sample,
        **vars(passage),
    )
