"""How sure the built-in model was of each value that it wrote."""

import json
import re
from math import prod

from toolglass.fields.field import Field


def chances_by_field(fields: tuple[Field, ...], reply: str, tokens: list[tuple[int, float]]) -> dict[str, float]:
    """Work out the model's probability for each value, from the tokens in which it chose among the alternatives."""
    chances, position = {}, 0
    for field in fields:
        key = f"{json.dumps(field.name, ensure_ascii=False)}: "
        if not tokens or (found := reply.find(key, position)) < 0:
            break
        start = found + len(key)
        position = json.JSONDecoder().raw_decode(reply, start)[1]
        if field.is_plural or (field.type == "text" and field.judged):
            continue
        # Later tokens only finish the copy, or decide between 12.5 and 12.50.
        deciding = re.match(r'"?[^"]*' if field.choices else r'-?\d+|".|.', reply[start:position])
        end = start + (deciding.end() if deciding else 0)
        spans = zip([0, *(last for last, _ in tokens)], tokens, strict=False)
        chances[field.name] = round(prod(chance for first, (last, chance) in spans if first < end and last > start), 3)
    return chances
