"""The answer check, which shows under an answer where each of its values appears."""

from components.widgets.clicks import button_html
from components.widgets.safe_text import escaped, folded_html
from toolglass.review.check import NO_SOURCE, Check, Trace
from toolglass.text import counted, shorten

SHOWN_AT_ONCE = 4
CONTEXT_CHARACTERS = 300


def check_html(check: Check, seq: int) -> str:
    """Render an answer's flags and traced values.

    Its buttons send the action “point”, with the turn's seq and the value's index.
    """
    values = check.distinct_values
    flags = [f"<b>{escaped(each.written)}</b>: {NO_SOURCE}." for each in values if each.source is None]
    flags += map(escaped, [*(each.sentence for each in check.inputs), *check.cautions])
    traced = [
        button_html(
            f"<b>{escaped(shorten(each.written, 40))}</b> {escaped(each.words)}", "point", f"{seq} {place}", "tg-pill"
        )
        for place, each in enumerate(values)
        if each.source
    ]
    pills = f'<div class="tg-pills">{"".join(traced)}</div>' if traced else ""
    if len(traced) > SHOWN_AT_ONCE:
        pills = folded_html(f"See where {counted(len(traced), 'value')} appear", pills)
    return "".join(f'<div class="tg-flag">{flag}</div>' for flag in flags) + pills


def source_html(trace: Trace) -> str:
    """Render the text around a value's source, with the value marked."""
    assert trace.source
    text, (start, end) = trace.source.text, trace.found_at or (0, 0)
    before = ("… " if start > CONTEXT_CHARACTERS else "") + text[max(start - CONTEXT_CHARACTERS, 0) : start]
    after = text[end : end + CONTEXT_CHARACTERS] + (" …" if len(text) > end + CONTEXT_CHARACTERS else "")
    marked = f"<mark>{escaped(text[start:end])}</mark>" if end > start else ""
    return (
        f'<div class="tg-label">{escaped(trace.written)} {escaped(trace.words)}</div>'
        f'<div class="tg-text rv-quote" dir="auto">{escaped(before)}{marked}{escaped(after)}</div>'
    )
