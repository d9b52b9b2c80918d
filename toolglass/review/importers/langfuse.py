"""Langfuse's traces and observations, from its API, its SDKs, its pages' downloads and its ingestion batches."""

import re
from collections.abc import Iterator
from typing import Any

from toolglass.review.importers import payloads
from toolglass.review.importers.json_values import Object, as_number, as_object, as_time, objects_in, pick, pick_text
from toolglass.review.importers.messages import SpanKind, TraceSpan, Usage, as_count, token_counts

NAME = "A Langfuse export"
KINDS: dict[str, SpanKind] = {
    "generation": "model",
    **dict.fromkeys(("tool", "retriever"), "tool"),
    **dict.fromkeys(("span", "event", "agent", "chain", "embedding", "evaluator", "guardrail", "trace"), "other"),
}


def matches(items: list[Any]) -> bool:
    return any(each["type"] == "trace" or (each["type"] in KINDS and "start_time" in each) for each in _records(items))


def read(items: list[Any]) -> list[TraceSpan]:
    records: dict[tuple[bool, str], Object] = {}
    for number, record in enumerate(_records(items)):
        known = records.setdefault((record["type"] == "trace", pick_text(record, "id") or str(number)), {})
        known |= {name: value for name, value in record.items() if value is not None}
    return [_read_trace(each) if each["type"] == "trace" else _read_observation(each) for each in records.values()]


def _records(items: Any, trace: Any = None) -> Iterator[Object]:
    """Yield traces and observations, with their fields' names in snake case and their `type` in lower case."""
    for item in objects_in(items, "data", "traces", "batch"):
        record = {re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower(): value for name, value in item.items()}
        kind, _, action = pick_text(record, "type").lower().partition("-")
        if action in ("create", "update") and isinstance(body := record.get("body"), dict):
            yield from _records({"type": kind, **body}) if kind in (*KINDS, "observation") else ()
        elif isinstance(record.get("trace"), dict):
            yield from _records({**record["trace"], "type": "trace"})
            yield from _records(record.get("observations"), pick(record, "trace.id"))
        elif kind == "trace" or (not kind and ("observations" in record or _is_trace(record))):
            yield {**record, "type": "trace"}
            yield from _records(record.get("observations"), record.get("id"))
        else:
            yield {**record, "type": kind, "trace_id": record.get("trace_id") or trace}
            yield from _records(record.get("children"), record.get("trace_id") or trace)


def _is_trace(record: Object) -> bool:
    return record.keys() >= {"id", "timestamp", "input", "output"}


def _read_trace(trace: Object) -> TraceSpan:
    trace_id = pick_text(trace, "id")
    start, name = as_time(trace.get("timestamp")), pick_text(trace, "name")
    return TraceSpan(
        "other", f"trace {trace_id}", "", trace_id, name, start, input=trace.get("input"), output=trace.get("output")
    )


def _read_observation(record: Object) -> TraceSpan:
    trace_id, metadata = pick_text(record, "trace_id"), as_object(record.get("metadata"))
    # What came in through OpenTelemetry keeps its attributes here.
    attributes = as_object(metadata.get("attributes"))
    span = TraceSpan(
        KINDS.get(record["type"], "other"),
        pick_text(record, "id"),
        pick_text(record, "parent_observation_id") or f"trace {trace_id}",
        trace_id,
        str(attributes.get("gen_ai.tool.name") or pick_text(record, "name")),
        as_time(record.get("start_time")),
        as_time(record.get("end_time")),
        (pick_text(record, "status_message") or "It failed.") if record.get("level") == "ERROR" else "",
        call_id=str(attributes.get("gen_ai.tool.call.id") or pick_text(metadata, "tool_call_id")),
        input=record.get("input"),
        output=record.get("output"),
    )
    if span.kind == "model":
        span.sent = payloads.read_request(span.input)
        span.replies = [] if span.error else payloads.read_reply(span.output)
        span.tools = payloads.tools_in(span.input) or payloads.tools_in({"tools": metadata.get("tools")})
        span.usage = _usage(record)
    return span


def _usage(record: Object) -> Usage:
    usage = token_counts(record.get("usage"))
    # The details count cached and reasoning tokens apart from the rest.
    details = as_object(record.get("usage_details"))
    read, wrote = (
        sum(as_count(count) or 0 for name, count in details.items() if side in name) for side in ("input", "output")
    )
    if read:
        usage.input_tokens, usage.output_tokens = read, wrote
    usage.model = pick_text(record, "model", "provided_model_name")
    cost = as_object(record.get("cost_details")).get("total") or pick(record, "calculated_total_cost", "total_cost")
    usage.dollars = as_number(cost) or None
    return usage
