"""Finding currency signs in an answer that no source supports."""

import re
from collections.abc import Iterable

NAMES = {
    "$": "dollars?|bucks?|pesos?|USD|CAD|AUD|NZD|SGD|HKD|MXN|BRL",
    "€": "euros?|EUR",
    "£": "pounds?|sterling|quid|GBP",
    "¥": "yen|yuan|JPY|CNY|RMB",
    "₹": "rupees?|INR|Rs",
}


def unsourced_signs(answer: str, sources: Iterable[str]) -> list[str]:
    """Return the signs beside a number in the answer whose currency no source shows or names."""
    prose = _without_formulas(answer)
    signs = [sign for sign in NAMES if re.search(rf"[{sign}] ?-?\d|\d ?[{sign}]", prose)]
    for text in sources:
        if not signs:
            break
        signs = [sign for sign in signs if not re.search(rf"(?i)[{sign}]|(?<![a-z])(?:{NAMES[sign]})(?![a-z])", text)]
    return signs


def _without_formulas(text: str) -> str:
    """Remove formulas such as $2 + 2$. Two prices differ from one in that the second sign has a digit after it."""
    return re.sub(r"\$\$[^$]+\$\$|\$[^$\s](?:[^$\n]*[^$\s])?\$(?!\d)", " ", text)
