"""LangSmith's runs: trees, flat lists, and the batches of posts and patches that its client sends."""

from collections.abc import Iterator
from typing import Any

from toolglass.review.importers import payloads
from toolglass.review.importers.json_values import Object, as_number, as_time, decoded, objects_in, pick, pick_text
from toolglass.review.importers.messages import SpanKind, TraceSpan, token_counts, usage_of

NAME = "LangSmith runs"
WRAPPERS = ("runs", "post", "patch", "data", "traces")
KINDS: dict[str, SpanKind] = {
    "llm": "model",
    "chat_model": "model",
    "tool": "tool",
    "retriever": "tool",
}


def matches(items: list[Any]) -> bool:
    return any("run_type" in run for run in _runs(items, ""))


def read(items: list[Any]) -> list[TraceSpan]:
    runs: dict[str, Object] = {}
    for number, run in enumerate(_runs(items, "")):
        # A patch completes the run that was posted under its id.
        known = runs.setdefault(pick_text(run, "id", "run_id") or str(number), {})
        known |= {name: value for name, value in run.items() if value or name not in known}
    spans = [_read_run(run_id, run) for run_id, run in runs.items()]
    if not any(span.parent for span in spans):
        _find_graphs(spans, {run_id for run_id, run in runs.items() if pick(run, "extra.metadata.langgraph_node")})
    return spans


def _find_graphs(spans: list[TraceSpan], in_nodes: set[str]) -> None:
    """Put the work of a graph's nodes under the graph that was running. `collect_runs` gives none of it a parent."""
    graph = None
    for span in sorted(spans, key=lambda each: each.start or 0):
        if span.id not in in_nodes:
            graph = span
        elif graph and span.end and graph.end and span.end <= graph.end:
            span.parent, span.trace = graph.id, graph.trace


def _runs(items: Any, parent: str) -> Iterator[Object]:
    for run in objects_in(items, *WRAPPERS):
        if "run_type" not in run and isinstance(body := decoded(pick(run, "body", "json", "run")), dict):
            yield from _runs(body, parent)
        else:
            yield {**run, "parent_run_id": run.get("parent_run_id") or parent}
            yield from _runs(pick(run, "child_runs", "children"), pick_text(run, "id", "run_id"))


def _read_run(run_id: str, run: Object) -> TraceSpan:
    inputs, outputs = decoded(run.get("inputs")), decoded(run.get("outputs"))
    span = TraceSpan(
        KINDS.get(pick_text(run, "run_type").lower(), "other"),
        run_id,
        pick_text(run, "parent_run_id"),
        pick_text(run, "trace_id"),
        pick_text(run, "name"),
        as_time(run.get("start_time")),
        as_time(run.get("end_time")),
        pick_text(run, "error"),
        call_id=pick_text(run, "extra.tool_call_id", "extra.metadata.tool_call_id"),
        input=_unwrapped(inputs, "input"),
        output=_unwrapped(outputs, "output"),
    )
    if span.kind == "model":
        span.sent, span.replies = payloads.read_request(inputs), payloads.read_reply(outputs)
        span.tools = payloads.tools_in(inputs) or payloads.tools_in(pick(run, "extra.invocation_params"))
        span.usage = token_counts(run)
        span.usage.fill_from(usage_of(run, "outputs.usage_metadata", "outputs.llm_output.token_usage"))
        span.usage.model = pick_text(
            run, "extra.metadata.ls_model_name", "extra.invocation_params.model", "inputs.model"
        )
        span.usage.dollars = as_number(run.get("total_cost")) or None
    return span


def _unwrapped(value: Any, name: str) -> Any:
    """LangSmith stores only objects, and puts any other value under this name."""
    return value[name] if isinstance(value, dict) and value.keys() == {name} else value or None
