"""Example questions and inputs, in a sheet's own words. A small model learns the inputs from these."""

from datetime import date

from toolglass.sheets.dataset import Dataset
from toolglass.sheets.query import Arguments, main_date

Filter = tuple[str, str, str]


def worked_examples(dataset: Dataset) -> dict[str, Arguments]:
    texts = [each for each in dataset.columns if each.kind == "text" and 1 < each.distinct < dataset.rows]
    texts.sort(key=lambda each: each.distinct)
    numbers = [each.name for each in dataset.columns if each.kind == "number"]
    dated = main_date(dataset)
    first, last = (numbers[0], numbers[-1]) if numbers else (None, None)
    adding, what = ("sum", f"total {last}") if last else ("count_rows", "number of rows")

    examples = {f"What is the {what}?": _inputs(adding, last)}
    if texts:
        name, value, other = texts[0].name, texts[0].values[-1], texts[1:2] or texts
        examples[f"Which {name} has the most {last or 'rows'}?"] = _inputs(adding, last, name)
        examples[f"How many are {value}?"] = _inputs("count_rows", None, None, (name, "=", value))
        examples[f"How many are not {value}?"] = _inputs("count_rows", None, None, (name, "!=", value))
        if first:
            examples[f"How many {first} does {value} have?"] = _inputs("sum", first, None, (name, "=", value))
            question = f"Which {other[0].name} has the lowest average {last} for {value}?"
            examples[question] = _inputs("average", last, other[0].name, (name, "=", value))
    if dated:
        day = date.fromisoformat(dated.values[0])
        examples[f"How many were there in {day:%B}?"] = _inputs("count_rows", None, period=f"{day:%B}")
        examples[f"Which month of {day.year} had the most {first or 'rows'}?"] = _inputs(
            adding, first, f"{dated.name} (month)", period=str(day.year)
        )
        examples["How much came in the last quarter of the year?"] = _inputs(adding, last, period="Q4")
        span = f"{day.replace(day=4)} to {day.replace(day=9)}"
        examples[f"How much was there between 4 and 9 {day:%B %Y}?"] = _inputs(adding, last, period=span)
    if last:
        examples[f"What is the highest single {last}?"] = _inputs("maximum", last)
        examples[f"List those with {first} over 7"] = _inputs("show_rows", None, None, (numbers[0], ">", "7"))
    return {
        question: {name: each for name, each in given.items() if dated or name != "period"}
        for question, given in examples.items()
    }


def _inputs(
    calculate: str, column: str | None, group_by: str | None = None, *filters: Filter, period: str | None = None
) -> Arguments:
    tests = [dict(zip(("column", "test", "value"), each, strict=True)) for each in filters]
    return {"group_by": group_by, "calculate": calculate, "column": column, "period": period, "filters": tests}
