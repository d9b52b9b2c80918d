import asyncio
import csv
import io
import sys
from datetime import date
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some
from PIL import Image, ImageDraw, ImageFont

from tests import samples
from tests.support import make_engine, uploads_of
from toolglass.documents.formats import read_document
from toolglass.extraction.uploads import SheetChoice
from toolglass.reading.worker_process import enforce_memory_limit
from toolglass.refusal import Refusal
from toolglass.sheets.dataset import Column

ROWS = [("Corner Bakery", "No. 4471"), ("Bread and butter", "3.20"), ("Amount to pay", "18.75")]
TICKETS = [
    ["Id", "Name", "Text"],
    ["1", "José Müller", "Late, again; why?"],
    ["2", "Zoë", 'It says "no"\nand stops'],
    ["3", "", "£5,50 €"],
]


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    engine = make_engine(tmp_path_factory.mktemp("home"))
    yield engine
    engine.close()


def read(engine, name, data):
    return engine.files.read(name, data).result()


def rows_in(data, name="a.csv"):
    [sheet] = read_document(name, data, lambda: None).sheets
    return list(sheet.table(sheet.guess_header()).rows.values())


def test_each_public_sample_reads(engine, outside_data):
    folder = outside_data / "documents"
    expected = list(csv.DictReader((folder / "expected.tsv").read_text("utf-8").splitlines(), delimiter="\t"))
    assert len(expected) >= 10
    for each in expected:
        assert each["phrase"] in " ".join(
            read(engine, each["file"], (folder / each["file"]).read_bytes()).whole_text.split()
        )


@pytest.mark.parametrize(
    ("name", "data", "text"),
    [
        ("a.md", b"# Title\r\n*a_b*", "# Title\n*a_b*"),
        (
            "A.HTM",
            '<meta charset="latin1"><style>p{}</style><script>x()</script><p>Café <b>a_b</b></p>'.encode("latin1"),
            "Café a_b",
        ),
        ("a.html", b"<table><tr><td>Total</td><td>5</td></tr></table>", "| Total | 5 |"),
        ("a.docx", samples.docx(samples.paragraph("Body"), header="Letterhead"), "Letterhead\n\nBody"),
        ("misnamed.txt", samples.pdf("Total 5"), "Total 5"),
        (
            "a.eml",
            samples.email("See it.", bill=samples.pdf("Total 5")),
            "Subject: Über\n\nSee it.\n\nAttachment: bill.pdf\nTotal 5",
        ),
    ],
    ids=lambda each: each if isinstance(each, str) and "." in each[-5:] else "",
)
def test_each_kind_of_document_gives_its_text(engine, name, data, text):
    assert read(engine, name, data).text == text


def test_what_was_typed_into_a_pdf_form_is_read(engine):
    box = "<</Type/Annot/Subtype/Widget/FT/Tx/T(n)/V(Typed in)/F 4/Rect[20 20 200 50]/DA(/Helv 12 Tf)/P 3 0 R>>"
    data = samples.pdf(
        "Name", catalog="/AcroForm<</Fields[5 0 R]/NeedAppearances true>>", page="/Annots[5 0 R]", more=[box]
    )
    assert "Typed in" in read(engine, "form.pdf", data).text


def test_an_attachment_that_cannot_be_read_is_named(engine):
    document = read(engine, "a.eml", samples.email("See it.", bill=samples.locked_pdf()))
    assert "“bill.pdf” couldn't be read. It is locked" in document.warnings[0]


@pytest.mark.parametrize(("kind", "angle"), [("JPEG", 3), ("PNG", 90), ("PNG", 180), ("PDF", 0)])
def test_a_scan_is_read_line_by_line_however_it_lies(engine, kind, angle):
    document = read(engine, f"scan.{kind}", samples.picture(ROWS, kind, angle))
    assert document.is_scanned
    assert document.text.splitlines()[-1].split() == ["Amount", "to", "pay", "18.75"]


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_a_scan_with_16_bit_greys_is_read(engine, kind):
    shades = np.asarray(Image.open(io.BytesIO(samples.picture(ROWS, "PNG"))).convert("L"), np.uint16)
    # A scanner's ink is dark grey, never quite black.
    Image.fromarray(8_000 + shades * 220).save(file := io.BytesIO(), kind)
    assert read(engine, f"scan.{kind}", file.getvalue()).text.splitlines()[-1].split() == [
        "Amount",
        "to",
        "pay",
        "18.75",
    ]


def letterhead(*lines):
    """A tilted scan. Each line is its text, its place, its size and the extra room after each letter."""
    page, file = Image.new("L", (1000, 740), "white"), io.BytesIO()
    body = [(f"{label} {value}", (40, 300 + 40 * place), 24, 0) for place, (label, value) in enumerate(ROWS)]
    for text, (left, top), size, room in [*lines, *body]:
        font = ImageFont.load_default(size)
        for letter in text:
            ImageDraw.Draw(page).text((left, top), letter, "black", font)
            left += font.getlength(letter) + room
    page.rotate(1.5, Image.Resampling.BICUBIC, fillcolor="white").save(file, "JPEG")
    return file.getvalue()


def test_a_spaced_out_name_is_read_as_its_words(engine):
    scan = letterhead(("BLUE HERON STUDIO", (40, 50), 40, 24))
    assert read(engine, "scan.jpg", scan).text.splitlines()[0] == "BLUE HERON STUDIO"


def test_a_large_name_is_kept_apart_from_the_details_beside_it(engine):
    name = [("Northgate", (40, 40), 64, 0), ("Office Supplies", (40, 110), 64, 0)]
    details = [
        (text, (740, 90 + 30 * place), 22, 0) for place, text in enumerate(["Invoice 7731", "Date 3 May", "Net 30"])
    ]
    lines = read(engine, "scan.jpg", letterhead(*name, *details)).text.splitlines()
    assert lines[:3] == ["Northgate", "Office Supplies", "Invoice 7731"]


def test_print_with_half_its_dots_missing_is_read_whole(engine):
    rows = [("Harbour Stores", ""), ("Bread", "3.20"), ("Total", "3.20")]
    dots, file = np.array(Image.open(io.BytesIO(samples.picture(rows)))), io.BytesIO()
    dots[np.random.default_rng(1).random(dots.shape[:2]) < 0.5] = 255
    Image.fromarray(dots).save(file, "PNG")
    assert read(engine, "scan.png", file.getvalue()).text == "Harbour Stores\nBread 3.20\nTotal 3.20"


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b" \n", "empty"),
        ("a.pdf", b"", "empty"),
        ("a.csv", b",,\n,,\n", "empty"),
        ("a.pdf", samples.locked_pdf(), "locked"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "locked"),
        ("a.pdf", b"<html>Please sign in</html>", "damaged"),
        ("a.docx", samples.docx("Body")[:80], "damaged"),
        ("a.jpg", samples.picture(ROWS, "JPEG")[:900], "damaged"),
        ("a.png", samples.picture([]), "No writing"),
        ("a.csv", b'a,b\n1,"never closed\n2,x\n', "Row 2 has a quotation mark"),
        ("a.csv", b"a\n" * 60_000, "the limit is 50,000"),
        ("a.txt", b"a" * 6_000_001, "the limit is 6,000,000"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(engine, name, data, cause):
    with pytest.raises(Refusal, match=cause):
        read(engine, name, data)


@pytest.mark.parametrize(
    ("limit", "value", "cause"), [("memory_bytes", 250_000_000, "of memory"), ("page_seconds", 0.5, "no progress")]
)
def test_a_file_that_takes_too_much_is_ended_and_the_next_one_reads(tmp_path, limit, value, cause):
    engine, bomb = make_engine(tmp_path), samples.docx("<w:p/>" * 20_000_000)
    usual = getattr(engine.reader, limit)
    setattr(engine.reader, limit, value)
    with pytest.raises(Refusal, match=cause):
        read(engine, "bomb.docx", bomb)
    setattr(engine.reader, limit, usual)
    assert read(engine, "a.txt", b"Fine").text == "Fine"
    engine.close()


@given(
    separator=some.sampled_from(",;\t|"),
    encoding=some.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=some.sampled_from(["\n", "\r\n", "\r"]),
    titles=some.sampled_from([[], [["Tickets, by date"]], [["Tickets", "", ""], ["Exported", "2026-01-05", ""], []]]),
    gap=some.sampled_from([[], [[]], [["", "", ""]] * 2]),
    name=some.sampled_from(["a.csv", "A.CSV", "a.tsv"]),
)
def test_a_sheet_reads_the_same_however_it_was_saved(separator, encoding, ending, titles, gap, name):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows(
        [*titles, *TICKETS[:2], *gap, *TICKETS[2:], *gap]
    )
    data = file.getvalue().replace("\n", ending).encode(encoding)
    assert rows_in(data, name) == [dict(zip(TICKETS[0], row, strict=True)) for row in TICKETS[1:]]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Text\nIt is late, and I am cross.\nWhere is it?", [["It is late, and I am cross."], ["Where is it?"]]),
        (
            "Text\nHi, it is late\nHi, it broke\nHello, thanks",
            [["Hi, it is late"], ["Hi, it broke"], ["Hello, thanks"]],
        ),
        ("Where is my card?\nIt is late", [["Where is my card?"], ["It is late"]]),
        ("All of May's tickets\n\nText\nIt is late", [["It is late"]]),
        ("1,Late\n2,Lost", [["1", "Late"], ["2", "Lost"]]),
        (
            "1,Late\n2,Lost\n3,Gone\nnone,Torn\n5,Wet",
            [["1", "Late"], ["2", "Lost"], ["3", "Gone"], ["none", "Torn"], ["5", "Wet"]],
        ),
        ("sep=;\na;b\n1,5;2,5", [["1,5", "2,5"]]),
        ("a,a\nx,y\nz", [["x", "y"], ["z", ""]]),
    ],
)
def test_no_row_of_data_is_taken_for_a_title(text, rows):
    assert [list(row.values()) for row in rows_in(text.encode())] == rows


def test_a_workbook_gives_a_record_a_row_of_the_chosen_sheets_and_columns(engine):
    orders = [["Orders"], [], [None, "Id", "Day", "Sum"], [None, 1001, date(2026, 4, 3), 0.1 + 0.2]]
    uploads = uploads_of(engine, {"a.xlsx": samples.xlsx(Orders=orders, Notes=[["Note"], ["Hello"]])})
    assert [(entry.origin.source, entry.text) for entry in uploads.entries()] == [
        ("a.xlsx, Orders, row 4", "Id: 1001\nDay: 2026-04-03\nSum: 0.3"),
        ("a.xlsx, Notes, row 2", "Hello"),
    ]
    uploads.files[0].sheets = {"Orders": SheetChoice(3, ("Day",))}
    assert [(entry.text, entry.origin.cells["Id"]) for entry in uploads.entries()] == [("2026-04-03", "1001")]


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ("Tickets\nId,,Text\n1,a,It broke\n2,b,It works", 2),
        ("Sales,,\nRegion,2025,2026\nNorth,5,7\nSouth,6,8", 2),
        ("Name,2,Total\nKit,5,7\nAda,6,8", 1),
        ("Item,2026-01-01,2026-02-01\nTea,5,7\nRice,6,8", 1),
        ("Name,,Text\nKit,a,It broke on the first day\nAda,b,It works", 1),
        ("Made by,Finance,\nItem,Count,Price\n,pieces,EUR\nTea,5,7\nRice,6,8\nOil,1,2", 2),
        ("Kit,5,7\nAda,6,8\nBo,1,2", 0),
    ],
)
def test_a_blank_or_numeric_heading_does_not_hide_the_row_of_names(text, header):
    assert read_document("a.csv", text.encode(), lambda: None).sheets[0].guess_header() == header


def test_a_scanned_word_file_is_read_in_order_past_a_picture_without_writing(monkeypatch):
    monkeypatch.setattr("toolglass.documents.recognition._pages", lambda data, _: [data.decode()])

    def scanned(pages):
        with ZipFile(file := io.BytesIO(samples.docx("")), "a") as archive:
            for number, text in pages.items():
                archive.writestr(f"word/media/image{number}.png", text)
        return read_document("a.docx", file.getvalue(), lambda: None).text

    assert scanned({1: "One", 10: "Ten", 2: "Two", 3: ""}) == "One\n\nTwo\n\nTen"
    with pytest.raises(Refusal, match="No writing"):
        scanned({1: "", 2: ""})


@pytest.mark.parametrize(("width", "warnings"), [(5_000_000, 1), (1_000_000, 0)])
def test_a_word_file_says_that_a_picture_beside_its_text_was_not_read_unless_it_is_a_logo(width, warnings):
    inline = '<inline xmlns="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing">'
    picture = f'<w:p><w:r><w:drawing>{inline}<extent cx="{width}" cy="2000000"/></inline></w:drawing></w:r></w:p>'
    document = read_document("a.docx", samples.docx(samples.paragraph("Rates") + picture), lambda: None)
    assert (document.text, len(document.warnings)) == ("Rates", warnings)


def test_the_memory_limit_counts_and_ends_the_child_of_a_launcher(engine):
    child = "import time; held = b'x' * 100_000_000; time.sleep(30)"
    launcher = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"

    async def watch():
        worker = await asyncio.create_subprocess_exec(sys.executable, "-c", launcher, stdout=asyncio.subprocess.PIPE)
        async with asyncio.timeout(20):
            await enforce_memory_limit(worker, 90_000_000)
            # The pipe closes only when the child has gone too.
            await worker.communicate()
        return worker.returncode

    assert engine.runner.submit(watch()).result() != 0


def test_a_stored_column_with_a_key_that_is_no_longer_used_still_opens():
    assert Column.model_validate({"name": "Price", "kind": "number", "places": 2}).name == "Price"
