"""A currency sign that an answer has from nowhere."""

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
    """Those that stand beside a number, though no source has the sign or names its currency."""
    prose = _without_formulas(answer)
    signs = [sign for sign in NAMES if re.search(rf"[{sign}] ?-?\d|\d ?[{sign}]", prose)]
    for text in sources:
        if not signs:
            break
        signs = [sign for sign in signs if not re.search(rf"(?i)[{sign}]|(?<![a-z])(?:{NAMES[sign]})(?![a-z])", text)]
    return signs


def _without_formulas(text: str) -> str:
    """Models write them as $2 + 2$. Between two prices, the second sign has a digit after it."""
    return re.sub(r"\$\$[^$]+\$\$|\$[^$\s](?:[^$\n]*[^$\s])?\$(?!\d)", " ", text)
