"""Reaching outside addresses: proxies, certificates, and the guard on those that a model or a visitor chose."""

import asyncio
import re
import socket
import ssl
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx2

from toolglass.refusal import Refusal
from toolglass.text import shorten

MAX_ADDRESS_CHARACTERS = 4_000
# A company's proxy can't reach a server on this computer.
THIS_COMPUTER = ("127.0.0.1", "localhost", "::1")
NO_PROXY_HERE = ("all://127.0.0.1", "all://localhost", "all://[::1]")
CHECK_PROXY = "Check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY, or add the host to NO_PROXY."
PUBLIC_IPV6, NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")
# Azure's address for its machines' own services is in public space, and older Pythons take the second for public.
NEVER_PUBLIC = (ip_network("168.63.129.16/32"), ip_network("192.0.0.0/24"))
WRITTEN = re.compile(r"(?:https?://[\w.-]{1,253}|(?<![\w@.-])[\w-]{1,63}(?:\.[\w-]{1,63}){1,9})[^\s<>\"“”]*", re.I)


async def look_up(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(each[4][0]) for each in found))


@dataclass(eq=False)
class Guard:
    """Keeps a chosen address away from this computer and its network."""

    allowed_hosts: frozenset[str]
    """Each a name or a number, with or without a port."""
    resolve: Callable[[str], Awaitable[list[str]]] = look_up

    async def numbers_for(self, url: httpx2.URL) -> list[str]:
        """Resolve and check a host. Connect to these very numbers, as a name server may answer differently later."""
        try:
            numbers = await self.resolve(url.raw_host.decode("ascii"))
        except (OSError, UnicodeError):
            raise Refusal(f"There is no site {shorten(url.host, 80)}, or this computer is offline.") from None
        port = url.port or (443 if url.scheme == "https" else 80)
        if not {url.host, f"{url.host}:{port}"} & self.allowed_hosts and not all(map(is_public, numbers)):
            entry = shorten(f"{url.host}:{url.port}" if url.port else url.host, 80)
            raise Refusal(
                f"{shorten(url.host, 80)} is on this computer or a private network, which Toolglass doesn't reach "
                f"unless whoever runs it adds {entry} to TOOLGLASS_ALLOWED_HOSTS and restarts it."
            )
        return numbers


class GuardedTransport(httpx2.AsyncBaseTransport):
    """Sends a request to a number that the guard has checked, directly or through this computer's proxy.

    It keeps no connection open, as one to a number could be taken for another host at that number.
    """

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._transports: dict[str | None, httpx2.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        *numbers, last = await self._guard.numbers_for(request.url)
        if (proxy := proxy_for(request.url)) not in self._transports:
            limits = httpx2.Limits(max_keepalive_connections=0)
            with _proxy_checked():
                self._transports[proxy] = httpx2.AsyncHTTPTransport(certificates(), limits=limits, proxy=proxy)
        send = self._transports[proxy].handle_async_request
        for number in numbers:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError):
                return await send(_pinned(request, number))
        return await send(_pinned(request, last))

    async def aclose(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()


def _pinned(request: httpx2.Request, number: str) -> httpx2.Request:
    """Address a request to `number`, under its own host's name and with that name's certificate."""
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
    with _proxy_checked():
        return httpx2.AsyncClient(verify=certificates(), mounts=dict.fromkeys(NO_PROXY_HERE), **options)


@contextmanager
def _proxy_checked() -> Iterator[None]:
    try:
        yield
    except (ValueError, httpx2.InvalidURL):
        # The library's message would show the proxy's address, which can hold a password.
        raise Refusal(f"The proxy's address must begin with http://, https:// or socks5://. {CHECK_PROXY}") from None


def proxy_for(url: httpx2.URL) -> str | None:
    """Return the proxy that the environment or the system's settings give for an address, if any."""
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or url.host in THIS_COMPUTER or proxy_bypass(url.netloc.decode("ascii")):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def connection_problem(error: BaseException, url: httpx2.URL) -> str | None:
    """Explain a failure that a certificate or a proxy caused, or return None for any other."""
    causes = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    for each in causes:
        if isinstance(each, ssl.SSLCertVerificationError):
            return (
                f"The certificate of {url.host} isn't trusted ({each.verify_message.rstrip('.')}). If that server or "
                "your company has its own certificate authority, set SSL_CERT_FILE to a file with that authority's "
                "certificate, and restart Toolglass."
            )
    if proxy_for(url) and any(isinstance(each, httpx2.ProxyError | httpx2.ConnectError) for each in causes):
        return f"{url.host} can't be reached through this computer's proxy. {CHECK_PROXY}"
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
    """Find the web addresses in a text, with and without punctuation that may only be the sentence's."""
    return {
        bare(each)
        for found in WRITTEN.findall(text)
        for each in (found, found.rstrip(".,;:!?"), found.rstrip(".,;:!?)]'’"))
    }


def bare(address: str) -> str:
    """Strip an address's scheme, "www." and last slash, for comparing it with others."""
    host, slash, rest = re.sub(r"(?i)^(https?://)?(www\.)?", "", address.strip()).partition("/")
    return f"{host.lower()}{slash}{rest}".removesuffix("/")
