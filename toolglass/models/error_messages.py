"""Providers' failures in plain words, with the provider's own words beside ours."""

import re
import time
from email.utils import mktime_tz, parsedate_tz

import httpx2
import openai

from toolglass.addresses import connection_problem
from toolglass.models.endpoint import Endpoint
from toolglass.models.errors import (
    ModelError,
    NoSuchPath,
    Overloaded,
    RateLimited,
    Rejected,
    TooLong,
    Unavailable,
    Unreachable,
    Unusable,
)
from toolglass.models.wire.interface import StreamFailed
from toolglass.refusal import Refusal
from toolglass.text import shorten, well_formed

SILENCES = (openai.APITimeoutError, httpx2.TimeoutException, TimeoutError)
# These patterns are matched against the error's code, type and message, in lower case.
TOO_LONG = re.compile(
    r"context[ _](length|window|size)|(prompt|input) is too long|too many tokens|maximum prompt length"
    r"|input token count.{0,40}exceeds|(prompt|input)( length| tokens?)? (exceed|is longer than)"
    r"|range of input length|inputs?\W+tokens.{0,40}must be|model token limit|maximum model length"
)
# Not the word "quota" alone: Gemini and Azure also use it for limits by the minute.
NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|balance|credits)|credit[_ ]balance|credits are depleted|billing_(hard_limit|not_active)"
    r"|spend(ing)?[_ ](limit|cap)|usage_limit_exceeded|specified (workspace )?api usage limits|key limit exceeded"
)
BAD_KEY = re.compile(r"api.key.(not valid|invalid|expired)|valid api key|invalid_api_key")
NO_TOOLS = re.compile(
    r"support (tool|function)|(tools?|tool use|(tool|function) calling)\W+(is |are )?not (supported|enabled)"
    r"|tools? (choice|param) requires --"
)
NO_MODEL = re.compile(r"model.{0,200}(not[ _]found|not exist)|(unknown|invalid|no such) model|not a valid model")
NO_PATH = re.compile(
    r"^\W*(404\W*)?((page|resource|route|file|path) )?not found|(invalid|unknown|unexpected) (url|path|route|endpoint)"
    r"|unknown request url|cannot (post|get)|no (such )?(route|path)"
)
BLOCKED = re.compile(r"content_filter|content_policy|invalid_prompt|bio_policy|policy_violation")
# OpenAI and DeepSeek quote the ends of a refused key, which may be the server's and not the visitor's.
MASKED_KEY = re.compile(r"[\w-]{0,20}\*{4,}[\w-]*")
# An error inside a stream has no status of its own.
STATUS_OF_CODE = {"rate_limit_exceeded": 429, "too_many_requests": 429}


def explain(error: Exception, endpoint: Endpoint) -> ModelError:
    """Turn whatever a request raised into an error that names the cause and the next step."""
    host, where_set = endpoint.host, endpoint.where_set
    if isinstance(error.__cause__, Refusal):
        return Unusable(str(error.__cause__))
    if endpoint.is_builtin:
        return _explain_builtin(error)
    if isinstance(error, SILENCES):
        return Unavailable(f"The model at {host} stopped responding. Try again.")
    if problem := connection_problem(error, httpx2.URL(endpoint.address)):
        return Unusable(problem)
    if isinstance(error, openai.APIConnectionError | httpx2.ConnectError):
        return Unreachable(
            f"The connection to {host} failed. Check that the server is running, and its address in {where_set}."
        )
    if isinstance(error, httpx2.HTTPError):
        return Unavailable("The reply broke off before its end. Try again.")
    if not isinstance(error, openai.APIError | StreamFailed):
        return Unusable(f"The server at {host} didn't answer as a model does. Check its address in {where_set}.")

    response = error.response if isinstance(error, openai.APIStatusError) else None
    status = response.status_code if response is not None else STATUS_OF_CODE.get(_field(error.body, "code"))
    wait = _retry_after(response.headers) if response is not None else None
    said = _provider_message(error.body)
    quote = _quote(MASKED_KEY.sub("[key]", said.replace(endpoint.key, "[key]") if endpoint.key else said))
    explained = _explain_answer(error.body, status, wait, quote, endpoint)
    explained.status, explained.quote, explained.complaint = status, quote, str(error.body)
    return explained


def _explain_answer(body: object, status: int | None, wait: float | None, quote: str, endpoint: Endpoint) -> ModelError:
    key, where_set, said = endpoint.key, endpoint.where_set, _provider_message(body)
    words = f"{_field(body, 'code')} {_field(body, 'type')} {said}".lower()
    if status == 402 or NO_CREDIT.search(words):
        return Unusable(
            "This key has no credit left, or has reached its spending limit. "
            f"Check your account with the provider, or choose another model in Settings.{quote}"
        )
    # Gemini refuses a key with 400.
    if status == 401 or (status == 400 and BAD_KEY.search(words)):
        cause = "The provider refused this key. Check it" if key else "The provider wants a key. Enter one"
        return Unusable(f"{cause} in {where_set}.{quote}")
    if status == 403:
        return Unusable(f"The provider doesn't let this key use “{endpoint.model}”. Check both in {where_set}.{quote}")
    # OpenAI answers 429 to one request that is over a whole minute's allowance, and waiting doesn't help that.
    if status == 429 and "request too large" not in words:
        return RateLimited(wait, quote)
    if status in (413, 429) or TOO_LONG.search(words):
        return TooLong(quote)
    if status in (400, 404, 422) and NO_TOOLS.search(words):
        return Rejected(
            f"“{endpoint.model}” can't call tools here. Use Chat, or choose another model in Settings.{quote}"
        )
    if status in (404, 405):
        return _explain_not_found(words, said, quote, endpoint)
    if status == 408:
        return Unavailable(f"The model at {endpoint.host} stopped responding. Try again.{quote}")
    # Groq checks a model's call itself.
    if "tool_use_failed" in words:
        return Unavailable(f"The provider rejected a tool call that its model wrote badly. Try again.{quote}")
    if BLOCKED.search(words):
        return ModelError(f"The provider refused this request under its content rules. Try other words.{quote}")
    if status in (400, 422):
        return Rejected(f"The provider rejected the request. Try again, or choose another model in Settings.{quote}")
    if status is not None and status < 500:
        return Unusable(
            f"The server at {endpoint.host} answered with status {status}. Check its address in {where_set}.{quote}"
        )
    message = f"The provider had a problem of its own. Try again in a moment.{quote}"
    return Overloaded(message, wait) if status else Unavailable(message)


def _explain_not_found(words: str, said: str, quote: str, endpoint: Endpoint) -> ModelError:
    model, host, where_set = endpoint.model, endpoint.host, endpoint.where_set
    if "deployment" in words:
        return Unusable(f"There is no deployment “{model}” at {host}. Check its name in {where_set}.{quote}")
    if NO_MODEL.search(words):
        return Unusable(f"There is no model “{model}” at {host}. Check the model's name in {where_set}.{quote}")
    if not said or NO_PATH.search(said.lower()) or "not allowed" in words:
        return NoSuchPath(
            f"Nothing was found at {endpoint.address}. Check the address, often ending in /v1, in {where_set}.{quote}"
        )
    # OpenRouter answers 404 when none of a model's hosts takes some part of the request.
    kind = Rejected if "no endpoints found that" in words else Unusable
    return kind(f"The provider can't serve this request with “{model}”. Check the model in {where_set}.{quote}")


def _explain_builtin(error: Exception) -> ModelError:
    """Explain a failure of the built-in model, which has no provider, address or key that a visitor could check."""
    if isinstance(error, SILENCES):
        return Unavailable("The built-in model stopped responding. Try again.")
    said = _provider_message(error.body) if isinstance(error, openai.APIError) else ""
    if TOO_LONG.search(said.lower()):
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


def _field(body: object, name: str) -> str:
    """Find an error's code or type. Gemini wraps its error in a list."""
    if isinstance(body, list) and body:
        return _field(body[0], name)
    if isinstance(body, dict):
        return _field(body["error"], name) if isinstance(body.get("error"), dict) else str(body.get(name) or "")
    return ""


def _provider_message(body: object) -> str:
    if isinstance(body, dict):
        said = _provider_message(body.get("message") or body.get("detail") or body.get("error") or body.get("msg"))
        # OpenRouter says only "Provider returned error", and puts that provider's words beside it.
        metadata = body.get("metadata")
        upstream = _provider_message(metadata.get("raw")) if isinstance(metadata, dict) else ""
        return f"{said}: {upstream}" if upstream else said
    if isinstance(body, list) and body:
        return _provider_message(body[0])
    return body if isinstance(body, str) and not body.lstrip().startswith("<") else ""
