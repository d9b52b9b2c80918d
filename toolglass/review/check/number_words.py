"""Whole numbers written in English words, such as "twenty-five" and "two hundred and fifty"."""

import re

from toolglass.fields.numbers import WORDS

TEENS = ("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen")
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
NUMBER_WORDS = {word: number for number, word in enumerate((*WORDS, *TEENS))}
NUMBER_WORDS |= {word: 10 * tens for tens, word in enumerate(TENS, 2)}
SCALES = {"hundred": 100, "thousand": 1000, "million": 1_000_000}

BELOW_100 = rf"(?:(?:{'|'.join(TENS)})[ -](?:{'|'.join(WORDS[1:10])})|{'|'.join(NUMBER_WORDS)})\b"
IN_WORDS = rf"{BELOW_100}(?:[ ](?:{'|'.join(SCALES)})\b(?:[ ](?:and[ ])?{BELOW_100})?){{0,4}}"


def number_in_words(written: str) -> int:
    """Return the number for text that matches IN_WORDS."""
    total = group = 0
    for word in re.split("[ -]", written.casefold()):
        if word == "hundred":
            group *= 100
        elif word in SCALES:
            total, group = total + group * SCALES[word], 0
        else:
            group += NUMBER_WORDS.get(word, 0)
    return total + group
