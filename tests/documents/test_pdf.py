import pytest

from tests.documents.files import drawn, joined, page_of, with_letterhead
from toolglass.documents.formats import read_document

LEFT = [
    "The river rose through the night and",
    "by morning the lower field was under",
    "water as far as the old stone wall, so",
]
RIGHT = [
    "the herd was moved to higher ground",
    "before the road had to be closed to",
    "all but the lightest of the farm carts.",
]
INVOICE = [("Invoice no.", 40, 500), ("2291", 120, 500), ("Amount due", 40, 480), ("75.00", 400, 480)]


def read(data):
    return read_document("a.pdf", data, lambda: None)


def lines(data):
    return [" ".join(line.split()) for line in read(data).text.splitlines() if line]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("turn", ["1 0 0 1 0 0", "0 1 -1 0 600 0", "-1 0 0 -1 600 600", "0 -1 1 0 0 600"])
def test_a_label_is_beside_its_value_however_the_page_was_drawn_and_turned(rotation, turn):
    content = f"{turn} cm " + "".join(drawn(*INVOICE[place]) for place in (3, 1, 2, 0))
    assert lines(page_of(content, page=f"/Rotate {rotation}")) == ["Invoice no. 2291", "Amount due 75.00"]


@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4, 5), (0, 3, 1, 4, 2, 5), (3, 4, 5, 0, 1, 2)])
def test_columns_are_read_one_after_the_other(order):
    pieces = [drawn(text, x, 500 - 12 * row) for x, side in ((40, LEFT), (300, RIGHT)) for row, text in enumerate(side)]
    title = "A report on the floods of this spring, from the farms along the valley"
    content = drawn(title, 40, 530, 14) + "".join(pieces[place] for place in order) + drawn("7", 100, 40)
    assert lines(page_of(content)) == [title, *LEFT, *RIGHT, "7"]


def test_a_table_drawn_column_by_column_keeps_its_rows():
    rows = [(f"Oak shelf with {n} brass hooks", f"Sent by road in box {n}", f"{n}.50", f"{n}9.00") for n in range(1, 6)]
    content = "".join(
        drawn(row[column], x, 500 - 14 * place)
        for column, x in enumerate((40, 220, 400, 480))
        for place, row in enumerate(rows)
    )
    assert lines(page_of(content)) == [" ".join(row) for row in rows]


def test_a_table_below_columns_is_not_taken_for_their_last_lines():
    pieces = [drawn(text, x, 500 - 12 * row) for x, side in ((40, LEFT), (300, RIGHT)) for row, text in enumerate(side)]
    table = drawn("Hay", 40, 454) + drawn("75.00", 400, 454)
    assert lines(page_of("".join(pieces) + table)) == [*LEFT, *RIGHT, "Hay 75.00"]


def test_an_empty_cell_shows_which_column_an_amount_is_in():
    rows = [("Date", "Debit", "Credit", "Balance"), ("1 May", "10.00", "", "90.00"), ("2 May", "", "20.00", "110.00")]
    content = "".join(
        drawn(cell, 40 + 120 * column, 500 - 14 * place)
        for place, row in enumerate(rows)
        for column, cell in enumerate(row)
    )
    assert read(page_of(content)).text.splitlines() == [f"| {' | '.join(row)} |" for row in rows]


def test_a_footnotes_mark_does_not_become_a_digit_of_its_number():
    content = "BT /F 10 Tf 40 500 Td (Fee 100) Tj /F 7 Tf 4 Ts (1) Tj ET"
    assert lines(page_of(content)) == ["Fee 100¹"]


def test_right_to_left_text_is_read_from_the_right():
    # The font shows a to z as the Hebrew alphabet, and the page holds the letters from left to right.
    content = drawn("fed cba", 400, 500, font="G") + drawn("75.00", 100, 500)
    assert lines(page_of(content, "<61> <7A> <05D0>")) == ["אבג דהו 75.00"]


def test_two_addresses_side_by_side_stay_apart():
    data = page_of(drawn("1 High St", 40, 500) + drawn("9 Dock Rd", 250, 500))
    assert read(data).text == "1 High St  9 Dock Rd"


def test_a_form_has_its_values_and_ticks_beside_their_labels():
    widget = "/Type/Annot/Subtype/Widget/F 4/P 3 0 R"
    fields = [
        f"<<{widget}/FT/Tx/T(n)/V(Kit Marlow)/Rect[100 495 300 512]/DA(/Helv 10 Tf)>>",
        f"<<{widget}/FT/Btn/T(a)/V/Off/AS/Off/Rect[40 478 50 488]/AP<</N<</Yes 5 0 R>>>>>>",
        f"<<{widget}/FT/Btn/T(b)/V/Yes/AS/Yes/Rect[40 458 50 468]/AP<</N<</Yes 5 0 R>>>>>>",
    ]
    content, refs = (
        drawn("Name", 40, 500) + drawn("Refund", 60, 480) + drawn("Exchange", 60, 460),
        "[6 0 R 7 0 R 8 0 R]",
    )
    data = page_of(content, page=f"/Annots{refs}", catalog=f"/AcroForm<</Fields{refs}>>", more=fields)
    assert lines(data) == ["Name Kit Marlow", "☐ Refund", "☒ Exchange"]


@pytest.mark.parametrize("mapping", ["<21> <7E> <E021>", "<41> <7A> <0024>", "<41> <7A> <00C0>"])
def test_a_garbled_text_layer_is_replaced_by_what_the_page_shows(mapping):
    shown = ["Harbour Freight Company", "Payment within thirty days"]
    content = "".join(drawn(text, 40, 500 - 30 * row, 14, "G") for row, text in enumerate(shown))
    assert lines(page_of(content, mapping)) == shown


def test_one_garbled_font_leaves_the_other_text_as_it_is():
    content = drawn("Amount due", 40, 500, 14) + drawn("640.25", 300, 500, 14, "G")
    assert lines(page_of(content, "<21> <7E> <E021>")) == ["Amount due 640.25"]


def test_a_letterhead_that_is_a_picture_is_read_and_recognised_only_once(monkeypatch):
    from toolglass.documents import recognition

    calls, writing_in = [], recognition.writing_in
    monkeypatch.setattr(recognition, "writing_in", lambda picture: calls.append(1) or writing_in(picture))
    page = with_letterhead(page_of(drawn("Total 88.00", 40, 400)), "Harbour Coffee Ltd")
    assert lines(joined(page, page, page)) == ["Harbour Coffee Ltd", "Total 88.00"] * 3
    assert len(calls) == 1


def test_pages_and_headings_are_kept():
    body = "".join(drawn(text, 40, 480 - 12 * row) for row, text in enumerate(LEFT))
    first, last = page_of(drawn("Returns", 40, 500, 18) + body), page_of(drawn("2. Refunds", 40, 500, font="B") + body)
    document = read(joined(first, page_of(""), last))
    assert [(page.number, document.text[page.start :][:7]) for page in document.pages] == [
        (1, "Returns"),
        (3, "2. Refu"),
    ]
    assert [(each.level, document.text[each.start : each.end]) for each in document.headings] == [
        (1, "Returns"),
        (2, "2. Refunds"),
    ]


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("pdf-garbled.pdf", ["Pellam Freight"]),
        ("pdf-order.pdf", ["Invoice no. 2291", "Customer no. 80417"]),
        ("pdf-picture-beside-text.pdf", ["Quillon Coffee Ltd", "Total 88.00"]),
        ("tick-box.docx", ["☐ A refund", "☒ An exchange"]),
    ],
)
def test_each_hard_file_reads(outside_data, name, phrases):
    text = read_document(name, (outside_data / "hard-files" / name).read_bytes(), lambda: None).text
    assert [phrase for phrase in phrases if phrase not in text] == []
