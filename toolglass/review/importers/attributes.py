"""OpenTelemetry's attributes, whose dotted names may be flat, nested, or some of each."""

from collections import defaultdict
from typing import Any

from toolglass.review.importers.json_values import Object, as_text, objects_in


def attribute(attributes: Any, *names: str) -> Any:
    """Return the first of these attributes that is there. Those under a name are gathered as objects and lists."""
    for name in names if isinstance(attributes, dict) else ():
        if attributes.get(name) not in (None, ""):
            return attributes[name]
        prefix = f"{name}."
        under = {
            key[len(prefix) :]: each for key, each in attributes.items() if key.startswith(prefix) and each is not None
        }
        if under:
            return _nested(under)
        for key, value in attributes.items():
            if name.startswith(f"{key}.") and (found := attribute(value, name[len(key) + 1 :])) is not None:
                return found
    return None


def attribute_text(attributes: Any, *names: str) -> str:
    return as_text(attribute(attributes, *names))


def from_otlp(attributes: Any) -> Object:
    """Read OTLP's list of keys and typed values. An object is returned as it is."""
    if isinstance(attributes, dict):
        return attributes
    return {as_text(each.get("key")): plain_value(each.get("value")) for each in objects_in(attributes)}


def plain_value(value: Any) -> Any:
    if not isinstance(value, dict) or len(value) != 1:
        return None if value == {} else value
    [(kind, inner)] = value.items()
    match kind.replace("_v", "V"):
        case "arrayValue":
            return [plain_value(each) for each in inner.get("values", [])]
        case "kvlistValue":
            return from_otlp(inner.get("values"))
        case "intValue":
            return int(inner)
        case "stringValue" | "boolValue" | "doubleValue" | "bytesValue":
            return inner
    return value


def _nested(flat: Object) -> Any:
    groups: dict[str, Object] = defaultdict(dict)
    for key, value in flat.items():
        first, _, rest = key.partition(".")
        groups[first][rest] = value
    nested = {first: group[""] if "" in group else _nested(group) for first, group in groups.items()}
    return [nested[key] for key in sorted(nested, key=int)] if all(map(str.isdecimal, nested)) else nested
