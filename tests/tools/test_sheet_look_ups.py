import json
from dataclasses import replace
from decimal import Decimal

import pytest

from tests import samples
from tests.scripted_server import asks, call, says
from tests.sheet_questions import inputs
from tests.sheet_reading import asking
from tests.support import ask, results, sheet_agent, try_tool
from toolglass.agent.blueprint import Blueprint
from toolglass.conversation.definition import Use
from toolglass.refusal import Refusal
from toolglass.sheets.dataset import Layout
from toolglass.sheets.links import find_links
from toolglass.sheets.quantities import quantity_in
from toolglass.sheets.run_sql import answer_sql
from toolglass.sheets.visible import visible_sheet

RACE = """Bib,Runner,Club,Place,Time,Run,Prize,Status
11,Zoë Marsh,Harbour AC (HAC),1st,59.80,12 km,"5,000[1]",Paid in full
12,Ivo Petrov,Hill Runners,2nd,1:03.20,800 m,"3,000",Not paid
13,Mina Okafor,Harbour AC (HAC),3rd,1:43.20,9.5 km,"1,200",Not paid
14,Tom Reyes,Valley,10th,2:00.00,far,400,Waived"""
ORDERS = [["Order ID", "Customer ID", "Units"], [1041, 2, 3], [1042, 1, 1], [1043, 1, 2], [1044, 9, 2]]
CUSTOMERS = [
    ["ID", "Name", "Passphrase", "Email", "Credit"],
    [1, "Ann", "zq-secret-1", "ann@example.com", 50],
    [2, "Bo", "zq-secret-2", "bo@example.com", 70],
    [3, "Cy", "zq-secret-3", "cy@example.com", 35],
]


def told(calculate, column, *filters, sheet=RACE, **more):
    [dataset] = asking.tables(sheet)
    return asking.ask(dataset, **inputs(calculate, column, None, *filters, **more))[0]


@pytest.mark.parametrize(
    ("given", "answer"),
    [
        (("look_up", "Runner", ("Bib", "=", "#12")), "Ivo Petrov"),
        (("look_up", "Runner", ("Bib", "=", "bib 12")), "Ivo Petrov"),
        (("look_up", "Prize", ("Runner", "=", "zoe marsh")), "5000"),
        (("look_up", "Place", ("Runner", "=", "Okafor")), "3rd"),
        (("look_up", "Place", ("Runner", "=", "Mina Okafro")), "3rd"),
        (("look_up", "Place", ("Club", "=", "Tom Reyes")), "10th"),
        (("look_up", "Runner", ("Club", "=", "Harbour AC")), "Zoë Marsh; Mina Okafor"),
        (("look_up", "Place", ("Runner", "=", "Tom R.")), "10th"),
        (("first_row", "Runner"), "Zoë Marsh"),
        (("last_row", "Runner", ("Club", "contains", "harbour")), "Mina Okafor"),
        (("row_after", "Runner", ("Runner", "=", "Ivo Petrov")), "Mina Okafor"),
        (("row_before", "Time", ("Place", "=", "3rd")), "1:03.20"),
        (("row_after", "Runner", ("Bib", "=", 14)), "there is none, as that is the last row."),
        (("count_rows", None, ("Place", "<=", 3)), "3"),
        (("count_rows", None, ("Time", ">", "1:00")), "3"),
        (("count_rows", None, ("Run", ">", "1000 m")), "2"),
        (("count_rows", None, ("Status", "=", "paid")), "1"),
        (("count_rows", None, ("Club", "!=", "HAC")), "2"),
        (("sum", "Run"), "22.30"),
        (("sum", "Prize"), "9,600"),
        (("maximum", "Time"), "2:00"),
    ],
)
def test_the_first_line_ends_with_the_answer(given, answer):
    assert told(*given).splitlines()[0].partition(" rows): ")[2] == answer


def test_a_guess_about_a_value_or_a_cell_is_said():
    assert "“Okafor” was taken to mean “Mina Okafor”." in told("look_up", "Place", ("Runner", "=", "Okafor"))
    assert "Run has 1 cell with no number, such as “far”" in told("sum", "Run")
    assert "mixes kg and km" in told("sum", "Size", sheet="Item,Size|a,3 km|b,4 kg")
    newest_first = "Day,Item|2026-03-01,new|2026-01-01,old"
    assert "the latest is: Day: 2026-03-01" in told("last_row", "Item", sheet=newest_first)


def test_two_rows_are_compared_and_the_runners_up_are_named():
    text = told("compare", "Time", ("Runner", "=", "Petrov"), ("Runner", "=", "Okafor"))
    assert "Highest: Mina Okafor, with 1:43.20\nLowest: Ivo Petrov, with 1:03.20\nDifference: 0:40" in text
    assert "Difference: 1\n" in told("compare", None, ("Club", "contains", "Harb"), ("Club", "contains", "Val")) + "\n"
    assert "Next highest: Ivo Petrov with 3,000, then Mina Okafor with 1,200" in told("maximum", "Prize")


def test_a_table_copied_from_a_web_page_is_read_as_it_was_shown():
    mills = "Mill,Built,Owner|North,North,North|a,c. 1860,n/a|b,1822,Ann|South,South,South|c,1901,Ann|d,1700,Bo"
    assert told("count_rows", None, ("Built", ">", 1800), sheet=mills).startswith(
        "Number of rows, where Built is above 1800 (3 of 4 rows)"
    )
    assert "(1 of 4 rows): a\n" in told("look_up", "Mill", ("Owner", "=", "n/a"), sheet=mills)
    assert "Ann: 1822\nBo: 1700" in told("compare", "Built", ("Owner", "=", "Ann"), ("Owner", "=", "Bo"), sheet=mills)


def test_one_mistyped_number_does_not_turn_thousands_into_decimals():
    teams = "Team;Goals|a;1,353|b;2,825|c;4,058|d;1,1024|e;3,179|f;7,001|g;950"
    assert "(1 of 7 rows): 1353\n" in told("look_up", "Goals", ("Team", "=", "a"), sheet=teams)


@pytest.mark.parametrize("value", ["ORD-1043", "ann.lea@example.com", "lee@example.com", "Inactive"])
def test_a_nearly_right_id_or_address_finds_nobody_elses_row(value):
    with pytest.raises(Refusal, match="The nearest are"):
        told("look_up", "N", ("Key", "=", value), sheet="Key,N|ORD-1042,1|ann.lee@example.com,5|Active,9")


def test_a_call_that_finds_nothing_says_what_is_near():
    assert "The nearest in Bib are: 14, 13, 12." in told("look_up", "Runner", ("Bib", "=", 15))
    assert "The nearest in Runner are: Tom Reyes" in told("count_rows", None, ("Runner", "contains", "Tom Rey3"))
    assert "Rows where only Club is Valley: 1." in told("look_up", None, ("Club", "=", "Valley"), ("Bib", "=", 11))


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1h 30m", "1.5"),
        ("$1.2k", "1200"),
        ("2.5 million", "2500000"),
        ("approx. 300 m[2]", "300"),
        ("1:02:03", "3723"),
        ("5th, Atlantic", "5"),
        ("T-0001", None),
        ("12 March", None),
        ("10:30 PM", None),
    ],
)
def test_a_number_is_read_from_the_start_of_a_cell(cell, value):
    quantity = quantity_in(cell)
    assert (quantity and quantity.value) == (value and Decimal(value))


@pytest.mark.parametrize(
    ("first", "second", "linked"),
    [
        ("Order,Buyer|1,Ann|2,Bo|3,Cy|4,Ann", "Name,Town|Ann,Ely|Bo,Ayr|Cy,Rye", [("Buyer", "Name")]),
        ("Order,customer_id|7,1|8,1|9,2", "CustomerID,Town|1,Ely|2,Ayr", [("customer_id", "CustomerID")]),
        ("Trip,Lead guest no|a,1|b,1|c,2", "Guest no,Town|1,Ely|2,Ayr", [("Lead guest no", "Guest no")]),
        ("Trip,Number of guests|a,1|b,1|c,2", "Guest no,Town|1,Ely|2,Ayr", []),
        ("ID,Units|1,2|2,1|3,3", "ID,Town|1,Ely|2,Ayr|3,Rye", []),
        ("Note,Units|a,2|b,1|c,7", "Note,Town|x,Ely|y,Ayr|z,Rye", []),
        ("Item,Units|a,2|b,1|c,7", "Item,Units|a,5|b,6|c,2", []),
    ],
)
def test_sheets_are_linked_only_by_a_key_that_they_share(first, second, linked):
    sheets = [visible_sheet(asking.tables(text)[0], (), name, name) for name, text in (("a", first), ("b", second))]
    assert [(link.column, link.key) for link in find_links(sheets)] == linked


def shop(engine, store, orders=Use(), customers=Use(), **more):  # noqa: B008
    agent = sheet_agent(engine, store, "shop.xlsx", samples.xlsx(Orders=ORDERS, Customers=CUSTOMERS, **more))
    uses = {tool.id: Use() for tool in agent.tools} | {agent.tools[0].id: orders, agent.tools[1].id: customers}
    roster = engine.roster(store)
    return roster.find(roster.save(Blueprint(name="Desk", instructions="Answer.", tools=uses)))


def answers(engine, store, server, agent, *calls):
    server.will(asks(*(call(name, given) for name, given in calls)), says("Done"))
    log = ask(engine, store, "Well?", agent=agent)
    return log, [each.content for each in results(log.turns[0])]


def test_one_call_follows_a_link_and_accounts_for_rows_without_a_match(engine, store, server):
    agent = shop(engine, store, Lines=[["Order ID", "Item"], [1042, "Lamp"], [1042, "Rug"], [1041, "Desk"]])
    _, (email, units, credit, chained) = answers(
        engine,
        store,
        server,
        agent,
        ("shop_Orders", inputs("look_up", "Customers.Email", None, ("Order ID", "=", 1042))),
        ("shop_Orders", inputs("sum", "Units", None, ("Customers.Name", "=", "Ann"))),
        ("shop_Orders", inputs("sum", "Customers.Credit")),
        ("shop_Lines", inputs("look_up", "Customers.Name", None, ("Item", "=", "Desk"))),
    )
    assert email.startswith("Customers.Email, where Order ID is 1042 (1 of 4 rows): ann@example.com\n")
    assert units.endswith("(2 of 4 rows): 3\nFor 1 row, Customer ID names no single row of Customers.")
    assert "counted again for each row with the same Customer ID" in credit
    assert "(1 of 3 rows): Bo\n" in chained
    assert agent.tools[0].link_sentences == ("Linked to Customers: Customer ID is looked up in its column ID.",)


def test_a_sheet_is_not_reached_through_a_link_if_it_asks_first_or_is_not_the_agents(engine, store):
    agent = shop(engine, store, customers=Use(asks_first=True))
    for each in (agent, replace(agent, tools=agent.tools[:1], uses={})):
        assert "Email" not in json.dumps(each.tools[0].definition)


def test_a_hidden_column_reaches_no_prompt_result_or_example(engine, store, server):
    agent = shop(engine, store, customers=Use(hidden_columns=("Passphrase",)))
    log, contents = answers(
        engine,
        store,
        server,
        agent,
        ("shop_Customers", inputs("show_rows")),
        ("shop_Orders", inputs("look_up", None, None, ("Order ID", "=", 1042))),
        ("shop_Customers", inputs("maximum", "Credit")),
        ("shop_Customers", inputs("look_up", "Email", None, ("Name", "=", "secret"))),
        ("shop_Customers", inputs("sum", "Nothing")),
        ("shop_Orders", {"sql": "SELECT c, * FROM shop_Customers c"}),
        ("shop_Orders", {"sql": "SELECT Passphras FROM shop_Customers"}),
    )
    artifacts = [log.blob(result.artifact) for result in results(log.turns[0]) if result.artifact]
    everything = repr(
        [[each.json for each in server.received], contents, artifacts, [tool.examples for tool in agent.tools]]
    )
    assert ("ann@example.com" in contents[1], "The nearest are" in contents[3]) == (True, True)
    assert ("cy@example.com" in contents[5], "not found" in contents[6]) == (True, True)
    assert ("zq-" in everything, "Passphrase" in everything) == (False, False)
    engine.roster(store).delete(agent.name)
    rebuilt = engine.roster(store).last_in(log)
    assert (len(rebuilt.tools), "zq-" in json.dumps(rebuilt.tool_definitions)) == (2, False)


def test_a_hidden_key_links_nothing_and_a_hidden_cell_is_quoted_in_no_doubt(engine, store):
    assert shop(engine, store, customers=Use(hidden_columns=("ID",))).tools[0].link_sentences == ()
    [dataset] = asking.tables("Born,Paid|03/04/1971,05/06/2026|07/08/1982,01/02/2026")
    assert "1971" in repr(dataset.doubts)
    sheet = visible_sheet(dataset, ["Born"])
    assert ("1971" in repr(sheet.dataset.doubts), "1971" in repr(sheet.stored.to_pylist())) == (False, False)


def test_a_hidden_column_stays_hidden_when_a_correction_renames_it(engine, store, server):
    agent = shop(engine, store, customers=Use(hidden_columns=("Passphrase",)))
    engine.runner.submit(engine.toolbox(store).custom_tools.lay_out(agent.tools[1].id, Layout(header=2))).result()
    for each in (agent, engine.roster(store).up_to_date(agent)):
        _, [content] = answers(
            engine, store, server, each, ("shop_Customers", {} if each is not agent else inputs("show_rows"))
        )
        assert "choose again which to hide" in content
    assert "zq-" not in repr([each.json for each in server.received])


def test_sql_joins_the_agents_sheets_and_can_only_read_them(engine, store, server, tmp_path):
    (file := tmp_path / "own.csv").write_text("a\nplanted")
    join = 'SELECT Name, sum(Units) AS units FROM shop_Orders JOIN shop_Customers ON "Customer ID" = ID GROUP BY 1'
    queries = [
        f"{join} ORDER BY 1;",
        "DELETE FROM shop_Orders",
        f"SELECT * FROM shop_Orders, read_csv('{file}')",
        f"SELECT * FROM shop_Orders, '{file}'",
    ]
    agent = shop(engine, store)
    _, (joined, *refused) = answers(engine, store, server, agent, *(("shop_Orders", {"sql": each}) for each in queries))
    assert "Name: Ann; units: 3\nName: Bo; units: 3\nThe query chose among 4 rows." in joined
    assert ["Only one SELECT" in refused[0], *("and no others" in each for each in refused[1:])] == [True] * 3
    alone = replace(agent, tools=agent.tools[:1])
    assert "and no others" in answers(engine, store, server, alone, ("shop_Orders", {"sql": join}))[1][0]


def test_only_the_model_is_told_the_databases_own_words(engine, store, server):
    wrong = ["SELEC 1", "SELECT Unit FROM shop_Orders", "SELECT Name::INT FROM shop_Customers"]
    log, told = answers(engine, store, server, shop(engine, store), *(("shop_Orders", {"sql": each}) for each in wrong))
    assert ["syntax error" in told[0], "Binder Error" in told[1], "Conversion Error" in told[2]] == [True] * 3
    assert [each.sentence.partition(" failed: ")[2] for each in results(log.turns[0])] == [
        "The query isn't valid SQL.",
        "The query names a column that isn't there, or uses one in a way that doesn't fit it.",
        "The query takes a value for a number or a date, and it isn't one.",
    ]


def test_a_step_that_lists_rows_says_how_many_it_found(engine, store, server):
    log, _ = answers(engine, store, server, shop(engine, store), ("shop_Orders", inputs("show_rows")))
    assert results(log.turns[0])[0].sentence == "Rows: 4 found"


def test_examples_name_their_sheet_if_there_are_several(engine, store):
    agent = shop(engine, store)
    assert agent.offered_examples[:2] == (
        "In Orders, what is the total Units?",
        "In Customers, what is the total Credit?",
    )
    assert replace(agent, tools=agent.tools[:1], uses={}).offered_examples[0] == "What is the total Units?"


def test_sql_accounts_for_its_rows_and_offers_the_other_reading():
    [dataset] = asking.tables(
        "Day,Item,Amount|03/04/2026,Tea,$5|04/05/2026,Jam,$7.50|04/04/2026,Bun,soon|Total,,$12.50"
    )
    sql = "SELECT sum(Amount) AS spent FROM costs WHERE month(Day) = 4"
    text, table = answer_sql(sql, {"costs": visible_sheet(dataset, (), "id", "costs")})
    assert (table.rows, table.accounting.sentence) == ([["5"]], "Used 2 of 3 rows. Left out: 1 total row.")
    assert ("1 cell with no number" in text, "Another reading gives 7.50." in text) == (True, True)


@pytest.mark.parametrize(
    ("limit", "value", "said"), [("SECONDS", 1, "stopped after 1 second"), ("MEMORY_BYTES", 30_000_000, "of memory")]
)
def test_sql_is_ended_at_its_limits(engine, store, monkeypatch, limit, value, said):
    monkeypatch.setattr(f"toolglass.tools.custom.sheet_sql.{limit}", value)
    [tool] = sheet_agent(engine, store, "a.csv", b"Item,Amount\na,1\nb,5").tools
    result, _ = try_tool(engine, store, tool, sql="SELECT sum(hash(range)) FROM a, range(100000000000)")
    assert (result.status, said in result.content) == ("failed", True)


def test_the_preview_groups_no_digits_of_an_id_or_a_year(engine, store):
    data = b"Order,Year,Amount\n5001,2025,1200.50\n5002,2026,3"
    [tool] = engine.files.sheet_tools(engine.toolbox(store), "orders.csv", data)
    assert tool.saved.dataset.preview[0] == ["5001", "2025", "1,200.50"]
