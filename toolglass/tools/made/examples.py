"""One of each kind of question, in a sheet's own words. A small model learns the inputs from these."""

from datetime import date

from toolglass.documents.dataset import Dataset
from toolglass.tools.tool import Arguments

Filter = tuple[str, str, str]


def worked_examples(dataset: Dataset) -> dict[str, Arguments]:
    texts = [each for each in dataset.columns if each.kind == "text" and 1 < each.distinct < dataset.rows]
    texts.sort(key=lambda each: each.distinct)
    numbers = [each.name for each in dataset.columns if each.kind == "number"]
    dates = [each for each in dataset.columns if each.kind == "date" and each.values]
    first, last = (numbers[0], numbers[-1]) if numbers else (None, None)
    adding, what = ("sum", f"total {last}") if last else ("count_rows", "number of rows")

    examples = {f"What is the {what}?": _inputs(adding, last)}
    if texts:
        name, value, other = texts[0].name, texts[0].values[-1], texts[1:2] or texts
        examples[f"Which {name} has the most {last or 'rows'}?"] = _inputs(adding, last, name)
        examples[f"How many are {value}?"] = _inputs("count_rows", None, None, (name, "=", value))
        if first:
            examples[f"How many {first} does {value} have?"] = _inputs("sum", first, None, (name, "=", value))
            question = f"Apart from {value}, which {other[0].name} has the lowest average {last}?"
            examples[question] = _inputs("average", last, other[0].name, (name, "!=", value))
    if dates:
        name, day = dates[0].name, date.fromisoformat(dates[0].values[0])
        month, quarter = (name, "=", f"{day:%B}"), (name, "=", f"Q{(day.month + 2) // 3}")
        examples[f"How much was there in {quarter[2]}?"] = _inputs(adding, last, None, quarter)
        examples[f"How many were there in {day:%B}?"] = _inputs("count_rows", None, None, month)
        examples[f"Which month had the most {first or 'rows'}?"] = _inputs(adding, first, f"{name} (month)")
        span = (name, ">=", str(day.replace(day=4))), (name, "<=", str(day.replace(day=9)))
        examples[f"And the {what} from 4 to 9 {day:%B %Y}?"] = _inputs(adding, last, None, *span)
    if last:
        examples[f"What is the highest single {last}?"] = _inputs("maximum", last)
        examples[f"List those with {first} over 7"] = _inputs("show_rows", None, None, (numbers[0], ">", "7"))
    return examples


def _inputs(calculate: str, column: str | None, group_by: str | None = None, *filters: Filter) -> Arguments:
    tests = [dict(zip(("column", "test", "value"), each, strict=True)) for each in filters]
    return {"group_by": group_by, "calculate": calculate, "column": column, "filters": tests}
