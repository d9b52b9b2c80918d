"""Where a business's name can start and end in a text, so that the built-in model copies no more than the name."""

import re
from itertools import takewhile

import regex

from toolglass.extraction.source import plain, single_spaced_lines
from toolglass.fields.field import Field

ISSUER = r"company|business|supplier|vendor|merchant|seller|issuer|shop|store|firma|lieferant|fournisseur|proveedor"
ISSUER_LABEL = re.compile(rf"(name of (the )?)?({ISSUER})( ?name)?", re.IGNORECASE)
BUSINESS_LABEL = re.compile(rf"(name of (the )?)?({ISSUER}|employer|organi[sz]ation)( ?name)?", re.IGNORECASE)
# The legal forms that end a name. The short ones are also words, so only their usual capitals count.
LEGAL_FORM = re.compile(
    r"(?<![\w.])(?:(?i:(?:sdn\.? ?)?bhd|berhad|s/b|(?:(?:pty|pte|pvt|private)\.? ?)?(?:ltd|limited)|ltda|llc|llp"
    r"|plc|plt|inc|corp|gmbh(?: & co\.? kg)?|sarl|s\.?r\.?l|s\.r\.o|sp\. z o\.? ?o|s\.a\. de c\.v|s\.p\.a|s\.a|s\.l"
    r"|b\.v|n\.v|kft)|AG|AB|BV|SAS|Oy|ApS|A/S|A\.Ş)(?!\w)\.?"
)
NUMBER_LABEL = (
    r"(?i:\b(?:(?:company|co|business|gst|vat|tax|reg|regn|registration|org|no|nr|number|id|abn|acn|uen|gstin|siret"
    r"|siren|cnpj|cif|nif|nip|kvk|hrb|ust|idnr|cvr|rfc|tel|phone|fax)\b[ .:#-]*){1,4})"
)
# Five digits or more, perhaps in groups. A name such as “Studio 2000” has fewer.
CODE = r"(?<![^\W_])[A-Z]{0,3}-?\d(?:[ ./-]?\d){4,}(?:[ ·-]{0,3}[A-Z]\b)?"
REGISTRATION = re.compile(rf"[(\[] ?{NUMBER_LABEL}?{CODE}[^()\[\]]{{0,8}}[)\]]|{NUMBER_LABEL}{CODE}|{CODE}")
# A line that starts like CARRIES_ON, or follows one that ends like UNFINISHED, is the rest of a name.
CARRIES_ON = re.compile(r"[&(+-]|(?i:and|co)\b")
UNFINISHED = re.compile(r"([&+-]|\b(?i:and|of|the))$")
TRADE_WORDS = re.compile(
    r"\b(and|brothers|co|company|enterprises?|group|holdings?|industries|international|marketing|products|repairs"
    r"|retail|sales|services?|solutions|sons|stores?|supplies|supply|systems|trading|ventures?)\b|\(\w+\)",
    re.IGNORECASE,
)
# A space before a capitalised word, other than a bill's own title.
CAPITALISED_WORD = regex.compile(r" (?=[\p{Lu}&])(?!(?i:tax |sales )?(?i:invoice|receipt|bill)\b)")
TOP_LINES, LONGEST_NAME = 4, 50


def is_business_name(field: Field) -> bool:
    return field.type == "text" and field.is_copied and not field.shape and bool(BUSINESS_LABEL.fullmatch(field.label))


def stretches_for_names(text: str) -> list[str]:
    """Cut a text wherever a name can't go on: at a registration number, and at a line that ends with a legal form."""
    stretches = [""]
    for line in single_spaced_lines(text):
        first, *others = _between_numbers(line)
        starts_afresh = _is_whole_name(first) or (first.startswith("(") and not LEGAL_FORM.search(first))
        if starts_afresh and not UNFINISHED.search(stretches[-1]) and not _goes_on_a_sentence(stretches[-1]):
            stretches.append("")
        stretches[-1] = f"{stretches[-1]} {first}".strip()
        stretches += others
        if _ends_with_legal_form(stretches[-1]):
            stretches.append("")
    return [stretch for stretch in stretches if stretch]


def issuer_names(field: Field, text: str) -> list[str]:
    """Return the ways to read a registered name at the top of a bill, or none if it has no such name.

    It has a legal form, no address above it, and its registration number beside or below it, unlike a customer's.
    """
    if not ISSUER_LABEL.fullmatch(field.label):
        return []
    lines = single_spaced_lines(text)[: TOP_LINES + 1]
    names = [_between_numbers(line)[0] for line in lines]
    names_above = list(takewhile(lambda line: not re.search(r"\d{3}|\d.*,|:|(?i:\bto$)", line), lines))
    for place, name in enumerate(names[: min(len(names_above) + 1, TOP_LINES)]):
        below = "".join(lines[place + 1 : place + 2])
        is_number_below = REGISTRATION.match(below) or re.match(rf"\W?{NUMBER_LABEL}\S*\d{{4}}", below)
        is_registered = len(_between_numbers(lines[place])) > 1 or is_number_below
        if is_registered and _ends_with_legal_form(name) and ":" not in name:
            joined = [" ".join(names[start : place + 1]) for start in range(max(place - 2, 0), place)]
            if joined and (UNFINISHED.search(names[place - 1]) or not _can_start_a_name(name)):
                return joined
            # With one word of its own, it may be the end of the line above, or the owner of the shop named there.
            return [name] if _is_whole_name(name) else [name, *joined, *names[:place][-1:]]
    return []


def cut_off_names(text: str) -> list[str]:
    """Return the beginnings of a bill's top lines that stop in the middle of a run of capitalised words."""
    # Two spaces separate the columns of a letterhead.
    cells = [cell for line in text.splitlines() for cell in re.split(r"\s\s+", line.strip()) if cell]
    names = [_between_numbers(cell)[0] for cell in cells]
    beginnings = (
        name[: gap.start()]
        for name in names[:TOP_LINES]
        if len(name) <= LONGEST_NAME and not re.search(r"\d", name)
        for gap in CAPITALISED_WORD.finditer(name)
    )
    return [each for each in beginnings if each[-1].isalpha() and each not in names and not _ends_with_legal_form(each)]


def _between_numbers(line: str) -> list[str]:
    """Split a line at its registration and phone numbers, except where a number is the name: 1234567 Ontario Inc."""
    pieces = REGISTRATION.split(line)
    if len(pieces) == 1 or (line[0].isdigit() and _ends_with_legal_form(line)):
        return [line]
    return [piece.lstrip(" ,:;|·-–").rstrip(" ,:;|·-–([") for piece in pieces]


def _ends_with_legal_form(words: str) -> bool:
    return any(found.end() == len(words) for found in LEGAL_FORM.finditer(words, max(len(words) - 30, 0)))


def _can_start_a_name(line: str) -> bool:
    return not CARRIES_ON.match(line) and bool(plain(TRADE_WORDS.sub("", LEGAL_FORM.sub("", line))))


def _is_whole_name(line: str) -> bool:
    """Say whether a line is a name by itself. One word and a legal form may be only the end of one."""
    words = [word for word in LEGAL_FORM.sub("", line).split() if len(plain(word)) > 1]
    return _ends_with_legal_form(line) and _can_start_a_name(line) and len(words) > 1


def _goes_on_a_sentence(before: str) -> bool:
    """Say whether the words before a line are running text, in which a name may be broken anywhere."""
    return any(word.islower() for word in before[-40:].split()[-4:])
