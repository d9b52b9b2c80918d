"""Ordinary English words, reduced so that “rated”, “rating” and “ratings” are one."""

import re
import unicodedata
from functools import lru_cache

WORD = re.compile(r"[^\W_]+")
PARTS_OF_A_KEY = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


SMALL_WORDS = word_set(
    "a an the and or but of in on at to for from by with as is are was were be been being it its this that these those "
    "will would can could may might must shall should has have had do does did i you we they he she your our their his "
    "her my me us them there here which who what when where while than then so if not no yes also about s t per each "
    "all any some into over under up out only just now very more most both such other"
)
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
# The first of each stands for the rest.
ALIKE = (
    "price cost costing priced pricing",
    "maximum max high highs highest peak peaked peaking peaks",
    "minimum min low lows lowest",
    "average avg mean",
    "quantity qty",
    "total sum altogether",
    "rating rated star stars",
    "weight weigh weighs weighing",
    "delivery deliver delivered arrive arrives arrived arrival",
    "sale sales sold sell sells",
    "pay paid payment",
    "spend spent",
    "eur euro euros",
    "usd dollar dollars",
    "gbp pound pounds sterling",
    "departure depart departs departing dep",
    *(f"{day}day {day[:3]} {day}days" for day in ("mon", "tues", "wednes", "thurs", "fri")),
    *(
        f"{month} {month[:3]}"
        for month in word_set("january february march april june july august october november december")
    ),
    "september sep sept",
    "complete completed completion finish finished",
    "mouse mice",
    "person people",
    "child children",
    "shelf shelves",
    "knife knives",
    "cancel cancelled canceled cancellation",
)
SAME_AS = {word: group.split()[0] for group in ALIKE for word in group.split()} | {"costs": "price"}
SAME_AS |= {word: str(number) for number, word in enumerate(ORDINALS, 1)}
ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ings?|eds?|(?<!s)s)$")
LAST_LETTER = re.compile(r"(?<=\w{3})[ey]$")
NEGATION = re.compile(
    r"\b(?:no|not|never|none|nothing|neither|nor|without|lack\w*|cannot|unable|absen\w+|except|excluding|instead of"
    r"|rather than)\b|n['’]t\b|\bnon\b(?=[- ]?(?:\w*(?:able|ed|ing)\b|$))",
    re.IGNORECASE,
)
SUPPOSITION = re.compile(
    r"\b(?:if|once|as soon as|unless|whether|would|could|should|shall|might|until|for example|e\.g|such as|want"
    r"|let me know)\b",
    re.IGNORECASE,
)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    word = word.casefold()
    if not word.isascii():
        word = "".join(letter for letter in unicodedata.normalize("NFKD", word) if not unicodedata.combining(letter))
    if not word.isalpha():
        return word
    word = LAST_LETTER.sub("", ENDING.sub("", SAME_AS.get(word, word)))
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


def is_small_word(word: str) -> bool:
    """Say whether a word carries no meaning of its own. With a capital, “May” is the month."""
    return word.casefold() in SMALL_WORDS and word != "May"


def stems(text: str) -> tuple[str, ...]:
    return tuple(map(stem, WORD.findall(text)))


def content_words(text: str) -> frozenset[str]:
    """Return the stems of the words that carry a text's meaning."""
    return frozenset(stem(word) for word in WORD.findall(text.casefold()) if word not in SMALL_WORDS and word.isalpha())


@lru_cache(maxsize=5_000)
def key_words(key: str) -> tuple[str, ...]:
    """Return the stems in a field's or a tool's name, such as `unitPrice` or `line_2`."""
    return tuple(stem(part) for part in PARTS_OF_A_KEY.findall(key) if not is_small_word(part))


def is_like(one: str, other: str) -> bool:
    """Say whether two stems are the same, or the first is short for the second, as “approx” is for “approximate”."""
    return one == other or (len(one) >= 4 and other.startswith(one)) or (len(other) >= 4 and one[:-1] == other)
