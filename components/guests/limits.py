"""The inputs for a link's budget, rate limit and last day."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import streamlit as st

from components.runtime.services import timezone
from toolglass.publishing.links import (
    MAX_DAYS,
    MAX_QUESTIONS_A_MINUTE,
    MAX_TOKEN_BUDGET,
    USUAL_DAYS,
    USUAL_QUESTIONS_A_MINUTE,
    USUAL_TOKEN_BUDGET,
)
from toolglass.storage.agent_links import LinkLimits


def last_day(limits: LinkLimits) -> date:
    return datetime.fromtimestamp(limits.ends_at, ZoneInfo(timezone())).date()


def show_limit_inputs(key: str, limits: LinkLimits | None = None) -> LinkLimits:
    """Show the inputs, filled with these limits or the usual ones, and return what they hold."""
    zone = ZoneInfo(timezone())
    today = datetime.now(zone).date()
    with st.container(horizontal=True):
        tokens = st.number_input(
            "Budget in tokens",
            1,
            MAX_TOKEN_BUDGET,
            limits.token_budget if limits else USUAL_TOKEN_BUDGET,
            100_000,
            key=f"{key}-tokens",
            help="For all guests together. A question takes about 1,000 to 5,000.",
        )
        rate = st.number_input(
            "Questions a minute",
            1,
            MAX_QUESTIONS_A_MINUTE,
            limits.questions_a_minute if limits else USUAL_QUESTIONS_A_MINUTE,
            key=f"{key}-rate",
        )
        usual = max(last_day(limits), today) if limits else today + timedelta(USUAL_DAYS)
        latest = max(today + timedelta(MAX_DAYS - 1), usual)
        day = st.date_input("Last day", usual, today, latest, key=f"{key}-day", format="YYYY-MM-DD")
    return LinkLimits(tokens, rate, datetime.combine(day or usual, time(23, 59, 59), zone).timestamp())
