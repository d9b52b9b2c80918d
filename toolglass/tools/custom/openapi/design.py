"""One operation of an API as a tool. It holds all that it needs of the file, so it can be saved and exported alone."""

import json
import re
from dataclasses import replace
from typing import Any, Literal, Self

import httpx2
import pydantic
from pydantic import BaseModel, ConfigDict, model_validator

from toolglass.addresses import checked_address
from toolglass.exact_json import parse_object
from toolglass.refusal import Refusal
from toolglass.text import shorten, well_formed
from toolglass.tools.caller import ToolServices, caller
from toolglass.tools.custom.design import PLACEHOLDER, Design
from toolglass.tools.custom.openapi.request import MULTIPART, ApiRequest, Credential, Parameter, body_of, joined
from toolglass.tools.custom.pretend import pretend_tool
from toolglass.tools.custom.web_requests import NO_SECRET, check_header_values, filled_path, request_url, send, web_tool
from toolglass.tools.function import Arguments, Function
from toolglass.tools.tool import Tool
from toolglass.tools.web import origin

Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "QUERY"]
MAX_INPUTS = 300
MAX_REPLY_CHARACTERS = 20_000
MADE_UP = "made-up values"
MEDIA_TYPE = r"^[ -~]{0,200}$"


class ExampleReply(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    text: str = pydantic.Field(min_length=1, max_length=MAX_REPLY_CHARACTERS)
    is_made_up: bool = False


class OperationDesign(Design):
    kind: Literal["operation"] = "operation"
    api: str = pydantic.Field(min_length=1, max_length=64)
    """The title of its file. The operations of one API share their secrets."""
    title: str = pydantic.Field(min_length=1, max_length=64)
    method: Method
    address: str = pydantic.Field(default="", max_length=1000)
    """What comes before the path. Until a visitor gives a complete address, the operation can only be pretend."""
    path: str = pydantic.Field(pattern=r"^/[^#\s]*$", max_length=1000)
    input_schema: str = pydantic.Field(max_length=200_000)
    """A JSON Schema, as text so that its numbers and nulls come back from an export as they were."""
    parameters: dict[str, Parameter] = pydantic.Field(default={}, max_length=MAX_INPUTS)
    """By the name of each one's input."""
    body_type: str = pydantic.Field(default="", pattern=MEDIA_TYPE)
    reply_type: str = pydantic.Field(default="", pattern=MEDIA_TYPE)
    sign_ins: tuple[tuple[Credential, ...], ...] = pydantic.Field(default=(), max_length=20)
    """The sets of credentials that the service takes. Any one set will do."""
    example: ExampleReply
    is_pretend: bool = True

    @model_validator(mode="after")
    def _can_be_called(self) -> Self:
        try:
            parse_object(self.input_schema)
        except ValueError:
            raise ValueError("its inputs are damaged") from None
        if not self.is_pretend and not self.origin:
            raise ValueError(f"“{shorten(self.address, 80)}” isn't an address such as https://api.example.com/v1")
        return self

    @property
    def origin(self) -> str:
        """The scheme, host and port that it sends to, or "" if its address is incomplete."""
        try:
            is_whole = re.fullmatch(r"(?i)https?://[^?#{}\s]+", self.address)
            return origin(checked_address(self.address)) if is_whole else ""
        except Refusal:
            return ""

    @property
    def credentials(self) -> dict[str, Credential]:
        """Every credential that it can use, by title."""
        return {each.title: each for sign_in in self.sign_ins for each in sign_in}

    @property
    def needs_secret(self) -> bool:
        return all(any(not each.is_optional for each in sign_in) for sign_in in self.sign_ins or ((),))

    def secret_name(self, credential: Credential) -> str:
        return f"{self.api}\n{credential.title}"

    def secret_key(self, visitor: str, credential: Credential) -> tuple[str, str, str]:
        """Return where `ToolServices.secrets` holds a credential."""
        return visitor, self.secret_name(credential), self.origin

    def secrets(self, services: ToolServices, visitor: str) -> dict[Credential, str] | None:
        """Return the fullest set of credentials that has been entered, or None if the service needs more."""
        complete = []
        for sign_in in self.sign_ins or ((),):
            held = {each: services.secrets.get(self.secret_key(visitor, each), "") for each in sign_in}
            if all(secret or each.is_optional for each, secret in held.items()):
                complete.append({each: secret for each, secret in held.items() if secret})
        return max(complete, key=len, default=None)

    def tool(self, custom_id: str) -> Tool:
        from toolglass.tools.portable_schema import portable_schema

        schema = portable_schema(json.loads(well_formed(self.input_schema))) | {"additionalProperties": False}
        if self.is_pretend:
            remark = MADE_UP if self.example.is_made_up else ""
            tool = pretend_tool(self, custom_id, schema, lambda _: self.example.text, self.title, remark)
        else:
            function = Function(self.function_name, self.description, self._call, schema)
            tool = web_tool(function, self.title, self.method, self.origin, lambda given: self._request(given, {})[0])
            needs: Literal["secret"] | None = "secret" if self.needs_secret else None
            tool = replace(tool, needs=needs, custom_id=custom_id, version=self.version)
        return replace(tool, toolkit=f"API: {self.api}", changes=self.method != "GET", own_schema=schema)

    async def _call(self, given: Arguments) -> tuple[str, Any]:
        if (secrets := self.secrets(caller().services, caller().store.visitor)) is None:
            raise Refusal(NO_SECRET)
        url, parts = self._request(given, secrets)
        hidden = [each.written(secret) for each, secret in secrets.items()]
        # Some services take their key as the user name.
        pairs = (secret.partition(":") for each, secret in secrets.items() if each.kind == "basic")
        hidden += [password or user for user, _, password in pairs]
        return await send(self.method, url, parts, hidden, [each.name for each in secrets])

    def _request(self, given: Arguments, secrets: dict[Credential, str]) -> tuple[httpx2.URL, dict[str, Any]]:
        request = ApiRequest.of(self.parameters, given, secrets)
        body = body_of(self.parameters, given, self.body_type)
        # Many servers refuse a GET that has a body, even an empty object.
        if self.method in ("GET", "HEAD") and body.get("content") in (b"{}", b""):
            body = {}
        headers = {"Accept": self.reply_type} if self.reply_type else {}
        if "content" in body and self.body_type != MULTIPART:
            headers["Content-Type"] = self.body_type
        check_header_values(request.headers)
        path, _, fixed_query = self.path.partition("?")
        path = filled_path(path, lambda found: request.path.get(found[1], ""))
        fixed_query = PLACEHOLDER.sub(lambda found: request.path.get(found[1], ""), fixed_query)
        query = "&".join(filter(None, [fixed_query, joined(request.query, "&")]))
        url = request_url(self.address.rstrip("/") + path + (f"?{query}" if query else ""))
        return url, body | {"headers": headers | request.headers}
