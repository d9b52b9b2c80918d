"""Anthropic's Messages API: the blocks that hold calls and results, and a response's usage."""

from typing import Any

from toolglass.review.importers.json_values import Object, as_list, pick, pick_text
from toolglass.review.importers.messages import Message, Usage, as_count, imported_call, tool_result, usage_of

CALLS = ("tool_use", "server_tool_use", "mcp_tool_use")


def read_block(block: Object) -> Message | None:
    kind = pick_text(block, "type")
    if kind in CALLS:
        return Message("assistant", calls=[imported_call(block.get("id"), block.get("name"), block.get("input"))])
    if kind.endswith("tool_result") and "tool_use_id" in block:
        content = block.get("content")
        has_failed = block.get("is_error") is True or pick_text(content, "type").endswith("_error")
        if kind == "web_search_tool_result" and not has_failed:
            return _found_pages(block["tool_use_id"], content)
        return tool_result(block["tool_use_id"], content, has_failed=has_failed)
    if kind == "document" and pick(block, "source.type") == "text":
        return Message("aside", pick_text(block, "source.data"), pick_text(block, "title"))
    return None


def usage_in(response: Object) -> Usage:
    usage = usage_of(response, "usage")
    usage.finish_reason = pick_text(response, "stop_reason", "finish_reason")
    # Anthropic counts what it read from its cache, or wrote to it, apart from the rest.
    cached = [as_count(pick(response, f"usage.cache_{kind}_input_tokens")) for kind in ("read", "creation")]
    if usage.input_tokens is not None:
        usage.input_tokens += sum(filter(None, cached))
    return usage


def _found_pages(call_id: Any, pages: Any) -> Message:
    """Read a search's result. The pages' text is encrypted, so only their titles and addresses are known."""
    listed = [{name: pick(page, name) for name in ("title", "url", "page_age")} for page in as_list(pages)]
    result = tool_result(call_id, listed)
    result.status = "unrecorded" if listed else "ok"
    return result
