"""The items of OpenAI's Responses API, other than messages."""

from toolglass.review.importers.json_values import Object, as_list, as_text, pick, pick_text
from toolglass.review.importers.messages import Message, imported_call, joined, note, tool_result

# Whatever else a built-in tool's item has is the call's input.
ABOUT_AN_ITEM = ("type", "id", "call_id", "status", "container_id", "caller", "created_by", "index", "fingerprint")
CALL_IDS = ("call_id", "callId", "id")
RESULT_FIELDS = ("output", "outputs", "result", "results", "tools", "action.sources")
# The provider runs these, and the call's item holds the result too.
HOSTED = ("web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call", "mcp_call")


def read_item(item: Object) -> list[Message] | None:
    kind, call_id = pick_text(item, "type"), pick(item, *CALL_IDS)
    if kind == "reasoning":
        parts = [*as_list(item.get("summary")), *as_list(item.get("content"))]
        return [Message("assistant", reasoning=joined([pick_text(each, "text") for each in parts]))]
    if kind in HOSTED:
        return [_call(item), _hosted_result(item)]
    if kind.endswith("_call") or kind == "program":
        return [_call(item)]
    if kind.endswith(("_call_output", "_call_result")) or kind in ("program_output", "tool_search_output"):
        output = pick(item, *RESULT_FIELDS)
        content = [output] if pick(output, "type") in ("computer_screenshot", "text") else output
        return [tool_result(call_id, content, has_failed=item.get("status") == "failed")]
    if kind == "mcp_approval_request":
        return [note(f"Approval was asked for {pick_text(item, 'name')}, with {pick_text(item, 'arguments')}.")]
    if kind == "mcp_approval_response":
        return [note("It was approved." if item.get("approve") else "It was declined.")]
    if kind in ("compaction", "item_reference"):
        return [note("The provider kept a part of this conversation, so the file doesn't have it.")]
    return [] if kind in ("mcp_list_tools", "additional_tools") else None


def _call(item: Object) -> Message:
    if "arguments" in item:
        arguments = item["arguments"]
    elif isinstance(action := item.get("action"), dict):
        arguments = {name: value for name, value in action.items() if name != "sources" and value is not None}
    else:
        others = (*ABOUT_AN_ITEM, *RESULT_FIELDS, "name", "error")
        arguments = {name: value for name, value in item.items() if name not in others and value is not None}
    name = item.get("name") or item["type"].removesuffix("_call")
    return Message("assistant", calls=[imported_call(pick(item, *CALL_IDS), name, arguments)])


def _hosted_result(item: Object) -> Message:
    has_failed = bool(item.get("error")) or item.get("status") in ("failed", "incomplete")
    content = pick(item, "error", *RESULT_FIELDS)
    if item["type"] == "image_generation_call" and not has_failed:
        content = [{"type": "image", "base64": ""}]
    elif item["type"] == "code_interpreter_call" and content and not has_failed:
        content = "\n".join(pick_text(each, "logs") or as_text(each) for each in as_list(content))
    result = tool_result(pick(item, *CALL_IDS), content, has_failed=has_failed)
    # Unless the request asks for them, the results are left out. Sources are only addresses.
    if not has_failed and pick(item, "output", "outputs", "result", "results") is None:
        result.status = "unrecorded"
    return result
