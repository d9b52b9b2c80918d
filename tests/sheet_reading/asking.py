"""Reading a file and querying it, without the worker or a conversation."""

from toolglass.documents.formats import read_document
from toolglass.sheets.dataset import Layout
from toolglass.sheets.query import Query
from toolglass.sheets.run_query import answer_query
from toolglass.sheets.workbook import datasets_of


def tables(data, name="a.csv", change=None):
    """In a text, a vertical bar starts a new line."""
    data = data.replace("|", "\n").encode() if isinstance(data, str) else data
    sheets = read_document(name, data, lambda: None).sheets
    return datasets_of(sheets, {sheets[0].name: Layout().changed(change)} if change else {}, lambda: None)


def ask(dataset, calculate="sum", column="Amount", **more):
    """The model's text, and the table."""
    text, table = answer_query(Query(dataset, {"calculate": calculate, "column": column, **more}), dataset.parquet)
    return text, table.model_dump()


def figures(table):
    return "; ".join(" ".join(row) for row in table["rows"])
