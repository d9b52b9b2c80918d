"""A record's text, with the places of its values marked."""

from collections import Counter
from itertools import pairwise
from pathlib import PurePath

import streamlit as st

from components.widgets.safe_text import escaped
from toolglass.extraction.batch import Batch
from toolglass.extraction.evidence import examine
from toolglass.extraction.records import Record
from toolglass.extraction.source import Place, SourceText
from toolglass.fields.field import Field
from toolglass.server.downloads import PICTURES


def places_of(batch: Batch, record: Record, text: str) -> dict[Field, list[Place]]:
    """Return where each field's value is in the text. A correction is looked for in the text too."""
    source, places = SourceText(text, record.origin.habits), {}
    for field in batch.form.fields if record.status == "done" else []:
        is_corrected = field.name in record.review.corrections
        finding = (
            examine(field, record.values[field.name], source) if is_corrected else record.outcome.findings[field.name]
        )
        places[field] = finding.places
    return places


def anchor(field: Field) -> str:
    """Return the HTML id of a field's first mark in the text."""
    return f"place-{field.name.encode().hex()}"


def show_document(batch: Batch, record: Record, text: str, places: dict[Field, list[Place]]) -> None:
    origin, address = record.origin, f"downloads/{batch.id}/originals/{record.number}"
    marked = f'<div class="tg-document" dir="auto" tabindex="0">{_marked(text, places)}</div>'
    if origin.original and PurePath(origin.file).suffix.lower() in PICTURES:
        words, picture = st.tabs(["Text read from it", "Picture"])
        words.html(marked)
        picture.html(
            f'<div class="tg-document" tabindex="0"><img alt="The original" loading="lazy" src="{address}"></div>'
        )
    else:
        st.html(marked)
    with st.container(horizontal=True, vertical_alignment="center"):
        if origin.is_scanned:
            st.caption("This text was read from a picture, so a letter or a digit may be wrong.")
        if origin.original:
            st.link_button("Original file", address, icon=":material/download:", type="tertiary")


def _marked(text: str, places: dict[Field, list[Place]]) -> str:
    """Render the text with its values marked. Places can overlap, so the text is cut at every edge."""
    edges: dict[int, Counter[Field]] = {0: Counter(), len(text): Counter()}
    for field, spans in places.items():
        for start, end in spans:
            edges.setdefault(start, Counter())[field] += 1
            edges.setdefault(end, Counter())[field] -= 1
    pieces, covering = [], Counter[Field]()
    firsts = {field: min(spans)[0] for field, spans in places.items() if spans}
    for start, end in pairwise(sorted(edges)):
        covering.update(edges[start])
        piece = escaped(text[start:end])
        for field in +covering:
            about = f'title="{escaped(field.label)}"'
            if firsts[field] == start:
                about += f' id="{anchor(field)}"'
                about += f' data-field="{escaped(field.label)}"' if _has_room(field, firsts, text) else ""
            piece = f"<mark {about}>{piece}</mark>"
        pieces.append(piece)
    return "".join(pieces)


def _has_room(field: Field, firsts: dict[Field, int], text: str) -> bool:
    """Return whether a field's label fits above its mark without running into the next label."""
    start = firsts[field]
    reach = start + len(text[start : start + len(field.label) * 2 // 3 + 1].partition("\n")[0])
    return not any(start <= other < reach for each, other in firsts.items() if each != field)
