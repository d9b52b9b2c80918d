"""Sheets as people make them. Each has one right answer, worked out by hand."""

from datetime import timedelta

import pytest

from tests import samples
from tests.sheet_reading.asking import ask, figures, tables
from toolglass.documents.formats import read_document
from toolglass.sheets.data_rows import data_rows

BY_REGION, BY_SECTION = {"group_by": "Region"}, {"group_by": "Section"}
COUNT = {"calculate": "count_rows", "column": None}
SETTLED = {
    "subtotals in a language with no listed word": (
        "Region,Amount|Tartu,125|Narva,340|Ida kokku,465|Pärnu,72|Valga,19|Lääne kokku,91",
        {},
        "556",
    ),
    "unlisted subtotals and grand total": ("Item,Amount|a,120|b,35|Alfa,155|c,410|d,27|Beta,437|Kopā,592", {}, "592"),
    "an unlisted total of two columns": (
        "Item,Units,Amount|a,12,130.5|b,7,88.25|c,31,402|Iš viso,50,620.75",
        {},
        "620.75",
    ),
    "Japanese subtotals": (
        "店,Amount|東京,1200|横浜,800|関東 小計,2000|大阪,950|京都,400|関西 小計,1350|合計,3350",
        {},
        "3,350",
    ),
    "totals above their groups": (
        "Item,Amount|Housing,1250|Rent,1100|Power,150|Food,475|Shop,320|Cafe,155",
        BY_SECTION,
        "Housing 1,250; Food 475",
    ),
    "a compact pivot with its grand total": (
        "Row Labels,Amount|East,70|Pens,30|Ink,40|West,55|Pens,25|Ink,30|Grand Total,125",
        {},
        "125",
    ),
    "a label for all in each month": (
        "Month,Region,Amount|2026-01,All regions,30|2026-01,N,10|2026-01,S,20|2026-02,All regions,70|2026-02,N,30"
        "|2026-02,S,40",
        {},
        "100",
    ),
    "a total sorted among the rest": ("Region,Amount|East,12|North,25|Total,68|West,31", {}, "68"),
    "three levels of totals": (
        "Item,Amount|a,11|b,12|Jan total,23|c,5|d,6|Feb total,11|Q1 total,34|e,7|f,8|Apr total,15|Q2 total,15|Total,49",
        {},
        "49",
    ),
    "a subtotal of one row": (
        "Region,Rep,Amount|N,a,10|N,b,25|N Ergebnis,,35|S,c,7|S Ergebnis,,7|Gesamtergebnis,,42",
        BY_REGION,
        "N 35; S 7",
    ),
    "German balances": (
        "Tag;Text;Amount|01.03.2026;Anfangssaldo;1.000,00|14.03.2026;Miete;-650,00|20.03.2026;Lohn;2.100,50"
        "|31.03.2026;Endsaldo;2.450,50",
        {},
        "1,450.50",
    ),
    "balances with no listed word": (
        "Day,Text,Amount|2026-03-01,Nyitó egyenleg,5120|2026-03-04,Bolt,-62|2026-03-09,Bér,2100"
        "|2026-03-31,Záró egyenleg,7158",
        {},
        "2,038",
    ),
    "a statement of two months": (
        "Day,Text,Amount|2026-01-01,Balance b/f,100|2026-01-05,Pay,50|2026-01-31,Balance c/f,150"
        "|2026-02-01,Balance b/f,150|2026-02-07,Rent,-30|2026-02-28,Balance c/f,120",
        {},
        "20",
    ),
    "a profit below two totals": (
        "Item,Amount|Ventes,900|Services,350|Total produits,1250|Loyer,400|Salaires,615|Total charges,1015"
        "|Bénéfice,235",
        {},
        "2,265",
    ),
    "statistics below the rows": ("Name,Class,Amount|a,x,4|b,x,8|c,y,9||Average,,7|Max,,9|Count,,3", {}, "21"),
    "a total beside an average price": ("Item,Amount,Price|a,10,2.5|b,30,3.5|Total,40,3", {"column": "Price"}, "6"),
    "a summary by label at the bottom": (
        "Region,Rep,Amount|N,a,10|S,b,25|N,c,12|S,d,1||Total N,,22|Total S,,26|Total,,48",
        {},
        "48",
    ),
    "headings over their rows": (
        "Item,Kind,Amount|Kitchen|Pan,x,20|Pot,y,35|Garden|Hoe,x,12|Rake,y,14",
        BY_SECTION,
        "Kitchen 55; Garden 26",
    ),
    "column names on every page": ("Item,Amount|a,1|b,5|Item,Amount|c,9|d,2", {}, "17"),
    "an account's details above the table": (
        "Account,12345|Currency,EUR|Limit,500||Day,Text,Amount|2026-01-02,a,5|2026-01-03,b,7",
        {},
        "12",
    ),
    "units under the column names": ("Item,Weight,Amount|,kg,EUR|a,2,5|b,3,9|c,9,1", {}, "15"),
    "names in the upper row and the lower": (
        "Region,Rep,Q1,,Q2,|,,Units,Amount,Units,Amount|N,a,1,10,2,20|S,b,3,35,4,40",
        {"column": "Q2 Amount"},
        "60",
    ),
    "years over quarters": (",2025,,2026,|Region,Q3,Q4,Q1,Q2|N,1,2,3,4|S,5,6,7,9", {"column": "2026 Q1"}, "10"),
    "whole crowns": ("Item;Amount|a;1 200,-|b;45,50|c;300,-", {}, "1,545.50"),
    "a rate as a percentage": ("Item,Amount,VAT|a,100,20%|b,50,5.5%", {"multiply_by": "VAT"}, "22.75"),
    "a rate whose name has the sign": ("Item,Amount,Discount %|a,100,20|b,50,10", {"multiply_by": "Discount %"}, "25"),
    "one currency in each group": ("Region,Amount|US,$10|US,$5|EU,€7", BY_REGION, "US 15; EU 7"),
    "short years, last": ("Day,Amount|14/03/26,5|21/03/26,6|02/04/26,9", {"period": "March 2026"}, "11"),
    "a customer called Total": (
        "Day,Customer,Amount|2026-01-02,Shell,40|2026-01-03,Total,35|2026-01-04,BP,20|2026-01-05,Total,55",
        {},
        "150",
    ),
    "a name that begins with Total": ("Customer,Amount|Acme,400|Total Wine,120|Zed,90", {}, "610"),
    "a name that begins with All": ("Customer,Amount|All Saints,40|Acme,100|Zed,90", {}, "230"),
    "round sums that agree by chance": ("Item,Amount|a,100|b,200|c,300|d,50|e,350", {}, "1,000"),
    "a dated row that agrees by chance": (
        "Day,Shop,Kind,Amount|2026-01-02,a,x,125|2026-01-03,b,y,250|2026-01-04,a,y,375",
        {},
        "750",
    ),
    "a person called Max": ("Name,Amount|Ann,9|Bo,4|Max,9|Ned,5", {}, "27"),
    "a group whose last row equals the others": (
        "Item,Amount|a,29.96|b,14.98|c,44.94|N total,89.88|d,5|e,7|S total,12",
        {},
        "101.88",
    ),
    "totals in title case": ("Item,Amount|a,900|b,300|Total Income,1200|c,300|d,400|Total Costs,700", {}, "1,900"),
    "results so far": (
        "Item,Amount|Sales,1000|Goods,-420|Gross,580|Wages,-210|Rent,-55|Operating,315|Tax,-63|Net,252",
        {},
        "252",
    ),
    "a brand called New Balance": ("Brand,Amount|New Balance,400|Nike,120|Puma,95|Asics,30", {}, "645"),
    "ditto marks": ("Region,Amount|N,120|〃,80|S,15", BY_REGION, "N 200; S 15"),
    "dates that lost their format": ("Date,Amount|46085,5|46106,6|46114,9", {"period": "March 2026"}, "11"),
    "dated subtotals": (
        "Region,Day,Item,Amount|N,2026-03-02,a,5|N,2026-03-09,b,9|N Summe,2026-03-31,,14|S,2026-03-02,a,4"
        "|S,2026-03-05,b,2|S Summe,2026-03-31,,6|All regions,,,20",
        BY_REGION,
        "N 14; S 6",
    ),
    "triangles for minus signs": ('Item,Amount|a,"12,000円"|b,"8,500円"|c,"▲1,500円"|合計,"19,000円"', {}, "19,000"),
    "whole sums closed by a dash": ("Item;Amount|a;1 200:-|b;50/-|c;7/=", {}, "1,257"),
    "dollars with a comma": ('Item,Amount|a,"$1,250"|b,"$2,500"', {}, "3,750"),
    "a currency's sign and its code": ("Item,Amount|a,CHF 12.50|b,Fr. 80.50", {}, "93"),
    "dates with no separators": ("Date,Amount|20260301,5|20260315,6|20260402,9", {"period": "March 2026"}, "11"),
    "numbered columns": ("No,Item,Amount|1,2,3|1,Pen,40|2,Ink,25|3,Pad,11", {}, "76"),
    "a numbered outline": (
        "Code,Task,Amount|1,Ground,700|1.1,Dig,450|1.2,Fill,250|2,Walls,1900|2.1,Brick,1500|2.2,Lime,400|3,Roof,820",
        {},
        "3,420",
    ),
    "numbered rows that add nothing up": ("Code,Task,Amount|1,a,70|1.1,b,45|1.2,c,20|2,d,19|2.1,e,19", {}, "173"),
    "page numbers": ("Item,Kind,Amount|a,x,11|b,y,27|Page 1 of 2|Item,Kind,Amount|c,x,40|d,y,5", {}, "83"),
    "a list under its heading": ("Customer name|Alder|Birch|Cedar", COUNT, "3"),
    "a list of addresses": ("ann@example.com|bo@example.com|cy@example.com", COUNT, "3"),
    "a list of codes": ("AB-104|AB-7|AB-22", COUNT, "3"),
    "a person called Davon": ("Name,Amount|Ann,9|Davon Lee,4|Ned,7", {}, "20"),
    "rupiahs": ("Item;Amount|a;Rp 15.000|b;Rp 7.500", {}, "22,500"),
    "lira": ("Item;Amount|a;1.250,00 TL|b;80,50 TL", {}, "1,330.50"),
    "rand": ("Item,Amount|a,R 1 200.50|b,R15.00", {}, "1,215.50"),
    "shekels with direction marks": ("Item,Amount|a,\u200f120.00 ₪|b,\u200e-80.00 ₪", {}, "40"),
    "zero in the accounting format": ("Item,Amount|a,$ 12.00|b,$ (3.00)|c,$ -", {}, "9"),
    "an empty amount below rows that cancel out": ("Name,Amount|Ann,0|Bo,5|Cy,-5|Di,", COUNT, "4"),
    "lines with totals of their own": ("Order,Item,Total|A1,a,5|A1,b,5|A2,a,12|A2,c,7", {"column": "Total"}, "29"),
    "hours and minutes": ("Name,Amount|a,7:30|b,8:15|c,6:45", {}, "22:30"),
    "hours and minutes by group": ("Region,Amount|N,7:30|N,8:15|S,6:45", BY_REGION, "N 15:45; S 6:45"),
    "equal payments": ("Month,Amount|Jan,950|Feb,950|Mar,950|Apr,950", {}, "3,800"),
    "payments and their refunds": ("Item,Amount|a,19.99|b,-19.99|c,5.25|d,5.25", {}, "10.50"),
    "a remark that is seldom filled": (
        "Item,Remark,Amount|a,late,5|b,,6|c,,8|d,torn,2",
        {"group_by": "Remark"},
        "late 5; torn 2; (empty) 14",
    ),
}
# Each has the result as it is read, and what the other reading gives.
IN_DOUBT = {
    "a profit below a total of one row": (
        "Account,Amount|Income|Sales,5400|Interest,35|Total Income,5435|Goods|Purchases,1200|Total Goods,1200"
        "|Gross Profit,4235|Costs|Rent,900|Wages,2100|Total Costs,3000|Net Profit,1235",
        {},
        "9,635",
        "13,870",
    ),
    "a target below the total": ("Rep,Amount|a,410|b,275|c,390|Total,1075|Target,1200|Gap,-125", {}, "1,075", "2,150"),
    "figures below a mean": ("Name,Amount|a,71|b,64|c,90|d,56||Mean,70.25|Spread,14.5|N,4", {}, "281", "299.50"),
    "percentages among amounts": ("Line,Amount|North,150|Growth,25%|South,95|Growth,19%", {}, "245", "289"),
    "a chart of accounts": (
        "No,Name,Amount|4000,a,1500|4010,b,1100|4020,c,400|5000,d,730|5010,e,500|5020,f,230",
        {},
        "2,230",
        "4,460",
    ),
    "groups among single rows": (
        "Item,Amount|Travel,455|Train,125|Hotel,330|Food,75|Office,262|Paper,40|Toner,222",
        {},
        "792",
        "1,509",
    ),
    "a ledger's net movements": (
        "Account,Day,Amount,Credit|Cash|,2026-01-02,120,|,2026-01-05,,80|Net movement,,40,|Bills|,2026-01-07,,55"
        "|,2026-01-19,30,|Net movement,,,25",
        {},
        "150",
        "190",
    ),
    "thousands beside a whole number": ("Town;Amount|a;12.400|b;950|c;3.120", {}, "16,470", "965.52"),
    "a list with no heading": ("Alder|Birch|Cedar|Oak", COUNT, "3", "4"),
    "an unlisted total of zero": ("Account,Amount|Cash,500|Sales,-800|Rent,300|Kontroll,0", COUNT, "3", "4"),
    "an unlisted mean": ("Name,Amount|Aino,71|Eero,64|Ilta,90|Otso,56|Keskiarvo,70.25", {}, "281", "351.25"),
    "a part of the row above": ("Item,Amount|a,120|b,450|of which mining,40|c,900|Total,1470", {}, "1,470", "1,510"),
    "tax between two totals": (
        "Item,Price,Amount|Desk,150,300|Chair,45,180|Lamp,20,20|,Subtotal,500|,VAT 20%,100|,Total,600",
        {},
        "600",
        "500",
    ),
    "a rounded label for all": (
        "Land,Year,Amount|EU,2025,1000.4|FR,2025,400.2|DE,2025,600.3|EU,2026,1100.1|FR,2026,450.1|DE,2026,650.1",
        {},
        "4,201.20",
        "2,100.70",
    ),
    "a quarter, and part of the next": (
        "Month,Amount|Jan,10.5|Feb,20|Mar,31|Q1,61.5|Apr,12|May,13",
        {},
        "148",
        "86.50",
    ),
    "a stale total with no label": ("Item,Amount|a,120|b,85|c,7|,215", {}, "212", "427"),
    "balances with no telling name": (
        "Day,Text,Amount|2026-03-01,Start,5000|2026-03-04,Shop,-62.1|2026-03-09,Pay,90|2026-03-31,Month end,5027.9",
        {},
        "5,027.90",
        "27.90",
    ),
    "a stale total with no listed word": (
        "Region,Rep,Day,Amount|N,a,2026-01-02,5|N,b,2026-01-03,9|S,c,2026-01-04,4|Kokku,,,17",
        {},
        "35",
        "18",
    ),
    "a label for all, sorted apart": (
        "Region,Year,Amount|Canada,2025,531|Canada,2026,577|East,2025,210|East,2026,242|West,2025,321|West,2026,335",
        {},
        "1,108",
        "2,216",
    ),
    "an outline with the label in the total's row": (
        "Region,Rep,Amount|North,,310|,Ann,120|,Bo,190|South,,95|,Cy,45|,Di,50",
        BY_REGION,
        "North 310; South 95",
        "(empty) 405",
    ),
    "a total at the top": (
        "Region,Amount|World,7421|Asia,4310|Europe,742|Africa,1340|Americas,1029",
        {},
        "7,421",
        "14,842",
    ),
    "an unlisted total of one column": ("Item,Amount|a,1200|b,830|c,415|Kokku,2445", {}, "2,445", "4,890"),
    "a last row that may agree by chance": ("Name,Amount|Ann,125|Bo,250|Cy,375", {}, "750", "375"),
    "a round unlisted total": ("Item,Amount|a,120|b,80|c,300|Kokku,500", {}, "1,000", "500"),
    "a large customer called Total": ("Customer,Amount|Shell,40|Total,75|BP,20", {}, "135", "60"),
    "an opening balance alone": (
        "Day,Text,Amount|2026-03-01,Brought forward,500|2026-03-04,Shop,-62|2026-03-09,Pay,90",
        {},
        "28",
        "528",
    ),
    "two labels written once": (
        "Year,Region,Rep,Amount|FY1,N,a,1|,,b,5|,S,c,9|FY2,N,a,2|,,b,20",
        BY_REGION,
        "N 28; S 9",
        "S 9; N 3; (empty) 25",
    ),
    "a date written once after its label": (
        "Item,Day,Amount|a,2026-03-30,1|b,,5|c,2026-04-01,9|d,,2",
        {"period": "March"},
        "6",
        "1",
    ),
    "no sign of the order of dates": ("Day,Amount|03/04/2026,5|04/05/2026,7", {"period": "April"}, "5", "7"),
    "no sign of the decimal mark": ("Item;Amount|a;1.500|b;2.250", {}, "3.75", "3,750"),
    "euros with a point": ("Item;Amount|a;1.500 €|b;20 €", {}, "1,520", "21.50"),
    "a remark on a line of its own": (
        "Day,Text,Amount|2026-01-02,Card,5|,Bakery,|2026-01-03,Cash,7",
        {"calculate": "count_rows"},
        "2",
        "3",
    ),
}
NOTED = {
    "an order's total on each of its lines": (
        "Order,Item,Total|A1,Pen,50|A1,Ink,50|A2,Pad,12",
        {"column": "Total"},
        "112",
        "counted more than once",
    ),
    "a credit among charges": ("Item,Amount|a,40.00|b,60.00|c,25.00 CR", {}, "75", "marked CR were read as negative"),
    "credits and debits": ('Item,Amount|a,"1,200.00 Cr"|b,150.00 Dr', {}, "1,050", "marked DR were read as negative"),
    "signs in their own column": ("Item;Amount;S/H|a;850;S|b;2400;H|c;70;S", {}, "3,320", "Group by S/H"),
    "a stale subtotal": (
        "Region,Rep,Amount|N,a,10|N,b,20|N total,,25|S,c,7|S,d,9|S total,,16",
        {},
        "46",
        "is 25, but its rows add up to 30",
    ),
    "tables with the same names": (
        "Plan|Item,Amount|a,5|b,9||Actual|Item,Amount|a,4|b,7",
        {},
        "25",
        "2 tables together",
    ),
    "a column of currencies": ("Item,Currency,Amount|a,USD,5|b,EUR,9", {}, "14", "mixes EUR and USD"),
    "errors in a text file": ("Item,Amount|a,5|b,#DIV/0!|c,#N/A|d,#WERT!|e,7", {}, "12", "3 cells with an error"),
    "a row with no date": (
        "Item,Day,Amount|a,2026-03-02,5|b,2026-03-02,6|c,,9",
        {"period": "March"},
        "11",
        "1 row with no Day",
    ),
    "a word where a filter wants a number": (
        "Item,Age,Amount|a,30,5|b,old,6|c,50,9",
        {"filters": [{"column": "Age", "test": ">", "value": 40}]},
        "9",
        "“old”",
    ),
    "a sum in thousands": ("Item,Amount|a,$900|b,$1.2k|c,$20", {}, "920", "“$1.2k”"),
}


@pytest.mark.parametrize(("text", "given", "right"), SETTLED.values(), ids=SETTLED)
def test_what_the_sheet_settles_is_right_and_needs_no_warning(text, given, right):
    [dataset] = tables(text)
    _, table = ask(dataset, **given)
    warnings = [note for note in table["notes"] if " is in " not in note]
    assert (figures(table), table["doubts"], warnings) == (right, [], [])


@pytest.mark.parametrize(("text", "given", "taken", "other"), IN_DOUBT.values(), ids=IN_DOUBT)
def test_a_doubt_is_told_to_the_model_and_its_change_gives_the_other_result(text, given, taken, other):
    told, table = ask(tables(text)[0], **given)
    [doubt] = table["doubts"]
    assert (figures(table), doubt["text"] in told) == (taken, True)
    _, table = ask(tables(text, change=doubt["change"])[0], **given)
    assert (figures(table), table["doubts"]) == (other, [])


@pytest.mark.parametrize(("text", "given", "result", "words"), NOTED.values(), ids=NOTED)
def test_what_could_mislead_is_said_with_the_result(text, given, result, words):
    told, table = ask(tables(text)[0], **given)
    assert (figures(table), words in told, words in " ".join(table["notes"])) == (result, True, True)


def test_a_doubt_that_would_not_change_the_result_is_not_mentioned():
    [dataset] = tables("Region,Day,Amount|N,03/04/2026,5|,04/05/2026,7|S,05/06/2026,1|,06/07/2026,9")
    assert len(dataset.doubts) == 2
    assert ask(dataset)[0] == "Sum of Amount (4 of 4 rows): 22"
    assert len(ask(dataset, period="2026", group_by="Region")[1]["doubts"]) == 1


@pytest.mark.parametrize(
    "text",
    [
        "Sales|Item,Amount|a,5|b,9|Total,14||Staff|Name,Team,Hours|Ann,x,30|Bo,y,12|Cy,y,1",
        "Item,Amount|a,5|b,9|Total,14|Name,Hours|Ann,30|Bo,12|Cy,1",
        "Day,Item,Amount|2026-01-02,a,5|2026-01-03,b,9|Name,Team,Hours|Ann,x,30|Bo,y,12|Cy,y,1",
        "Item,Amount,,Name,Hours|a,5,,Ann,30|b,9,,Bo,12|,,,Cy,1",
    ],
)
def test_tables_below_or_beside_each_other_are_read_apart(text):
    first, second = tables(text)
    assert (figures(ask(first)[1]), figures(ask(second, column="Hours")[1])) == ("14", "43")
    assert "table 1 of the 2" in ask(first)[0]


def test_a_row_that_may_name_another_tables_columns_is_a_doubt():
    text = "Item,Amount|Pen,10|Ink,25|Pad,7|Employee,Salary|Ann,3000|Bo,3500"
    [doubt] = ask(tables(text)[0])[1]["doubts"]
    _, table = ask(tables(text, change=doubt["change"])[0])
    assert (figures(table), table["doubts"]) == ("42", [])
    assert ask(tables(text.replace("Salary", "Pending"))[0])[1]["doubts"] == []


def test_a_workbooks_durations_add_up_past_a_day():
    data = samples.xlsx(
        Shifts=[
            ["Name", "Amount"],
            ["a", timedelta(hours=51.5)],
            ["b", timedelta(minutes=20)],
            ["c", timedelta(minutes=10)],
        ]
    )
    assert "rows): 52:00:00" in ask(tables(data, "a.xlsx")[0])[0]


def test_a_result_accounts_for_every_row():
    [dataset] = tables("Region,Rep,Amount|N,a,5|N,b,|N,c,soon|N,d,7|S,e,2|S,f,30|Total,,44||Source: the till")
    accounting = ask(dataset, group_by="Region", filters=[{"column": "Rep", "test": "!=", "value": "f"}])[1][
        "accounting"
    ]
    counts = {"rows": 6, "matched": 5, "used": 3, "groups": 2, "empty": 1, "unreadable": 1, "agreeing_totals": 1}
    assert accounting == counts | {
        "left_out": {"total": 1, "note": 1},
        "hidden": 0,
        "undated": 0,
        "is_upper_bound": False,
    }


def test_rows_for_records_are_typed_and_have_no_totals():
    [sheet] = read_document(
        "a.csv", b"Shop,Day,Sum\nElm,2026-03-04,$6.40\nOak,,$80\nTotal,,$86.40", lambda: None
    ).sheets
    found = data_rows(sheet, 1)
    assert (list(found.rows), found.totals) == ([2, 3], [4])
    assert [(cell.text, cell.kind, str(cell.value)) for cell in found.rows[2].values()] == [
        ("Elm", "text", "None"),
        ("2026-03-04", "date", "2026-03-04"),
        ("$6.40", "number", "6.40"),
    ]
