"""One sample run, as each program would save it: two parallel calls, of which the second fails, and an answer."""

import json

from langchain_core.load import dumpd
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage, messages_to_dict

SYSTEM, QUESTION, ANSWER = "Be brief.", "How warm are Zürich and Oz?", "Zürich is 15 °C. I couldn't find Oz."
CALLS = [("a", {"city": "Zürich"}, "Zürich: 38 °C"), ("b", {"city": "Oz"}, "No such city")]
START = 1_750_000_000
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
TOOL = {"type": "function", "function": {"name": "weather", "description": "Today's weather", "parameters": SCHEMA}}

ASKED = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": QUESTION}]
ASKING = {
    "role": "assistant",
    "content": None,
    "tool_calls": [
        {"id": id, "type": "function", "function": {"name": "weather", "arguments": json.dumps(inputs)}}
        for id, inputs, _ in CALLS
    ],
}
RESULTS = [{"role": "tool", "tool_call_id": id, "content": result} for id, _, result in CALLS]
REPLY = {"role": "assistant", "content": ANSWER}
CHAT = [*ASKED, ASKING, *reversed(RESULTS), REPLY]
EXCHANGES = [(ASKED, ASKING), ([*ASKED, ASKING, *RESULTS], REPLY)]
USAGE = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}

ITEMS = [
    {"type": "reasoning", "summary": [], "encrypted_content": "x"},
    *({"type": "function_call", "call_id": id, "name": "weather", "arguments": json.dumps(i)} for id, i, _ in CALLS),
    *({"type": "function_call_output", "call_id": id, "output": result} for id, _, result in CALLS),
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": ANSWER}]},
]
USES = [{"type": "tool_use", "id": id, "name": "weather", "input": inputs} for id, inputs, _ in CALLS]
BLOCKS = [
    ASKED[1],
    {"role": "assistant", "content": [{"type": "thinking", "thinking": "Two cities.", "signature": "x"}, *USES]},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "content": r} for id, _, r in CALLS]},
]
MESSAGES = [
    SystemMessage(SYSTEM),
    HumanMessage(QUESTION),
    AIMessage(USES, tool_calls=[{"id": id, "name": "weather", "args": i} for id, i, _ in CALLS], usage_metadata=USAGE),
    *(ToolMessage(r, tool_call_id=id, status="error" if id == "b" else "success") for id, _, r in CALLS),
    AIMessage(ANSWER, usage_metadata=USAGE),
]
DUMPED = [each.model_dump() for each in MESSAGES]


def lines(*values):
    return "\n".join(map(json.dumps, values))


def completion(message):
    return {"model": "m", "choices": [{"message": message}], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}


def response(*items):
    return {"object": "response", "model": "m", "output": items, "usage": USAGE}


def iso(seconds):
    return f"2025-06-15T15:06:{40 + seconds}Z"


def work(model, tool):
    """List a trace's spans with their start and end. `model` and `tool` give each one's own fields."""
    first, last = (model(*each) for each in EXCHANGES)
    return [(first, 0, 1), (tool(*CALLS[0]), 1, 3), (tool(*CALLS[1]), 1, 2), (last, 3, 5)]


def langsmith_runs():
    def model(sent, reply):
        outputs = {"generations": [[{"text": "", "message": dumpd(MESSAGES[2 if reply is ASKING else -1])}]]}
        return {"run_type": "llm", "inputs": {"messages": [dumpd(MESSAGES[: len(sent)])]}, "outputs": outputs}

    def tool(id, inputs, result):
        outcome = {"error": result} if id == "b" else {"outputs": {"output": result}}
        return {"run_type": "tool", "name": "weather", "inputs": {"input": str(inputs)}, **outcome}

    root = {"run_type": "chain", "inputs": {"messages": [["user", QUESTION]]}, "outputs": {"messages": DUMPED[1:]}}
    children = [
        {"id": str(at), "parent_run_id": "root", "start_time": iso(start), "end_time": iso(end), **fields}
        for at, (fields, start, end) in enumerate(work(model, tool))
    ]
    return {"id": "root", "start_time": iso(0), **root}, children


def langfuse_observations():
    def model(sent, reply):
        return {"type": "GENERATION", "input": json.dumps(sent), "output": reply, "usage": {"input": 100, "output": 10}}

    def tool(id, inputs, result):
        return {"type": "SPAN", "name": "weather", "input": inputs, "output": result}

    return [
        {"id": str(at), "traceId": "t", "startTime": iso(start), "endTime": iso(end), **fields}
        for at, (fields, start, end) in enumerate(work(model, tool))
    ]


def flat(value, name=""):
    inside = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else None
    if inside is None:
        return {} if value is None else {name: value}
    return {key: leaf for at, each in inside for key, leaf in flat(each, f"{name}.{at}".lstrip(".")).items()}


def as_parts(message):
    parts = [{"type": "tool_call", "id": each["id"], **each["function"]} for each in message.get("tool_calls", [])]
    if "tool_call_id" in message:
        parts = [{"type": "tool_call_response", "id": message["tool_call_id"], "response": message["content"]}]
    return {"role": message["role"], "parts": parts or [{"type": "text", "content": message["content"]}]}


CHAT_SPAN = {"gen_ai.operation.name": "chat", "gen_ai.usage.input_tokens": 100, "gen_ai.usage.output_tokens": 10}


def genai_attributes(sent, reply):
    messages = {"gen_ai.input.messages": sent, "gen_ai.output.messages": [reply]}
    return CHAT_SPAN | {name: json.dumps(list(map(as_parts, each))) for name, each in messages.items()}


def genai_numbered(sent, reply):
    return CHAT_SPAN | flat({"gen_ai": {"prompt": sent, "completion": [reply]}})


def genai_tool(id, inputs, result):
    return {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "weather", "gen_ai.tool.call.id": id}


def inference_model(sent, reply):
    def wrapped(each):
        return {"message": each | {"tool_calls": [{"tool_call": call} for call in each.get("tool_calls", [])]}}

    llm = {"input_messages": list(map(wrapped, sent)), "output_messages": [wrapped(reply)]}
    return {"openinference": {"span": {"kind": "LLM"}}, "llm": llm | {"token_count": {"prompt": 100, "completion": 10}}}


def inference_tool(id, inputs, result):
    values = {"input": {"value": json.dumps(inputs)}, "output": {"value": result}}
    return {"openinference": {"span": {"kind": "TOOL"}}, "tool": {"name": "weather"}, **values}


def typed(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": [{"key": key, "value": typed(each)} for key, each in value.items()]}}
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(typed, value))}}
    return {} if value is None else {"intValue" if isinstance(value, int) else "stringValue": str(value)}


def otlp(spans):
    listed = [
        {
            **{"traceId": "t", "spanId": f"s{at}", "parentSpanId": "root", "name": "work"},
            **{"startTimeUnixNano": str((START + start) * 10**9), "endTimeUnixNano": str((START + end) * 10**9)},
            "attributes": typed(attributes)["kvlistValue"]["values"],
        }
        for at, (attributes, start, end) in enumerate(spans)
    ]
    return {"resourceSpans": [{"scopeSpans": [{"spans": listed[::-1]}]}]}


def otlp_logs():
    records = [
        {"traceId": "t", "spanId": span, "eventName": name, "body": typed(body)}
        for span, (sent, reply) in zip(("s0", "s3"), EXCHANGES, strict=True)
        for name, body in [
            *((f"gen_ai.{each['role']}.message", each) for each in sent),
            ("gen_ai.choice", {"index": 0, "message": reply}),
        ]
    ]
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}


def console(spans):
    return [
        {
            **{"name": "work", "context": {"trace_id": "0xt", "span_id": f"0x{at + 1}"}, "parent_id": None},
            **{"start_time": iso(start), "end_time": iso(end), "attributes": attributes},
        }
        for at, (attributes, start, end) in enumerate(spans)
    ]


def data_frame_rows():
    return [
        {
            **{"name": "work", "context.span_id": f"s{at}", "context.trace_id": "t"},
            **{"start_time": (START + start) * 1000, "end_time": (START + end) * 1000},
            "span_kind": fields.pop("openinference")["span"]["kind"],
            **{f"attributes.{name}.{key}": each for name, group in fields.items() for key, each in group.items()},
        }
        for at, (fields, start, end) in enumerate(work(inference_model, inference_tool))
    ]


def by_columns(rows):
    return {name: {str(at): row.get(name) for at, row in enumerate(rows)} for each in rows for name in each}


ROOT, CHILDREN = langsmith_runs()
MESSAGE_FILES = {
    "chat messages": CHAT,
    "chat lines": lines(*CHAT),
    "chat request": {"model": "m", "messages": CHAT, "tools": [TOOL]},
    "chat request and response": {"request": {"messages": CHAT[:-1]}, "response": completion(REPLY)},
    "chat log": lines(*(each for sent, reply in EXCHANGES for each in ({"messages": sent}, completion(reply)))),
    "chat under any name": [{"task": 1, "trajectory": CHAT}],
    "responses page, newest first": {"object": "list", "data": [*ASKED, *ITEMS][::-1]},
    "langgraph input and output": {"input": {"messages": DUMPED[:2]}, "output": {"messages": DUMPED}},
    "responses items": [*ASKED, *ITEMS],
    "responses request": {"instructions": SYSTEM, "input": [ASKED[1], *ITEMS]},
    "responses kept by the provider": [
        {"request": {"model": "m", "instructions": SYSTEM, "input": QUESTION}, "response": response(*ITEMS[:3])},
        {"request": {"previous_response_id": "r", "input": ITEMS[3:5]}, "response": response(ITEMS[5])},
    ],
    "anthropic request": {"system": [{"type": "text", "text": SYSTEM}], "messages": [*BLOCKS, REPLY]},
    "anthropic request and response": [
        {"system": SYSTEM, "messages": BLOCKS},
        {"type": "message", "role": "assistant", "content": [{"type": "text", "text": ANSWER}], "usage": USAGE},
    ],
    "langchain dumpd": dumpd(MESSAGES),
    "langchain model_dump": DUMPED,
    "langchain messages_to_dict": messages_to_dict(MESSAGES),
    "langsmith root alone": ROOT | {"outputs": {"messages": DUMPED}},
    "langgraph result": {"messages": DUMPED},
    "langgraph state": {"values": {"messages": DUMPED}, "next": []},
    "langgraph history": [{"values": {"messages": DUMPED[:n]}, "created_at": iso(n)} for n in (6, 5, 3, 2, 0)],
    "langgraph updates": lines({"start": {"messages": DUMPED[:2]}}, *({"node": {"messages": [m]}} for m in DUMPED[2:])),
}
TRACE_FILES = {
    "langsmith tree": ROOT | {"child_runs": CHILDREN},
    "langsmith list": lines(*reversed(CHILDREN), ROOT),
    "langsmith batch": {
        "post": [each | {"outputs": None} for each in [ROOT, *CHILDREN]],
        "patch": [{"id": each["id"], "outputs": each.get("outputs")} for each in [ROOT, *CHILDREN]],
    },
    "langfuse trace": {"id": "t", "input": QUESTION, "output": ANSWER, "observations": langfuse_observations()},
    "langfuse observations": {"data": langfuse_observations()[::-1], "meta": {"page": 1}},
    "genai attributes": otlp(work(genai_attributes, genai_tool)),
    "genai numbered": otlp(work(genai_numbered, genai_tool)),
    "genai events": lines(otlp_logs(), otlp(work(lambda *_: CHAT_SPAN, genai_tool))),
    "genai console": "\n".join(json.dumps(each, indent=4) for each in console(work(genai_attributes, genai_tool))),
    "openinference": otlp([(flat(each), *times) for each, *times in work(inference_model, inference_tool)]),
    "phoenix nested": {"data": console(work(inference_model, inference_tool))},
    "phoenix rows": data_frame_rows(),
    "phoenix columns": by_columns(data_frame_rows()),
}


def as_file(whole):
    return (whole if isinstance(whole, str) else json.dumps(whole, ensure_ascii=False)).encode()


FILES = {name: as_file(whole) for name, whole in (MESSAGE_FILES | TRACE_FILES).items()}
