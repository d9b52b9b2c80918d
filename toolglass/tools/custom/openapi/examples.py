"""What an operation answers when it is pretend: the file's example, or else a reply that is made up from its schema."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from toolglass.refusal import Refusal
from toolglass.text import well_formed
from toolglass.tools.custom.openapi.design import MAX_REPLY_CHARACTERS, ExampleReply
from toolglass.tools.custom.openapi.request import is_json
from toolglass.tools.custom.openapi.schemas import alternatives, types_of
from toolglass.tools.custom.openapi.spec import Part, Spec, line, mapping, sequence

MAX_VALUES, MAX_DEPTH = 150, 6
BY_FORMAT = {
    "date": "2030-01-01",
    "date-time": "2030-01-01T12:00:00Z",
    "time": "12:00:00",
    "email": "someone@example.com",
    "uri": "https://example.com/",
    "uuid": "00000000-0000-4000-8000-000000000000",
}
BY_TYPE = {"string": "sample", "integer": 1, "number": 1.5, "boolean": True}


def success_of(spec: Spec, operation: Part) -> tuple[str, Part]:
    """Return the status of an operation's usual response, and its content by media type."""
    responses = mapping(operation.get("responses"))
    status = min((each for each in responses if each.startswith("2")), default="default")
    # The real operation can be called without this part.
    try:
        response = spec.resolve(responses.get(status))
    except Refusal:
        response = {"content": {"*/*": {"schema": responses[status]}}, "schema": responses[status]}
    content = mapping(response.get("content"))
    if spec.is_swagger:
        produces = sequence(operation.get("produces", spec.root.get("produces"))) or ["application/json"]
        schema = {"schema": response["schema"]} if "schema" in response else {}
        content = {each: schema for each in produces if isinstance(each, str)}
        content |= {name: {"example": each} for name, each in mapping(response.get("examples")).items()}
    return status if status.isdecimal() and len(status) == 3 else "200", content


def example_reply(spec: Spec, status: str, content: Part) -> ExampleReply:
    media = [mapping(content[name]) for name in sorted(content, key=lambda name: not is_json(name))]
    for each in media:
        for example in _examples_in(spec, each):
            if text := _written(example):
                return ExampleReply(text=text)
    for schema in (each["schema"] for each in media if "schema" in each):
        inventor = _Inventor(spec)
        with suppress(Refusal):
            if text := _written(inventor.value(schema, ())):
                return ExampleReply(text=text, is_made_up=inventor.has_invented)
        return ExampleReply(text=f"It answered with status {status}. The file has no usable example of its reply.")
    return ExampleReply(text=f"It answered with status {status}, and no text.")


def _examples_in(spec: Spec, media: Part) -> list[Any]:
    found = [media.get("example")]
    for each in mapping(media.get("examples")).values():
        with suppress(Refusal):
            found.append(spec.resolve(each).get("value"))
    return found


def _written(value: Any) -> str:
    """Return a reply as text, or "" if there is none or it is too long."""
    if value is None or isinstance(value, str):
        return well_formed(value).strip() if value and len(value) <= MAX_REPLY_CHARACTERS else ""
    # Piece by piece, as aliases can repeat a long text millions of times.
    text = ""
    for piece in json.JSONEncoder(ensure_ascii=False).iterencode(value):
        if len(text := text + piece) > MAX_REPLY_CHARACTERS:
            return ""
    return well_formed(text)


@dataclass
class _Inventor:
    """Builds a value that fits a schema, from its parts' own examples where they have any."""

    spec: Spec
    has_invented: bool = False
    values: int = 0

    def value(self, written: Any, above: tuple[Part, ...]) -> Any:
        """Return None where a schema recurs or the room is used up."""
        schema = self.spec.flatten(written)
        self.values += 1
        if self.values > MAX_VALUES or len(above) > MAX_DEPTH or any(each is schema for each in above):
            return None
        for example in (schema.get("example"), *sequence(schema.get("examples"))[:1]):
            if example is not None:
                return example
        above, kinds = (*above, schema), types_of(schema)
        chosen = next(
            (found for each in alternatives(schema)[:5] if (found := self.value(each, above)) is not None), None
        )
        if "object" in kinds:
            return self._object(schema, above) | mapping(chosen)
        if chosen is not None:
            return chosen
        if "array" in kinds:
            return [] if (item := self.value(schema.get("items"), above)) is None else [item]
        self.has_invented = True
        return _simple_value(schema, kinds)

    def _object(self, schema: Part, above: tuple[Part, ...]) -> Part:
        rules = mapping(schema.get("properties"))
        if not rules:
            self.has_invented = True
            rules = {"sample": others} if (others := mapping(schema.get("additionalProperties"))) else {}
        values = {}
        for name, rule in rules.items():
            if self.values > MAX_VALUES:
                break
            if not self.spec.flatten(rule).get("writeOnly") and (value := self.value(rule, above)) is not None:
                values[name] = value
        return values


def _simple_value(schema: Part, kinds: list[str]) -> Any:
    usual = (BY_FORMAT.get(line(schema.get("format"), 20)) if kind == "string" else None for kind in kinds)
    candidates = [schema.get("const"), schema.get("default"), *sequence(schema.get("enum"))[:2]]
    candidates += [schema.get("minimum"), *usual, *map(BY_TYPE.get, kinds)]
    return next((each for each in candidates if each is not None), None)
