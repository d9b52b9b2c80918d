"""What a tool gives besides text: a table, a chart, a picture or a recording."""

from typing import Any

import streamlit as st

from components.charts import show_bars, show_line
from components.untrusted import escaped, literal, show_table
from toolglass.tools.exhibits import media_of, table_of

PICTURE = '<img class="tg-picture" alt="The tool\'s result" src="{}">'
SOUND = '<audio controls aria-label="The tool\'s result" src="{}"></audio>'


def show_exhibit(artifact: Any) -> bool:
    """Draw one that is worth a place in the conversation itself, and say whether it was."""
    if media := media_of(artifact):
        # Inline, because Streamlit's media route would serve it to anyone with the address.
        st.html((PICTURE if media[0] == "image" else SOUND).format(escaped(media[1])))
    elif (table := table_of(artifact)) and table.chart:
        with st.container(gap=None):
            st.caption(
                literal(table.title)
                + f" (the first {len(table.rows)} of {table.count:,})" * (table.count > len(table.rows))
            )
            (show_bars if table.chart == "bar" else show_line)(table.values, table.title)
    else:
        return False
    return True


def show_rows(artifact: Any) -> bool:
    """Draw one that is a table, and say whether it was."""
    if table := table_of(artifact):
        show_table(table.columns, table.rows)
        shortened = [f"These are the first {len(table.rows):,} of {table.count:,} rows."] * (
            table.count > len(table.rows)
        )
        if notes := shortened + table.notes:
            st.caption(literal(" ".join(notes)))
    return table is not None
