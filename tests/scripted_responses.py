"""The Responses API for the scripted server: OpenAI's checks of a request, and a script's chunks as events."""

import json
import re
import secrets

ITEM_FIELDS = {
    "message": ({"role", "content"}, {"id", "status", "phase"}),
    "reasoning": ({"id", "summary"}, {"encrypted_content", "content", "status"}),
    "function_call": ({"call_id", "name", "arguments"}, {"id", "status"}),
    "function_call_output": ({"call_id", "output"}, {"id", "status"}),
}
ID_PREFIXES = {"message": "msg_", "reasoning": "rs_", "function_call": "fc_", "function_call_output": "fc"}
NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


def reasons(model):
    return not model.startswith("gpt-4")


def complaint_about(body, issued, checks_encryption):
    """`issued` has the model, the encrypted content and the calls' item ids of each reasoning item that was sent."""
    return next(_complaints(body, issued, checks_encryption), None)


def _complaints(body, issued, checks_encryption):
    from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

    for name in body.keys() - ResponseCreateParamsStreaming.__annotations__.keys():
        yield f"Unknown parameter: '{name}'."
    if body.get("store") is not False:
        yield "store isn't false"
    if "include_usage" in body.get("stream_options", {}):
        yield "Unknown parameter: 'stream_options.include_usage'."
    if reasons(body["model"]) and "temperature" in body:
        yield "Unsupported parameter: 'temperature' is not supported with this model."
    if not reasons(body["model"]) and ("reasoning" in body or "include" in body):
        yield "Encrypted content is not supported with this model."
    if body.get("reasoning", {}).get("effort", "low") not in ("low", "medium", "high", "xhigh", "max"):
        yield "Unsupported value: 'reasoning.effort'."
    for tool in body.get("tools", ()):
        if tool.keys() - {"description"} != {"type", "name", "parameters", "strict"} or not NAME.fullmatch(
            tool["name"]
        ):
            yield "a tool is malformed, or leaves strict to OpenAI, which makes every input required"
        yield from _schema_complaints(tool["parameters"], tool["strict"])
    if isinstance(choice := body.get("tool_choice"), dict) and choice.keys() != {"type", "name"}:
        yield "Missing required parameter: 'tool_choice.name'."
    if form := body.get("text", {}).get("format"):
        if not {"type", "name", "schema"} <= form.keys():
            yield "Missing required parameter: 'text.format.name'."
        yield from _schema_complaints(form["schema"], form.get("strict"))
    for item in body["input"]:
        yield from _item_complaints(item)
    yield from _order_complaints(body, issued, checks_encryption)


def _schema_complaints(schema, is_strict):
    if schema.get("type") == "array" and "items" not in schema:
        yield "Invalid schema: array schema missing items."
    properties = schema.get("properties", {})
    is_closed = schema.get("additionalProperties") is False and set(schema.get("required", ())) == set(properties)
    if is_strict and schema.get("type") == "object" and not is_closed:
        yield "Invalid schema: a strict object requires all its properties, and allows no others."
    for inner in (*properties.values(), *schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
        yield from _schema_complaints(inner, is_strict)


def _item_complaints(item):
    required, optional = ITEM_FIELDS[item["type"]]
    if not required <= item.keys() <= required | optional | {"type"}:
        yield f"a {item['type']} item has the fields {sorted(item)}"
    if "id" in item and not item["id"].startswith(ID_PREFIXES[item["type"]]):
        yield f"Invalid id: '{item['id']}'."
    if "call_id" in item and not 0 < len(item["call_id"]) <= 64:
        yield "Invalid 'call_id'."
    if item["type"] == "function_call" and not NAME.fullmatch(item["name"]):
        yield "a call's name is malformed"
    if item["type"] == "message" and not isinstance(item["content"], str):
        allowed = ("output_text", "refusal") if item["role"] == "assistant" else ("input_text", "input_image")
        for part in item["content"]:
            if part["type"] not in allowed or not isinstance(part.get("image_url", ""), str):
                yield f"Invalid value: '{part['type']}'."


def _order_complaints(body, issued, checks_encryption):
    items, waiting, seen = body["input"], [], set()
    for item, following in zip(items, [*items[1:], {"type": "nothing"}], strict=True):
        if item.get("id") in seen or (item["type"] == "function_call" and item["call_id"] in seen):
            yield "Duplicate item found."
        seen |= {item.get("id"), item.get("call_id")} - {None}
        if item["type"] == "reasoning":
            if checks_encryption and issued.get(item["id"], ())[:2] != (body["model"], item.get("encrypted_content")):
                yield f"The encrypted content for item {item['id']} could not be verified."
            if following["type"] not in ("function_call", "reasoning") and following.get("role") != "assistant":
                yield f"Item '{item['id']}' of type 'reasoning' was provided without its required following item."
        elif item["type"] == "function_call":
            waiting.append(item["call_id"])
            if any(item.get("id") in calls and thought not in seen for thought, (_, _, calls) in issued.items()):
                yield f"Item '{item['id']}' of type 'function_call' was provided without its required 'reasoning' item."
        elif item["type"] == "function_call_output":
            if item["call_id"] not in waiting:
                yield f"No tool call found for function call output with call_id {item['call_id']}."
            waiting.remove(item["call_id"])
    if waiting:
        yield f"No tool output found for function call {waiting[0]}."


class Events:
    """Turns a script's Chat Completions chunks into the events of one response."""

    def __init__(self, body, issued):
        self._body, self._issued = body, issued
        self._output, self._open, self._calls = [], None, []
        self._finish = self._usage = None

    def of(self, chunks):
        yield {"type": "response.created", "response": {"status": "in_progress", "error": None, "output": []}}
        if reasons(self._body["model"]):
            yield from self._start({"type": "reasoning", "summary": [], "encrypted_content": "unfinished"})
        for chunk in chunks:
            yield from self._read(chunk) if isinstance(chunk, dict) else [chunk]
        if self._finish:
            reason = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(self._finish)
            status = "incomplete" if reason else "completed"
            yield from self._close(status)
            response = {"status": status, "output": self._output, "usage": self._usage, "error": None}
            yield {"type": f"response.{status}", "response": response | {"incomplete_details": {"reason": reason}}}

    def _read(self, chunk):
        if usage := chunk.get("usage"):
            self._usage = {
                "input_tokens": usage["prompt_tokens"],
                "output_tokens": usage["completion_tokens"],
                "input_tokens_details": usage.get("prompt_tokens_details", {"cached_tokens": 0}),
            }
        for choice in chunk["choices"]:
            delta, self._finish = choice["delta"], choice["finish_reason"] or self._finish
            if (thought := delta.get("reasoning_content")) and self._body.get("reasoning", {}).get("summary"):
                self._open["summary"].append({"type": "summary_text", "text": thought})
                yield self._event(
                    "reasoning_summary_text.delta", delta=thought, summary_index=len(self._open["summary"])
                )
            for name, kind, field in (("content", "output_text", "text"), ("refusal", "refusal", "refusal")):
                if delta.get(name):
                    if not (self._open and self._open["type"] == "message"):
                        message = {"type": "message", "role": "assistant", "phase": "final_answer"}
                        yield from self._start(message | {"content": [{"type": kind, field: ""}]})
                    self._open["content"][0][field] += delta[name]
                    yield self._event(f"{kind}.delta", delta=delta[name], content_index=0)
            for part in delta.get("tool_calls", ()):
                function = part["function"]
                if "id" in part:
                    call = {"type": "function_call", "call_id": part["id"], "name": function["name"], "arguments": ""}
                    yield from self._start(call)
                    self._calls.append(self._open["id"])
                self._open["arguments"] += function["arguments"]
                yield self._event("function_call_arguments.delta", delta=function["arguments"])

    def _start(self, item):
        yield from self._close("completed")
        self._open = item | {"id": ID_PREFIXES[item["type"]] + secrets.token_hex(8)}
        self._output.append(self._open)
        yield self._event("output_item.added", item=json.loads(json.dumps(self._open)))

    def _close(self, status):
        if item := self._open:
            if item["type"] == "reasoning":
                item["encrypted_content"] = f"encrypted-{secrets.token_hex(16)}"
                self._issued[item["id"]] = (self._body["model"], item["encrypted_content"], self._calls)
            else:
                item["status"] = status
            yield self._event("output_item.done", item=item)

    def _event(self, kind, **fields):
        return {"type": f"response.{kind}", "output_index": len(self._output) - 1, **fields}
