"""How a second opinion was reached."""

import streamlit as st

from components.inspector.model_details import show_model_call
from components.widgets.safe_text import literal, show_table, show_text
from components.widgets.values import show_label
from toolglass.conversation.log import Log
from toolglass.conversation.opinions import opinion_in
from toolglass.review.check.result import OUTCOME_WORDS, Opinion
from toolglass.text import duration


def show_opinion(own: Log) -> None:
    """Show an opinion's model call, or else what the entailment model compared."""
    own.refresh()
    if own.turns and (calls := own.turns[0].model_calls):
        show_model_call(own, calls[-1])
    elif given := opinion_in(own):
        opinion = Opinion.model_validate(given.opinion)
        st.caption(f"{literal(opinion.judge)} · {duration(opinion.seconds)}")
        if any(each.compared for each in opinion.judgements):
            st.caption(
                "Toolglass picked the parts of the results that are closest to each sentence, and the model "
                "scored each. A score counts only if it is high, and the part is about the same thing."
            )
        for each in opinion.judgements:
            show_label(OUTCOME_WORDS[each.outcome].capitalize())
            show_text(each.written, "tg-quote")
            rows = [(it.statement, f"{it.follows:.0%}", f"{it.contradicts:.0%}") for it in each.compared]
            if rows:
                show_table(["Compared with", "Supports", "Contradicts"], rows)
