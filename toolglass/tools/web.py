"""Every request that a tool makes, each under a time limit, a rate limit and a size limit."""

import asyncio
import json
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import httpx2
from pydantic import BaseModel, ValidationError

from toolglass.addresses import Guard, checked_address, connection_problem, http_client
from toolglass.rates import RateLimit
from toolglass.refusal import Refusal

REQUESTS_A_MINUTE = 20
MAX_REDIRECTS = 5
PRODUCT = "Toolglass/0.1"
HEADERS = {"User-Agent": f"{PRODUCT} (a tool that an AI assistant was asked to use)", "Accept-Encoding": "gzip"}

Shape = TypeVar("Shape", bound=BaseModel)


class NotServed(Refusal):
    """The request was never sent or was turned down, so the service can't have charged for it."""


@dataclass(frozen=True)
class Service:
    """An outside service, and the limits on requests to it."""

    name: str
    title: str
    address: str
    seconds: float = 15
    megabytes: float = 2
    is_chosen: bool = False
    """A model or a visitor chose the address, so it must pass the guard."""
    requests_a_minute: int | None = None
    """What the service allows this server, for all visitors together."""
    limit_advice: str = ""
    """How to raise that limit."""

    @classmethod
    def chosen(cls, url: httpx2.URL, megabytes: float = 2) -> Self:
        return cls("chosen", url.host, str(url), megabytes=megabytes, is_chosen=True)


@dataclass(frozen=True)
class ServiceResponse:
    """A service's whole response."""

    service: Service
    status: int
    headers: httpx2.Headers
    body: bytes

    def checked(self) -> Self:
        title = self.service.title
        if self.status == 429 or (self.status == 403 and self.headers.get("x-ratelimit-remaining") == "0"):
            wait = self.headers.get("retry-after", "")
            when = f"in {wait} seconds" if wait.isdigit() and len(wait) < 6 else "later"
            problem = f"{title} is getting too many requests. Try again {when}."
            raise NotServed(f"{problem} {self.service.limit_advice}".strip())
        if not 200 <= self.status < 300:
            causes = {401: "refused the key", 403: "refused the request", 404: "has nothing at that address"}
            cause = causes.get(self.status, "had a problem of its own" if self.status >= 500 else "refused the request")
            # A gateway can fail after the work was done.
            kind = NotServed if self.status < 500 or self.status == 503 else Refusal
            raise kind(f"{title} {cause} (status {self.status}).")
        return self

    def read(self, shape: type[Shape]) -> Shape:
        try:
            return shape.model_validate(json.loads(self.checked().body))
        except (ValueError, ValidationError, RecursionError):
            raise Refusal(f"{self.service.title} sent a reply that Toolglass can't read.") from None


@dataclass(frozen=True)
class Web:
    """The client that tools make their requests with."""

    guard: Guard
    service_urls: dict[str, str]
    rate: RateLimit = field(default_factory=lambda: RateLimit(REQUESTS_A_MINUTE))
    service_rates: dict[Service, RateLimit] = field(default_factory=dict)
    patience: float = 1
    """What each service's time limit is multiplied by."""
    visitor: str = ""

    def for_visitor(self, visitor: str) -> Self:
        return replace(self, visitor=visitor)

    def admit(self, service: Service) -> None:
        if not self.rate.admit((self.visitor, service.name)):
            raise NotServed(f"Toolglass makes up to {self.rate.a_minute} such requests a minute. Wait, then try again.")
        limit = service.requests_a_minute
        if limit and not self.service_rates.setdefault(service, RateLimit(limit)).admit(None):
            problem = f"{service.title} allows this Toolglass {limit} requests a minute. Wait, then try again."
            raise NotServed(f"{problem} {service.limit_advice}".strip())

    async def request(self, service: Service, path: str = "", method: str = "GET", **parts: Any) -> ServiceResponse:
        """Make one request, and follow its redirects. `parts` are httpx's: params, headers, json or content."""
        self.admit(service)
        base, seconds = self.service_urls.get(service.name, service.address), service.seconds * self.patience
        request = httpx2.Request(method, base + path, **parts | {"headers": HEADERS | parts.get("headers", {})})
        try:
            async with asyncio.timeout(seconds):
                return await self._follow(service, request)
        except TimeoutError:
            raise Refusal(
                f"{service.title} didn't answer within {seconds:g} seconds.{_may_have_arrived(method)}"
            ) from None
        except (httpx2.HTTPError, httpx2.InvalidURL):
            raise Refusal(f"The reply from {service.title} broke off.{_may_have_arrived(method)}") from None

    async def _follow(self, service: Service, request: httpx2.Request) -> ServiceResponse:
        for _ in range(MAX_REDIRECTS + 1):
            answer = await self._send(service, request)
            if request.method != "GET" or answer.status // 100 != 3 or "location" not in answer.headers:
                return answer
            try:
                url = checked_address(str(request.url.join(answer.headers["location"])))
            except Refusal:
                # That refusal quotes the address, in which a service may have repeated a secret.
                raise Refusal(f"{service.title} redirected to something that isn't a web address.") from None
            # A secret goes only where it was meant to, and an address that another site names is a chosen one.
            is_same_place = origin(url) == origin(request.url)
            request = httpx2.Request("GET", url, headers=request.headers if is_same_place else HEADERS)
            service = service if is_same_place else replace(service, is_chosen=True)
        raise Refusal(f"{service.title} redirected more than {MAX_REDIRECTS} times.")

    async def _send(self, service: Service, request: httpx2.Request) -> ServiceResponse:
        try:
            return await _receive(service, request, self.guard if service.is_chosen else None)
        except (httpx2.ConnectError, httpx2.ProxyError) as error:
            unreachable = f"{service.title} can't be reached. Check this computer's connection."
            raise NotServed(connection_problem(error, request.url) or unreachable) from None


def origin(url: httpx2.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode('ascii')}"


async def _receive(service: Service, request: httpx2.Request, guard: Guard | None) -> ServiceResponse:
    # A client of its own shares no cookie, and no connection that was opened under another host's name.
    request.extensions["timeout"] = httpx2.Timeout(None, connect=5).as_dict()
    async with http_client(guard) as client:
        response, body = await client.send(request, stream=True), bytearray()
        # Other encodings, and gzip applied twice, can expand to gigabytes in one chunk.
        if response.headers.get("content-encoding", "gzip").lower() not in ("gzip", "identity"):
            raise Refusal(f"{service.title} sent a reply that Toolglass can't read.")
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > service.megabytes * 1e6:
                raise Refusal(f"The reply from {service.title} is over the limit of {service.megabytes:g} MB.")
        return ServiceResponse(service, response.status_code, response.headers, bytes(body))


def _may_have_arrived(method: str) -> str:
    return "" if method == "GET" else " The request may have arrived."
