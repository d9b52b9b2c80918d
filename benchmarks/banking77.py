"""The built-in model sorting customers' messages into 77 categories, of which it is told only the names."""

import csv
import io
import json
import os
from pathlib import Path

from benchmarks.harness import builtin_engine, report_flags
from tests.support import extract
from toolglass.extraction.form import Form
from toolglass.fields.field import Field


def main(folder: Path) -> None:
    rows = [json.loads(line) for line in (folder / "rows.jsonl").read_text("utf-8").splitlines()]
    choices = json.loads((folder / "categories.json").read_text("utf-8"))
    category = Field(name="category", description="What it is about", type="choice", choices=choices, required=True)
    form = Form(name="banking", description="A customer's message to a bank.", fields=(category,))
    sheet = io.StringIO()
    csv.writer(sheet).writerows([["Text"], *([row["text"]] for row in rows)])
    with builtin_engine() as (engine, store):
        batch = extract(engine, store, form, {"messages.csv": sheet.getvalue()}, 3600)
    pairs = zip(batch.records.values(), rows, strict=True)
    report_flags(
        [(record.values.get("category") == row["category"], bool(batch.flags(record))) for record, row in pairs]
    )


if __name__ == "__main__":
    main(Path(os.environ["TOOLGLASS_TEST_DATA"], "banking77"))
