"""From OpenAPI's schemas to JSON Schemas with no references.

They are written out level by level while there is room, so a huge or recursive schema gives a small one. Below that,
anything of the right type is accepted, and the service checks the rest.
"""

import json
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from toolglass.text import well_formed
from toolglass.tools.custom.design import as_text
from toolglass.tools.custom.openapi.spec import Part, Spec, line, mapping, sequence, texts

MAX_CHARACTERS = 12_000
MAX_DEPTH = 10
MAX_PROPERTIES = 300
MAX_CHOICES_CHARACTERS = 3_000
MAX_REPEATS = 2
"""How often a recursive schema is written out inside itself."""
DESCRIPTION_LENGTHS = (240, 100, 60)
"""By depth. Deeper parts have only their names."""
TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int, float),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
    "array": (list,),
    "object": (dict,),
}
LIMITS = (
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
)
# Providers refuse most other formats, and these are the ones that tell a model what to write.
FORMATS = ("date", "date-time", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")


def input_schemas(spec: Spec, schemas: dict[str, Any]) -> dict[str, Part]:
    """Convert the schemas of one tool's inputs, which share the room."""
    return _Writer(spec).write(schemas)


def writable(spec: Spec, schema: Part) -> tuple[Part, list[str]]:
    """Return the properties that a request may have, and the names of those that it must have."""
    properties = {well_formed(name): rule for name, rule in mapping(schema.get("properties")).items()}
    read_only = {name for name, rule in properties.items() if spec.flatten(rule).get("readOnly") is True}
    required = [name for name in dict.fromkeys(texts(schema.get("required"))) if name not in read_only]
    return {name: rule for name, rule in properties.items() if name not in read_only}, required


def alternatives(schema: Part) -> list[Any]:
    return sequence(schema.get("oneOf")) or sequence(schema.get("anyOf"))


def types_of(schema: Part) -> list[str]:
    named = texts(schema.get("type")) or texts([schema.get("type")])
    kinds = ["string" if each == "file" else each for each in map(str.lower, named)]
    implied = ["object"] if "properties" in schema else ["array"] if "items" in schema else []
    return [each for each in dict.fromkeys(kinds) if each in TYPES] or implied


def is_file(schema: Part) -> bool:
    return schema.get("type") == "file" or schema.get("format") == "binary" or "contentMediaType" in schema


@dataclass
class _Pending:
    """A schema whose own rules are written, and whose inner schemas are not yet."""

    written: Part
    source: Part
    above: tuple[Part, ...]
    choosing: tuple[list[Any], ...]
    """The lists of alternatives that this is a member of. A subtype inherits its base's list, with itself in it."""


@dataclass
class _Writer:
    spec: Spec
    room: int = MAX_CHARACTERS
    waiting: deque[_Pending] = field(default_factory=deque)

    def write(self, schemas: dict[str, Any]) -> dict[str, Part]:
        written = {name: self._start(schema, (), ()) for name, schema in schemas.items()}
        self.room -= len(json.dumps(written))
        while self.waiting and self.room > 0:
            place, waited = self.waiting.popleft(), len(self.waiting)
            inner = self._inner(place)
            if (size := len(json.dumps(inner)) if inner else 0) <= self.room:
                place.written |= inner
                self.room -= size
            else:
                # An attempt costs some room too, or a file could hold any number of them.
                self.room -= size // 20
                while len(self.waiting) > waited:
                    self.waiting.pop()
        return written

    def _start(self, value: Any, above: tuple[Part, ...], choosing: tuple[list[Any], ...]) -> Part:
        source = self.spec.flatten(value)
        written = _own_rules(source, len(above) - len(choosing))
        if len(above) < MAX_DEPTH and sum(each is source for each in above) < MAX_REPEATS:
            self.waiting.append(_Pending(written, source, above, choosing))
        return written

    def _inner(self, place: _Pending) -> Part:
        source, above = place.source, (*place.above, place.source)
        choices = alternatives(source)
        if max(len(choices), len(mapping(source.get("properties")))) > MAX_PROPERTIES:
            return {}
        inner: Part = {}
        properties, required = writable(self.spec, source)
        if properties:
            inner["properties"] = {name: self._start(rule, above, ()) for name, rule in properties.items()}
        if required:
            inner["required"] = required
        if isinstance(source.get("items"), dict) and "prefixItems" not in source:
            inner["items"] = self._start(source["items"], above, ())
        if choices and not any(choices is each for each in place.choosing):
            # Published alternatives often overlap, so that no value would fit exactly one.
            inner["anyOf"] = [self._alternative(each, above, (*place.choosing, choices)) for each in choices]
            if _is_nullable(source):
                inner["anyOf"].append({"type": "null"})
        elif "patternProperties" not in source:
            others = source.get("additionalProperties")
            if others is False:
                inner["additionalProperties"] = False
            elif mapping(others):
                inner["additionalProperties"] = self._start(others, above, ())
        return inner

    def _alternative(self, value: Any, above: tuple[Part, ...], choosing: tuple[list[Any], ...]) -> Part:
        # OpenAPI 3.0 has no type for null, and generators write it this way.
        return {"type": "null"} if value == {"nullable": True} else self._start(value, above, choosing)


def _own_rules(source: Part, depth: int) -> Part:
    rules: Part = {}
    kinds = types_of(source)
    if kinds and _is_nullable(source) and "null" not in kinds:
        kinds.append("null")
    if kinds:
        rules["type"] = kinds[0] if len(kinds) == 1 else kinds
    length = DESCRIPTION_LENGTHS[depth] if depth < len(DESCRIPTION_LENGTHS) else 0
    if length and (description := line(source.get("description") or source.get("title"), length)):
        rules["description"] = description
    listed = [source["const"]] if "const" in source else sequence(source.get("enum"))
    if len(listed) < MAX_CHOICES_CHARACTERS and (choices := _of_type(listed, kinds)):
        choices += [None] if _is_nullable(source) and None not in choices else []
        if len(json.dumps(choices)) <= MAX_CHOICES_CHARACTERS:
            rules["enum"] = choices
    for default in _of_type([source.get("default")], kinds):
        if default is not None and len(str(default)) <= 200:
            rules["default"] = default
    if source.get("format") in FORMATS:
        rules["format"] = source["format"]
    if isinstance(pattern := source.get("pattern"), str) and len(pattern) <= 300:
        rules["pattern"] = well_formed(pattern)
    rules |= {name: source[name] for name in LIMITS if type(source.get(name)) in (int, float)}
    for limit in ("minimum", "maximum"):
        # Before 3.1, `exclusiveMinimum` is a switch beside `minimum`.
        if source.get(exclusive := f"exclusive{limit.capitalize()}") is True and limit in rules:
            rules[exclusive] = rules.pop(limit)
    return rules


def _of_type(values: list[Any], kinds: list[str]) -> list[Any]:
    """Return the simple values that have one of these types. YAML's authors leave out quotes, as in `enum: [1, 2]`."""
    allowed = [each for kind in kinds or TYPES for each in TYPES[kind]]
    simple = (each for each in values if not isinstance(each, list | dict))
    quoted = (
        as_text(each) if each is not None and type(each) not in allowed and str in allowed else each for each in simple
    )
    return [well_formed(each) if isinstance(each, str) else each for each in quoted if type(each) in allowed]


def _is_nullable(schema: Part) -> bool:
    return schema.get("nullable") is True or schema.get("x-nullable") is True
