"""One table in every format. `deals.xls` holds it too, as no library here writes that format."""

import csv
import io
import json
from pathlib import Path
from zipfile import ZipFile

import pytest
import xlsxwriter

from tests import samples
from tests.sheet_reading.asking import ask, figures, tables

NAMES = ["Postcode", "Amount", "Rate"]
SHOWN = [["02134", "$100", "5%"], ["07030", "$200", "10%"], ["07030", "$400", "50%"], ["90210", "#REF!", "20%"]]
VALUES = [[2134, 100, 0.05], [7030, 200, 0.1], [7030, 400, 0.5], [90210, None, 0.2]]
HIDDEN = 2


def xlsx(first_row=0):
    workbook = xlsxwriter.Workbook(file := io.BytesIO())
    sheet = workbook.add_worksheet()
    styles = [workbook.add_format({"num_format": each}) for each in ("00000", '"$"#,##0', "0%")]
    sheet.write_row(first_row, 0, NAMES)
    for row, values in enumerate(VALUES, first_row + 1):
        for column, value in enumerate(values):
            sheet.write(row, column, *((value, styles[column]) if value else ("=Z1", None, "#REF!")))
    sheet.set_row(first_row + HIDDEN + 1, options={"hidden": True})
    workbook.close()
    return file.getvalue()


def ods():
    def cell(shown, kind="string", value=None):
        about = f'office:value="{value}"' if value else 'calcext:value-type="error"' if shown[0] == "#" else ""
        return f'<table:table-cell office:value-type="{kind}" {about}><text:p>{shown}</text:p></table:table-cell>'

    rows = ["<table:table-row>" + "".join(map(cell, NAMES))]
    for at, (shown, values) in enumerate(zip(SHOWN, VALUES, strict=True)):
        cells = map(cell, shown, ["float", "currency" if values[1] else "string", "percentage"], values)
        rows.append(f'<table:table-row table:visibility="{"filter" if at == HIDDEN else "visible"}">{"".join(cells)}')
    table = f'<table:table table:name="Deals">{"</table:table-row>".join(rows)}</table:table-row></table:table>'
    with ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f"<office:document-content>{table}</office:document-content>")
    return file.getvalue()


def joined(separator):
    return "\n".join(map(separator.join, [NAMES, *SHOWN])).encode()


def markup(row, cell):
    rows = ("".join(f"<{cell}>{text}</{cell}>" for text in each) for each in [NAMES, *SHOWN])
    return f"<Table>{''.join(f'<{row}>{each}</{row}>' for each in rows)}</Table>".encode()


FILES = {
    "a.csv": (lambda: joined(","), 0),
    "a.tsv": (lambda: joined("\t"), 0),
    "text.xls": (lambda: joined("\t"), 0),
    "page.xls": (lambda: markup("tr", "td"), 0),
    "xml.xls": (lambda: markup("Row", "Cell"), 0),
    "a.xls": (Path(__file__).with_name("deals.xls").read_bytes, 1),
    "a.xlsx": (xlsx, 1),
    "far down.xlsx": (lambda: xlsx(3000), 1),
    "a.ods": (ods, 1),
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_keeps_zeros_percentages_currency_errors_and_hidden_rows(name):
    make, hidden = FILES[name]
    [dataset] = tables(make(), name)
    told, table = ask(dataset, group_by="Postcode", multiply_by="Rate")
    assert figures(table) == "07030 220; 02134 5; 90210 "
    assert ("Amount is in $" in told, "1 cell with an error" in told) == (True, True)
    assert (table["accounting"]["hidden"], len(table["doubts"])) == (hidden, hidden)
    for doubt in table["doubts"]:
        assert figures(ask(tables(make(), name, doubt["change"])[0])[1]) == "300"


def test_a_sheet_that_cannot_be_read_is_named_and_spoils_no_other():
    good, wide = [["Item", "Amount"], ["a", 1], ["b", 5]], [[f"c{at}" for at in range(101)], *[list(range(101))] * 2]
    [dataset] = tables(samples.xlsx(Wide=wide, Good=good, Bare=[["Costs"], ["April"], good[0]]), "a.xlsx")
    assert [each[:16] for each in dataset.not_read] == ["The sheet “Wide”", "The sheet “Bare”"]


def test_a_formula_that_adds_up_its_column_marks_a_total_whatever_it_is_called():
    workbook = xlsxwriter.Workbook(file := io.BytesIO())
    sheet = workbook.add_worksheet()
    for row, cells in enumerate([["Item", "Amount"], ["a", 10], ["b", 20], ["Kokku"]]):
        sheet.write_row(row, 0, cells)
    sheet.write_formula("B4", "=SUM(B2:B3)", None, 30)
    workbook.close()
    assert tables(file.getvalue(), "a.xlsx")[0].roles == {4: "total"}


HARD_FILES = {
    "any-ods.ods": ": 20",
    "balance-rows.csv": ": 1,137.90",
    "bare-quote.tsv": ": 15",
    "continuation-rows.csv": "rows): 3",
    "dash-for-cents.csv": ": 2,210",
    "error-cells.xlsx": ": 250\nAmount has 2 cells with an error",
    "group-header.xlsx": "2025 Stock: 300",
    "header-lost.csv": "(3 of 3 rows):\nPayee: Grocer; Booked: 2026-03-02; Amount: -12.50",
    "hidden-rows.xlsx": ": 1,750\nThis includes 2 rows that the sheet hides",
    "odd-styles.xlsx": ": 9",
    "one-sheet-spoils.xlsx": ": 9",
    "padded-code.xlsx": "02134: 40\n07030: 25",
    "percent-factor.xlsx": ": 350",
    "same-label.csv": "Zürich: 140",
    "stacked-tables.csv": "2 tables together",
    "total-word.xlsx": ": 2,535",
    "xls-is-text.xls": ": 65",
    "year-first-short.csv": "2026-03: 1,020\n2026-04: 215",
    "date-once.xlsx": "South: 2,300",
    "dated-subtotals.xlsx": "first:\nSouth: 20\nNorth: 10\nHighest",
    "label-once-repeated.xlsx": "South: 933\nNorth: 903",
    "mixed-date-orders.xlsx": "South: 7,000",
    "wrong-grand-total.xlsx": "is 1,500, but its rows add up to 1,100",
}


def test_each_hard_file_gives_its_right_value(outside_data):
    folder = outside_data / "hard-files"
    lines = csv.reader((folder / "expected.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    asked = {name: json.loads(task[6:]) for name, task, *_ in lines if task.startswith("sheet ")}
    assert asked.keys() == HARD_FILES.keys()
    for name, given in asked.items():
        assert HARD_FILES[name] in ask(tables((folder / name).read_bytes(), name)[0], **{"column": None} | given)[0]
