"""Checking the requests that a loopback site got against an OpenAPI file, with openapi-core."""

import io
import json
import re
from urllib.parse import unquote, urlsplit

from openapi_core import Config, OpenAPI
from openapi_core.contrib.werkzeug import WerkzeugOpenAPIRequest
from werkzeug.datastructures import Headers
from werkzeug.test import EnvironBuilder
from werkzeug.wrappers import Request

from toolglass.tools.custom.openapi.loading import load

STYLES = {"csv": "form", "ssv": "spaceDelimited", "pipes": "pipeDelimited", "multi": "form"}
BY_FORMAT = {
    "date": "2030-01-02",
    "date-time": "2030-01-02T03:04:05Z",
    "email": "someone@example.com",
    "uuid": "00000000-0000-4000-8000-000000000000",
}


class Validator:
    def __init__(self, data, address):
        file = load(data)
        file = _as_version_3(file) if "swagger" in file else file
        for path in file["paths"].values():
            for part in (path, *path.values()):
                if isinstance(part, dict):
                    part.pop("servers", None)
        self.file, self.address = file | {"servers": [{"url": address}]}, address
        self.api = OpenAPI.from_dict(self.file, Config(spec_validator_cls=None))

    def read(self, seen):
        """Its errors, parameters, body and credentials."""
        target = urlsplit(seen.target)
        environ = EnvironBuilder(
            unquote(target.path),
            self.address,
            target.query,
            seen.method,
            input_stream=io.BytesIO(seen.body),
            headers=list(seen.headers.items()),
        ).get_environ()
        # The builder would give a multipart body another boundary.
        environ["CONTENT_TYPE"] = seen.headers["Content-Type"] or ""
        request = WerkzeugOpenAPIRequest(Request(environ))
        # WSGI turns the underscore in a header's name into a hyphen.
        request.parameters.header = Headers(list(seen.headers.items()))
        return self.api.unmarshal_request(request)

    def problems(self, seen):
        return [f"{error}: {error.__cause__}"[:400] for error in self.read(seen).errors]


def filled_in(schema, depth=0):
    """A value for a tool's schema, as a model might write it: every input, and what is required further down."""
    if "anyOf" in schema:
        own = {name: rule for name, rule in schema.items() if name != "anyOf"}
        first = schema["anyOf"][0]
        both = {"properties": own.get("properties", {}) | first.get("properties", {})}
        return filled_in(own | first | both | {"required": own.get("required", []) + first.get("required", [])}, depth)
    if "enum" in schema:
        return schema["enum"][0]
    kind = schema.get("type", "string")
    match kind if isinstance(kind, str) else kind[0]:
        case "object":
            rules = schema.get("properties", {})
            names = rules if depth == 0 else schema.get("required", [])
            return {name: filled_in(rules.get(name, {}), depth + 1) for name in names}
        case "array":
            return [filled_in(schema["items"], depth + 1)] * max(schema.get("minItems", 1), 1)
        case "integer" | "number":
            return int(min(max(schema.get("minimum", 2), 2), schema.get("maximum", 10**6)))
        case "boolean":
            return True
    text = BY_FORMAT.get(schema.get("format"), "ab1".ljust(schema.get("minLength", 0), "c"))
    return text[: schema.get("maxLength")]


def _as_version_3(file):
    """The validator reads only OpenAPI 3. This converts as much of 2.0 as the tests' files use."""
    file = json.loads(re.sub(r'"#/definitions/', '"#/components/schemas/', json.dumps(file)))
    for path in file["paths"].values():
        shared = path.pop("parameters", [])
        for operation in path.values():
            parameters, operation["parameters"] = [*shared, *operation.get("parameters", [])], []
            for each in parameters:
                each = file["parameters"][each["$ref"].split("/")[-1]] if "$ref" in each else each
                own = {name: each[name] for name in ("name", "in", "required") if name in each}
                if each["in"] == "body":
                    content = {"application/json": {"schema": each["schema"]}}
                    operation["requestBody"] = {"required": each.get("required", False), "content": content}
                    continue
                if each["in"] == "query":
                    written = each.get("collectionFormat", "csv")
                    own |= {"style": STYLES[written], "explode": written == "multi"}
                schema = {name: rule for name, rule in each.items() if name not in own}
                operation["parameters"].append(own | {"schema": schema})
    components = {"schemas": file.get("definitions", {})}
    return {"openapi": "3.0.3", "info": file["info"], "paths": file["paths"], "components": components}
