"""Validating against a JSON Schema that somebody else wrote, as its own draft says.

A rule that can't be applied, such as a reference to nothing, is skipped. The tool's server still checks the call.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal, localcontext
from typing import Any
from urllib.parse import unquote

import regex
from jsonschema import Draft4Validator, Draft7Validator, Draft202012Validator, ValidationError, validators
from referencing import Registry
from referencing.exceptions import Unresolvable

from toolglass.exact_json import exact_json

PATTERN_SECONDS = 0.5
Rule = Callable[[Any, Any, Any, dict[str, Any]], Any]


def errors_in(value: Any, schema: dict[str, Any]) -> Iterator[ValidationError]:
    named = str(schema.get("$schema", ""))
    # Arguments have exact numbers, and the float 0.1 is more than one tenth.
    schema = json.loads(exact_json(schema), parse_float=Decimal, object_hook=_without_draft)
    draft = _draft_of(schema, named)

    def reference(validator: Any, name: str, instance: Any, holder: dict[str, Any]) -> Iterator[ValidationError]:
        try:
            yield from draft.VALIDATORS["$ref"](validator, name, instance, holder)
        except Unresolvable:
            yield from validator.descend(instance, definition_named(name, schema) or {})

    def of_type(validator: Any, wanted: Any, instance: Any, holder: dict[str, Any]) -> Iterator[ValidationError]:
        # Servers that are made from an OpenAPI description allow null with `nullable`.
        if instance is not None or holder.get("nullable") is not True:
            yield from draft.VALIDATORS["type"](validator, wanted, instance, holder)

    rules = draft.VALIDATORS | {
        "$ref": reference,
        "type": of_type,
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": _additional_properties,
        "multipleOf": _multiple_of,
    }
    types = draft.TYPE_CHECKER if draft is Draft4Validator else draft.TYPE_CHECKER.redefine("integer", _is_whole)
    extend: Any = validators.extend
    validator = extend(draft, {name: _skipped_if_broken(rule) for name, rule in rules.items()}, type_checker=types)
    # With an empty registry, a reference is never fetched.
    yield from validator(schema, registry=Registry()).iter_errors(value)


def pointed_at(reference: str, root: dict[str, Any]) -> Any:
    """Return what a reference such as `#/a/0/b~1c` points at, or None if that isn't in `root`."""
    start, *parts = map(unquote, reference.split("/"))
    target: Any = root if start == "#" else None
    for key in (part.replace("~1", "/").replace("~0", "~") for part in parts):
        by_key = {str(place): each for place, each in enumerate(target)} if isinstance(target, list) else target
        target = by_key.get(key) if isinstance(by_key, dict) else None
    return target


def definition_named(reference: str, root: dict[str, Any]) -> Any:
    """Find a definition by the end of a reference alone. Generators often get the rest of it wrong."""
    name = regex.split(r"[/#]", reference)[-1]
    groups = (root.get(keyword) for keyword in ("$defs", "definitions"))
    return next((group[name] for group in groups if isinstance(group, dict) and name in group), None)


def follows_draft(schema: Any, draft: Any) -> bool:
    return bool(draft(draft.META_SCHEMA).is_valid(schema))


def _without_draft(part: dict[str, Any]) -> dict[str, Any]:
    """Remove `$schema`. Wherever jsonschema meets it, it goes back to that draft's rules and drops ours."""
    return {name: rule for name, rule in part.items() if name != "$schema" or not isinstance(rule, str)}


def _draft_of(schema: dict[str, Any], named: str) -> Any:
    """Return the draft that is named, or else the newest in which the schema is valid."""
    if "draft-07" in named or "draft-06" in named:
        return Draft7Validator
    drafts = (Draft202012Validator, Draft7Validator, Draft4Validator)
    fitting = next((draft for draft in drafts if follows_draft(schema, draft)), drafts[0])
    return validators.validator_for({"$schema": named}, default=fitting)


def _skipped_if_broken(rule: Rule) -> Rule:
    def apply(validator: Any, wanted: Any, instance: Any, schema: dict[str, Any]) -> Iterator[ValidationError]:
        # jsonschema assumes a valid schema, and raises almost anything for one that isn't.
        with suppress(Exception):
            yield from rule(validator, wanted, instance, schema) or ()

    return apply


def _is_whole(_checker: Any, value: Any) -> bool:
    return type(value) is int or (isinstance(value, Decimal) and value == value.to_integral_value())


def _matches(pattern: str, text: str) -> bool:
    """Search with a JavaScript pattern. The regex package reads nearly all of that syntax as it is."""
    pattern = regex.sub(r"\\\\(*SKIP)(*FAIL)|\\u\{(\w+)\}", lambda found: rf"\U{found[1]:0>8}", pattern)
    pattern = regex.sub(r"\\\\(*SKIP)(*FAIL)|\\k<(\w+)>", r"(?P=\1)", pattern)
    return regex.search(pattern, text, timeout=PATTERN_SECONDS) is not None


def _pattern(_validator: Any, pattern: str, instance: Any, _schema: dict[str, Any]) -> Iterator[ValidationError]:
    if isinstance(instance, str) and not _matches(pattern, instance):
        yield ValidationError(f"it must match the pattern {pattern}")


def _pattern_properties(validator: Any, rules: Any, instance: Any, _schema: Any) -> Iterator[ValidationError]:
    for name in instance if isinstance(instance, dict) else ():
        for pattern, rule in rules.items():
            if _matches(pattern, name):
                yield from validator.descend(instance[name], rule, path=name)


def _additional_properties(validator: Any, rule: Any, instance: Any, schema: Any) -> Iterator[ValidationError]:
    for name in instance if isinstance(instance, dict) else ():
        patterns = schema.get("patternProperties", ())
        if name in schema.get("properties", ()) or any(_matches(pattern, name) for pattern in patterns):
            continue
        if rule is False:
            yield ValidationError(f"it has no input {name}")
        else:
            yield from validator.descend(instance[name], rule, path=name)


def _multiple_of(validator: Any, step: Any, instance: Any, _schema: dict[str, Any]) -> Iterator[ValidationError]:
    with localcontext(prec=200):
        remainder = validator.is_type(instance, "number") and Decimal(instance) % step
    if remainder:
        yield ValidationError(f"it must be a multiple of {step}")
