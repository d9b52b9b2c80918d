import io

import openpyxl
import pytest

from tests import samples, sheets
from tests.scripted_server import Fails, asks, call, says
from tests.sheet_questions import by_sheet, inputs
from tests.support import ask, results, retry, sheet_agent, try_tool
from toolglass.documents.formats import read_document
from toolglass.refusal import Refusal
from toolglass.sheets.dataset import Layout
from toolglass.sheets.tabulate import tabulate
from toolglass.storage.visitor_items import VisitorItems
from toolglass.tools.artifacts import table_of


def dataset_of(text):
    return tabulate(read_document("a.csv", text.encode(), lambda: None).sheets[0], Layout(), lambda: None)


def asking(engine, store, text, name="a.csv"):
    tool = sheet_agent(engine, store, name, text.encode() if isinstance(text, str) else text).tools[0]
    return lambda *given, **more: try_tool(engine, store, tool, **inputs(*given, **more))


def test_the_tool_can_answer_all_thirty_questions(engine, store):
    wrong, count = [], 0
    for name, data, questions in by_sheet():
        [tool] = sheet_agent(engine, store, name, data).tools
        for question in questions:
            count += 1
            content = try_tool(engine, store, tool, **question.inputs)[0].content
            wrong += [] if question.is_answered_by(content.partition(" rows)")[2]) else [content]
    assert (count, wrong) == (30, [])


@pytest.mark.parametrize(
    ("rows", "left_out"),
    [
        ("A,x,5\nB,y,7\nTotal,,12", [4]),
        ("A,x,5\nB,y,7\nTOTAL:,,99", [4]),
        ("Total,,12\nA,x,5\nB,y,7", [2]),
        ("A,x,5\nA,y,7\nA total,,12\nB,x,1\nB total,,1\nGrand total,,13", [4, 6, 7]),
        ("A,x,5\nB,y,7\n,,12", [4]),
        ("A,x,5\nB,y,7\nTotal sales,,12\nAverage,,6\nSource: the till,,", [4, 5, 6]),
        ("A,x,5\nB,y,7\nTotal,all,12\nC,x,1", [4]),
        ("A,x,5\nB,y,7\nAll regions,,12", [4]),
        ("A,x,5\nB,y,7\nTotal Care,x,12\nC,,24\nD,x,1", []),
        ("A,x,5\nTotal,y,7\nB,y,3\n,,4", []),
    ],
)
def test_totals_and_notes_are_left_out_and_rows_that_only_look_like_them_stay(rows, left_out):
    assert list(dataset_of(f"Name,Kind,Amount\n{rows}").left_out) == left_out


@pytest.mark.parametrize(
    ("rows", "total", "remark"),
    [
        ("Region,Rep,Amount/N,a,10/N,b,20/,,30/S,c,35/S,d,15/,,50/,,80", "80", ""),
        ("Item,Amount/Home,1200/Rent,1000/Power,200/Food,450/Shop,300/Cafe,150/Total,1650", "1,650", ""),
        ("Month,Amount/Jan,10/Feb,20/Mar,30/Q1,60/Apr,10/May,10/Jun,20/Q2,40", "100", ""),
        ("Item,Amount/a,10/b,20/Year to date,30", "30", ""),
        ("Item,Amount/a,10/b,20/c,30", "60", ""),
        ("Item,Amount/a,1/b,1/c,2/d,1/e,2/f,3", "10", ""),
        ("Item,Amount/a,9/b,3/Total income,12/c,3/d,4/Total Expenses,7/Net profit,5", "19", ""),
        ("Item,Amount/a,10.2/b,20.2/c,30.2/Total spent,61", "60.60", ""),
        ("Item,Amount/a,10/b,20/c,30/Total expenses,30", "60", "own total for Amount is 30, but its rows add up to 60"),
        ("Item,Amount/a,10/b,20/Total Care,7", "37", ""),
        ("Item,Amount,,/a,10,Total:,60/b,20,,/c,30,,", "60", ""),
        ("Prepared by:,Ann/Period:,March//Item,Amount/a,10/b,20/c,–5", "25", ""),
    ],
)
def test_a_sum_counts_each_amount_once(engine, store, rows, total, remark):
    result, table = asking(engine, store, rows.replace("/", "\n"))("sum", "Amount")
    assert (table["rows"], len(table["notes"]), remark in result.content) == ([[total]], bool(remark), True)


def test_a_label_that_is_written_once_belongs_to_the_rows_below_it_unless_told_otherwise(engine, store):
    query = asking(engine, store, "Region,Rep,Amount\nNorth,a,10\n,b,20\n,c,30\nSouth,d,5\n,e,15")
    result, table = query("sum", "Amount", "Region")
    assert (table["rows"], "the one above" in result.content) == ([["North", "60"], ["South", "20"]], True)
    [custom_id] = (custom_tools := engine.toolbox(store).custom_tools).designs()
    engine.runner.submit(custom_tools.lay_out(custom_id, Layout(fills_down=False, left_out=(4, 5)))).result()
    _, table = try_tool(engine, store, custom_id, **inputs("sum", "Amount", "Region"))
    assert table["rows"] == [["North", "10"], ["(empty)", "35"]]


def test_a_workbook_is_read_as_it_is_shown(engine, store):
    rows = [["N", 0.1, 10, "=1+1"], [None, 0.2, 20, 3], ["N", 0.305, 30, 4], ["S", 0.4, 5, 5]]
    made = samples.xlsx(Jan=[["Region", "Margin", "Price", "Units"], *rows], Feb=[["A", "B"], ["x", 1]], C=[["Cover"]])
    sheet = (workbook := openpyxl.load_workbook(io.BytesIO(made)))["Jan"]
    sheet.merge_cells("A2:A3")
    for row, price in enumerate(['"$"#,##0', "[$€-407]#,##0", "[$-409]0.00", '_("$"* #,##0_)'], 2):
        sheet.cell(row, 2).number_format, sheet.cell(row, 3).number_format = "0%", price
    workbook.save(file := io.BytesIO())
    january, _february = sheet_agent(engine, store, "a.xlsx", file.getvalue()).tools

    def told(*given):
        return try_tool(engine, store, january, **inputs(*given))[0].content

    assert told("count_rows", None, None, ("Margin", ">", "15%")).endswith("(3 of 4 rows): 3")
    assert told("sum", "Price", None, ("Region", "=", "N")).endswith(
        ": 60\nPrice mixes $ and €, which weren't converted."
    )
    assert "a formula with no saved value" in told("sum", "Units")


def test_a_name_that_stands_under_two_headings_takes_its_heading():
    dataset = dataset_of(",Q1,,Q2,\nItem,Units,Amount,Units,Amount\na,1,10,2,20\nb,3,30,4,40")
    assert [each.name for each in dataset.columns] == ["Item", "Q1 Units", "Q1 Amount", "Q2 Units", "Q2 Amount"]


@pytest.mark.parametrize(
    ("cells", "kind", "read"),
    [
        (["$1,200.50", "(3.00)", "-$4", "n/a"], "number", ["1,200.50", "-3.00", "-4", ""]),
        (["1.234", "2,5 €", "1 000,25"], "number", ["1,234", "2.5", "1,000.25"]),
        (["1,00,000", "12", "1e3"], "number", ["100,000", "12", "1,000"]),
        (["１２００．５", "–3", "4"], "number", ["1,200.5", "-3", "4"]),
        (["007", "12", "13"], "text", ["007", "12", "13"]),
        (["ORD-1", "ALL-2", "TRY-3"], "text", ["ORD-1", "ALL-2", "TRY-3"]),
        (["03/04/2026", "03/25/2026 10:30 PM", "Mon 5 Jan 2026"], "date", ["2026-03-04", "2026-03-25", "2026-01-05"]),
        (["Jan 2026", "March 2026", "2026-04"], "date", ["2026-01-01", "2026-03-01", "2026-04-01"]),
        (["north", "North", "North ", "NORTH"], "text", ["North"] * 4),
    ],
)
def test_cells_are_read_as_people_write_them(cells, kind, read):
    dataset = dataset_of("Name;Value\n" + "".join(f"a{place};{cell}\n" for place, cell in enumerate(cells)))
    assert (dataset.columns[1].kind, [row[1] for row in dataset.preview]) == (kind, read)


def test_a_result_says_what_it_shortened_guessed_or_could_not_read(engine, store):
    rows = "".join(f"c{n},03/04/{2025 + n % 2},{'soon' if n == 0 else n}\n" for n in range(300))
    query = asking(engine, store, f"Customer,Day,Amount\n{rows}")
    result, table = query("sum", "Amount", "Customer", ("Day", "=", "April"))
    for words in ("first 20 of 300 groups", "1 cell with no number", "the day first", "2025 and 2026 together"):
        assert words in result.content
    assert (len(table["rows"]), table["count"]) == (200, 300)
    assert "first 10 of 300 rows" in query("show_rows")[0].content
    [custom_id] = (custom_tools := engine.toolbox(store).custom_tools).designs()
    engine.runner.submit(custom_tools.lay_out(custom_id, Layout(date_order="MDY"))).result()
    result, _ = try_tool(engine, store, custom_id, **inputs("count_rows", None, None, ("Day", "=", "March")))
    assert ": 300\n" in result.content


def test_names_and_values_stay_data_and_a_misspelt_one_is_not_a_zero(engine, store):
    odd = "a\"'); DROP TABLE sheet; --"
    query = asking(
        engine, store, samples.xlsx(S=[[odd, "{n}", "Price"], [odd, 2, 1.5], ["North", 3, 2], ["b", 1, 1]]), "a.xlsx"
    )
    assert query("sum", "{n}", odd, (odd, "=", odd))[1]["rows"] == [[odd, "2"]]
    assert query("sum", "{n}", None, (odd, "=", "north"), (odd, "=", "b"), multiply_by="Price")[1]["rows"] == [["7"]]
    assert "The nearest are: North" in query("count_rows", None, None, (odd, "=", "Nort"))[0].content
    assert (
        query("sum", odd)[0].status == query("count_rows", None, None, ("Price", ">", "1 OR 1"))[0].status == "invalid"
    )


def test_a_sheet_belongs_to_its_visitor_and_is_deleted_with_its_file(engine, store):
    _, name, data = sheets.sales()
    [tool] = sheet_agent(engine, store, name, data).tools
    assert sheet_agent(engine, store, name, data).tools == (tool,)
    other = engine.store("other")
    assert (engine.toolbox(other).find([tool.id]), try_tool(engine, other, tool, **inputs("count_rows"))[0].status) == (
        [],
        "failed",
    )
    engine.toolbox(store).custom_tools.delete(tool.id)
    assert VisitorItems(store, "workbook").all() == {}
    with pytest.raises(Refusal, match="isn't a spreadsheet"):
        sheet_agent(engine, store, "a.pdf", samples.pdf("Hello"))


@pytest.mark.parametrize(
    ("period", "count"),
    [
        (None, 4),
        ("feb", 2),
        ("February 2026", 1),
        ("Q1 2026", 3),
        ("January to February 2026", 2),
        ("before 2026", 1),
        ("after 2026-02-30", 1),
    ],
)
def test_a_period_is_given_in_words(engine, store, period, count):
    query = asking(engine, store, "Day,Amount\n2025-02-03,1\n2026-01-31,1\n2026-02-28,1\n2026-03-01,1")
    assert query("count_rows", period=period)[1]["rows"] == [[str(count)]]
    assert query("count_rows", period="November to February")[0].status == "invalid"


@pytest.mark.parametrize(("column", "value"), [("Discount", "10"), ("Day", "2024-01-15"), ("Kind", "x")])
def test_an_empty_cell_isnt_the_value_in_any_kind_of_column(engine, store, column, value):
    rows = b"Name,Units,Kind,Day,Discount/a,4,x,2024-01-15,10/b,9,y,2024-02-20,5/c,2,,,/d,8,y,2024-03-20,7"
    [tool] = sheet_agent(engine, store, "a.csv", rows.replace(b"/", b"\n")).tools
    given = inputs("count_rows") | {"filters": [{"column": column, "test": "!=", "value": value}]}
    assert try_tool(engine, store, tool, **given)[1]["rows"] == [["3"]]


def test_a_workbook_with_more_sheets_than_there_is_room_for_adds_nothing(engine, store, monkeypatch):
    monkeypatch.setattr("toolglass.tools.custom.custom_tools.MAX_CUSTOM_TOOLS", 1)
    book, file = openpyxl.Workbook(), io.BytesIO()
    for sheet in (book.active, book.create_sheet("Second")):
        for row in (["Item", "Amount"], ["a", 1], ["b", 5]):
            sheet.append(row)
    book.save(file)
    with pytest.raises(Refusal, match="needs 2 tools"):
        sheet_agent(engine, store, "a.xlsx", file.getvalue())
    assert (VisitorItems(store, "tool").all(), VisitorItems(store, "workbook").all()) == ({}, {})


def test_trying_again_after_a_correction_uses_the_corrected_sheet(engine, store, server):
    agent = sheet_agent(engine, store, "a.csv", b"Region,Amount\nN,5\nN,7\nS,30\nS,1")
    server.will(Fails(400, {"error": {"message": "No"}}))
    log = ask(engine, store, "How much?", agent=agent)
    assert log.turns[-1].status == "failed"
    toolbox = engine.toolbox(store)
    engine.runner.submit(toolbox.custom_tools.lay_out(agent.tools[0].id, Layout(left_out=(5,)))).result()
    server.will(asks(call("a", given := inputs("sum", "Amount", "Region"))), says("Done"))
    agent = engine.roster(store).up_to_date(agent)
    [result] = results(retry(engine, log, agent))
    step = agent.tools[0].describe(given, result.content, log.blob(result.artifact))
    assert ("S: 30\n" in result.content, step) == (True, "Sum of Amount by Region: 2 groups from 3 rows")


def test_a_negative_bar_is_as_long_as_its_value_and_ends_at_zero(engine, store):
    _, artifact = asking(engine, store, "Region,Amount\nN,25\nS,-75")("sum", "Amount", "Region")
    assert [(bar.name, bar.start, bar.length) for bar in table_of(artifact).bars] == [("N", 75, 25), ("S", 0, 75)]
    assert table_of(artifact | {"figures": []}).bars == table_of(artifact).bars
    assert table_of(artifact | {"rows": [None]}) is None
