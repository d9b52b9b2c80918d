"""Reading an answer for marking: its values, its words, its yes or no, and what it denies."""

import math
import re
from functools import cached_property
from unicodedata import normalize

from toolglass.review.check.units import converted, units_agree
from toolglass.review.check.values import Value, When, values_in
from toolglass.review.check.words import NEGATION, SMALL_WORDS, WORD, stem, word_set

MAX_ANSWER_CHARACTERS = 20_000
# The answer check passes over these, but “over 18” is not “under 18”.
UNIMPORTANT = SMALL_WORDS - word_set("over under only all")
CLAUSE_END = re.compile(
    r"[.,;:!?](?=\s|$)|[\n()—–，。]| - |\b(?:but|however|because|so|although|and|if|unless"
    r"|und|aber|sondern|et|mais|pero|sino|maar)\b",
    re.IGNORECASE,
)
DENIAL = re.compile(
    rf"{NEGATION.pattern}|\b(?:nicht|kein(?:e[mnrs]?)?|pas|jamais|aucune?|nunca|não|niet|geen|inte|ikke|nie|не)\b|不是",
    re.IGNORECASE,
)
NOT_DENYING = re.compile(
    r"\b(?:not only|nicht nur|pas seulement|no (?:more|later|longer) than|no problem|no\. ?(?=\d)|non)\b", re.IGNORECASE
)
YES_OR_NO = re.compile(r"\W*(?:(?:unfortunately|sorry)\W+)?(?:(yes|yep|true)|no|nope|false)\s*(?:[^\w\s]|$)", re.I)


class Text:
    """A text with its values and its words."""

    def __init__(self, text: str) -> None:
        self.text = (
            re.sub(r"[*`]", "", normalize("NFC", text[:MAX_ANSWER_CHARACTERS])).replace("\xa0", " ").replace(" ,", ",")
        )

    @cached_property
    def values(self) -> list[Value]:
        numbering = {found.start(1) for found in re.finditer(r"^ *(\d+)[.)] ", self.text, re.MULTILINE)}
        return [value for value in values_in(self.text) if value.start not in numbering]

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """Where each word that carries meaning starts, by its stem. The words of values are left out."""
        in_values = {at for value in self.values for at in range(value.start, value.end)}
        places: dict[str, list[int]] = {}
        for found in WORD.finditer(re.sub(r"\w+n['’]t\b", lambda word: " " * len(word[0]), self.text)):
            word = found[0].casefold()
            if found.start() not in in_values and word not in UNIMPORTANT and not NEGATION.fullmatch(word):
                places.setdefault(stem(word), []).append(found.start())
        return places

    @property
    def words(self) -> set[str]:
        return set(self.places)

    @property
    def says_yes(self) -> bool | None:
        """Whether it opens with a yes or with a no. None if it does neither."""
        return bool(found[1]) if (found := YES_OR_NO.match(self.text)) else None

    def is_denied_at(self, start: int) -> bool:
        """Say whether a “not” stands before a place, in the same clause."""
        clause = CLAUSE_END.split(self.text[max(start - 80, 0) : start] + "x")[-1][:-1]
        return bool(DENIAL.search(NOT_DENYING.sub("", clause)))

    def clause_of(self, value: Value) -> str:
        before = CLAUSE_END.split(self.text[max(value.start - 120, 0) : value.end])[-1]
        return before + CLAUSE_END.split(self.text[value.end : value.end + 120])[0]

    def written(self, value: Value) -> str:
        return self.text[value.start : value.end]


def is_same(right: Value, given: Value) -> bool:
    """Say whether a value is the right one. It may be more exact, or in another unit."""
    if right.kind in ("date", "time"):
        wanted = [each._replace(weekday=None) if each.day else each for each in (right.when, right.other_when) if each]
        said = [each for each in (given.when, given.other_when) if each and each != When()]
        # A date that leaves out the year is still that date.
        return any(one.fits(two._replace(year=two.year or (two.day and one.year))) for one in wanted for two in said)
    if right.kind != "number":
        return right.key == given.key
    if given.kind == "date":
        return given.when.year == right.number
    if given.kind == "code":
        return not right.unit and re.sub(r"^\D+", "", given.key) == f"{right.number:.0f}" and right.number >= 100
    if given.kind != "number" or right.key != given.key:
        return False
    numbers = [given.number] if given.other_number is None or not given.unit else [given.number, given.other_number]
    if not units_agree(right.unit, given.unit):
        other = converted(given.number, given.unit, right.unit)
        return other is not None and math.isclose(other, right.number, rel_tol=0.005)
    # A sheet's 0.25 is often 25%, and its 12.3456 is fairly given as 12.35.
    if given.unit == "%" and not right.unit and abs(right.number) < 1:
        numbers.append(given.number / 100)
    margin = right.precision if right.precision != 1 and given.precision < right.precision else 0
    margin = given.precision if right.precision < given.precision <= 0.01 else margin
    return any(math.isclose(each, right.number, rel_tol=1e-12, abs_tol=margin / 2) for each in numbers)


def has_phrase(text: str, phrase: str, *, unless_denied: bool = False) -> bool:
    """Say whether a text has these whole words, in any letter case, or this value in any spelling."""
    whole, wanted = Text(text.replace("’", "'")), Text(phrase.replace("’", "'").strip())
    words = r"\s+".join(map(re.escape, wanted.text.split()))
    pattern = rf"(?<![A-Za-z\d])(?<!\d[.,]){words}(?![A-Za-z\d]|[.,]\d)"
    starts = [found.start() for found in re.finditer(pattern, whole.text, re.IGNORECASE)]
    if len(wanted.values) == 1 and wanted.written(wanted.values[0]) == wanted.text:
        starts += [each.start for each in whole.values if is_same(wanted.values[0], each)]
    return any(not (unless_denied and whole.is_denied_at(start)) for start in starts)
