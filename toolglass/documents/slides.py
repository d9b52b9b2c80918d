"""PowerPoint files, with a page for each slide."""

import io
from collections.abc import Iterator
from typing import Any

from pptx import Presentation
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture

from toolglass.documents.document import Document, Line, OnPage, document_of
from toolglass.documents.unread_pictures import picture_warnings


def read_pptx(data: bytes, on_page: OnPage) -> Document:
    pages, sizes = [], []
    for slide in Presentation(io.BytesIO(data)).slides:
        title = slide.shapes.title
        lines = [] if title is None else [Line(" ".join(title.text.split()), heading_level=1)]
        lines += map(Line, _texts([shape for shape in slide.shapes if shape != title]))
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        if notes is not None and notes.text.strip():
            lines.append(Line(f"Notes: {notes.text}"))
        pages.append(lines)
        sizes += [(shape.width or 0, shape.height or 0) for shape in slide.shapes if isinstance(shape, Picture)]
        on_page()
    document = document_of(pages, are_pages=True)
    document.warnings = picture_warnings(sizes)
    return document


def _texts(shapes: list[Any]) -> Iterator[str]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if isinstance(shape, GroupShape):
            yield from _texts(list(shape.shapes))
        elif shape.has_text_frame:
            yield shape.text_frame.text.replace("\v", "\n")
        elif getattr(shape, "has_table", False):
            yield from (_row([cell.text for cell in row.cells]) for row in shape.table.rows)
        elif getattr(shape, "has_chart", False):
            if shape.chart.has_title:
                yield shape.chart.chart_title.text_frame.text
            for plot in shape.chart.plots:
                yield _row(["", *plot.categories])
                for series in plot.series:
                    yield _row([series.name, *("" if each is None else f"{each:.15g}" for each in series.values)])


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(' '.join(cell.split()) for cell in cells)} |"
