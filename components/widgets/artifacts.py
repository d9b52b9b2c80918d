"""What a tool gives besides text: a table, a chart, a picture or a recording."""

from typing import Any

from components.widgets.clicks import button_html
from components.widgets.safe_text import escaped, note_html, table_html
from toolglass.sheets.result_table import Bar
from toolglass.tools.artifacts import media_of, table_of

PICTURE = '<img class="tg-picture" alt="The tool\'s result" src="{}">'
SOUND = '<audio controls aria-label="The tool\'s result" src="{}"></audio>'


def artifact_html(artifact: Any, address: str | None = None) -> str:
    """Render a chart, picture or sound, and nothing for any other artifact.

    Without an address, a picture or sound is inline.
    """
    if media := media_of(artifact):
        return (PICTURE if media[0] == "image" else SOUND).format(escaped(address or media[1]))
    if (table := table_of(artifact)) and (bars := table.bars):
        shortened = f" (the first {len(table.rows)} of {table.count:,})" if table.count > len(table.rows) else ""
        chart = _columns_html(bars) if table.chart == "line" and len(bars) > 8 else _bars_html(bars)
        return f'<figure class="tg-chart"><figcaption>{escaped(table.title)}{shortened}</figcaption>{chart}</figure>'
    return ""


def rows_html(artifact: Any) -> str:
    """Render an artifact's table, or nothing if it has none."""
    if (table := table_of(artifact)) is None:
        return ""
    is_shortened = table.count > len(table.rows)
    shortened = (
        [f"These are the first {len(table.rows):,} of {table.count:,} {table.row_noun}s."] if is_shortened else []
    )
    return (table_html(table.columns, table.rows) if table.columns else "") + note_html(
        " ".join(shortened + table.remarks)
    )


def cautions_html(artifact: Any, place: str) -> str:
    """Render what a sheet's result left out or is unsure of, with a button for each other reading.

    A button's value is `place` and the index of its doubt.
    """
    if (table := table_of(artifact)) is None or table.accounting is None:
        return ""
    accounting = [table.accounting.sentence] if table.accounting.omissions else []
    html = note_html(" ".join(accounting + table.notes), "table_rows")
    for index, doubt in enumerate(table.doubts):
        button = button_html(escaped(f"{doubt.action} and ask again"), "other-reading", f"{place} {index}", "tg-framed")
        html += f'<div class="tg-doubt"><span>{escaped(doubt.text)}</span>{button}</div>'
    return html


def _bars_html(bars: list[Bar]) -> str:
    rows = (
        f'<span>{escaped(bar.name)}</span><span class="rv-track"><i class="rv-model" '
        f'style="margin-left: {bar.start:.1f}%; width: {bar.length:.1f}%"></i></span>'
        f"<span>{escaped(bar.written)}</span>"
        for bar in bars
    )
    return f'<div class="rv-waterfall">{"".join(rows)}</div>'


def _columns_html(bars: list[Bar]) -> str:
    columns = (
        f'<i title="{escaped(bar.name)}: {escaped(bar.written)}" '
        f'style="bottom: {bar.start:.1f}%; height: {bar.length:.1f}%"></i>'
        for bar in bars
    )
    # Negative bars all end at zero, and the highest of them starts last.
    top = max(bars, key=lambda bar: (round(bar.start + bar.length, 6), bar.start))
    labels = (bars[0].name, f"Highest: {top.written}, {top.name}", bars[-1].name)
    legend = "".join(f"<span>{escaped(label)}</span>" for label in labels)
    return f'<div class="tg-columns" aria-hidden="true">{"".join(columns)}</div><div class="tg-legend">{legend}</div>'
