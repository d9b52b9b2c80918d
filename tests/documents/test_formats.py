import io
from zipfile import ZipFile

import pytest
from pptx import Presentation

from tests import samples
from tests.documents.files import outlook_mail
from toolglass.documents.formats import read_document

CONTROL = (
    '<w:sdt xmlns:x="http://schemas.microsoft.com/office/word/2010/wordml"><w:sdtPr><x:checkbox>'
    '<x:checked x:val="{}"/></x:checkbox></w:sdtPr><w:sdtContent><w:r><w:t>?</w:t></w:r></w:sdtContent></w:sdt>'
)
FIELD = (
    '<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{}</w:ffData></w:fldChar></w:r>'
    '<w:r><w:instrText>{}</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'
)
TYPED = '<w:r><w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr><w:t>{}</w:t></w:r>'
CHOICES = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Cash"/><w:listEntry w:val="Card"/></w:ddList>'


def read(name, data):
    return read_document(name, data, lambda: None)


def headings(document):
    return [(each.level, document.text[each.start : each.end]) for each in document.headings]


def zipped(parts, onto=b""):
    with ZipFile(file := io.BytesIO(onto), "a") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("box", "shown"),
    [
        (CONTROL.format(1), "☒"),
        (CONTROL.format(0), "☐"),
        (FIELD.format("<w:checkBox><w:checked/></w:checkBox>", "FORMCHECKBOX"), "☒"),
        (FIELD.format('<w:checkBox><w:default w:val="0"/></w:checkBox>', "FORMCHECKBOX"), "☐"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>', "☒"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F078"/></w:r>', "☒"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0A8"/></w:r>', "☐"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F06F"/></w:r>', "☐"),
        ('<w:r><w:sym w:font="Wingdings 2" w:char="F052"/></w:r>', "☒"),
        ('<w:r><w:sym w:font="Wingdings 2" w:char="F0A3"/></w:r>', "☐"),
        (TYPED.format("þ"), "☒"),
        (TYPED.format("\uf0a8"), "☐"),
        (FIELD.format(CHOICES, "FORMDROPDOWN"), "Card"),
    ],
    ids=lambda each: str(len(each)),
)
def test_each_kind_of_word_tick_box_is_kept(box, shown):
    body = f'<w:p>{box}<w:r><w:t xml:space="preserve"> Refund</w:t></w:r></w:p>'
    assert read("a.docx", samples.docx(body)).text == f"{shown} Refund"


@pytest.mark.parametrize(
    ("style", "text"),
    [
        ("<w:vanish/>", "Fee 12"),
        ('<w:vanish w:val="0"/>', "Fee 121"),
        ('<w:vertAlign w:val="superscript"/>', "Fee 12¹"),
    ],
)
def test_hidden_and_raised_digits_do_not_join_a_number(style, text):
    body = f"<w:p><w:r><w:t>Fee 12</w:t></w:r><w:r><w:rPr>{style}</w:rPr><w:t>1</w:t></w:r></w:p>"
    assert read("a.docx", samples.docx(body)).text == text


def test_a_word_bullet_that_is_a_tick_box_is_kept():
    level = '<w:lvl w:ilvl="0"><w:lvlText w:val="\uf0fe"/><w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr></w:lvl>'
    numbering = (
        f'<w:numbering {samples.WORD}><w:abstractNum w:abstractNumId="0">{level}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>'
    )
    body = '<w:p><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr><w:r><w:t>Refund</w:t></w:r></w:p>'
    assert read("a.docx", zipped({"word/numbering.xml": numbering}, samples.docx(body))).text.endswith("☒ Refund")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.md", b"Text\n\n## Refunds\n```\n# code\n```"),
        ("a.html", b"<p># 1 in sales</p><h2>Refunds</h2>"),
        (
            "a.docx",
            samples.docx('<w:p><w:pPr><w:pStyle w:val="Heading2"/></w:pPr><w:r><w:t>Refunds</w:t></w:r></w:p>', "Us"),
        ),
    ],
    ids=["md", "html", "docx"],
)
def test_only_real_headings_are_listed(name, data):
    assert headings(read(name, data)) == [(2, "## Refunds")]


def test_an_outlook_message_is_read_with_its_attachment():
    text = read("a.msg", outlook_mail("Über", "See it.")).text
    assert " ".join(text.split()) == "Subject: Über See it. Attachment: bill.pdf Total 5"


def test_a_presentation_has_a_page_for_each_slide():
    deck = Presentation()
    for title in ("Prices", "Thanks"):
        deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = title
    table = deck.slides[0].shapes.add_table(1, 2, 0, 2_000_000, 4_000_000, 500_000).table
    table.cell(0, 0).text, table.cell(0, 1).text = "Tea", "3.20"
    deck.slides[1].notes_slide.notes_text_frame.text = "Take questions"
    deck.save(file := io.BytesIO())
    document = read("a.pptx", file.getvalue())
    assert document.text == "Prices\n| Tea | 3.20 |\n\nThanks\nNotes: Take questions"
    assert [document.text[page.start :][:6] for page in document.pages] == ["Prices", "Thanks"]
    assert headings(document) == [(1, "Prices"), (1, "Thanks")]


def test_an_open_document_keeps_its_tables_and_ticks_but_not_deleted_text():
    content = (
        '<document-content xmlns="urn:any"><body><text><tracked-changes><p>Old</p></tracked-changes>'
        '<forms><form><checkbox id="c" current-state="checked" label="Paid"/></form></forms>'
        '<h outline-level="2">Bill</h><p>A<s/><span>&lt;b&gt;</span> <control control="c"/></p>'
        "<table><table-row><table-cell><p>Tea</p></table-cell><table-cell><p>3.20</p></table-cell></table-row></table>"
        "</text></body></document-content>"
    )
    document = read("a.odt", zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content}))
    assert document.text == "## Bill\n\nA <b> ☒ Paid\n\n| Tea | 3.20 |"
    assert headings(document) == [(2, "## Bill")]


@pytest.mark.parametrize("name", ["a.rtf", "a.doc"])
def test_rich_text_is_read_whatever_its_name(name):
    assert read(name, rb"{\rtf1\ansi\ansicpg1252 Caf\'e9\par \b Total\b0  \u8364?5}").text == "Café\nTotal €5"


@pytest.mark.parametrize("kind", ["TIFF", "WEBP", "BMP", "GIF"])
def test_each_kind_of_picture_is_read(kind):
    assert read(f"a.{kind}", samples.picture([("Amount to pay", "18.75")], kind)).text == "Amount to pay 18.75"


def test_word_clauses_have_the_numbers_that_word_shows():
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for at, (form, text) in enumerate([("decimal", "%1."), ("decimal", "%1.%2"), ("lowerRoman", "(%3)")])
    )
    design, restart = '<w:abstractNumId w:val="7"/>', '<w:startOverride w:val="9"/>'
    parts = {
        "word/numbering.xml": f'<w:numbering {samples.WORD}><w:abstractNum w:abstractNumId="7">{levels}</w:abstractNum>'
        f'<w:num w:numId="1">{design}</w:num>'
        f'<w:num w:numId="2">{design}<w:lvlOverride w:ilvl="0">{restart}</w:lvlOverride></w:num></w:numbering>',
        "word/styles.xml": f'<w:styles {samples.WORD}><w:style w:type="paragraph" w:styleId="Part">'
        '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style></w:styles>',
    }
    item = '<w:numPr><w:ilvl w:val="{}"/><w:numId w:val="{}"/></w:numPr>'.format
    part = '<w:pStyle w:val="Part"/>'
    paragraphs = [part, item(1, 1), "", item(1, 1), item(2, 1), item(2, 1), part, item(1, 1), item(0, 2), item(1, 2)]
    body = "".join(f"<w:p><w:pPr>{each}</w:pPr><w:r><w:t>x</w:t></w:r></w:p>" for each in paragraphs)
    text = read("a.docx", zipped(parts, samples.docx(body))).text
    assert " ".join(text.split()) == "1. x 1.1 x x 1.2 x (i) x (ii) x 2. x 2.1 x 9. x 9.1 x"
