"""What a tool gives besides text: a table, a chart, a picture or a recording."""

from typing import Any

from components.widgets.safe_text import escaped, note_html, table_html
from toolglass.tools.artifacts import ResultTable, media_of, table_of

PICTURE = '<img class="tg-picture" alt="The tool\'s result" src="{}">'
SOUND = '<audio controls aria-label="The tool\'s result" src="{}"></audio>'


def artifact_html(artifact: Any, address: str | None = None) -> str:
    """Render a chart, picture or sound, and nothing for any other artifact.

    Without an address, a picture or sound is inline.
    """
    if media := media_of(artifact):
        return (PICTURE if media[0] == "image" else SOUND).format(escaped(address or media[1]))
    if (table := table_of(artifact)) and table.chart:
        shortened = f" (the first {len(table.rows)} of {table.count:,})" if table.count > len(table.rows) else ""
        chart = _columns_html(table) if table.chart == "line" and len(table.rows) > 8 else _bars_html(table)
        return f'<figure class="tg-chart"><figcaption>{escaped(table.title)}{shortened}</figcaption>{chart}</figure>'
    return ""


def rows_html(artifact: Any) -> str:
    """Render an artifact's table, or nothing if it has none."""
    if (table := table_of(artifact)) is None:
        return ""
    is_shortened = table.count > len(table.rows)
    shortened = [f"These are the first {len(table.rows):,} of {table.count:,} rows."] if is_shortened else []
    return table_html(table.columns, table.rows) + note_html(" ".join(shortened + table.notes))


def _spans(table: ResultTable) -> list[tuple[str, str, float, float]]:
    """Return each bar's name, written value, start and length.

    The last two are percentages, and bars grow from zero.
    """
    values = table.values
    low, high = min([0, *values.values()]), max([0, *values.values()])
    scale = 100 / ((high - low) or 1)
    return [
        (escaped(name), escaped(written), (min(values[name], 0) - low) * scale, abs(values[name]) * scale)
        for name, written in table.rows
        if name in values
    ]


def _bars_html(table: ResultTable) -> str:
    bars = (
        f'<span>{name}</span><span class="rv-track"><i class="rv-model" style="margin-left: {start:.1f}%; '
        f'width: {length:.1f}%"></i></span><span>{written}</span>'
        for name, written, start, length in _spans(table)
    )
    return f'<div class="rv-waterfall">{"".join(bars)}</div>'


def _columns_html(table: ResultTable) -> str:
    spans = _spans(table)
    columns = (
        f'<i title="{name}: {written}" style="bottom: {start:.1f}%; height: {length:.1f}%"></i>'
        for name, written, start, length in spans
    )
    name, written, *_ = max(spans, key=lambda each: each[2] + each[3])
    legend = f"<span>{spans[0][0]}</span><span>Highest: {written}, {name}</span><span>{spans[-1][0]}</span>"
    return f'<div class="tg-columns" aria-hidden="true">{"".join(columns)}</div><div class="tg-legend">{legend}</div>'
