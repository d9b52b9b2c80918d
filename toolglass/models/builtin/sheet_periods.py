"""The periods that an English question names. The built-in model works out their days, and often gets them wrong."""

import re

from toolglass.fields.months import MONTHS, WEEKDAYS
from toolglass.models.builtin.sheet_question import SheetQuestion
from toolglass.refusal import Refusal
from toolglass.sheets.dataset import Column
from toolglass.sheets.mentions import words_in
from toolglass.sheets.periods import OPEN_ENDS, period_of

ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS if name != "May").lower()
LEADS_TO_A_DATE = ("in", "for", "of", "during", "to", "from", "and", "or", "vs", "than", "between", *OPEN_ENDS)
# “May” is more often a verb.
MAY = "|".join([*(f"(?<={word} )may" for word in LEADS_TO_A_DATE), r"may(?= (?:\d{4}|to|or|and|vs)\b|'s)"])
SHORT_DAY = "(?:(?<=on )|(?<=on a )|(?<=or )|(?<=and )|(?<=to ))(?:mon|tue|wed|thu|fri|sat|sun)(?= |$|[?,.])"
YEAR = r"(?<![$£€₹#.,\d])(?:19|20)\d\d(?![.,]\d)"
NAMED = re.compile(
    rf"\b(?:(?P<month>{MONTH}|sept|{MAY})|(?P<part>q[1-4]|h[12])"
    rf"|(?P<ordinal>{'|'.join(ORDINALS)}|(?:last|final)(?= \w+ (?:of |in )?\d))[ -](?P<of_a_year>quarter|half)"
    rf"|(?P<days>{'|'.join(WEEKDAYS).lower()}|{SHORT_DAY}|week ?days?|weekend)s?|(?P<only_year>{YEAR}))"
    rf"(?: of the year)?(?:(?: of| in|,)? (?P<year>{YEAR}))?\b"
)
# A day of a month, or a time that is counted from today or from something else, is left to the model.
UNCLEAR = re.compile(
    rf"\b(?:\d\d?(?:st|nd|rd|th)?(?: of)? (?:{MONTH}|may)|(?:{MONTH}|may) (?:the )?\d\d?(?:st|nd|rd|th)?"
    r"|\d+[-/.]\d+[-/.]\d+|\d{4}[-/]\d\d?"
    r"|(?:last|past|this|next|previous|first) (?!half|quarter)(?:\w+ )?(?:year|month|week|day|weekend)s?"
    r"|(?:day|week|month|quarter|year)s? (?:before|after)|rest of|the \d\d?(?:st|nd|rd|th)(?![ -](?:quarter|half))"
    r"|ago|today|recently|lately|yesterday|(?:last|this|next) quarter(?! (?:of |in )?\d)"
    rf"|(?:early|mid|late|end of|start of|half of) (?:{MONTH}|may)"
    r"|summer|winter|spring|autumn|fall|christmas|easter|season|fiscal|financial year|tax year|ytd|so far)\b"
)
# Without a period, these words may still ask for some dates and not others.
MAY_BE_ABOUT_DATES = r"\w*\d\w*|before|after|since|until|than|same|between|prior|due|overdue|expired?|late|upcoming|now"
LEADS = OPEN_ENDS | {"up to": "<=", "till": "<=", "through": "<=", "by": "<=", "as of": "<=", "prior to": "<"}
LEADS |= {"earlier than": "<", "later than": ">", "from": "="}
ENDINGS = {"onwards?|on$|(?:or|and) later|(?:or|and) after$": ">=", "(?:or|and) earlier": "<="}
TO = re.compile(r" ?(?:to|through|thru|until|till|-|–) ?")
LEAVES_OUT = re.compile(
    r" (?:not|(?:is|are|was|were)n['’]?t|excluding|except|outside|other than|apart from)(?: in| on| at| for| of| a)* $"
)
# With these words, “from March to April” names two periods, and not a range.
CHANGES = "difference|compared?|changed?|rise|rose|drop|dropped|grow|grew|increased?|decreased?|(?:go|went) (?:up|down)"
COMPARATIVE = "(?<! or )(more|less|fewer|higher|lower|bigger|smaller|better|worse|busier|quieter)(?! than)"
COMPARES = f"vs|versu|compared?|{COMPARATIVE} .*or|or .+ {COMPARATIVE}|(who|which) .+ or(?! (more|less|fewer|not))"
COMPARES_PERIODS = f"{COMPARES}|{CHANGES}|than"
ASKS_WHICH = re.compile(r"(?:which|what|per|by|each|busiest|quietest|best|worst) $")


def periods_named(question: SheetQuestion, column: Column) -> list[tuple[str, str]] | None:
    """Return a test and a value for each period in a question, or None if it may mean something else."""
    # A follow-up such as “and in April?” keeps the earlier question's periods only if it names none itself.
    for part in reversed(question.parts):
        text = " ".join(part.lower().split())
        if (found := [each for each in NAMED.finditer(text) if _is_a_period(each, column)]) or UNCLEAR.search(text):
            break
    dates = [each for each in question.dataset.columns if each.kind == "date" and question.speaks_of(each)]
    if len(dates) > 1 or not (found or (question.is_english and not question.has(MAY_BE_ABOUT_DATES))):
        return None
    taken = question.headings | {word for each in question.mentions for word in words_in(each.value)}
    if UNCLEAR.search(text) or any(taken.intersection(words_in(each[0])) - {"of", "the", "year"} for each in found):
        return None
    periods = _joined(found, text)
    try:
        for _, value in periods:
            period_of(value)
    except Refusal:
        return None
    return periods


def period_hints(question: SheetQuestion) -> list[tuple[Column, str, str]]:
    """Return the named periods with their column, unless the model must choose between columns of dates."""
    column, dates = question.date_column, [each for each in question.dataset.columns if each.kind == "date"]
    if column is None or not (len(dates) == 1 or question.speaks_of(column)):
        return []
    return [(column, test, value) for test, value in periods_named(question, column) or []]


def compares_periods(question: SheetQuestion) -> bool:
    periods = question.date_column and periods_named(question, question.date_column)
    return [test for test, _ in periods or []] == ["=", "="] and question.has(COMPARES_PERIODS)


def _is_a_period(found: re.Match[str], column: Column) -> bool:
    before = found.string[: found.start()]
    if year := found["only_year"]:
        first, last = column.values[0][:4], column.values[-1][:4]
        return first <= year <= last or before.endswith((" in ", " during "))
    return not (found["days"] and found["days"].endswith(("day", "days")) and ASKS_WHICH.search(before))


def _joined(found: list[re.Match[str]], text: str) -> list[tuple[str, str]]:
    """Make ranges of the periods that belong together, and give each the question's one year if it has none."""
    years = {each["year"] or each["only_year"] for each in found} - {None}
    dated = [each for each in found if not (each["only_year"] or each["days"])]
    year = years.pop() if len(years) == 1 else ""
    # In “March, for 2031” the year narrows the month, and is no period of its own.
    found = [each for each in found if not (each["only_year"] and dated and year)]
    periods: list[tuple[str, str]] = []
    for earlier, each in zip([None, *found], found, strict=False):
        before, value = text[earlier.end() if earlier else 0 : each.start()], _value(each, year)
        is_between = earlier and before == " and " and text[: earlier.start()].endswith("between ")
        if earlier and (TO.fullmatch(before) or is_between) and not re.search(rf"\b(?:{CHANGES})\b", text):
            periods[-1] = "!=" if periods[-1][0] == "!=" else "=", f"{periods[-1][1]} to {value}"
            continue
        periods.append((_test(f" {before}".removesuffix("the "), text[each.end() :].rstrip("?. ")), value))
    return periods


def _test(before: str, after: str) -> str:
    """Return how dates are compared with a period, from the words on both sides of it."""
    tests = [test for ending, test in ENDINGS.items() if re.match(rf" (?:{ending})\b", after)]
    tests += [test for lead, test in LEADS.items() if before.endswith(f" {lead} ")]
    return tests[0] if tests else "!=" if LEAVES_OUT.search(before) else "="


def _value(found: re.Match[str], year: str) -> str:
    if days := found["days"]:
        names = (*WEEKDAYS, "Weekday", "Weekend")
        return next(f"{each}s" for each in names if each.lower().startswith(days.replace(" ", "").removesuffix("s")))
    if part := found["of_a_year"]:
        name = f"{part[0].upper()}{ORDINALS.get(found['ordinal'], 4 if part == 'quarter' else 2)}"
    elif found["month"]:
        name = next(each for each in MONTHS if each.lower().startswith(found["month"][:3]))
    elif found["part"]:
        name = found["part"].upper()
    else:
        return found["only_year"]
    return f"{name} {found['year'] or year}".strip()
