"""Rewriting somebody else's JSON Schema so that every provider takes it.

One schema that a provider refuses fails the whole request. OpenAI and Anthropic refuse alternatives at the top level,
and OpenAI refuses tuples, lists without `items`, and patterns that Python can't compile. Such rules become words in
the description. Calls are still validated against the original.
"""

import json
import re
from dataclasses import dataclass
from typing import Any

from jsonschema import Draft202012Validator

from toolglass.tools.schema_rules import definition_named, follows_draft, pointed_at

Schema = dict[str, Any]

COPIED_KEYWORDS = (
    *("type", "description", "default", "enum", "const", "format", "required", "minLength", "maxLength"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minItems", "maxItems"),
)
# References that refer to each other can unfold into millions of parts.
MAX_REFERENCES, MAX_DEPTH = 200, 12
# Escapes and groups that only some providers' regular expressions have, and a class inside a class.
UNUSUAL_PATTERN = re.compile(r"\\[^dDwWsSnrt\W]|\(\?[^:]|\[[^\]]*\[")


def portable_schema(schema: Schema) -> Schema:
    """Return the schema of a tool's inputs as one object, with no references."""
    top = _as_one_object(_Rewriter(schema).rewrite(schema, ()))
    kept = {name: top[name] for name in ("required", "additionalProperties", "description") if name in top}
    # An input that no rule names is refused, unless the schema names none at all.
    takes_others = "properties" not in top
    return {"type": "object", "properties": top.get("properties", {}), "additionalProperties": takes_others} | kept


@dataclass
class _Rewriter:
    root: Schema
    references: int = 0

    def rewrite(self, schema: Any, within: tuple[str, ...]) -> Schema:
        """`within` has an entry for each level above this one: the reference that led there, or an empty text."""
        if not isinstance(schema, dict) or len(within) > MAX_DEPTH:
            return {}
        inside = (*within, "")
        plain = {name: schema[name] for name in COPIED_KEYWORDS if name in schema}
        if not follows_draft(plain, Draft202012Validator):
            plain = {name: rule for name, rule in plain.items() if follows_draft({name: rule}, Draft202012Validator)}
        if schema.get("nullable") is True and isinstance(plain.get("type"), str) and plain["type"] != "null":
            plain["type"] = [plain["type"], "null"]
        if isinstance(properties := schema.get("properties"), dict):
            plain["properties"] = {name: self.rewrite(rule, inside) for name, rule in properties.items()}
        if "patternProperties" in schema:
            plain["additionalProperties"] = True
        elif (others := schema.get("additionalProperties")) is not None:
            plain["additionalProperties"] = others if isinstance(others, bool) else self.rewrite(others, inside)
        if choices := _listed(schema.get("anyOf")) or _listed(schema.get("oneOf")):
            plain["anyOf"] = [self.rewrite(each, inside) for each in choices]
        if isinstance(reference := schema.get("$ref"), str):
            plain = _combined(plain, self._referred_to(reference, within))
        for part in _listed(schema.get("allOf")):
            plain = _combined(plain, self.rewrite(part, inside))
        for branch in ("then", "else"):
            if named := self.rewrite(schema.get(branch), inside).get("properties"):
                plain["properties"] = named | plain.get("properties", {})
        self._add_items(plain, schema, inside)
        _add_pattern_and_step(plain, schema)
        return plain

    def _referred_to(self, reference: str, within: tuple[str, ...]) -> Schema:
        if (target := pointed_at(reference, self.root)) is None:
            target = definition_named(reference, self.root)
        self.references += 1
        if isinstance(target, dict) and (reference in within or self.references > MAX_REFERENCES):
            target = {"type": target.get("type")}
        return self.rewrite(target, (*within, reference))

    def _add_items(self, plain: Schema, schema: Schema, inside: tuple[str, ...]) -> None:
        if places := _listed(schema.get("prefixItems")) or _listed(schema.get("items")):
            rules = [self.rewrite(each, inside) for each in places]
            rest = schema.get("items" if "prefixItems" in schema else "additionalItems")
            kinds = _distinct([*rules, self.rewrite(rest, inside)] if isinstance(rest, dict) else rules)
            plain["items"] = kinds[0] if len(kinds) == 1 else {"anyOf": kinds}
            _describe(plain, f"Its items, in order: {json.dumps(rules, ensure_ascii=False)}.")
        elif "items" in schema:
            plain["items"] = self.rewrite(schema["items"], inside)
        elif "array" in plain.get("type", ()):
            plain.setdefault("items", {})


def _add_pattern_and_step(plain: Schema, schema: Schema) -> None:
    if isinstance(pattern := schema.get("pattern"), str):
        if _is_usual(pattern):
            plain["pattern"] = pattern
        else:
            _describe(plain, f"It must match the pattern {pattern}")
    if "multipleOf" in schema:
        _describe(plain, f"A multiple of {schema['multipleOf']}.")


def _is_usual(pattern: str) -> bool:
    try:
        return not UNUSUAL_PATTERN.search(pattern) and bool(re.compile(pattern))
    except (re.error, OverflowError):
        return False


def _as_one_object(schema: Schema) -> Schema:
    """Merge alternatives into one object that has all their inputs, and requires those that they all do."""
    choices = [_as_one_object(each) for each in schema.get("anyOf", ())]
    if not choices:
        return schema
    merged = {name: rule for name, rule in schema.items() if name != "anyOf"}
    properties = {}
    for name in dict.fromkeys(name for each in choices for name in each.get("properties", ())):
        rules = _distinct([each["properties"][name] for each in choices if name in each.get("properties", ())])
        properties[name] = rules[0] if len(rules) == 1 else {"anyOf": rules}
    needs = [each.get("required", []) for each in choices]
    always = [name for name in needs[0] if all(name in each for each in needs)]
    # The schema's own rule for an input holds in every alternative, so it is the one that is kept.
    if properties:
        merged["properties"] = properties | merged.get("properties", {})
    merged = _combined(merged, {"required": always})
    if any(each != always for each in needs) and all(needs):
        _describe(merged, "Give one of these sets of inputs: " + "; ".join(" and ".join(each) for each in needs) + ".")
    return merged


def _combined(first: Schema, second: Schema) -> Schema:
    """Join two schemas that must both hold. Where they differ, the first is shown."""
    both = second | first
    if "properties" in first and "properties" in second:
        ours, theirs = first["properties"], second["properties"]
        both["properties"] = {name: _combined(ours.get(name, {}), theirs.get(name, {})) for name in ours | theirs}
    if "required" in both:
        both["required"] = _distinct([*first.get("required", ()), *second.get("required", ())])
    return both


def _describe(schema: Schema, sentence: str) -> None:
    schema["description"] = f"{schema.get('description', '')} {sentence}".lstrip()


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _distinct(values: list[Any]) -> list[Any]:
    return [value for place, value in enumerate(values) if value not in values[:place]]
