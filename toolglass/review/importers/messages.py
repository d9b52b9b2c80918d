"""What every format's reader reads a file into: messages, and the spans that hold them."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from toolglass.review.importers.json_values import as_list, as_number, as_text, decoded, pick, pick_text

SpanKind = Literal["model", "tool", "other"]
Role = Literal["system", "user", "assistant", "tool", "aside", "note"]
ROLES: dict[str, Role] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "agent"), "assistant"),
    **dict.fromkeys(("tool", "function", "ipython"), "tool"),
}
INPUT_TOKENS = ("input_tokens", "prompt_tokens", "inputTokens", "promptTokens", "input", "prompt")
OUTPUT_TOKENS = ("output_tokens", "completion_tokens", "outputTokens", "completionTokens", "output", "completion")
TEXT_PARTS = ("text", "input_text", "output_text", "summary_text", "reasoning_text")
MEDIA_PARTS = {
    **dict.fromkeys(("image", "image_url", "input_image", "computer_screenshot"), "A picture"),
    **dict.fromkeys(("audio", "input_audio", "output_audio"), "A recording"),
    **dict.fromkeys(("file", "input_file", "document", "blob", "uri", "video", "container_upload"), "A file"),
}


@dataclass
class Usage:
    """What is known of a model call. None is unknown."""

    model: str = ""
    input_tokens: int | None = None
    output_tokens: int | None = None
    dollars: Decimal | None = None
    finish_reason: str = ""
    host: str = ""

    def fill_from(self, other: "Usage") -> None:
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) or value)


@dataclass(eq=False)
class ImportedCall:
    """A call, and its result once the two have been paired."""

    id: str
    name: str
    arguments: str
    result: "Message | None" = None
    is_result_as_sent: bool = False
    inner: list["Message"] = field(default_factory=list)
    """What a sub-agent did within this call."""


@dataclass(eq=False)
class Message:
    """A message. An aside was sent to the model but is no question, and a note tells the reader what is missing."""

    role: Role
    text: str = ""
    name: str = ""
    reasoning: str = ""
    refusal: str = ""
    calls: list[ImportedCall] = field(default_factory=list)
    is_by_app: bool = False
    """Whether its calls were made with no model asking for them."""
    is_commentary: bool = False
    call_id: str = ""
    status: Literal["ok", "failed", "unrecorded"] = "ok"
    """A result is unrecorded if the call worked, but the file lacks some or all of what the model got."""
    artifact: Any = None
    error: str = ""
    usage: Usage = field(default_factory=Usage)
    start: float | None = None
    end: float | None = None


@dataclass(eq=False)
class TraceSpan:
    """One piece of work in a trace. A saved request or list of messages is a trace of one model span."""

    kind: SpanKind
    id: str = ""
    parent: str = ""
    trace: str = ""
    name: str = ""
    start: float | None = None
    end: float | None = None
    error: str = ""
    sent: list[Message] = field(default_factory=list)
    replies: list[Message] = field(default_factory=list)
    tools: list[Any] = field(default_factory=list)
    """The definitions of the tools that the model was offered."""
    usage: Usage = field(default_factory=Usage)
    call_id: str = ""
    input: Any = None
    output: Any = None


def imported_call(call_id: Any, name: Any, arguments: Any) -> ImportedCall:
    return ImportedCall(as_text(call_id).strip(), as_text(name) or "unnamed", as_text(arguments) or "{}")


def tool_result(call_id: Any, content: Any, *, has_failed: bool = False, name: str = "") -> Message:
    status: Literal["ok", "failed"] = "failed" if has_failed else "ok"
    return Message("tool", result_text(content), name, call_id=as_text(call_id).strip(), status=status)


def result_text(content: Any) -> str:
    """Return a result as text. A list is content parts only if it looks so throughout, and is otherwise data."""
    if isinstance(content, list) and content and all(map(_is_part, content)):
        return "\n".join(
            f"[{MEDIA_PARTS[each['type']]}, which wasn't imported.]" if "text" not in each else as_text(each["text"])
            for each in content
        )
    return as_text(content)


def usage_of(response: Any, *paths: str) -> Usage:
    """Read a response's model, and the token counts that it has at one of these paths."""
    usage = token_counts(pick(response, *paths))
    usage.model = pick_text(response, "model", "model_name")
    return usage


def token_counts(counts: Any) -> Usage:
    """Read the input and output tokens, under any provider's names."""
    counts = decoded(counts)
    read = as_count(pick(counts, *INPUT_TOKENS))
    # No request is empty, so 0 is a tracer's way to say that it doesn't know.
    return Usage(input_tokens=read, output_tokens=as_count(pick(counts, *OUTPUT_TOKENS))) if read else Usage()


def as_count(value: Any) -> int | None:
    number = as_number(value)
    return None if number is None or number > 10**10 else int(number)


def note(text: str) -> Message:
    return Message("note", text)


def with_usage(messages: list[Message], usage: Usage) -> list[Message]:
    """Give a response's usage to the last reply in it."""
    for message in [each for each in messages if each.role == "assistant"][-1:]:
        message.usage.fill_from(usage)
    return messages


def joined(*texts: Any) -> str:
    return "\n\n".join(filter(None, (as_text(each) for text in texts for each in as_list(text))))


def _is_part(part: Any) -> bool:
    kind = pick_text(part, "type")
    if kind in TEXT_PARTS:
        return "text" in part and part.keys() <= {"type", "text", "id", "annotations", "citations", "cache_control"}
    return kind in MEDIA_PARTS and bool(part.keys() & {"source", "image_url", "base64", "data", "file_id", "file_data"})
