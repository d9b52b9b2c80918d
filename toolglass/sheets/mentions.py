"""Finding the cells of a sheet that a question names."""

import re
import unicodedata
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any

from toolglass.fields.numbers import WORDS
from toolglass.sheets.dataset import Column, Dataset
from toolglass.sheets.links import as_keys

MAX_WORDS, MAX_CANDIDATES, MAX_MENTIONS = 120, 500, 6
WORD = re.compile(r"[^\W_]+")
NUMBER = re.compile(r"(\d{3,})[a-z]{0,2}")
ENDINGS = {"ie": "y", "oe": "o", "he": "h"}
DIGITS = {word: str(at) for at, word in enumerate(WORDS[1:11], 1)}
COMPARING = frozenset(("after", "before", "than", "least", "most", "over", "under", "since", "above", "below"))
BEFORE_A_SUBJECT = frozenset(("which", "what", "many", "only", "first", "last", "each"))
COMMON_WORDS = frozenset(
    """a about after all also am an and any are as at be been before between both but by can could did do does each
    first for from get got had has have he her hi his how i if in is it its last least less list listed many me more
    most much my name new next no not number of on one only or other our out over please s same she so than that the
    their them then there these they this time to top total two under up us was we were what when where which who will
    with would you your""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Mention:
    column: Column
    value: str
    """The cell, or the words that several cells share."""
    words: range
    """Where it stands among the question's words."""
    is_one_value: bool = True
    share: float = 1
    """How much of the cell the question has."""

    @property
    def is_whole(self) -> bool:
        return self.share == 1


def words_in(text: str) -> list[str]:
    """Return a text's words in lower case, without accents or a plural's s."""
    bare = "".join(each for each in unicodedata.normalize("NFKD", text.lower()) if unicodedata.category(each) != "Mn")
    return [word if word in COMMON_WORDS or len(word) < 4 else _singular(word) for word in WORD.findall(bare)]


def _singular(word: str) -> str:
    """Return one form for a noun and its plural. For “movie” and “movies” that is “movy”."""
    word = word.removesuffix("s")
    return f"{word[:-2]}{ENDINGS[word[-2:]]}" if len(word) > 4 and word[-2:] in ENDINGS else word


def find_mentions(dataset: Dataset, rows: Any, question: str) -> list[Mention]:
    """Return the values that a question names, in its order. `rows` is the sheet's Arrow table."""
    words = words_in(question)[-MAX_WORDS:]
    headings = {word for column in dataset.columns for word in words_in(column.name)}
    found: list[Mention] = []
    for place, column in enumerate(dataset.columns):
        if column.kind == "text":
            found += _in_text(column, rows[f"c{place}"], words, headings)
            # “Two bedroom” names the cell “2 bedroom”, but “two” alone is too common to name “2”.
            if (with_digits := [DIGITS.get(word, word) for word in words]) != words:
                others = _in_text(column, rows[f"c{place}"], with_digits, headings)
                found += [each for each in others if each.is_whole and len(each.words) > 1 and each not in found]
        elif column.kind == "number":
            found += _in_numbers(column, rows[f"c{place}"], words)
    best = [each for each in found if not any(_is_better(other, each) for other in found)]
    # Of several columns that have the same words, the question may name one.
    named = [each for each in best if set(words_in(each.column.name)) <= set(words)]
    best = [each for each in best if each in named or all(each.words != other.words for other in named)]
    best.sort(key=lambda each: (-each.share, -len(each.words)))
    return sorted(best[:MAX_MENTIONS], key=lambda each: each.words.start)


def _is_better(one: Mention, other: Mention) -> bool:
    covers = one.words.start <= other.words.start and other.words.stop <= one.words.stop
    return covers and (len(one.words), one.share) > (len(other.words), other.share)


def _in_numbers(column: Column, cells: Any, words: list[str]) -> list[Mention]:
    """Find years and ids. A small number is in too many columns to say anything."""
    import pyarrow
    from pyarrow import compute

    matches = ((at, NUMBER.fullmatch(word)) for at, word in enumerate(words))
    numbers = {at: found[1] for at, found in matches if found and COMPARING.isdisjoint(words[at - 1 : at])}
    if not numbers:
        return []
    keys = as_keys(cells)
    held = set(keys.filter(compute.is_in(keys, pyarrow.array(list(numbers.values())))).unique().to_pylist())
    return [Mention(column, each, range(at, at + 1)) for at, each in numbers.items() if each in held]


def _in_text(column: Column, cells: Any, words: list[str], headings: set[str]) -> list[Mention]:
    telling = {word for word in words if word not in COMMON_WORDS}
    # In “which lake is deepest”, the lake is what every row is.
    subjects = {word for before, word in pairwise(words) if before in BEFORE_A_SUBJECT}
    subjects |= {word for *before, word in zip(words, words[1:], words[2:], strict=False) if before == ["number", "of"]}
    rare = {word for word in telling - headings - subjects if len(word) > 2}
    by_place: dict[range, list[tuple[float, str]]] = {}
    for cell in _candidates(cells, telling):
        own = words_in(cell[:300])
        start, _, size = SequenceMatcher(None, words, own, autojunk=False).find_longest_match()
        if size == 1 < len(own):
            start = next((at for at, word in enumerate(words) if word in rare and word in own), start)
        shared, share = words[start : start + size], size / max(len(own), 1)
        is_number_in_passing = share < 0.5 and "".join(shared).isdecimal()
        if (telling if share == 1 else rare).intersection(shared) and not is_number_in_passing:
            by_place.setdefault(range(start, start + size), []).append((share, cell))
    mentions = []
    for place, matches in by_place.items():
        share, cell = max(matches, key=lambda each: each[0])
        if share == 1 or (len(matches) == 1 and share > 0.3):
            mentions.append(Mention(column, cell, place, share=share))
        elif written := _as_written(cell, words[place.start : place.stop]):
            mentions.append(Mention(column, written, place, is_one_value=False, share=share))
    return mentions


def _candidates(cells: Any, words: set[str]) -> list[str]:
    """Return the distinct cells that have the most of these words."""
    import pyarrow
    from pyarrow import compute

    if not words:
        return []
    distinct = cells.unique().drop_null()
    bare = compute.replace_substring_regex(compute.utf8_normalize(compute.utf8_lower(distinct), "NFKD"), r"\p{Mn}", "")
    spaced = compute.replace_substring_regex(bare, r"[^\pL\pN]+", "  ")
    forms = words | {word[:-1] + long for word in words for long, short in ENDINGS.items() if word.endswith(short)}
    counts = compute.count_substring_regex(
        compute.binary_join_element_wise("", spaced, "", " "), f" (?:{'|'.join(sorted(forms))})s? "
    )
    table = pyarrow.table({"cell": distinct, "count": counts}).filter(compute.greater(counts, 0))
    return list(table.sort_by([("count", "descending")])["cell"][:MAX_CANDIDATES].to_pylist())


def _as_written(cell: str, words: list[str]) -> str:
    """Return the stretch of a cell that has these words."""
    spans = list(WORD.finditer(cell[:300]))
    stretches = (cell[first.start() : last.end()] for first, last in zip(spans, spans[len(words) - 1 :], strict=False))
    return next((stretch for stretch in stretches if words_in(stretch) == words), "")
