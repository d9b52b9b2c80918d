"""Everyday English words that exclude each other, as a learner's dictionary groups them.

They are needed only where the data has no example of the other word. Where it has, its own values are compared.
"""

import re

NOT_YET = "pending|awaiting|waiting|queued|on hold"
# Commas part the states that exclude each other, and a bar the words for one state.
STAGES = (
    f"{NOT_YET}|processing|preparing|unshipped, shipped|dispatched|in transit|on its way|out for delivery, "
    "delivered|arrived, cancell?ed, refunded, returned",
    f"{NOT_YET}|open|unresolved|in progress|ongoing, closed|resolved|completed|finished",
    f"{NOT_YET}|under review|in review|waitlisted, approved|accepted|confirmed|granted, "
    "rejected|denied|declined|refused, cancell?ed",
    "paid|settled, unpaid|overdue|outstanding|past due",
    "in stock|available(?! in| for| with| on), out of stock|sold out|unavailable|discontinued|backordered",
    "on time|on schedule, delayed|postponed, cancell?ed",
    "passed|succeeded|successful, failed|unsuccessful",
    "published, draft|unpublished",
)
OPPOSITES = (
    "active|enabled|valid, inactive|disabled|suspended|expired|lapsed|paused|cancell?ed",
    "online, offline",
    "locked, unlocked",
    "occupied, vacant",
    "public, private",
    "permanent, temporary",
    "optional, mandatory|compulsory",
    "indoors?, outdoors?",
    "manual, automatic",
    "full[- ]time, part[- ]time",
    "male, female",
    "daily, weekly, monthly, quarterly, yearly|annual(?:ly)?",
)
QUALITIES = (
    "black, white, red, blue, green, yellow, gr[ae]y|silver, pink, purple, brown",
    "wood(?:en)?|oak|pine, metal|steel|alumini?um, plastic, leather, cotton, wool(?:len)?",
    "petrol|gasoline, diesel, electric",
    "sunny|sunshine|clear(?! up), cloud(?:y|s)|overcast, rain(?:y|ing|fall)?|showers?|drizzl(?:e|ing), "
    "snow(?:y|ing|fall)?|sleet, (?:thunder)?storm(?:s|y)?, fog(?:gy)?|misty?",
)

Family = list[re.Pattern[str]]


def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{re.sub(r'(?<!-) ', '[ _]', words)})(?![^\W_])", re.IGNORECASE)


FAMILIES = {
    _pattern(family.replace(", ", "|")): [_pattern(state) for state in family.split(", ")]
    for family in (*STAGES, *OPPOSITES, *QUALITIES)
}
STAGE_WORDS = [_pattern(state) for family in STAGES for state in family.split(", ")]


def families_in(text: str) -> list[Family]:
    """Return the groups of contrasting states that a text has a word of."""
    return [family for any_word, family in FAMILIES.items() if any_word.search(text)]


def is_implied(word: str, text: str) -> bool:
    """Say whether a text has another word for the same state."""
    return any(state.fullmatch(word) and state.search(text) for state in STAGE_WORDS)
