"""Comparing a question's periods and sums with the limits in some passages, which the built-in model gets wrong."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from toolglass.documents.cells import read_date
from toolglass.fields.numbers import WORDS

NUMBER_WORDS = {"a": 1, "an": 1} | {word: number for number, word in enumerate(WORDS[1:], 1)}
DAYS = {"hour": 1 / 24, "day": 1, "week": 7, "month": 365 / 12, "year": 365}
PERIOD = re.compile(
    rf"\b(\d{{1,4}}(?:\.\d)?|{'|'.join(NUMBER_WORDS)})[ -]"
    rf"(?:(?:working|business|calendar|full) )?({'|'.join(DAYS)})s?\b",
    re.IGNORECASE,
)
MONEY = re.compile(r"([$€£₹])(\d{1,3}(?:,\d{3}){0,3}(?:\.\d\d)?|\d{1,9}(?:\.\d\d)?)(?![\d,]*\d)")
DAY = re.compile(r"\b\d{4}-\d\d-\d\d\b")
TODAY = re.compile(
    r"\btoday\b\D{0,30}?(\d{4}-\d\d-\d\d|\d{1,2} \w+ \d{4}|(?<= )[A-Z]\w+ \d{1,2},? \d{4})", re.IGNORECASE
)
ABOUT_A_DEADLINE = re.compile(r"\b(still|too late|in time|eligible|expired?|window|under warranty)\b", re.IGNORECASE)
AS_A_MINIMUM = r"(?:least|than|over|after) {0}|{0}\W{{1,2}}(?:before|in advance|ahead|notice|late|old|or more)"
MAX_COMPARED, MAX_LIMITS = 2, 4


@dataclass(frozen=True)
class StatedAmount:
    text: str
    size: float
    unit: str


def comparisons(question: str, passages: str, rows: str, instructions: str) -> list[str]:
    """Return a sentence for each amount in the question, or else for each date of its rows if it asks about time."""
    limits, own = _amounts(passages), _amounts(question)
    if not own and ABOUT_A_DEADLINE.search(question):
        own = _ages(rows, _today(f"{question}\n{instructions}"))
    sentences = []
    for amount in own[:MAX_COMPARED]:
        alike = [each for each in limits if each.unit == amount.unit and each.size != amount.size][:MAX_LIMITS]
        by_relation: dict[str, list[str]] = {}
        for limit in alike:
            # The model draws its conclusion best from “within”, which would mislead it about a period of notice.
            is_deadline = limit.unit == "days" and not re.search(AS_A_MINIMUM.format(re.escape(limit.text)), passages)
            words = ("not within", "within") if is_deadline else ("more than", "less than")
            by_relation.setdefault(words[0] if limit.size < amount.size else words[1], []).append(limit.text)
        if said := [f"is {relation} {' or '.join(texts)}" for relation, texts in by_relation.items()]:
            sentences.append(f"{amount.text} {', and '.join(said)}.")
    return sentences


def _amounts(text: str) -> list[StatedAmount]:
    periods = (
        StatedAmount(each[0], (NUMBER_WORDS.get(each[1].lower()) or float(each[1])) * DAYS[each[2].lower()], "days")
        for each in PERIOD.finditer(text)
    )
    sums = (StatedAmount(each[0], float(each[2].replace(",", "")), each[1]) for each in MONEY.finditer(text))
    return list({(each.size, each.unit): each for each in (*periods, *sums)}.values())


def _ages(rows: str, today: date) -> list[StatedAmount]:
    ages = []
    for written in dict.fromkeys(DAY.findall(rows)):
        with suppress(ValueError):
            if (days := (today - date.fromisoformat(written)).days) >= 0:
                ages.append(StatedAmount(f"{written} was {days} days ago, which", days, "days"))
    return ages if len(ages) <= MAX_COMPARED else []


def _today(text: str) -> date:
    """Return the day that a demonstration's instructions say it is, or else the real one."""
    day = (said := TODAY.search(text)) and read_date(said[1])
    meaning = day.meaning("") if day else None
    return meaning if isinstance(meaning, date) else date.today()
