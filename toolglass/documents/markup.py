"""Web pages and Word files, as text that keeps their tables."""

import io
import re
from xml.etree import ElementTree
from zipfile import ZipFile

import mammoth
from bs4 import BeautifulSoup
from markdownify import MarkdownConverter

from toolglass.documents.document import Document, OnPage

WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
TABLE_RULE = re.compile(r"^\|(?: (?:---)? \|)+\n", re.MULTILINE)
STYLING = ["img", "b", "strong", "i", "em"]


def html_text(html: str | bytes, *, is_from_the_web: bool = False) -> str:
    page, left_out = BeautifulSoup(html, "html.parser"), [*STYLING, "a"] if is_from_the_web else STYLING
    for part in page.select("nav, aside, footer, body > header, [role=navigation]") if is_from_the_web else []:
        part.decompose()
    converter = MarkdownConverter(strip=left_out, escape_asterisks=False, escape_underscores=False, heading_style="atx")
    text = converter.convert_soup(page)
    return re.sub(r"\n\s*\n", "\n\n", TABLE_RULE.sub("", text + "\n")).strip()


def read_docx(data: bytes, on_page: OnPage) -> Document:
    no_pictures = mammoth.images.img_element(lambda _: {})
    body = html_text(mammoth.convert_to_html(io.BytesIO(data), convert_image=no_pictures).value)
    archive = ZipFile(io.BytesIO(data))
    # A letterhead, with the sender's name and bank details, is in the parts that mammoth leaves out.
    parts = [_header_or_footer(archive, "header"), body, _header_or_footer(archive, "footer")]
    pasted = [name for name in archive.namelist() if re.fullmatch(r"word/media/.*\.(png|jpe?g)", name)]
    is_scanned = bool(pasted) and not body
    if is_scanned:
        from toolglass.documents.pictures import read_pictures

        pasted.sort(key=lambda name: ([int(digits) for digits in re.findall(r"\d+", name)], name))
        parts[1] = read_pictures(map(archive.read, pasted), on_page).text
    return Document(text="\n\n".join(filter(None, parts)), is_scanned=is_scanned)


def _header_or_footer(archive: ZipFile, kind: str) -> str:
    names = [name for name in archive.namelist() if re.fullmatch(rf"word/{kind}\d*\.xml", name)]
    paragraphs = (each for name in names for each in ElementTree.fromstring(archive.read(name)).iter(f"{WORD}p"))
    lines = (
        "".join(part.text or " " for part in each.iter() if part.tag in (f"{WORD}t", f"{WORD}tab", f"{WORD}br")).strip()
        for each in paragraphs
    )
    return "\n".join(dict.fromkeys(filter(None, lines)))
