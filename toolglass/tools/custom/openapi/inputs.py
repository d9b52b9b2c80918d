"""An operation's parameters and body, as the inputs of one tool."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any, get_args

from toolglass.refusal import Refusal
from toolglass.tools.custom.design import PLACEHOLDER
from toolglass.tools.custom.openapi.credentials import as_credential
from toolglass.tools.custom.openapi.design import MAX_INPUTS
from toolglass.tools.custom.openapi.request import FORM, MULTIPART, Credential, Parameter, Place, Style, is_json
from toolglass.tools.custom.openapi.schemas import alternatives, input_schemas, is_file, types_of, writable
from toolglass.tools.custom.openapi.spec import Part, Spec, line, mapping, sequence, texts
from toolglass.tools.custom.web_requests import OUR_HEADERS, is_header_name
from toolglass.tools.names import key_of

MAX_FIELDS = 100
COLLECTION_FORMATS: dict[str, Style] = {"ssv": "spaceDelimited", "pipes": "pipeDelimited", "tsv": "tabDelimited"}
# The request sets these itself.
DECIDED_HEADERS = ("accept", "content-type", *OUR_HEADERS)
# Files that are made from a server's routes may have `/users/:id`.
COLON_NAME = re.compile(r"(?<=/):(\w+)")
CHARACTER_CLASS = re.compile(r"\[[^\]]*\]")
KEEPS_SLASHES = ("allowReserved", "x-ms-skip-url-encoding", "x-multi-segment")
NOT_TEXT = re.compile(r"(image/(?!svg)|audio/|video/|multipart/|application/(pdf|.*zip|x-tar|.*protobuf))")


@dataclass
class Inputs:
    spec: Spec
    parameters: dict[str, Parameter] = field(default_factory=dict)
    credentials: list[Credential] = field(default_factory=list)
    body_type: str = ""
    _schemas: dict[str, Any] = field(default_factory=dict)
    _required: list[str] = field(default_factory=list)

    def schema(self) -> Part:
        return {"type": "object", "properties": input_schemas(self.spec, self._schemas), "required": self._required}

    def read(self, path: str, path_item: Part, operation: Part) -> str:
        """Add an operation's inputs, and return its path with each path input written as `{name}`."""
        written = [*sequence(path_item.get("parameters")), *sequence(operation.get("parameters"))]
        if len(written) > MAX_INPUTS:
            raise Refusal(f"It has over {MAX_INPUTS} inputs, which is the limit.")
        # An operation's own parameter takes the place of its path's.
        listed = {_identity(each): each for each in map(self.spec.resolve, written)}
        path = self._add_path(path, {name: each for (place, name), each in listed.items() if place == "path"})
        for (place, _), parameter in listed.items():
            if credential := as_credential(self.spec, parameter):
                self.credentials.append(credential)
            elif place in ("query", "header", "cookie") and (name := line(parameter.get("name"), 300)):
                self._add_parameter(place, name, parameter)  # type: ignore[arg-type]
        if "requestBody" in operation:
            self._add_body(self.spec.resolve(operation["requestBody"]))
        else:
            consumes = texts(operation.get("consumes", self.spec.root.get("consumes")))
            self._add_body(_swagger_body(list(listed.values()), consumes))
        return path

    def _add_path(self, path: str, listed: dict[str, Part]) -> str:
        path = COLON_NAME.sub(lambda found: f"{{{found[1]}}}" if found[1] in listed else found[0], path)
        names: dict[str, str] = {}
        for written in dict.fromkeys(PLACEHOLDER.findall(path)):
            # Google writes `{+name}` or `{name=shelves/*}` for several segments, and Amazon `{name+}`.
            marked, _, template = written.partition("=")
            name = names[written] = marked.strip("+*") or marked
            parameter = (listed.get(written) or listed.get(name, {})) | {"required": True}
            schema = self.spec.flatten(parameter.get("schema", _swagger_schema(parameter)))
            if "/" in template:
                pattern = re.escape(template).replace(r"\*\*", ".+").replace(r"\*", "[^/]+")
                parameter["schema"] = schema = {"type": "string", "pattern": f"^{pattern}$"} | schema
            spans_segments = (
                name != marked
                or template == "**"
                or "/" in CHARACTER_CLASS.sub("", line(schema.get("pattern"), 300))
                or any(parameter.get(each) is True for each in KEEPS_SLASHES)
            )
            self._add_parameter("path", name, parameter, spans_segments=spans_segments)
        return PLACEHOLDER.sub(lambda found: f"{{{names[found[1]]}}}", path)

    def _add_parameter(self, place: Place, name: str, parameter: Part, *, spans_segments: bool = False) -> None:
        is_required = parameter.get("required") is True
        # A required header that can't be sent is refused below, and its operation is left out.
        if place == "header" and (name.lower() in DECIDED_HEADERS or not (is_required or is_header_name(name))):
            return
        style, explode = _style_of(parameter, place, self.spec.is_swagger)
        schema = parameter.get("schema", _swagger_schema(parameter))
        for media_type, media in list(mapping(parameter.get("content")).items())[:1]:
            schema, style = mapping(media).get("schema"), "json" if is_json(media_type) else style
        schema = _described(schema if self.spec.flatten(schema) else {"type": "string"}, parameter)
        sent_as = Parameter(name=name, place=place, style=style, explode=explode, spans_segments=spans_segments)
        self._add(sent_as, schema, is_required)

    def _add_body(self, body: Part) -> None:
        content = mapping(body.get("content"))
        if not content:
            return
        written = min(content, key=_preference)
        media, media_type = mapping(content[written]), _media_type(written)
        schema = self.spec.flatten(media.get("schema"))
        if not (is_json(media_type) or media_type in (FORM, MULTIPART)):
            if NOT_TEXT.match(media_type):
                raise Refusal(f"It takes a file ({line(media_type, 60)}), which a model can't write.")
            about = line(body.get("description") or schema.get("description"), 160)
            schema = {"type": "string", "description": f"The text to send, as {media_type}. {about}"}
        self.body_type = media_type
        if not _has_fixed_fields(schema):
            whole = _described(schema, {"description": body.get("description") or schema.get("description")})
            self._add(Parameter(name="body", place="body"), whole, body.get("required") is True)
            return
        properties, required = writable(self.spec, schema)
        for name in dict.fromkeys([*properties, *required]):
            rule = properties.get(name)
            encoding = mapping(mapping(media.get("encoding")).get(name))
            self._add(self._field(name, rule, encoding), rule, name in required)

    def _field(self, name: str, rule: Any, encoding: Part) -> Parameter:
        schema = self.spec.flatten(rule)
        style, explode = _style_of(encoding, "field", self.spec.is_swagger)
        if self.body_type == MULTIPART and (is_file(schema) or is_file(self.spec.flatten(schema.get("items")))):
            style, explode = "file", True
        elif not encoding.keys() & {"style", "explode"} and (
            "object" in types_of(schema) or is_json(line(encoding.get("contentType"), 100))
        ):
            style = "json"
        return Parameter(name=name, place="field", style=style, explode=explode)

    def _add(self, parameter: Parameter, schema: Any, is_required: bool) -> None:
        key = next(each for each in _keys_for(parameter) if each not in self.parameters)
        self.parameters[key], self._schemas[key] = parameter, schema
        if is_required:
            self._required.append(key)


def _identity(parameter: Part) -> tuple[str, str]:
    place, name = line(parameter.get("in"), 20), line(parameter.get("name"), 300)
    return place, name.lower() if place == "header" else name


def _keys_for(parameter: Parameter) -> Iterator[str]:
    """Yield names for an input. If its own name is taken, its place goes in front, as in `query_id`."""
    yield key_of(parameter.name)
    yield (key := key_of(f"{'body' if parameter.place == 'field' else parameter.place}_{parameter.name}"))
    yield from (f"{key}_{number}" for number in count(2))


def _style_of(parameter: Part, place: Place, is_swagger: bool) -> tuple[Style, bool]:
    usual: Style = "simple" if place in ("path", "header") else "form"
    if is_swagger:
        written = line(parameter.get("collectionFormat"), 20)
        return COLLECTION_FORMATS.get(written, usual), written == "multi"
    style = parameter["style"] if parameter.get("style") in get_args(Style) else usual
    return style, parameter.get("explode", style == "form") is True


def _described(schema: Any, holder: Part) -> Any:
    return {"allOf": [schema], "description": holder["description"]} if holder.get("description") else schema


def _swagger_schema(parameter: Part) -> Part:
    """Return the schema that OpenAPI 2.0 writes among a parameter's own fields."""
    return {name: rule for name, rule in parameter.items() if name not in ("name", "in", "required")}


def _swagger_body(parameters: list[Part], consumes: list[str]) -> Part:
    """Return OpenAPI 2.0's body or form parameters as a request body of 3.0."""
    for body in (each for each in parameters if each.get("in") == "body"):
        types = [each for each in consumes if _media_type(each) not in (FORM, MULTIPART)] or ["application/json"]
        return body | {"content": {each: {"schema": body.get("schema")} for each in types}}
    fields = {line(each.get("name"), 300): each for each in parameters if each.get("in") == "formData"}
    if not fields:
        return {}
    schema = {
        "properties": {name: _swagger_schema(each) for name, each in fields.items()},
        "required": [name for name, each in fields.items() if each.get("required") is True],
    }
    offered = list(map(_media_type, consumes))
    is_multipart = any(map(is_file, fields.values())) or (MULTIPART in offered and FORM not in offered)
    return {"content": {MULTIPART if is_multipart else FORM: {"schema": schema, "encoding": fields}}}


def _media_type(written: str) -> str:
    """Return the type to send for one that the file lists, which may be a range such as `*/*`."""
    bare = written.partition(";")[0].strip().lower()
    if bare in ("*/*", "application/*", "application/*+json", ""):
        return "application/json"
    return written.strip() if is_json(bare) else bare.replace("text/*", "text/plain")


def _preference(written: str) -> tuple[bool, ...]:
    media_type = _media_type(written)
    # A JSON Patch is a list of edits, which a schema that several types share doesn't describe.
    is_plain_json = is_json(media_type) and "json-patch" not in media_type
    others = (
        is_plain_json,
        is_json(media_type),
        media_type == FORM,
        media_type == MULTIPART,
        not NOT_TEXT.match(media_type),
    )
    return tuple(not each for each in (written == "application/json", *others))


def _has_fixed_fields(schema: Part) -> bool:
    """Say whether a body's fields can each be an input, which is easier for models and people than one object."""
    is_open = schema.get("additionalProperties") or "patternProperties" in schema or "discriminator" in schema
    return 0 < len(mapping(schema.get("properties"))) <= MAX_FIELDS and not (is_open or alternatives(schema))
