"""Example questions and inputs, in a sheet's own words. A small model learns the inputs from these."""

from datetime import date

from toolglass.sheets.column_uses import main_date, naming_column
from toolglass.sheets.dataset import Column, Dataset
from toolglass.sheets.links import is_named_as_id
from toolglass.sheets.query import Arguments

Filter = tuple[str, str, str]


def worked_examples(dataset: Dataset, linked: Column | None = None) -> dict[str, Arguments]:
    """Return questions with their inputs. They are few, as a small model's wait is mostly reading."""
    texts = [each for each in dataset.columns if each.kind == "text" and 1 < each.distinct < dataset.rows]
    texts.sort(key=lambda each: each.distinct)
    numbers = [each.name for each in dataset.columns if each.kind == "number" and not _is_id(dataset, each)]
    dated = main_date(dataset)
    first, last = (numbers[0], numbers[-1]) if numbers else (None, None)
    adding, what = ("sum", f"total {last}") if last else ("count_rows", "number of rows")

    examples = {f"What is the {what}?": _inputs(adding, last)}
    if texts:
        name, value = texts[0].name, texts[0].values[-1]
        examples[f"Which {name} has the most {last or 'rows'}?"] = _inputs(adding, last, name)
        examples[f"How many are {value}?"] = _inputs("count_rows", None, None, (name, "=", value))
    examples |= _look_ups(dataset, linked, last)
    if dated:
        day = date.fromisoformat(dated.values[0])
        examples[f"Which month of {day.year} had the most {first or 'rows'}?"] = _inputs(
            adding, first, f"{dated.name} (month)", period=str(day.year)
        )
        span = f"{day.replace(day=4)} to {day.replace(day=9)}"
        examples[f"How much was there between 4 and 9 {day:%B %Y}?"] = _inputs(adding, last, period=span)
    if first:
        examples[f"Which has the lowest single {last}?"] = _inputs("minimum", last)
        examples[f"How many have {first} over 7?"] = _inputs("count_rows", None, None, (first, ">", "7"))
    return {
        question: {name: each for name, each in given.items() if dated or name != "period"}
        for question, given in examples.items()
    }


def _is_id(dataset: Dataset, column: Column) -> bool:
    """Say whether a column's numbers name rows, as different whole numbers in the first of several columns do."""
    leads = column is dataset.columns[0] and len(dataset.columns) > 1 and column.distinct == dataset.rows
    return is_named_as_id(column) or (column.has_whole_numbers and leads)


def _look_ups(dataset: Dataset, linked: Column | None, number: str | None) -> dict[str, Arguments]:
    start = dataset.columns[0]
    is_id = start.distinct == dataset.rows and (start.kind == "text" or _is_id(dataset, start))
    key = start if is_id else naming_column(dataset)
    # A value that was shortened for the list would find nothing.
    values = [each.replace(",", "") if key.kind == "number" else each for each in key.values if not each.endswith("…")]
    last = {f"Which {key.name} is last?": _inputs("last_row", key.name)}
    if not values or (asked := linked or dataset.columns[-1]) is key:
        return last
    one, other = (key.name, "=", values[0]), (key.name, "=", values[-1])
    examples = {f"What is the {asked.name} of {one[2]}?": _inputs("look_up", asked.name, None, one)} | last
    if key.distinct * 2 > dataset.rows:
        examples[f"Which comes after {one[2]}?"] = _inputs("row_after", key.name, None, one)
    if number and number != key.name and one != other:
        examples[f"How much more {number} has {one[2]} than {other[2]}?"] = _inputs("compare", number, None, one, other)
    return examples


def _inputs(
    calculate: str, column: str | None, group_by: str | None = None, *filters: Filter, period: str | None = None
) -> Arguments:
    tests = [dict(zip(("column", "test", "value"), each, strict=True)) for each in filters]
    return {"group_by": group_by, "calculate": calculate, "column": column, "period": period, "filters": tests}
