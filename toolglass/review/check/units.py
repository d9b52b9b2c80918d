"""Units and currencies by their usual spellings, and converting between units."""

import re
from functools import lru_cache

# Each unit has what it measures, its size among units of that kind, and its other spellings.
UNITS: dict[str, tuple[str, float, str]] = {
    "%": ("share", 1, "percent|per cent|pct|per hundred|percentage points?"),
    "°C": ("heat", 1, "[°º] ?C|℃|(?:degrees? )?(?:celsius|centigrade)|deg(?:rees?)? C"),
    "°F": ("heat", 1, "[°º] ?F|℉|(?:degrees? )?fahrenheit|deg(?:rees?)? F"),
    "km/h": ("pace", 1 / 3.6, "kph|kmh|kilomet(?:er|re)s? (?:per|an) hour"),
    "m/s": ("pace", 1, "met(?:er|re)s? per second"),
    "mph": ("pace", 0.44704, "miles? (?:per|an) hour"),
    "m²": ("area", 1, r"m2|sq\.? ?m|square met(?:er|re)s?"),
    "km²": ("area", 1_000_000, r"km2|sq\.? ?km|square kilomet(?:er|re)s?"),
    "sq ft": ("area", 0.092903, "ft²|sqft|square f(?:ee|oo)t"),
    "mm": ("length", 0.001, "millimet(?:er|re)s?"),
    "cm": ("length", 0.01, "centimet(?:er|re)s?"),
    "km": ("length", 1000, "kilomet(?:er|re)s?"),
    "m": ("length", 1, "met(?:er|re)s?"),
    "inches": ("length", 0.0254, "inch"),
    "ft": ("length", 0.3048, "feet|foot"),
    "miles": ("length", 1609.344, "mile|mi"),
    "tonnes": ("mass", 1_000_000, "tonne|tons?|t"),
    "kg": ("mass", 1000, "kilo(?:gram)?s?"),
    "mg": ("mass", 0.001, "milligrams?"),
    "g": ("mass", 1, "grams?"),
    "lb": ("mass", 453.592, "lbs"),
    "oz": ("mass", 28.3495, "ounces?"),
    "ml": ("volume", 1, "millilit(?:er|re)s?"),
    "litres": ("volume", 1000, "lit(?:er|re)s?"),
    "ms": ("time", 1 / 60_000, "milliseconds?"),
    "seconds": ("time", 1 / 60, "second|secs?|(?<= )s"),
    "minutes": ("time", 1, "minute|mins?"),
    "hours": ("time", 60, "hour|hrs?|h"),
    "days": ("time", 1440, "(?:business |working |calendar )?days?"),
    "weeks": ("time", 10_080, "week"),
    "months": ("time", 43_800, "month"),
    "years": ("time", 525_600, "year|yrs?"),
    "KB": ("data", 1, "kilobytes?"),
    "MB": ("data", 1024, "megabytes?"),
    "GB": ("data", 1024**2, "gigabytes?"),
    "TB": ("data", 1024**3, "terabytes?"),
    "MHz": ("frequency", 1, "megahertz"),
    "GHz": ("frequency", 1000, "gigahertz"),
    "kWh": ("energy", 1, "kilowatt[- ]hours?"),
    "MWh": ("energy", 1000, "megawatt[- ]hours?"),
    "$": ("money", 0, "dollars?|USD|CAD|AUD|NZD|SGD|HKD|MXN"),
    "€": ("money", 0, "euros?|EUR"),
    "£": ("money", 0, "GBP|pounds? sterling"),
    "¥": ("money", 0, "yen|yuan|JPY|CNY|RMB"),
    "₹": ("money", 0, r"rupees?|INR|Rs\.?"),
    "°": ("degrees", 1, "degrees?|deg|º"),
}
SPELLINGS = "|".join(f"{re.escape(unit)}|{others}" for unit, (_, _, others) in UNITS.items())
CURRENCY_BEFORE = r"(?:US|[ACS])?[$€£¥₹]|USD|EUR|GBP|INR|JPY|CAD|AUD|Rs\.?"
CURRENCY_NAMED = re.compile(r"[$€£¥₹]|\b(?:USD|EUR|GBP|INR|JPY|CAD|AUD|Rs|dollars?|euros?|rupees?|yen)\b", re.I)


@lru_cache(maxsize=2_000)
def unit_named(spelling: str) -> str:
    """Return the unit that a spelling stands for, or an empty string."""
    # 5G isn't a weight, and 5M isn't a length.
    if spelling in ("G", "M", "H", "T", "S"):
        return ""
    if spelling[-1:] == "$":
        return "$"
    for unit, (_, _, others) in UNITS.items():
        if re.compile(f"{re.escape(unit)}|{others}", re.IGNORECASE).fullmatch(f" {spelling}", 1):
            return unit
    return ""


@lru_cache(maxsize=2_000)
def unit_of_field(field: str) -> str:
    """Return the unit in a field's name, such as “Price (₹)” or `weight_kg`."""
    last = re.search(r"\(([^()]+)\)$|(?:[_ ]|^(?=\w{4}))([^_ ]+)$", field)
    unit = unit_named(last[1] or last[2]) if last else ""
    # As the end of a name, “min” is the least, and “year” a date. “Per hour” isn't a length of time.
    is_no_unit = last and (last[2] or "").lower() in ("min", "year", "month", "day", "week", "hour", "second", "s", "t")
    return "" if is_no_unit or (unit and re.search(r"(?<![a-z])per[_ ][^_ ]+$", field)) else unit


def currencies_in(text: str) -> set[str]:
    return {unit_named(found) for found in set(CURRENCY_NAMED.findall(text.replace("_", " ")))}


def measure_of(unit: str) -> str:
    return UNITS[unit][0] if unit else ""


def units_agree(one: str, other: str) -> bool:
    """Say whether two units could be the same. A missing unit could be any."""
    return one == other or not one or not other or {measure_of(one), measure_of(other)} == {"heat", "degrees"}


def converted(number: float, unit: str, to: str) -> float | None:
    """Return a number in another unit, or None if there is no fixed rate between the two."""
    if not unit or unit == to or measure_of(unit) != measure_of(to) or measure_of(unit) == "money":
        return None
    if measure_of(unit) == "heat":
        return number * 1.8 + 32 if to == "°F" else (number - 32) / 1.8
    return number * UNITS[unit][1] / UNITS[to][1]


def with_unit(number: float | str, unit: str) -> str:
    """Write a number with its unit."""
    if not isinstance(number, str):
        number = f"{number:,.2f}".removesuffix(".00") if abs(number) >= 1 else f"{number:.3g}"
    if measure_of(unit) == "money":
        return f"{unit}{number}"
    return f"{number}{unit}" if unit in ("", "%", "°") else f"{number} {unit}"
