"""An llguidance grammar for a form, under which a copied value can only be one of the text's own."""

import json
import re

from toolglass.extraction.form import Form
from toolglass.extraction.instructions import is_from_knowledge
from toolglass.extraction.source import SourceText
from toolglass.fields.field import Field

FREE = {
    "STRING": r'/ "([^"\\\x00-\x1f]|\\["\\\/bfnrt]|\\u[0-9a-fA-F]{4})*"/',
    "INTEGER": r"/ -?(0|[1-9][0-9]{0,19})/",
    "DECIMAL": r"/ -?(0|[1-9][0-9]{0,19})(\.[0-9]{1,10})?/",
}
MAX_ITEMS = 20


def grammar_for(form: Form, text: str) -> str:
    if form.style != "fields":
        return "%llguidance {}\nstart: " + ('%json {"type": "object"}' if form.style == "json" else "/(?s:.+)/")
    may_copy = not is_from_knowledge(form, text)
    terminals = FREE | (_copies(SourceText(text)) if may_copy else {})
    # Laid out as the model likes it. Left free, it can indent for ever.
    start = _object(form.fields, may_copy, "{\n  ", ",\n  ", "\n}")
    return "\n".join(["%llguidance {}", f"start: {start}", *(f"{name}: {rule}" for name, rule in terminals.items())])


def _object(fields: tuple[Field, ...], may_copy: bool, opening: str, comma: str, closing: str) -> str:
    keys = [f"{comma if place else opening}{_json(field.name)}:" for place, field in enumerate(fields)]
    pairs = [f"{_json(key)} {_value(field, may_copy)}" for key, field in zip(keys, fields, strict=True)]
    return " ".join([*pairs, _json(closing)])


def _value(field: Field, may_copy: bool) -> str:
    is_copy = may_copy and field.is_copied
    if field.type == "table":
        row = _object(field.fields, may_copy, "\n    {", ", ", "}")
        rule = f'" []" | " [" {row} ("," {row})* "\\n  ]"'
    elif field.type == "list":
        item = "SPAN" if is_copy else "STRING"
        rule = f'" []" | " [\\n   " {item} (",\\n   " {item}){{0,{MAX_ITEMS * (5 if is_copy else 1)}}} "\\n  ]"'
    elif field.choices:
        rule = _any_of([_json(choice) for choice in field.choices])
    elif field.type == "yes_no":
        rule = _any_of(["true", "false"])
    elif field.is_number:
        rule = f"{'COPIED_' if is_copy else ''}{'INTEGER' if field.type == 'whole_number' else 'DECIMAL'}"
    else:
        rule = "STRING" if not is_copy else "COPIED_DATE" if field.type == "date" else "SPAN"
    return f'({rule} | " null")' if field.may_be_null else f"({rule})"


def _copies(source: SourceText) -> dict[str, str]:
    lines = [" ".join(line.split()) for line in source.text.splitlines() if line.strip()]
    with_commas = " ".join(line if line[-1] in ",.:;" else f"{line}," for line in lines)
    numbers = []
    for number in source.numbers:
        signs = {False: [""], True: ["-", ""], None: ["", "-"]}[number.is_negative]
        numbers += [f"{sign}{each:f}" for each in number.readings.values() for sign in signs]
    # JSON's 12.5 is the text's 12.50.
    numbers += [number.rstrip("0").rstrip(".") for number in numbers if "." in number]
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
