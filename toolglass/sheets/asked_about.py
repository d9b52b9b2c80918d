"""Telling from a question's words which sheets and rows it is about, so that a small model needn't."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

from toolglass.sheets.column_uses import main_date
from toolglass.sheets.dataset import Column, Dataset
from toolglass.sheets.links import UNIQUE_SHARE, as_keys, is_named_as_id
from toolglass.sheets.mentions import COMMON_WORDS, Mention, find_mentions, words_in
from toolglass.sheets.query import Arguments, Query
from toolglass.sheets.run_query import answer_query
from toolglass.sheets.view import SheetView
from toolglass.text import shorten

ID = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?<![\w$€£₹¥.,/-])[^\W_]+(?:[-/_][^\W_]+)*(?![\w%]|[.,]\d)")
CODE = re.compile(r"[^\W\d]{1,8}[-/_]?\d[\w/-]*|\d+[-/_]?[^\W\d][\w/-]*\d|\S+@\S+")
ID_MARKS = ("#", "no", "nr", "number", "id")
PEOPLE = frozenset(words_in("customer client guest member email phone city address"))
MAX_IDS, MAX_ROWS_OF_AN_ID, MAX_ROWS_OF_A_NAME = 4, 4, 5
# “May” is more often a verb.
MONTH = r"\b(?:january|february|march|april|(?<=in )may|june|july|august|september|october|november|december)\b"


@dataclass(frozen=True)
class SheetSource:
    """A sheet as one agent has it."""

    name: str
    dataset: Dataset
    """Its own columns and those of its linked sheets, without the rows."""
    own_columns: list[Column]
    read: Callable[[], SheetView | None]
    """Reads the rows. It gives None for a sheet that was deleted, or must first be read from its file again."""


@dataclass(frozen=True, order=True)
class Closeness:
    names_a_row: bool
    """Whether the question has a value, such as a person's name, that only one row of some sheet has."""
    words: int
    """How many of its words are in the sheet's name, its own columns' names or its cells."""
    columns: int


@dataclass(frozen=True)
class LookUp:
    sheet: str
    given: Arguments
    about: str
    """What kind of thing its rows are, in their own words."""


def closeness(sheet: SheetSource, question: str) -> Closeness:
    view = sheet.read()
    mentions = find_mentions(view.dataset, view.rows(), question) if view else []
    asked = set(words_in(question)) - COMMON_WORDS
    in_name = asked.intersection(words_in(sheet.name))
    in_columns = asked.intersection(word for column in sheet.own_columns for word in words_in(column.name))
    whole = [each for each in mentions if each.is_whole]
    words = 2 * len(in_name) + len(in_columns - in_name) + len({each.words for each in whole})
    return Closeness(bool(view and _names(view, mentions)), words, len(sheet.dataset.columns))


def look_ups_for(question: str, sheets: Mapping[str, SheetSource]) -> list[LookUp]:
    """Return a look-up for each id or email address in a question."""
    found = (each for each in ID.finditer(question) if "@" in each[0] or any(map(str.isdigit, each[0])))
    ids = list({each[0].lower(): each for each in found}.values())[-MAX_IDS:]
    views = {key: view for key, sheet in sheets.items() if ids and (view := sheet.read())}
    filters: dict[tuple[str, str], list[Arguments]] = {}
    for written in ids:
        matches = [(key, *match) for key, view in views.items() if (match := _row_named(written, view))]
        # An id that no row has is looked up too, so that the answer can say so.
        matches = [each for each in matches if each[3]] or matches[:1]
        linked = {join.sheet.id for key, *_ in matches for join in views[key].joins}
        for key, column, value, _ in matches:
            if len(matches) == 1 or views[key].own.id not in linked or views[key].joins:
                filters.setdefault((key, column), []).append({"column": column, "test": "=", "value": value})
    return [
        LookUp(key, {"calculate": "look_up", "filters": each}, _words_of_row(views[key], each[0]))
        for (key, _), each in filters.items()
    ]


def look_up_by_name(sheet: SheetSource, question: str) -> Arguments | None:
    """Return a look-up of the rows of whoever a question names, narrowed by whatever else in it fits some of them."""
    view = sheet.read()
    mentions = find_mentions(view.dataset, view.rows(), question) if view else []
    if not (view and (names := _names(view, mentions))):
        return None

    def count(filters: list[Arguments]) -> int:
        query = Query(view.dataset, {"calculate": "count_rows", "filters": filters})
        return int(answer_query(query, view)[1].figure or 0)

    filters = list(map(_filter_for, names))
    others = [_filter_for(each) for each in mentions if each not in names and each.column.kind == "text"]
    if dated := main_date(view.dataset):
        months = re.findall(MONTH, question, re.IGNORECASE)
        others += [{"column": dated.name, "test": "=", "value": month} for month in months]
    left = count(filters)
    for other in others:
        if left > 1 and 0 < (fewer := count([*filters, other])) < left:
            filters, left = [*filters, other], fewer
    return {"calculate": "look_up", "filters": filters} if 0 < left <= MAX_ROWS_OF_A_NAME else None


def _filter_for(mention: Mention) -> Arguments:
    return {"column": mention.column.name, "test": "=" if mention.is_one_value else "contains", "value": mention.value}


def _names(view: SheetView, mentions: list[Mention]) -> list[Mention]:
    """Return the mention that only one row of some sheet has, or the two that make a person's name."""
    keys, whole = _unique_columns(view), [each for each in mentions if each.is_whole]
    alone = ([each] for each in whole if each.column.name in keys and len(each.words) > 1)
    in_two = (
        [first, last]
        for first, last in pairwise(whole)
        if first.words.stop == last.words.start and _is_a_name(first.column) and _is_a_name(last.column)
    )
    return next(chain(alone, in_two), [])


def _is_a_name(column: Column) -> bool:
    """Say whether a column may hold a part of a person's name, as “First name” and “Surname” do."""
    return any(word.endswith("name") for word in words_in(column.name))


def _words_of_row(view: SheetView, row_filter: Arguments) -> str:
    """Return the cells that say what a row is, such as its item and its status, but not whose it is."""
    from pyarrow import compute

    columns, rows = view.own.dataset.columns, view.own.rows()
    key = next(place for place, column in enumerate(columns) if column.name == row_filter["column"])
    found = rows.filter(compute.equal(as_keys(rows[f"c{key}"]), row_filter["value"].lower()))[:1].to_pylist()
    places = [
        place
        for place, column in enumerate(columns)
        if column.kind == "text"
        and not (place == key or CODE.fullmatch("".join(column.values[:1])))
        and PEOPLE.isdisjoint(words_in(column.name))
    ]
    return shorten(", ".join(row[f"c{place}"] for row in found for place in places if row[f"c{place}"]), 120)


def _row_named(written: re.Match[str], view: SheetView) -> tuple[str, str, bool] | None:
    """Return the column and the value that an id stands for in a sheet, and whether any row has it."""
    rows, dataset, text = view.own.rows(), view.own.dataset, written[0].lower()
    before = re.findall(r"#|[^\W\d_]+", written.string[: written.start()].lower())[-1:]
    missing = None
    for place, column in enumerate(dataset.columns):
        if not _holds_ids(column, dataset, is_first=place == 0):
            continue
        nouns = words_in(f"{column.name} {view.own.name}")
        is_marked = any(word in ID_MARKS or words_in(word)[0] in nouns for word in before)
        # Without a word such as “order” before it, 30 is more likely days.
        if text.isdecimal() and len(text) < 4 and not is_marked:
            continue
        cells = _cells_for(text, rows[f"c{place}"])
        if 0 < len(cells) <= MAX_ROWS_OF_AN_ID and len(set(cells)) == 1:
            return column.name, cells[0], True
        is_alike = any(_shape(text) == _shape(value.replace(",", "").lower()) for value in column.values)
        if not cells and is_alike and "@" not in text and (is_marked or not text.isdecimal()):
            missing = missing or (column.name, written[0], False)
    return missing


def _holds_ids(column: Column, dataset: Dataset, *, is_first: bool) -> bool:
    if column.kind == "date" or not column.values:
        return False
    is_code = column.kind == "text" and all(CODE.fullmatch(value) for value in column.values)
    is_key = is_first and column.distinct >= dataset.rows * UNIQUE_SHARE and not column.units
    return is_code or is_named_as_id(column) or is_key


def _cells_for(text: str, cells: Any) -> list[str]:
    """Return the cells that are this id, whatever its punctuation. People leave out a prefix, as in ORD-1042."""
    from pyarrow import compute

    keys = as_keys(cells)
    if "@" in text:
        is_it = compute.equal(keys, text)
    else:
        bare = "".join(filter(str.isalnum, text))
        prefix = r"(?:\pL+0*)?" if bare.isdecimal() else ""
        is_it = compute.match_substring_regex(
            compute.replace_substring_regex(keys, r"[^\pL\pN]", ""), f"^{prefix}{bare}$"
        )
    shown = cells if str(cells.type) == "string" else keys
    return list(shown.filter(is_it)[: MAX_ROWS_OF_AN_ID + 1].to_pylist())


def _shape(text: str) -> str:
    return re.sub(r"\d", "0", "".join(filter(str.isalnum, text)))


def _unique_columns(view: SheetView) -> set[str]:
    own = [(view.own.dataset, view.own.dataset.columns)]
    parts = own + [(join.sheet.dataset, view.columns_from(join)) for join in view.joins]
    return {each.name for dataset, columns in parts for each in columns if each.distinct >= dataset.rows * UNIQUE_SHARE}
