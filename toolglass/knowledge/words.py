"""A text's words, in any script."""

import re
import unicodedata

import regex

# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
WORD = regex.compile(rf"[{UNSPACED}]+|[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+", regex.VERSION1)
# Accents, and the vowel signs of Hebrew and Arabic, which people often don't type.
OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")


def words_of(text: str) -> list[str]:
    """Return a text's words in lower case and without accents. A stretch of unspaced script counts as one."""
    bare = OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return WORD.findall(unicodedata.normalize("NFC", bare))
