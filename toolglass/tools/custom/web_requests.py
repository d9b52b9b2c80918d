"""Checking and sending the request of a web API tool or an OpenAPI operation."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import httpx2

from toolglass.addresses import checked_address
from toolglass.refusal import Refusal
from toolglass.text import counted, decode, shorten
from toolglass.tools.artifacts import picture_artifact
from toolglass.tools.caller import caller
from toolglass.tools.custom.design import CUSTOM_TOOLKIT, PLACEHOLDER
from toolglass.tools.custom.redaction import redacted
from toolglass.tools.function import Arguments, Function
from toolglass.tools.tool import Tool, describe_by_result
from toolglass.tools.web import Service

HEADER_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")
OUR_HEADERS = ("host", "content-length", "transfer-encoding", "connection", "accept-encoding", "upgrade")
NO_SECRET = "Its secret is never saved. Enter it again on the Tools page."


def web_tool(
    function: Function, title: str, method: str, origin: str, url_of: Callable[[Arguments], httpx2.URL]
) -> Tool:
    """Make the tool for a request to `origin`. `url_of` refuses bad inputs, and leaves out any secret."""

    def announce(given: Arguments) -> str:
        return f"Send a {method} request to {url_of(given)}"

    return Tool(
        function,
        title,
        describe_by_result(title),
        toolkit=CUSTOM_TOOLKIT,
        changes=method != "GET",
        announce=announce,
        sends_to=origin.partition("//")[2],
        check=announce,
    )


async def send(
    method: str, url: httpx2.URL, parts: dict[str, Any], secrets: Sequence[str], secret_names: Sequence[str]
) -> tuple[str, Any]:
    """Make a request, and return the tool's result and artifact, with none of the secrets in them."""
    answer = await caller().web.request(Service.chosen(url), method=method, **parts)
    picture = picture_artifact(answer.body)
    decoded = None if picture else decode(answer.body)
    text = (decoded or "").strip()
    for secret in secrets:
        text = redacted(text, secret, secret_names, answer.status >= 400)
    try:
        answer.checked()
    except Refusal as refusal:
        raise Refusal(f"{refusal} It said: {shorten(text, 300)}" if text else str(refusal)) from None
    if picture:
        return "It answered with a picture, which is shown to the user.", picture
    if answer.body and decoded is None:
        return f"It answered with a file of {counted(len(answer.body), 'byte')}, which isn't text.", None
    return text or f"It answered with status {answer.status}, and no text.", None


def request_url(address: str) -> httpx2.URL:
    """Parse an address whose inputs and secrets have been filled in."""
    try:
        return checked_address(address)
    except Refusal:
        # That refusal quotes the address, which can hold a secret.
        raise Refusal("the inputs make the address too long") from None


def filled_path(path: str, fill: Callable[[re.Match[str]], str]) -> str:
    """Fill in a path's placeholders, so that no input can lead to another path."""
    segments = [PLACEHOLDER.sub(fill, each) for each in path.split("/")]
    filled = (new for new, old in zip(segments, path.split("/"), strict=True) if new != old)
    if any(part in ("", ".", "..") for each in filled for part in each.split("/")):
        raise Refusal("an input that is part of the address must be given, and be more than dots")
    return "/".join(segments)


def is_header_name(name: str) -> bool:
    return bool(HEADER_NAME.fullmatch(name)) and name.lower() not in OUR_HEADERS


def check_header_name(name: str) -> None:
    if not is_header_name(name):
        raise ValueError(f"“{shorten(name, 40)}” can't be a header's name")


def check_header_values(headers: Mapping[str, str]) -> None:
    if not all(value.isascii() and value.isprintable() for value in headers.values()):
        raise Refusal("an input that goes in a header must be one line of plain letters")
