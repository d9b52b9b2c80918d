"""Where each of an operation's inputs goes, and how it is written there."""

import base64
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self
from urllib.parse import quote

import pydantic
from pydantic import BaseModel, ConfigDict, model_validator

from toolglass.exact_json import exact_json
from toolglass.text import well_formed
from toolglass.tools.custom.design import as_text
from toolglass.tools.custom.web_requests import check_header_name
from toolglass.tools.function import Arguments

Place = Literal["path", "query", "header", "cookie", "field", "body"]
Style = Literal[
    "simple", "label", "matrix", "form", "spaceDelimited", "pipeDelimited", "tabDelimited", "deepObject", "json", "file"
]
FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
DELIMITERS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}


def is_json(media_type: str) -> bool:
    return bool(re.match(r"[^/;]+/([^;]*\+|x-|x-amz-)?json(-[\d.]+)?\s*(;|$)", media_type, re.IGNORECASE))


class Parameter(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = pydantic.Field(max_length=300)
    """As the service knows it."""
    place: Place
    """A field is one part of the body."""
    style: Style = "form"
    explode: bool = True
    spans_segments: bool = False
    """Whether it is several parts of the path, such as `folder/file.txt`, and so keeps its slashes."""

    @model_validator(mode="after")
    def _can_be_sent(self) -> Self:
        if self.place == "header":
            check_header_name(self.name)
        return self

    def text(self, value: Any) -> str:
        """Write a value for a path or a header."""
        encode = _encoded if self.place == "path" else str
        if self.spans_segments:
            return "/".join(map(encode, as_text(value).removeprefix("/").split("/")))
        if self.style == "json":
            return encode(exact_json(value))
        if self.style == "matrix":
            return "".join(f";{name}={text}" if text else f";{name}" for name, text in self.pairs(value))
        if isinstance(value, dict) and self.explode:
            items = [f"{encode(name)}={encode(as_text(each))}" for name, each in value.items()]
        else:
            items = [encode(each) for each in _items(value)]
        if self.style == "label":
            return "." + ("." if self.explode else ",").join(items)
        return (encode(DELIMITERS[self.style]) if self.style in DELIMITERS else ",").join(items)

    def pairs(self, value: Any, *, is_encoded: bool = True) -> list[tuple[str, str]]:
        """Write a value as names and texts, for a query, a cookie or a form."""
        encode = _encoded if is_encoded else well_formed
        if self.style == "json":
            pairs = [(self.name, exact_json(value))]
        elif self.style == "deepObject":
            pairs = list(_in_brackets(self.name, value))
        elif self.explode and isinstance(value, dict):
            inner = {name: each if isinstance(each, list) else [each] for name, each in value.items()}
            pairs = [(name, as_text(each)) for name, items in inner.items() for each in items if each is not None]
        elif self.explode:
            pairs = [(self.name, each) for each in _items(value)]
        else:
            delimiter = encode(DELIMITERS[self.style]) if self.style in DELIMITERS else ","
            return [(encode(self.name), delimiter.join(map(encode, _items(value))))] if value != [] else []
        return [(encode(name), encode(text)) for name, text in pairs]


class Credential(BaseModel):
    """A secret that the service asks for. This says where it goes, and never holds it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: Literal["header", "query", "cookie", "bearer", "basic"]
    name: str = pydantic.Field(default="Authorization", min_length=1, max_length=100)
    is_optional: bool = False

    @model_validator(mode="after")
    def _can_be_sent(self) -> Self:
        if self.kind != "query":
            check_header_name(self.name)
        return self

    @property
    def title(self) -> str:
        """It also tells credentials apart, so operations share a secret when this is the same."""
        if self.kind in ("bearer", "basic"):
            return "Access token" if self.kind == "bearer" else "User name and password"
        return f"API key ({self.kind} {self.name})"

    def written(self, secret: str) -> str:
        if self.kind == "bearer":
            return "Bearer " + re.sub(r"(?i)^bearer +", "", secret)
        return "Basic " + base64.b64encode(secret.encode()).decode() if self.kind == "basic" else secret


@dataclass
class ApiRequest:
    """A request's parts, already encoded."""

    path: dict[str, str] = field(default_factory=dict)
    query: list[tuple[str, str]] = field(default_factory=list)
    headers: dict[str, str] = field(default_factory=dict)
    cookies: list[tuple[str, str]] = field(default_factory=list)

    @classmethod
    def of(cls, parameters: Mapping[str, Parameter], given: Arguments, secrets: Mapping[Credential, str]) -> Self:
        request = cls()
        for key, parameter in parameters.items():
            if (value := given.get(key)) is None:
                continue
            if parameter.place == "path":
                request.path[parameter.name] = parameter.text(value)
            elif parameter.place == "header":
                request.headers[parameter.name] = parameter.text(value).strip()
            elif parameter.place in ("query", "cookie"):
                (request.query if parameter.place == "query" else request.cookies).extend(parameter.pairs(value))
        for credential, secret in secrets.items():
            if credential.kind == "query":
                request.query.append((_encoded(credential.name), _encoded(secret)))
            elif credential.kind == "cookie":
                request.cookies.append((credential.name, secret))
            else:
                request.headers[credential.name] = credential.written(secret)
        if request.cookies:
            request.headers["Cookie"] = joined(request.cookies, "; ")
        return request


def body_of(parameters: Mapping[str, Parameter], given: Arguments, media_type: str) -> dict[str, Any]:
    """Return the body as httpx takes it: `content`, `files`, or nothing if there is none to send."""
    fields = [(each, given[key]) for key, each in parameters.items() if each.place == "field" and key in given]
    whole = next((key for key, each in parameters.items() if each.place == "body"), None)
    if not media_type or (whole and whole not in given):
        return {}
    if is_json(media_type):
        return {"content": exact_json(given[whole] if whole else {each.name: value for each, value in fields}).encode()}
    if whole and not (media_type in (FORM, MULTIPART) and isinstance(given[whole], dict)):
        return {"content": well_formed(as_text(given[whole])).encode()}
    if whole:
        fields = [(_form_field(name, value), value) for name, value in given[whole].items()]
    fields = [(each, value) for each, value in fields if value is not None]
    if media_type == MULTIPART:
        return {"files": [part for each, value in fields for part in _parts(each, value)]}
    return {"content": joined([pair for each, value in fields for pair in each.pairs(value)], "&").encode()}


def joined(pairs: Sequence[tuple[str, str]], separator: str) -> str:
    return separator.join(f"{name}={text}" for name, text in pairs)


def _form_field(name: str, value: Any) -> Parameter:
    """Return a parameter for a field that the model named itself, in a body with no fixed fields."""
    return Parameter.model_construct(name=name, place="field", style="json" if isinstance(value, dict) else "form")


def _parts(parameter: Parameter, value: Any) -> Iterator[tuple[str, tuple[str | None, bytes, str | None]]]:
    media_type = {"file": "text/plain", "json": "application/json"}.get(parameter.style)
    for name, text in parameter.pairs(value, is_encoded=False):
        yield name, (f"{name}.txt" if parameter.style == "file" else None, text.encode(), media_type)


def _in_brackets(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _in_brackets(f"{name}[{key}]", each)
    elif value is not None:
        yield name, as_text(value)


def _items(value: Any) -> list[str]:
    """Return a list's items, an object's names and values in turn, or a single value."""
    if isinstance(value, dict):
        return [as_text(each) for pair in value.items() for each in pair]
    return [as_text(each) for each in value] if isinstance(value, list) else [as_text(value)]


def _encoded(text: str) -> str:
    return quote(well_formed(text), safe="")
