"""A support case's policy and workbook, made from their text sources into the files that an office would have."""

import csv
import io
import re
import textwrap
from collections.abc import Iterator
from datetime import date
from itertools import groupby
from pathlib import Path
from xml.sax.saxutils import escape

import openpyxl
from openpyxl.styles import Font

from tests.samples import docx, paragraph

PAGE_WIDTH, PAGE_HEIGHT, MARGIN = 595, 842, 72
# The font, its size and the characters in a line, for running text and for each level of heading.
PDF_STYLES = {0: ("Plain", 12, 78), 1: ("Bold", 20, 42), 2: ("Bold", 15, 56)}
LINE_SPACING = 1.75


def policy_file(name: str, source: str) -> bytes:
    """Lay out a text with Markdown's headings as a PDF or a Word file, by the ending of `name`."""
    return _pdf(source) if name.endswith(".pdf") else _word(source)


def workbook_file(folder: Path, sheets: list[str]) -> bytes:
    """Make a workbook from CSV files, with a title above each table, and with real dates and numbers."""
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    workbook.remove(workbook.active)
    for name in sheets:
        header, *rows = csv.reader((folder / f"{name}.csv").read_text("utf-8").splitlines())
        sheet = workbook.create_sheet(name)
        for row in ([f"{name} (sample data)"], [], header, *([_typed(text) for text in row] for row in rows)):
            sheet.append(row)
        for cell in (*sheet[1], *sheet[3]):
            cell.font = Font(bold=True)
        for cell in (cell for row in sheet.iter_rows(min_row=4) for cell in row):
            if isinstance(cell.value, date | float):
                cell.number_format = "dd/mm/yyyy" if isinstance(cell.value, date) else "#,##0.00"
        sheet.freeze_panes = "A4"
    workbook.save(file)
    return file.getvalue()


def _typed(text: str) -> date | float | int | str | None:
    for pattern, read in ((r"\d{4}-\d\d-\d\d", date.fromisoformat), (r"\d+\.\d\d", float), (r"\d+", int)):
        if re.fullmatch(pattern, text):
            return read(text)
    return text or None


def _blocks(source: str) -> Iterator[tuple[int, str]]:
    """Yield each paragraph or table with its level as a heading, which is 0 if it is none."""
    for block in source.strip().split("\n\n"):
        text = block.lstrip("#")
        yield len(block) - len(text), text.strip()


def _word(source: str) -> bytes:
    parts = []
    for level, text in _blocks(source):
        if text.startswith("|"):
            rows = ([escape(cell.strip()) for cell in line.strip("|").split("|")] for line in text.splitlines())
            cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
            parts.append(f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>")
        else:
            style = f'<w:pPr><w:pStyle w:val="Heading{level}"/></w:pPr>' if level else ""
            parts.append(paragraph(escape(text)).replace("<w:p>", f"<w:p>{style}"))
    return docx("".join(parts), header="Sample data")


def _pdf(source: str) -> bytes:
    pages = [[drawn for _, drawn in lines] for _, lines in groupby(_pdf_lines(source), key=lambda line: line[0])]
    fonts = "".join(
        f"/{name}<</Type/Font/Subtype/Type1/BaseFont/{font}/Encoding/WinAnsiEncoding>>"
        for name, font in (("Plain", "Helvetica"), ("Bold", "Helvetica-Bold"))
    )
    kids = " ".join(f"{3 + 2 * place} 0 R" for place in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for number, lines in enumerate(pages, 1):
        footer = _drawn(f"Sample data. Page {number} of {len(pages)}", "Plain", 9, MARGIN / 2)
        content = "\n".join([*lines, footer])
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {PAGE_WIDTH} {PAGE_HEIGHT}]/Contents {len(objects) + 2} 0 R"
            f"/Resources<</Font<<{fonts}>>>>>>",
            f"<</Length {len(content)}>>stream\n{content}\nendstream",
        ]
    file, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        index += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{each}\nendobj\n"
    trailer = f"trailer<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(file)}\n%%EOF"
    return (file + index + trailer).encode("cp1252")


def _pdf_lines(source: str) -> Iterator[tuple[int, str]]:
    """Yield each line's page and the commands that draw it. A paragraph may run over a page's end, a heading not."""
    page, height = 1, float(PAGE_HEIGHT - MARGIN)
    for level, text in _blocks(source):
        font, size, characters = PDF_STYLES[level]
        for line in textwrap.wrap(text, characters, break_on_hyphens=False):
            if height < (2 * MARGIN if level else MARGIN + size):
                page, height = page + 1, PAGE_HEIGHT - MARGIN
            height -= size * LINE_SPACING
            yield page, _drawn(line, font, size, height)
        height -= size


def _drawn(text: str, font: str, size: int, height: float) -> str:
    return f"BT /{font} {size} Tf {MARGIN} {height:.1f} Td <{text.encode('cp1252').hex()}> Tj ET"
