"""A tool that calls a web API. Each input is encoded for the place where it goes, so it stays data."""

import re
from dataclasses import replace
from typing import Any, Literal, Self
from urllib.parse import parse_qsl, quote, urlencode

import httpx2
import pydantic
from pydantic import model_validator

from toolglass.addresses import checked_address
from toolglass.exact_json import exact_json
from toolglass.refusal import Refusal
from toolglass.tools.caller import caller
from toolglass.tools.custom.design import PLACEHOLDER, DesignWithInputs, as_text, folded_key, value_for
from toolglass.tools.custom.web_requests import (
    NO_SECRET,
    check_header_name,
    check_header_values,
    filled_path,
    request_url,
    send,
    web_tool,
)
from toolglass.tools.function import Arguments, Function
from toolglass.tools.tool import Tool
from toolglass.tools.web import origin

Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE"]
SECRET_NAME = re.compile(
    r"authorization|cookie|(.*[-_]|api|app|access)?(key|token|secret|password)|appid", re.IGNORECASE
)
SECRET = "secret"


class WebApiDesign(DesignWithInputs):
    kind: Literal["web_api"] = "web_api"
    method: Method = "GET"
    address: str = pydantic.Field(min_length=1, max_length=2000)
    headers: dict[str, str] = pydantic.Field(default={}, max_length=20)
    secret_header: str = ""

    @model_validator(mode="after")
    def _is_a_template(self) -> Self:
        if not re.match(r"https?://[^/?#{}]+([/?]|$)", self.address, re.IGNORECASE):
            raise ValueError("the address must begin with https:// and a fixed host. Inputs can come only after that")
        try:
            checked_address(self.address)
        except Refusal as refusal:
            raise ValueError(str(refusal).removesuffix(".")) from None
        for name in filter(None, [*self.headers, self.secret_header]):
            check_header_name(name)
        if not all(name and value.isascii() and value.isprintable() for name, value in self.headers.items()):
            raise ValueError("a header needs a name, and a value of plain letters")
        self.check_placeholders(self.address, also=(SECRET,))
        self.check_placeholders(" ".join(self.headers.values()))
        for name, value in [*self.headers.items(), *parse_qsl(self.address.partition("?")[2])]:
            if SECRET_NAME.fullmatch(name) and not PLACEHOLDER.search(value):
                raise ValueError(
                    f"“{name}” looks like a secret, which would be saved and exported. Put it under Secret, and name "
                    "its header there or write {secret} in the address"
                )
        return self

    @property
    def origin(self) -> str:
        return origin(checked_address(self.address))

    @property
    def has_secret(self) -> bool:
        return bool(self.secret_header) or any(map(self._is_secret, PLACEHOLDER.findall(self.address)))

    @property
    def _secret_names(self) -> list[str]:
        """The secret's header, and the word before each of its places in the address."""
        return [self.secret_header, *re.findall(rf"(\w+)\W+\{{{SECRET}\}}", self.address, re.IGNORECASE)]

    def _is_secret(self, placeholder: str) -> bool:
        return placeholder == SECRET or (folded_key(placeholder) == SECRET and not self.has_input(placeholder))

    def tool(self, custom_id: str) -> Tool:
        async def work(given: Arguments) -> tuple[str, Any]:
            secret = caller().services.secrets.get((caller().store.visitor, custom_id, self.origin), "")
            if self.has_secret and not secret:
                raise Refusal(NO_SECRET)
            return await send(self.method, *self._request(given, secret), [secret], self._secret_names)

        function = Function(self.function_name, self.description, work, self.schema_of_inputs())
        return replace(
            web_tool(function, self.name, self.method, self.origin, lambda given: self._request(given, "SECRET")[0]),
            needs="secret" if self.has_secret else None,
            defaults=self.defaults,
            custom_id=custom_id,
            version=self.version,
        )

    def _request(self, given: Arguments, secret: str) -> tuple[httpx2.URL, dict[str, Any]]:
        """Build a request's address, headers and body.

        Inputs that no placeholder names go in the query, or in a JSON body if the method takes one.
        """
        given = self.completed(given)
        path, _, query = self.address.partition("#")[0].partition("?")

        def in_address(placeholder: re.Match[str]) -> str:
            name = placeholder[1]
            return quote(secret if self._is_secret(name) else as_text(value_for(name, given)), safe="")

        path = filled_path(path, in_address)
        headers = {
            name: PLACEHOLDER.sub(lambda found: as_text(value_for(found[1], given)), value).strip()
            for name, value in self.headers.items()
        }
        check_header_values(headers)
        headers |= {self.secret_header: secret} if self.secret_header else {}
        placed = {folded_key(each) for each in PLACEHOLDER.findall(" ".join([self.address, *self.headers.values()]))}
        rest = {key: value for key, value in given.items() if key.casefold() not in placed}
        parts: dict[str, Any] = {"headers": headers}
        queries = [PLACEHOLDER.sub(in_address, query)]
        if self.method in ("GET", "DELETE"):
            queries.append(urlencode({key: as_text(value) for key, value in rest.items()}, quote_via=quote))
        else:
            parts = {"headers": {"Content-Type": "application/json"} | headers, "content": exact_json(rest).encode()}
        query = "&".join(filter(None, queries))
        return request_url(f"{path}?{query}" if query else path), parts
