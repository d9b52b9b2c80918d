"""Under an answer: where each of its values appears."""

import streamlit as st

from components.opened import OpenConversation
from components.untrusted import escaped, literal
from toolglass.conversation.turns import Turn
from toolglass.review.check import NO_SOURCE, Trace
from toolglass.text import counted, shorten

SHOWN_AT_ONCE = 4


def show_answer_check(conversation: OpenConversation, turn: Turn) -> None:
    check = conversation.checker.check(turn)
    flags = [f"<b>{escaped(each.written)}</b>: {NO_SOURCE}." for each in check.distinct_values if each.source is None]
    flags += map(escaped, [*(each.sentence for each in check.inputs), *check.cautions])
    if flags:
        st.html("".join(f'<div class="tg-flag">{flag}</div>' for flag in flags))
    if not (traced := [each for each in check.distinct_values if each.source]):
        return
    is_folded = len(traced) > SHOWN_AT_ONCE
    label = f"See where {counted(len(traced), 'value')} appear"
    with st.expander(label, type="compact", key=f"traces-{turn.seq}") if is_folded else st.container():
        _show_traces(conversation, turn, traced)


def _show_traces(conversation: OpenConversation, turn: Turn, traces: list[Trace]) -> None:
    key = f"traced-{turn.seq}"

    def point() -> None:
        place, st.session_state[key] = st.session_state[key], None
        if place is not None:
            conversation.point_at(traces[place])

    st.pills(
        "Where the answer's values appear",
        range(len(traces)),
        format_func=lambda place: f"**{literal(shorten(traces[place].written, 40))}** {literal(traces[place].words)}",
        key=key,
        on_change=point,
        label_visibility="collapsed",
        wrap=True,
    )


def show_source(trace: Trace) -> None:
    assert trace.source
    text, (start, end) = trace.source.text, trace.found_at or (0, 0)
    before, after = text[max(start - 300, 0) : start], text[end : end + 300]
    before, after = "… " * (start > 300) + before, after + " …" * (len(text) > end + 300)
    marked = f"<mark>{escaped(text[start:end])}</mark>" * (end > start)
    st.html(
        f'<div class="tg-label">{escaped(trace.written)} {escaped(trace.words)}</div>'
        f'<div class="tg-text rv-quote" dir="auto">{escaped(before)}{marked}{escaped(after)}</div>'
    )
