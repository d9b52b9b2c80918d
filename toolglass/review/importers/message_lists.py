"""Files of messages: bare lists, request bodies, and requests with their responses, alone or many together."""

from typing import Any

from toolglass.review.importers import payloads
from toolglass.review.importers.json_values import as_time, decoded, pick, pick_text
from toolglass.review.importers.messages import TraceSpan, Usage

NAME = "Saved messages"
REQUESTS = ("request.body", "request", "request_body", "body", "kwargs", "inputs", "input")
OPENING_ROLES = ("system", "developer", "user")
RESPONSES = ("response.body", "response", "response_body", "completion", "output", "outputs")


def matches(items: list[Any]) -> bool:
    spans = (span for each in items for span in read([each]))
    return any(message.role != "note" for span in spans for message in (*span.sent, *span.replies))


def read(items: list[Any]) -> list[TraceSpan]:
    """Read each record as a span. Messages and responses go with what came before them."""
    spans: list[TraceSpan] = []
    is_open = False
    for item in items:
        if not _has_request(item) and (messages := payloads.read_item(item)) is not None:
            if not is_open:
                spans.append(TraceSpan("model"))
            spans[-1].sent += messages
            spans[-1].tools += payloads.tools_in([item])
            is_open = True
        elif _has_request(item):
            spans.append(_read_record(item))
            is_open = not spans[-1].replies
        elif lists := _lists_in(item):
            spans += [span for each in lists for span in read(each)]
            is_open = False
        elif is_open:
            spans[-1].sent += payloads.read_items({"item": item} if isinstance(item, str) else item, "user")
        else:
            spans.append(TraceSpan("other"))
    return spans


def _lists_in(item: Any) -> list[list[Any]]:
    """Return the lists of messages or records that an item is, or that it has under any name."""
    if pick(item, "object") == "list" and isinstance(page := item.get("data"), list) and page:
        # OpenAI's pages start with the newest item, unless they were asked for in the other order.
        return [page if pick(page[0], "role") in OPENING_ROLES else page[::-1]]
    values = item.values() if isinstance(item, dict) else [item]
    lists = (each for each in values if isinstance(each, list))
    return [each for each in lists if payloads.has_messages(each) or any(map(_has_request, each))]


def _request_in(record: Any) -> Any:
    requests = (decoded(pick(record, name)) for name in REQUESTS)
    return next((each for each in requests if isinstance(each, dict) and pick(each, *payloads.HISTORIES)), record)


def _has_request(record: Any) -> bool:
    if not isinstance(record, dict) or "role" in record:
        return False
    history = decoded(pick(request := _request_in(record), *payloads.HISTORIES))
    is_prompt = isinstance(history, str) and pick(request, "model", "output", "response") and "type" not in record
    return bool(is_prompt) or payloads.has_messages(history)


def _read_record(record: dict[str, Any]) -> TraceSpan:
    request = _request_in(record)
    is_also_response = "choices" in record or (isinstance(record.get("output"), list) and "usage" in record)
    response = record if is_also_response else pick(record, *RESPONSES)
    error = pick_text(response, "error.message") or pick_text(record, "error.message", "error")
    asked = {name: decoded(request[name]) for name in (*payloads.HISTORIES, *payloads.INSTRUCTIONS) if name in request}
    asked |= {name: request[name] for name, value in asked.items() if not payloads.has_messages(value)}
    sent, replies = payloads.read_request(asked), [] if error else payloads.read_reply(response)
    if any(each.role == "user" for each in replies):
        # A graph's output is its whole state, with the input in it.
        sent, replies = [*(each for each in sent if each.role == "system"), *replies], []
    return TraceSpan(
        "model",
        sent=sent,
        replies=replies,
        tools=payloads.tools_in(request),
        usage=Usage(pick_text(request, "model")),
        error=error,
        input=request,
        output=response,
        start=as_time(pick(response, "created", "created_at")),
    )
