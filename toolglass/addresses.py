"""Keeping addresses that a model or a visitor chose away from this computer and its network."""

import asyncio
import re
import socket
import ssl
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import httpx2

from toolglass.refusal import Refusal
from toolglass.text import shorten

MAX_ADDRESS_CHARACTERS = 4_000
# A company's proxy can't reach a server on this computer.
NO_PROXY_HERE: dict[str, None] = {"all://127.0.0.1": None, "all://localhost": None}
PUBLIC_IPV6, NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")
# Azure's address for its machines' own services is in public space, and older Pythons take the second for public.
NEVER_PUBLIC = (ip_network("168.63.129.16/32"), ip_network("192.0.0.0/24"))
WRITTEN = re.compile(r"(?:https?://[\w.-]{1,253}|(?<![\w@.-])[\w-]{1,63}(?:\.[\w-]{1,63}){1,9})[^\s<>\"“”]*", re.I)


async def look_up(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(each[4][0]) for each in found))


@dataclass(eq=False)
class Guard:
    allowed_hosts: frozenset[str]
    """Each a name or a number, with or without a port."""
    resolve: Callable[[str], Awaitable[list[str]]] = look_up

    async def numbers_for(self, url: httpx2.URL) -> list[str]:
        """Connect to one of these very numbers: asked again, a name server may give another answer."""
        try:
            numbers = await self.resolve(url.raw_host.decode("ascii"))
        except (OSError, UnicodeError):
            raise Refusal(f"There is no site {shorten(url.host, 80)}, or this computer is offline.") from None
        port = url.port or (443 if url.scheme == "https" else 80)
        if not {url.host, f"{url.host}:{port}"} & self.allowed_hosts and not all(map(is_public, numbers)):
            raise Refusal(
                f"{shorten(url.host, 80)} is on this computer or a private network, which Toolglass doesn't reach "
                "unless whoever runs it adds the host to TOOLGLASS_ALLOWED_HOSTS."
            )
        return numbers


class GuardedTransport(httpx2.AsyncHTTPTransport):
    """It keeps no connection open, as one to a number could be taken for another host at that number."""

    def __init__(self, guard: Guard) -> None:
        super().__init__(certificates(), limits=httpx2.Limits(max_keepalive_connections=0))
        self._guard = guard

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        *numbers, last = await self._guard.numbers_for(request.url)
        for number in numbers:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                return await super().handle_async_request(_pinned(request, number))
        return await super().handle_async_request(_pinned(request, last))


def _pinned(request: httpx2.Request, number: str) -> httpx2.Request:
    """Sent to `number`, under its own host's name and with that name's certificate."""
    extensions = {**request.extensions, "sni_hostname": request.url.raw_host.decode("ascii")}
    url = request.url.copy_with(host=number)
    return httpx2.Request(request.method, url, headers=request.headers, stream=request.stream, extensions=extensions)


@cache
def certificates() -> ssl.SSLContext:
    try:
        return httpx2.create_ssl_context()
    except OSError:
        raise Refusal("SSL_CERT_FILE doesn't name a readable file of certificates in PEM format. Correct it.") from None


def http_client(guard: Guard | None, **options: Any) -> httpx2.AsyncClient:
    """Build a client for outside requests. Pass a guard if a model or a visitor chose the address."""
    if guard:
        return httpx2.AsyncClient(transport=GuardedTransport(guard), trust_env=False, **options)
    return httpx2.AsyncClient(verify=certificates(), mounts=NO_PROXY_HERE, **options)


def connection_problem(error: BaseException, url: httpx2.URL) -> str | None:
    """Explain a failure that a certificate caused, or return None for any other."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        return (
            f"The certificate of {url.host} isn't trusted ({cause.verify_message}). If that server or your company has "
            "its own certificate authority, set SSL_CERT_FILE to a file with its certificate, and restart Toolglass."
        )
    return None


def is_public(number: str) -> bool:
    address = ip_address(number)
    if isinstance(address, IPv6Address):
        inner = IPv4Address(int(address) & 0xFFFFFFFF) if address in NAT64 else address.ipv4_mapped or address.sixtofour
        return is_public(str(inner)) if inner else address in PUBLIC_IPV6 and address.is_global
    return address.is_global and not address.is_multicast and not any(address in each for each in NEVER_PUBLIC)


def checked_address(text: str) -> httpx2.URL:
    text = text.strip()
    try:
        url = httpx2.URL(text if re.match(r"[a-z][a-z0-9+.-]*:(?!\d)", text, re.IGNORECASE) else f"https://{text}")
        is_usable = url.scheme in ("http", "https") and url.host and not url.userinfo and (url.port or 0) < 65536
    except (httpx2.InvalidURL, UnicodeError):
        is_usable = False
    if not is_usable or len(text) > MAX_ADDRESS_CHARACTERS or "%" in url.host:
        raise Refusal(f"“{shorten(text, 80)}” isn't a web address, such as https://example.org/page.")
    return url


def addresses_in(text: str) -> set[str]:
    """With and without the punctuation that may only be the sentence's."""
    return {
        bare(each)
        for found in WRITTEN.findall(text)
        for each in (found, found.rstrip(".,;:!?"), found.rstrip(".,;:!?)]'’"))
    }


def bare(address: str) -> str:
    host, slash, rest = re.sub(r"(?i)^(https?://)?(www\.)?", "", address.strip()).partition("/")
    return f"{host.lower()}{slash}{rest}".removesuffix("/")
