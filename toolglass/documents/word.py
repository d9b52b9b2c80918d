"""Word and RTF files, as text that keeps their tables and tick boxes."""

import io
import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

import mammoth
from mammoth.docx.dingbats import dingbats
from striprtf.striprtf import rtf_to_text

from toolglass.documents.document import TICKED, UNTICKED, Document, Line, OnPage, document_of, lines_of
from toolglass.documents.markup import html_lines
from toolglass.documents.unread_pictures import picture_warnings
from toolglass.documents.word_numbering import WORD, numbered_paragraphs, value_of
from toolglass.text import well_formed

BODY, NUMBERING, STYLE_SHEET = "word/document.xml", "word/numbering.xml", "word/styles.xml"
# The symbol fonts' boxes and ticks, most of which have code points that few fonts or models know.
BOXES = dict.fromkeys("□◻⬜❏❐❑❒🞎🞏🞐☐", UNTICKED) | dict.fromkeys("☑☒🗹🗷🗵⮽⌧", TICKED) | {"🗸": "✓", "🗶": "✗"}
STYLES = "p[style-name='Title'] => h1:fresh"
CONTROLS = "It has ActiveX controls, such as tick boxes, whose state can't be read. Save it as PDF to have them read."


def read_docx(data: bytes, on_page: OnPage) -> Document:
    archive = ZipFile(io.BytesIO(data))
    no_pictures = mammoth.images.img_element(lambda _: {})
    file = io.BytesIO(_with_plain_symbols(archive) or data)
    body = html_lines(mammoth.convert_to_html(file, convert_image=no_pictures, style_map=STYLES).value)
    pasted = [name for name in archive.namelist() if re.fullmatch(r"word/media/.*\.(png|jpe?g)", name)]
    is_scanned = bool(pasted) and not any(line.text.strip() for line in body)
    if is_scanned:
        from toolglass.documents.recognition import read_pictures

        pasted.sort(key=lambda name: ([int(digits) for digits in re.findall(r"\d+", name)], name))
        body = lines_of(read_pictures(map(archive.read, pasted), on_page))
    # A letterhead, with the sender's name and bank details, is in the parts that mammoth leaves out.
    document = document_of([_header_or_footer(archive, "header"), body, _header_or_footer(archive, "footer")])
    document.is_scanned = is_scanned
    if not is_scanned:
        document.warnings += picture_warnings(_picture_sizes(archive))
    if any(name.startswith("word/activeX/") for name in archive.namelist()):
        document.warnings.append(CONTROLS)
    return document


def read_rtf(data: bytes) -> Document:
    text = rtf_to_text(data.decode("cp1252", "replace"), errors="replace")  # type: ignore[no-untyped-call,unused-ignore]
    # RTF writes a character such as an emoji as the two halves of its UTF-16 pair.
    return Document(text=well_formed(text))


def _picture_sizes(archive: ZipFile) -> list[tuple[int, int]]:
    """Return the size of each picture, chart and diagram in the body. A text box is a drawing too, but is read."""
    if BODY not in archive.namelist() or b"drawing>" not in (xml := archive.read(BODY)):
        return []
    drawings = ElementTree.fromstring(xml).iter(f"{WORD}drawing")
    extents = (each.find("*/{*}extent") for each in drawings if each.find(f".//{WORD}txbxContent") is None)
    return [(int(each.get("cx", 0)), int(each.get("cy", 0))) for each in extents if each is not None]


def _with_plain_symbols(archive: ZipFile) -> bytes | None:
    """Rewrite the file with the ticks, choices and clause numbers that mammoth would lose as text, if it has any.

    Hidden text is removed, as it would join the words and numbers that are shown. mammoth itself reads the tick boxes
    of content controls and of form fields.
    """
    if BODY not in archive.namelist():
        return None
    xml, bullets = archive.read(BODY), _box_bullets(archive)
    if not (NUMBERING in archive.namelist() or re.search(rb"Wingdings|ddList|:vanish", xml)):
        return None
    root = ElementTree.fromstring(xml)
    for run in root.iter(f"{WORD}r"):
        _write_symbols(run)
    for paragraph in root.iter(f"{WORD}p"):
        numbering = f"{WORD}pPr/{WORD}numPr/{WORD}"
        if box := bullets.get(
            (value_of(paragraph, f"{numbering}numId"), value_of(paragraph, f"{numbering}ilvl") or "0")
        ):
            _begin_with(paragraph, box)
    for paragraph, number in list(numbered_paragraphs(root, _part(archive, NUMBERING), _part(archive, STYLE_SHEET))):
        if any((text.text or "").strip() for text in paragraph.iter(f"{WORD}t")):
            _begin_with(paragraph, number)
        _take_out_of_its_list(paragraph)
    with ZipFile(file := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, ElementTree.tostring(root) if name == BODY else archive.read(name))
    return file.getvalue()


def _part(archive: ZipFile, name: str) -> Element:
    return ElementTree.fromstring(archive.read(name) if name in archive.namelist() else "<none/>")


def _begin_with(paragraph: Element, label: str) -> None:
    paragraph.insert(1, run := Element(f"{WORD}r"))
    ElementTree.SubElement(run, f"{WORD}t").text = f"{label} "


def _take_out_of_its_list(paragraph: Element) -> None:
    """Stop mammoth from numbering a paragraph too, from 1 after every interruption. To Word, list 0 means none."""
    for properties in paragraph.findall(f"{WORD}pPr"):
        for numbering in properties.findall(f"{WORD}numPr"):
            properties.remove(numbering)
        numbering = ElementTree.SubElement(properties, f"{WORD}numPr")
        for name in ("ilvl", "numId"):
            ElementTree.SubElement(numbering, f"{WORD}{name}", {f"{WORD}val": "0"})


def _write_symbols(run: Element) -> None:
    """Replace a run's symbols and drop-down choices with the text that they show, and empty a hidden run."""
    hidden = run.find(f"{WORD}rPr/{WORD}vanish")
    if hidden is not None and hidden.get(f"{WORD}val") not in ("0", "false"):
        for text in run.iter(f"{WORD}t"):
            text.text = ""
    font = value_of(run, f"{WORD}rPr/{WORD}rFonts", "ascii")
    for part in list(run):
        if part.tag == f"{WORD}sym":
            character = chr(int(part.get(f"{WORD}char", "20"), 16))
            part.tag, part.text = f"{WORD}t", _symbols(character, part.get(f"{WORD}font", ""))
        elif part.tag == f"{WORD}t" and font.startswith("Wingdings"):
            part.text = _symbols(part.text or "", font)
        elif entries := part.findall(f"{WORD}ffData/{WORD}ddList/{WORD}listEntry"):
            chosen = int(value_of(part, f"{WORD}ffData/{WORD}ddList/{WORD}result") or 0)
            ElementTree.SubElement(run, f"{WORD}t").text = entries[min(chosen, len(entries) - 1)].get(f"{WORD}val")


def _symbols(text: str, font: str) -> str:
    """Return what text in a symbol font shows. Word stores its characters either as they are or from F000 on."""
    shown = (chr(dingbats.get((font, ord(each) % 0xF000), ord(each))) for each in text)
    return "".join(BOXES.get(each, each) for each in shown)


def _box_bullets(archive: ZipFile) -> dict[tuple[str, str], str]:
    """Return the bullets that are tick boxes, by their list and level."""
    root, bullets = _part(archive, NUMBERING), {}
    designs = {each.get(f"{WORD}abstractNumId"): each for each in root.iter(f"{WORD}abstractNum")}
    for each in root.iter(f"{WORD}num"):
        design = designs.get(value_of(each, f"{WORD}abstractNumId"), each)
        for level in (*design.iter(f"{WORD}lvl"), *each.iter(f"{WORD}lvl")):
            bullet = _symbols(value_of(level, f"{WORD}lvlText"), value_of(level, f"{WORD}rPr/{WORD}rFonts", "ascii"))
            if bullet in (TICKED, UNTICKED):
                bullets[each.get(f"{WORD}numId", ""), level.get(f"{WORD}ilvl", "0")] = bullet
    return bullets


def _header_or_footer(archive: ZipFile, kind: str) -> list[Line]:
    lines = []
    for name in archive.namelist():
        if re.fullmatch(rf"word/{kind}\d*\.xml", name):
            root = ElementTree.fromstring(archive.read(name))
            for run in root.iter(f"{WORD}r"):
                _write_symbols(run)
            lines += ["".join(map(_header_text, each.iter())).strip() for each in root.iter(f"{WORD}p")]
    return [Line(line) for line in dict.fromkeys(lines) if line]


def _header_text(part: Element) -> str:
    if part.tag == f"{WORD}checkBox":
        state = next((each for name in ("checked", "default") for each in part.iter(f"{WORD}{name}")), None)
        return UNTICKED if state is None or state.get(f"{WORD}val") in ("0", "false") else TICKED
    return (part.text or " ") if part.tag in (f"{WORD}t", f"{WORD}tab", f"{WORD}br") else ""
