"""What a tool gives besides text: a table, a chart, a picture or a recording."""

from decimal import Decimal
from typing import Any

import streamlit as st

from components.charts import show_bars, show_line
from components.untrusted import escaped, literal, show_table
from components.values import cell_text

MAX_ROWS = 200
# Not SVG, which can carry scripts and addresses.
PICTURE_TYPES = ("image/png", "image/jpeg", "image/webp", "image/gif")
SOUND_TYPES = ("audio/wav", "audio/mpeg", "audio/ogg")


def show_exhibit(artifact: Any) -> bool:
    """Draw one that is worth a place in the conversation itself, and say whether it was."""
    match artifact:
        # Inline, because Streamlit's media route would serve them to anyone with the address.
        case {"type": "image", "mime_type": str(kind), "base64": str(data)} if kind in PICTURE_TYPES:
            st.html(f'<img class="tg-picture" alt="The tool\'s result" src="data:{kind};base64,{escaped(data)}">')
        case {"type": "audio", "mime_type": str(kind), "base64": str(data)} if kind in SOUND_TYPES:
            st.html(
                f'<audio controls aria-label="The tool\'s result" src="data:{kind};base64,{escaped(data)}"></audio>'
            )
        case {"type": "table", "chart": "bar" | "line" as chart, "title": str(title), "rows": list(rows)}:
            values = {name: float(Decimal(value.replace(",", ""))) for name, value in rows if value}
            with st.container(gap=None):
                st.caption(
                    literal(title)
                    + f" (the first {len(rows)} of {artifact['count']:,})" * (artifact["count"] > len(rows))
                )
                (show_bars if chart == "bar" else show_line)(values, title)
        case _:
            return False
    return True


def show_rows(artifact: Any) -> bool:
    """Draw one that is a table, and say whether it was."""
    match artifact:
        case {"type": "table", "columns": [_, *_] as columns, "rows": list(rows), "count": int(count)}:
            notes = artifact.get("notes", [])
        case [_, *_] if all(isinstance(row, dict) for row in artifact):
            columns = list(dict.fromkeys(name for row in artifact[:MAX_ROWS] for name in row))
            rows = [[cell_text(row.get(name), ",") for name in columns] for row in artifact[:MAX_ROWS]]
            count, notes = len(artifact), []
        case _:
            return False
    show_table(columns, rows)
    if notes := [f"These are the first {len(rows):,} of {count:,} rows."] * (count > len(rows)) + notes:
        st.caption(literal(" ".join(notes)))
    return True
