"""Checks that span a record's fields, and a batch's records."""

import hashlib
from collections.abc import Iterator
from decimal import Decimal
from itertools import product

from toolglass.extraction.form import Form
from toolglass.extraction.source import plain
from toolglass.fields.field import Field, Value
from toolglass.fields.values import rows_of, written

ROUNDING = Decimal("0.01")


def sum_flag(form: Form, values: dict[str, Value]) -> str | None:
    """Return a flag if a table's amounts don't add up to the total."""
    if form.sum is None or not isinstance(total := values[form.sum.total], str):
        return None
    table, total_field = form.field(form.sum.table), form.field(form.sum.total)
    amounts = [Decimal(cell) for row in rows_of(values[table.name]) if isinstance(cell := row[form.sum.column], str)]
    if not amounts:
        return f"{table.label} have no amounts, so the {total_field.label.lower()} couldn't be checked."
    signs = dict.fromkeys(form.sum.added, 1) | dict.fromkeys(form.sum.taken_off, -1)
    extras = {
        name: sign * abs(Decimal(value)) for name, sign in signs.items() if isinstance(value := values[name], str)
    }
    lines = sum(amounts, Decimal(0))
    # Prices may already include the tax or the discount, and on a credit note every sign is reversed.
    direction = -1 if lines < 0 else 1
    outcomes = (
        lines + direction * sum(chosen) for chosen in product(*([Decimal(0), extra] for extra in extras.values()))
    )
    if any(abs(outcome - Decimal(total)) <= ROUNDING for outcome in outcomes):
        return None
    flag = f"{table.label} add up to {written(total_field, f'{lines:f}')}"
    if named := [form.field(name).label.lower() for name, extra in extras.items() if extra]:
        flag += (
            f", or {written(total_field, f'{lines + direction * sum(extras.values()):f}')} with {' and '.join(named)}"
        )
    return f"{flag}, but the {total_field.label.lower()} is {written(total_field, total)}."


def product_flags(form: Form, values: dict[str, Value]) -> Iterator[str]:
    """Yield a flag for each row whose quantity times its price isn't its amount."""
    if form.sum is None or form.sum.factors is None:
        return
    for number, row in enumerate(rows_of(values[form.sum.table]), 1):
        cells = [cell for name in (*form.sum.factors, form.sum.column) if isinstance(cell := row[name], str)]
        if len(cells) == 3:
            count, price, amount = (abs(Decimal(cell)) for cell in cells)
            # A price that is printed to the cent may be half a cent off, for every unit.
            if abs(count * price - amount) > ROUNDING * max(count / 2, Decimal(1)):
                yield f"{form.field(form.sum.table).label}, row {number}: {cells[0]} times {cells[1]} isn't {cells[2]}."


def identities(form: Form, values: dict[str, Value]) -> Iterator[bytes]:
    """Yield the keys by which duplicates are found. Two records that share one are duplicates."""
    if not form.duplicates:
        return
    comparable = {field.name: _comparable(field, values[field.name]) for field in form.fields}
    groups = [group for group in form.duplicates if all(values[name] for name in group)]
    if sum(map(bool, values.values())) * 2 >= len(values):
        groups.append(tuple(comparable))
    for group in groups:
        # A batch keeps every record's keys, so they are short.
        yield hashlib.blake2b(ascii([(name, comparable[name]) for name in group]).encode(), digest_size=16).digest()


def _comparable(field: Field, value: Value) -> str:
    if field.is_number and isinstance(value, str):
        return str(Decimal(value).normalize())
    return plain(written(field, value))
