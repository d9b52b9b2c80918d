"""Whether one mention is another, written differently."""

from decimal import Decimal
from typing import Literal

from toolglass.review.mentions import Mention

Likeness = Literal["same", "rounded"]
# Without a word such as “about”, 24 is taken for 23.6, but 150 isn't for 153.
FREE_ROUNDING, FREE_ROUNDING_TO_TENS = Decimal("0.05"), Decimal("0.002")


def likeness(said: Mention, source: Mention) -> Likeness | None:
    """Say whether a value is the same as its source or rounded from it. Return None if it is neither."""
    if said.kind == "number" and source.kind == "date":
        years_and_days = {
            part for year, _, day in source.meanings for part in (year, day if day and said.is_ordinal else 0)
        }
        return "same" if any(value in years_and_days for value in said.meanings if value) else None
    if said.kind != source.kind:
        return None
    pairs = [(one, other) for one in said.meanings for other in source.meanings]
    if said.kind == "number":
        return _number_likeness(said, source, pairs)
    if said.kind == "date":
        is_same = any(_is_same_date(one, other) for one, other in pairs)
    else:
        # A site's name is taken from the address of any of its pages.
        is_same = any(
            one == other or (said.kind == "address" and one == other.partition("/")[0]) for one, other in pairs
        )
    return "same" if is_same else None


def _is_same_date(said: tuple[int | None, ...], source: tuple[int | None, ...]) -> bool:
    """Say whether two dates agree. The first may leave out a part that its source has, but not add one."""
    return all(one is None or one == other for one, other in zip(said, source, strict=True))


def _number_likeness(said: Mention, source: Mention, pairs: list[tuple[Decimal, Decimal]]) -> Likeness | None:
    # “A loss of 5” stands for -5, but -5 doesn't stand for 5.
    pairs = [(abs(one), abs(other)) for one, other in pairs if one >= 0 or other < 0]
    if said.is_percent != source.is_percent:
        pairs += [(one, other.scaleb(2 if said.is_percent else -2)) for one, other in pairs]
    if any(one == other for one, other in pairs):
        return "same"
    return "rounded" if any(_is_rounded(said, one, other) for one, other in pairs) else None


def _is_rounded(said: Mention, value: Decimal, exact: Decimal) -> bool:
    error = abs(value - exact)
    if error * 2 <= said.unit:
        return said.is_rough or said.unit < 1 or error <= exact * FREE_ROUNDING
    tens = Decimal(1).scaleb(int(value.normalize().as_tuple().exponent))
    is_near = error * 2 <= tens and said.unit == 1 and bool(value)
    return is_near and (said.is_rough or error <= exact * FREE_ROUNDING_TO_TENS)
