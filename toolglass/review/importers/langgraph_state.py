"""LangGraph's thread states, histories of them, checkpoints, and streams of updates."""

from typing import Any

from toolglass.review.importers import payloads
from toolglass.review.importers.json_values import Object, as_list, as_time, objects_in, pick, pick_text
from toolglass.review.importers.messages import TraceSpan, note
from toolglass.text import shorten

NAME = "A LangGraph thread"
VALUES = ("values", "channel_values", "checkpoint.channel_values")
STREAM_MODES = ("values", "updates", "messages", "custom", "debug", "tasks", "checkpoints")
# A StateSnapshot is a named tuple, which `json.dump` writes as a list.
SNAPSHOT = ("values", "next", "config", "metadata", "created_at", "parent_config", "tasks", "interrupts")


def matches(items: list[Any]) -> bool:
    items = _of_one_mode(items)
    return any(map(_messages_in, _states(items))) or bool(items and all(map(_is_update, items)))


def read(items: list[Any]) -> list[TraceSpan]:
    items = _of_one_mode(items)
    if not (states := _states(items)):
        updates = [pick(update, "messages") for item in items for update in item.values()]
        return [TraceSpan("model", sent=payloads.read_items(updates, "user"))]
    # A history starts with the newest state. Each one then continues the one before it.
    spans = [_read_state(state) for state in sorted(states, key=_order) if _messages_in(state)]
    continued = {pick_text(each, "parent_config.configurable.checkpoint_id") for each in states}
    continued |= {pick_text(each, "parent_checkpoint.checkpoint_id") for each in states}
    return [span for span in spans if not span.id or span.id not in continued or _lost_messages(span, spans)]


def _of_one_mode(items: list[Any]) -> list[Any]:
    """Take the states, or failing those the updates, from a stream of several modes, which has each with its name."""
    if not all(isinstance(each, list) and len(each) == 2 and each[0] in STREAM_MODES for each in items):
        return items
    states = [{"values": chunk} for mode, chunk in items if mode == "values"]
    return states or [chunk for mode, chunk in items if mode == "updates"]


def _lost_messages(span: TraceSpan, spans: list[TraceSpan]) -> bool:
    """Say whether the thread was trimmed later, so that only earlier states have some of its messages."""
    return bool(span.sent and spans[-1].sent) and span.sent[0].text != spans[-1].sent[0].text


def _states(items: list[Any]) -> list[Object]:
    snapshots = [items] if _is_snapshot(items) else items
    named = [dict(zip(SNAPSHOT, each, strict=False)) if _is_snapshot(each) else each for each in snapshots]
    return [each for each in objects_in(named, "history", "threads") if pick(each, *VALUES) is not None]


def _is_snapshot(item: Any) -> bool:
    return isinstance(item, list) and len(item) > 5 and isinstance(pick(item[2], "configurable"), dict)


def _is_update(item: Any) -> bool:
    if not isinstance(item, dict) or item.keys() & {"request", "body", "kwargs", "inputs", "input", "messages"}:
        return False
    return "__interrupt__" in item or any(payloads.has_messages(pick(each, "messages")) for each in item.values())


def _order(state: Object) -> tuple[float, int]:
    step = pick(state, "metadata.step")
    return as_time(pick(state, "created_at", "ts", "checkpoint.ts")) or 0, step if isinstance(step, int) else 0


def _messages_in(state: Object) -> Any:
    values = pick(state, *VALUES)
    channels = [pick(values, "messages"), *values.values()] if isinstance(values, dict) else [values]
    return next((each for each in channels if isinstance(each, list) and payloads.has_messages(each)), None)


def _read_state(state: Object) -> TraceSpan:
    tasks = as_list(state.get("tasks"))
    waiting = [
        note(f"The run stopped to ask a person: {shorten(pick_text(each, 'value'), 300)}")
        for each in objects_in([state.get("interrupts"), *(pick(task, "interrupts") for task in tasks)])
        if "value" in each
    ]
    return TraceSpan(
        "model",
        id=pick_text(state, "config.configurable.checkpoint_id", "checkpoint.checkpoint_id"),
        sent=[*payloads.read_items(_messages_in(state), "user"), *waiting],
        error=next(filter(None, (pick_text(task, "error") for task in tasks)), ""),
    )
