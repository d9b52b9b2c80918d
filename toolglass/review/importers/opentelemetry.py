"""OpenTelemetry's spans and logs: OTLP's JSON, the SDKs' console output, and Phoenix's and Jaeger's exports."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from toolglass.review.importers import genai, openinference
from toolglass.review.importers.attributes import attribute, attribute_text, from_otlp, plain_value
from toolglass.review.importers.json_values import (
    Object,
    as_list,
    as_object,
    as_text,
    as_time,
    objects_in,
    pick,
    pick_text,
)
from toolglass.review.importers.messages import TraceSpan

NAME = "OpenTelemetry spans"
WRAPPERS = (
    *("resourceSpans", "scopeSpans", "resource_spans", "scope_spans", "instrumentationLibrarySpans", "spans"),
    *("resourceLogs", "scopeLogs", "logRecords", "resource_logs", "scope_logs", "log_records"),
    *("batches", "data", "traces"),
)
SPAN_IDS = ("spanId", "span_id", "context.span_id", "spanID", "_spanContext.spanId", "spanContext.spanId", "id")
TRACE_IDS = ("traceId", "trace_id", "context.trace_id", "traceID", "_spanContext.traceId", "spanContext.traceId")
PARENTS = ("parentSpanId", "parent_span_id", "parent_id", "parentId", "parentSpanContext.spanId", "parent.span_id")
STARTS = ("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime", "start_timestamp", "timestamp")
ENDS = ("endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime", "end_timestamp")
LOG_TIMES = ("timeUnixNano", "time_unix_nano", "observedTimeUnixNano", "timestamp")

Event = tuple[str, Object]


def matches(items: list[Any]) -> bool:
    return any(_is_log(each) or (attribute(each, *SPAN_IDS) and _attributes(each)) for each in _records(items))


def read(items: list[Any]) -> list[TraceSpan]:
    spans: dict[str, Object] = {}
    logs: dict[str, list[Object]] = defaultdict(list)
    replies = 0
    for number, record in enumerate(_records(items)):
        if not _is_log(record):
            spans[_key(record) or str(number)] = record
        elif (name := _event(record)[0]).startswith("gen_ai."):
            # Events that name no span belong together until the model's reply.
            logs[_key(record) or f"reply {replies}"].append(record)
            replies += 1 if name.startswith(("gen_ai.choice", "gen_ai.client.")) else 0
    for key, records in logs.items():
        first = records[0]
        ids = {"span_id": attribute(first, *SPAN_IDS), "trace_id": attribute(first, *TRACE_IDS)}
        spans.setdefault(key, ids | {"start_time": pick(first, *LOG_TIMES)})
    return [_read_span(record, logs[key]) for key, record in spans.items()]


def _records(items: list[Any]) -> Iterator[Object]:
    for record in objects_in([_rows_if_split(each) for each in items], *WRAPPERS):
        if isinstance(names := record.get("name"), dict) and isinstance(record.get("start_time"), dict):
            # A pandas data frame is written by columns unless it is told otherwise.
            yield from ({column: as_object(cells).get(row) for column, cells in record.items()} for row in names)
        else:
            yield record


def _rows_if_split(item: Any) -> Any:
    """Return the rows of a data frame that was written with its columns' names apart from its data."""
    columns, rows = pick(item, "columns"), pick(item, "data")
    if not (isinstance(columns, list) and isinstance(rows, list)):
        return item
    return [dict(zip(map(as_text, columns), as_list(row), strict=False)) for row in rows]


def _is_log(record: Object) -> bool:
    return (
        "name" not in record and bool(record.keys() & {"body", "eventName", "event_name"}) and bool(_event(record)[0])
    )


def _id(record: Object, *names: str) -> str:
    written = attribute_text(record, *names).removeprefix("0x")
    return written if written.strip("0") else ""


def _key(record: Object) -> str:
    return f"{_id(record, *TRACE_IDS)} {span}" if (span := _id(record, *SPAN_IDS)) else ""


def _attributes(record: Object) -> Object:
    """Return a span's attributes. In a data frame's row, each is a column of its own."""
    columns = {
        name.removeprefix("attributes."): each for name, each in record.items() if name.startswith("attributes.")
    }
    given = pick(record, "attributes", "span_attributes", "tags")
    attributes = columns | (as_object(given) or from_otlp(given))
    if attributes and (kind := pick_text(record, "span_kind")) in ("LLM", "TOOL", "RETRIEVER", "CHAIN", "AGENT"):
        attributes["openinference.span.kind"] = kind
    return attributes


def _event(record: Object) -> Event:
    attributes = _attributes(record)
    name = pick_text(record, "eventName", "event_name", "name") or attribute_text(attributes, "event.name")
    return name, attributes | (as_object(plain_value(record.get("body"))) if name else {})


def _read_span(record: Object, logs: list[Object]) -> TraceSpan:
    attributes = _attributes(record)
    events = [_event(each) for each in objects_in([record.get("events"), logs])]
    span = TraceSpan(
        "other",
        _id(record, *SPAN_IDS),
        _id(record, *PARENTS) or _id(next(objects_in(record.get("references")), {}), "spanID"),
        _id(record, *TRACE_IDS),
        pick_text(record, "name", "operationName", "span_name"),
        as_time(pick(record, *STARTS)),
        as_time(pick(record, *ENDS)),
        _error(record, attributes, events),
    )
    if openinference.matches(attributes):
        openinference.describe(span, attributes)
    else:
        genai.describe(span, attributes, events)
    return span


def _error(record: Object, attributes: Object, events: list[Event]) -> str:
    status = pick_text(record, "status.code", "status.status_code", "status_code", "status").upper()
    kind = attribute_text(attributes, "error.type")
    if status != "2" and not status.endswith("ERROR") and not kind:
        return ""
    thrown = (attribute_text(fields, "exception.message") for _, fields in events)
    message = pick_text(record, "status.message", "status.description", "status_message")
    return message or next(filter(None, thrown), kind or "It failed.")
