"""Searching by words, in any script and without knowing the language."""

import logging
import math
from collections.abc import Iterable

import bm25s
import numpy as np
from numpy.typing import NDArray

from toolglass.knowledge.words import UNSPACED_LETTER, words_of

PIECE = 4
SATURATION = 0.9
GOOD_SHARE = 0.5

# It turns its own debugging messages on.
logging.getLogger("bm25s").setLevel(logging.WARNING)


def _terms(word: str) -> list[str]:
    """Return a word and its overlapping pieces, which match its other forms, its compounds and most misspellings."""
    if UNSPACED_LETTER.match(word):
        return [*word, *(word[at : at + 2] for at in range(len(word) - 1))]
    whole = f" {word} "
    if not word.isalpha() and any(map(str.isdigit, word)):
        # An id or a number has no other forms, and counts for as much as a word with its pieces.
        return [whole] * 3
    return [whole, *(whole[at : at + PIECE] for at in range(len(whole) - PIECE + 1) if len(whole) > PIECE)]


class WordIndex:
    """BM25 over some texts."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._ids: dict[str, int] = {"": 0}
        known: dict[str, list[int]] = {}
        rows = []
        for text in texts:
            row: list[int] = []
            for word in words_of(text):
                if word not in known:
                    known[word] = [self._ids.setdefault(term, len(self._ids)) for term in _terms(word)]
                row += known[word]
            rows.append(row or [0])
        self._count = len(rows)
        self._bm25 = bm25s.BM25(k1=SATURATION, b=0.4)
        self._bm25.index((rows, self._ids), show_progress=False)

    def scores(self, query: str) -> NDArray[np.float32]:
        """Return each text's score, from 0 to 1. The best has 1 only if it has a good share of the query's words."""
        terms = [term for word in dict.fromkeys(words_of(query)) for term in _terms(word)]
        if not (ids := [self._ids[term] for term in terms if term in self._ids]):
            return np.zeros(self._count, np.float32)
        scores = self._bm25.get_scores_from_ids(ids)
        # What BM25 gives for a term that stands once, in one text of the usual length.
        unique_term = math.log(1 + (self._count - 0.5) / 1.5) / (1 + SATURATION)
        return np.asarray(scores / max(scores.max(), GOOD_SHARE * len(terms) * unique_term), np.float32)
