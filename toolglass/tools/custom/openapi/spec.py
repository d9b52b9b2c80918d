"""An OpenAPI file's values, with its references followed. Any part may have the wrong shape."""

from dataclasses import dataclass, field
from typing import Any

from toolglass.refusal import Refusal
from toolglass.text import shorten, well_formed
from toolglass.tools.schema_rules import pointed_at

Part = dict[str, Any]


@dataclass
class Spec:
    """A parsed OpenAPI file."""

    root: Part
    _flattened: dict[int, tuple[Any, Part]] = field(default_factory=dict)
    """By each schema's id. The schema is held too, so that no other can get that id."""

    @property
    def is_swagger(self) -> bool:
        return "openapi" not in self.root

    def resolve(self, value: Any) -> Part:
        """Return the object that a value is or refers to. What stands beside a reference overrides its target."""
        part, seen = mapping(value), set()
        while isinstance(reference := part.get("$ref"), str):
            if reference in seen:
                raise Refusal(f"The reference “{line(reference, 80)}” leads back to itself.")
            seen.add(reference)
            beside = {name: each for name, each in part.items() if name != "$ref"}
            target = mapping(self._target(reference))
            part = target | beside if beside else target
        return part

    def flatten(self, value: Any) -> Part:
        """Return a schema with its reference followed and its `allOf` parts joined. Those inside it stay as written."""
        schema = self.resolve(value)
        if "allOf" not in schema:
            return schema
        if id(schema) not in self._flattened:
            # A schema that is among its own parts adds nothing there.
            self._flattened[id(schema)] = schema, {}
            try:
                parts = [self.flatten(each) for each in sequence(schema["allOf"])]
            finally:
                del self._flattened[id(schema)]
            own = {name: rule for name, rule in schema.items() if name != "allOf"}
            self._flattened[id(schema)] = schema, _joined(parts, own)
        return self._flattened[id(schema)][1]

    def _target(self, reference: str) -> Any:
        if not reference.startswith("#"):
            raise Refusal(
                f"It needs “{line(reference, 80)}”, which is outside this file and isn't fetched. "
                "Ask for the API as one bundled file."
            )
        if (target := pointed_at(reference, self.root)) is None:
            raise Refusal(f"It needs “{line(reference, 80)}”, which isn't in the file.")
        return target


def _joined(parts: list[Part], own: Part) -> Part:
    whole: Part = {}
    properties: Part = {}
    required: list[str] = []
    for part in (*parts, own):
        whole |= part
        required += texts(part.get("required"))
        for name, rule in mapping(part.get("properties")).items():
            is_new = name not in properties or properties[name] is rule
            properties[name] = rule if is_new else {"allOf": [properties[name], rule]}
    if len(parts) > 1 or "properties" in own:
        # A base's example and discriminator are not those of a schema that extends it.
        whole = {name: rule for name, rule in whole.items() if name in own or name not in ("example", "discriminator")}
    return whole | {"required": list(dict.fromkeys(required))} | ({"properties": properties} if properties else {})


def mapping(value: Any) -> Part:
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def texts(value: Any) -> list[str]:
    return [well_formed(str(each)) for each in sequence(value) if isinstance(each, str | int)]


def line(value: Any, length: int) -> str:
    """Return a text or a number on one line, and "" for anything else."""
    return well_formed(shorten(str(value), length)) if isinstance(value, str | int | float) else ""
