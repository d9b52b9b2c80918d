"""Files of messages: bare lists, request bodies, and requests with their responses, alone or many together."""

from typing import Any

from toolglass.review.importers import payloads
from toolglass.review.importers.json_values import as_time, decoded, pick, pick_text
from toolglass.review.importers.messages import Span, Usage

NAME = "Saved messages"
REQUESTS = ("request.body", "request", "request_body", "body", "kwargs")
RESPONSES = ("response.body", "response", "response_body", "completion", "output", "outputs")
LISTS = ("data", "runs", "conversations", "threads", "results")


def matches(items: list[Any]) -> bool:
    spans = (span for each in items for span in read([each]))
    return any(message.role != "note" for span in spans for message in (*span.sent, *span.replies))


def read(items: list[Any]) -> list[Span]:
    """Read each record as a span. Messages and responses go with what came before them."""
    spans: list[Span] = []
    is_open = False
    for item in items:
        if not _has_request(item) and (messages := payloads.read_item(item)) is not None:
            if not is_open:
                spans.append(Span("model"))
            spans[-1].sent += messages
            spans[-1].tools += payloads.tools_in([item])
            is_open = True
        elif _has_request(item):
            spans.append(_read_record(item))
            is_open = not spans[-1].replies
        elif payloads.has_messages(item) or isinstance(item := pick(item, *LISTS) or item, list):
            spans += read(_oldest_first(item))
            is_open = False
        elif is_open:
            spans[-1].sent += payloads.read_items({"item": item} if isinstance(item, str) else item, "user")
        else:
            spans.append(Span("other"))
    return spans


def _oldest_first(items: list[Any]) -> list[Any]:
    times = [as_time(pick(each, "created_at")) or 0 for each in items]
    return items[::-1] if times and all(times) and times[0] > times[-1] else items


def _request_in(record: Any) -> Any:
    return decoded(pick(record, *REQUESTS, "inputs")) or record


def _has_request(record: Any) -> bool:
    if not isinstance(record, dict) or "role" in record:
        return False
    history = decoded(pick(request := _request_in(record), *payloads.HISTORIES))
    is_prompt = isinstance(history, str) and pick(request, "model", "output", "response") and "type" not in record
    return bool(is_prompt) or payloads.has_messages(history)


def _read_record(record: dict[str, Any]) -> Span:
    request = _request_in(record)
    is_also_response = "choices" in record or (isinstance(record.get("output"), list) and "usage" in record)
    response = record if is_also_response else pick(record, *RESPONSES)
    error = pick_text(response, "error.message") or pick_text(record, "error.message", "error")
    asked = {name: decoded(request[name]) for name in (*payloads.HISTORIES, *payloads.INSTRUCTIONS) if name in request}
    asked |= {name: request[name] for name, value in asked.items() if not payloads.has_messages(value)}
    return Span(
        "model",
        sent=payloads.read_request(asked),
        replies=[] if error else payloads.read_reply(response),
        tools=payloads.tools_in(request),
        usage=Usage(pick_text(request, "model")),
        error=error,
        start=as_time(pick(response, "created", "created_at")),
    )
