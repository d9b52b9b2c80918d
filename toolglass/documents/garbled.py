"""Detecting that a PDF's text is not what its page shows, because a font maps its shapes to the wrong characters."""

import regex

# One such character alone is usually a bullet or an icon.
UNPRINTABLE = regex.compile(r"[\p{Co}\p{Cn}\x00-\x08\x0e-\x1f\x7f-\x9f\ufffd]")
LATIN_TOKEN = regex.compile(r"(?<!\S)[!-\u024f]{4,}(?!\S)")
NUMBER_OR_RULE = regex.compile(r"[\d\p{Sc}.,:/%()+_=*-]+")
UNLIKE_A_WORD = regex.compile(
    r"(?i:[b-df-hj-np-tv-xz]{5}|^[b-df-hj-np-tv-xz]+$)|\p{Ll}\p{Lu}.*\p{Ll}\p{Lu}|[\x80-\u024f]{4}"
    r"|[\p{L}\d][!#$%*;<=>?\[\\\]^`{|}~\xa1-\xbf]+[\p{L}\d]|[!-/:-@\[-`{-~]{4}|^[\d)&%$#*+]\p{Lu}{4}"
)
SAMPLED_CHARACTERS = 1_500


def is_garbled(text: str) -> bool:
    """Return whether a piece of text is certainly not what the page shows."""
    return len(set(UNPRINTABLE.findall(text))) >= 3


def looks_garbled(text: str) -> bool:
    """Return whether a page's text is so unlike words that it should be compared with the page's picture."""
    tokens = [each for each in LATIN_TOKEN.findall(text[:SAMPLED_CHARACTERS]) if not NUMBER_OR_RULE.fullmatch(each)]
    return len(tokens) >= 3 and sum(bool(UNLIKE_A_WORD.search(each)) for each in tokens) > 0.35 * len(tokens)


def agree(text: str, recognised: str) -> bool:
    """Return whether a fair share of the recognised words are in the text."""
    words, text = regex.findall(r"\p{L}{3,}", recognised.casefold()), text.casefold()
    return sum(word in text for word in words) >= 0.3 * len(words)
