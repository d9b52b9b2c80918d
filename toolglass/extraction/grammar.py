"""An llguidance grammar for a form, under which a copied value can only be one of the text's own.

A small model misses what arithmetic and layout say, so a total and a business's name have a narrower choice.
"""

import json
import re
from collections.abc import Iterable
from decimal import Decimal

from toolglass.extraction.business_names import cut_off_names, is_business_name, issuer_names, stretches_for_names
from toolglass.extraction.form import Form
from toolglass.extraction.habits import Habits
from toolglass.extraction.instructions import is_from_knowledge
from toolglass.extraction.likely_totals import final_total_of, likely_totals
from toolglass.extraction.readings import likely_sizes
from toolglass.extraction.source import SourceText, single_spaced_lines
from toolglass.fields.field import Field
from toolglass.fields.numbers import WrittenNumber

FREE = {
    "STRING": r'/ "([^"\\\x00-\x1f]|\\["\\\/bfnrt]|\\u[0-9a-fA-F]{4})*"/',
    "INTEGER": r"/ -?(0|[1-9][0-9]{0,19})/",
    "DECIMAL": r"/ -?(0|[1-9][0-9]{0,19})(\.[0-9]{1,10})?/",
}
MAX_ITEMS = 20
BARRIER = "¶"


def grammar_for(form: Form, text: str, habits: Habits | None = None) -> str:
    if form.style != "fields":
        return "%llguidance {}\nstart: " + ('%json {"type": "object"}' if form.style == "json" else "/(?s:.+)/")
    may_copy = not is_from_knowledge(form, text)
    source = SourceText(text, habits)
    narrowed = _narrowed(form, source) if may_copy else {}
    terminals = FREE | (_copies(source) if may_copy else {})
    terminals |= {f"FIELD_{place}": rule for place, rule in narrowed.items()}
    values = [
        f'(FIELD_{place} | " null")' if place in narrowed else _value(field, may_copy)
        for place, field in enumerate(form.fields)
    ]
    # Laid out as the model likes it. Left free, it can indent for ever.
    start = _object(form.fields, values, "{\n  ", ",\n  ", "\n}")
    return "\n".join(["%llguidance {}", f"start: {start}", *(f"{name}: {rule}" for name, rule in terminals.items())])


def _object(fields: tuple[Field, ...], values: list[str], opening: str, comma: str, closing: str) -> str:
    keys = [f"{comma if place else opening}{_json(field.name)}:" for place, field in enumerate(fields)]
    pairs = [f"{_json(key)} {value}" for key, value in zip(keys, values, strict=True)]
    return " ".join([*pairs, _json(closing)])


def _value(field: Field, may_copy: bool) -> str:
    is_copy = may_copy and field.is_copied
    if field.type == "table":
        row = _object(field.fields, [_value(column, may_copy) for column in field.fields], "\n    {", ", ", "}")
        rule = f'" []" | " [" {row} ("," {row})* "\\n  ]"'
    elif field.type == "list":
        item = "SPAN" if is_copy else "STRING"
        rule = f'" []" | " [\\n   " {item} (",\\n   " {item}){{0,{MAX_ITEMS * (5 if is_copy else 1)}}} "\\n  ]"'
    elif field.choices:
        rule = _any_of([_json(choice) for choice in field.choices])
    elif field.type == "yes_no":
        rule = _any_of(["true", "false"])
    elif field.is_number:
        number = "INTEGER" if field.type == "whole_number" else "DECIMAL"
        rule = f"COPIED_{number}" if is_copy else number
    elif is_copy:
        rule = "COPIED_DATE" if field.type == "date" else "SPAN"
    else:
        rule = "STRING"
    return f'({rule} | " null")' if field.may_be_null else f"({rule})"


def _narrowed(form: Form, source: SourceText) -> dict[int, str]:
    """Return the rules for the fields that have a narrower choice than their type gives, by their place in the form."""
    rules, total = {}, final_total_of(form)
    for place, field in enumerate(form.fields):
        if field is total and (likely := likely_totals(field, source)):
            readings = ((number, likely_sizes(field, number, source)) for number in source.numbers)
            rules[place] = _any_of(
                [each for number, sizes in readings if likely.intersection(sizes) for each in _spellings(number, sizes)]
            )
        elif is_business_name(field):
            # Only on a bill is the business that is asked for surely the one that issued it.
            if names := issuer_names(field, source.text) if total else []:
                rules[place] = _any_of([_json(name) for name in names])
            elif stretches := stretches_for_names(source.text):
                rules[place] = _name_among(stretches, cut_off_names(source.text) if total else [])
    return rules


def _name_among(stretches: list[str], ruled_out: list[str]) -> str:
    # No name can run from one stretch into the next, as the mark between them can't be written.
    conditions = [_any_substring_of(BARRIER.join(stretches)), f"/[^{BARRIER}]*[^{BARRIER} ]/"]
    if ruled_out:
        conditions.append(f"~({' | '.join(_json(_json(name)[1:-1]) for name in ruled_out)})")
    return f'" \\"" ({" & ".join(conditions)}) "\\""'


def _spellings(number: WrittenNumber, sizes: Iterable[Decimal]) -> list[str]:
    signs = {False: [""], True: ["-", ""], None: ["", "-"]}[number.is_negative]
    spellings = [f"{sign}{size:f}" for size in sizes for sign in signs]
    # JSON's 12.5 is the text's 12.50.
    return spellings + [each.rstrip("0").rstrip(".") for each in spellings if "." in each]


def _copies(source: SourceText) -> dict[str, str]:
    lines = single_spaced_lines(source.text)
    with_commas = " ".join(line if line[-1] in ",.:;" else f"{line}," for line in lines)
    numbers = [spelling for each in source.numbers for spelling in _spellings(each, each.readings.values())]
    dates = [_json(" ".join(source.text[each.start : each.end].split())) for each in source.dates]
    return {
        "SPAN": '" \\"" (RUN_ON | WITH_COMMAS) "\\""',
        "RUN_ON": _any_substring_of(" ".join(lines)),
        "WITH_COMMAS": _any_substring_of(with_commas),
        "COPIED_DECIMAL": _any_of(numbers or ["null"]),
        "COPIED_INTEGER": _any_of([number for number in numbers if "." not in number] or ["null"]),
        # A date that our own patterns miss can still be copied, and is then flagged.
        "COPIED_DATE": _any_of(dates) if dates else "SPAN",
    }


def _any_substring_of(text: str) -> str:
    chunks = [_json(chunk)[1:-1] for chunk in re.findall(r"[0-9]+|[A-Za-zÀ-ӿ]+|.", text)]
    return f"%regex {json.dumps({'substring_chunks': chunks})}"


def _any_of(values: list[str]) -> str:
    return " | ".join(_json(f" {value}") for value in dict.fromkeys(values))


def _json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
