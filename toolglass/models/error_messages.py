"""Providers' failures in plain words."""

import re
import time
from email.utils import mktime_tz, parsedate_tz

import httpx2
import openai

from toolglass.models.endpoint import Endpoint
from toolglass.models.errors import Overloaded, RateLimited, Rejected, TooLong, Unavailable, Unreachable, Unusable
from toolglass.refusal import Refusal
from toolglass.text import shorten, well_formed

TOO_LONG = re.compile(r"context[ _](length|window|size)|prompt is too long|too many tokens", re.IGNORECASE)
SILENCES = (openai.APITimeoutError, httpx2.TimeoutException, TimeoutError)


def explain(error: Exception, endpoint: Endpoint) -> Refusal:
    host, model, key, where_set = endpoint.host, endpoint.model, endpoint.key, endpoint.where_set
    if isinstance(error.__cause__, Refusal):
        return Unusable(str(error.__cause__))
    if endpoint.is_builtin:
        return _of_the_builtin_model(error)
    if isinstance(error, SILENCES):
        return Unavailable(f"The model at {host} stopped responding. Try again.")
    if isinstance(error, openai.APIConnectionError):
        return Unreachable(
            f"The connection to {host} failed. Check that the server is running, and its address in {where_set}."
        )
    if isinstance(error, httpx2.HTTPError):
        return Unavailable("The reply broke off before its end. Try again.")
    if not isinstance(error, openai.APIError):
        return Unusable(f"The server at {host} didn't answer as a model does. Check its address in {where_set}.")

    said = _provider_message(error.body)
    quote = _quote(said.replace(key, "[key]") if key else said)
    status = error.status_code if isinstance(error, openai.APIStatusError) else None
    # Gemini refuses a key with 400.
    if status == 401 or (
        status == 400 and re.search(r"api.key.(not valid|invalid)|valid api key", said, re.IGNORECASE)
    ):
        cause = "The provider refused this key. Check it" if key else "The provider wants a key. Enter one"
        return Unusable(f"{cause} in {where_set}.")
    if status == 402 or error.code == "insufficient_quota":
        return Unusable("This key has no credit left. Add some with the provider, or choose another model in Settings.")
    if status == 403:
        return Unusable(f"The provider doesn't let this key use “{model}”. Check both in {where_set}.{quote}")
    if status == 404 and "model" in said.lower():
        return Unusable(f"There is no model “{model}” at {host}. Check the model's name in {where_set}.")
    if status == 404:
        return Unusable(
            f"Nothing was found at {endpoint.address}. Check the address, often ending in /v1, in {where_set}."
        )
    wait = _retry_after(error.response.headers) if isinstance(error, openai.APIStatusError) else None
    if status == 429:
        return RateLimited(wait)
    if status == 408:
        return Unavailable(f"The model at {host} stopped responding. Try again.")
    if status == 413 or TOO_LONG.search(said):
        return TooLong()
    # Groq checks a model's call itself.
    if error.code == "tool_use_failed":
        return Unavailable(f"The provider rejected a tool call that its model wrote badly. Try again.{quote}")
    if status in (400, 422):
        advice = "Try again, or choose another model in Settings."
        return Rejected(f"The provider rejected the request. {advice}{quote}", str(error.body))
    if status is not None and status < 500:
        return Unusable(f"The server at {host} answered with status {status}. Check its address in {where_set}.")
    message = f"The provider had a problem of its own. Try again in a moment.{quote}"
    return Overloaded(message, wait) if status else Unavailable(message)


def _of_the_builtin_model(error: Exception) -> Refusal:
    """It has no provider, address or key that a visitor could check."""
    if isinstance(error, SILENCES):
        return Unavailable("The built-in model stopped responding. Try again.")
    said = _provider_message(error.body) if isinstance(error, openai.APIError) else ""
    if TOO_LONG.search(said):
        return TooLong()
    quote = _quote(said)
    if isinstance(error, openai.BadRequestError):
        return Rejected(f"The built-in model couldn't take this request. Choose another model in Settings.{quote}")
    return Unavailable(f"The built-in model couldn't finish its reply. Try again.{quote}")


def _quote(said: str) -> str:
    return f" It said: “{shorten(well_formed(said), 300)}”" if said else ""


def _retry_after(headers: httpx2.Headers) -> float | None:
    said = headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d{1,9}(\.\d+)?", said):
        return float(said)
    moment = parsedate_tz(said)
    return max(mktime_tz(moment) - time.time(), 0) if moment else None


def _provider_message(body: object) -> str:
    if isinstance(body, dict):
        return _provider_message(body.get("message") or body.get("detail") or body.get("error"))
    if isinstance(body, list) and body:
        return _provider_message(body[0])
    return body if isinstance(body, str) and not body.lstrip().startswith("<") else ""
