"""Finding the sheets that share a key: a column whose values each name one row of another sheet."""

import re
from dataclasses import dataclass
from typing import Any

from toolglass.sheets.dataset import Column
from toolglass.sheets.visible import VisibleSheet

ID_WORDS = {"id", "no", "nr", "num", "number", "code", "key", "ref", "sku", "#", "nummer", "numéro", "número", "编号"}
SAMPLED_ROWS, MAX_KEYS = 500, 4
UNIQUE_SHARE = 0.9
FOUND_SHARE, FOUND_SHARE_IF_NAMED = 0.8, 0.5
FEWEST_VALUES = 3


@dataclass(frozen=True)
class Link:
    """Each value of `column`, in one sheet, is looked up in the column `key` of the `target` sheet."""

    sheet: str
    column: str
    target: str
    key: str


def find_links(sheets: list[VisibleSheet]) -> tuple[Link, ...]:
    """Return the links among some sheets, judged by their values and the names of their columns."""
    samples = {sheet: _samples(sheet) for sheet in sheets}
    links: list[Link] = []
    for target in sheets:
        keys = _keys(target)
        # Sheets with the same columns are more of the same rows, such as one for each month.
        for sheet in (each for each in sheets if _names(each) != _names(target)):
            for key, values in keys:
                found = [each for each, sample in samples[sheet] if _refers_to(each, sample, target, key, values)]
                links += [Link(sheet.id, column.name, target.id, key.name) for column in found]
                if found:
                    break
    return tuple(links)


def as_keys(cells: Any) -> Any:
    """Return an Arrow column as text in which the number 1042 and the text “1042” are the same, in lower case."""
    import pyarrow
    from pyarrow import compute

    text = cells.cast(pyarrow.string())
    is_text = cells.type == pyarrow.string()
    return compute.utf8_lower(text) if is_text else compute.replace_substring_regex(text, r"\.0+$", "")


def is_named_as_id(column: Column) -> bool:
    words = _words(column.name)
    return bool(words) and (words[-1] in ID_WORDS or words[0] == "id" or words[-1].endswith(("nummer", "nr")))


def _keys(sheet: VisibleSheet) -> list[tuple[Column, Any]]:
    """Return the columns that could identify a row, each with its values."""
    dataset, rows = sheet.dataset, sheet.rows()
    places = [
        place
        for place, column in enumerate(dataset.columns)
        if _could_be_a_key(column)
        and column.distinct >= dataset.rows * UNIQUE_SHARE
        and (column.kind == "text" or place == 0 or is_named_as_id(column))
    ]
    return [(dataset.columns[place], as_keys(rows[f"c{place}"])) for place in places[:MAX_KEYS]]


def _samples(sheet: VisibleSheet) -> list[tuple[Column, Any]]:
    rows = sheet.rows()
    rows = rows.take(list(range(0, len(rows), len(rows) // SAMPLED_ROWS + 1)))
    columns = enumerate(sheet.dataset.columns)
    return [(each, as_keys(rows[f"c{at}"]).drop_null().unique()) for at, each in columns if _could_be_a_key(each)]


def _could_be_a_key(column: Column) -> bool:
    return column.distinct > 0 and (column.kind == "text" or column.has_whole_numbers)


def _refers_to(column: Column, sample: Any, target: VisibleSheet, key: Column, values: Any) -> bool:
    from pyarrow import compute

    is_named = _is_named_after(column, target, key)
    # Small numbers are found in any column that counts from 1, so they need the names to agree.
    is_numbers = "number" in (column.kind, key.kind)
    if not len(sample) or (not is_named and (is_numbers or len(sample) < FEWEST_VALUES)):
        return False
    found = compute.count_distinct(values.filter(compute.is_in(values, sample))).as_py()
    return bool(found >= len(sample) * (FOUND_SHARE_IF_NAMED if is_named else FOUND_SHARE))


def _is_named_after(column: Column, target: VisibleSheet, key: Column) -> bool:
    """Say whether a column has a key's name. An id may add words to it, as “Billing customer no” does."""
    own, keys = ([word for word in _words(each.name) if word not in ID_WORDS] for each in (column, key))
    if not own or not keys:
        return bool(own) and own[-1] in _words(target.name)
    return own == keys or (is_named_as_id(column) and own[-len(keys) :] == keys)


def _names(sheet: VisibleSheet) -> set[str]:
    return {column.name.casefold() for column in sheet.dataset.columns}


def _words(name: str) -> list[str]:
    """Return a name's words in the singular, so that “CustomerID” has a word of “Customers”."""
    words = re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    return [re.sub(r"ies$", "y", word).removesuffix("s") for word in words]
