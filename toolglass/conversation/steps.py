"""The typed steps that a conversation is made of. This is the stored format: see docs/architecture.md."""

import json
import secrets
import time
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from toolglass.documents.document import Document, Heading, Page
from toolglass.documents.picture import Picture
from toolglass.refusal import Refusal

VERSION = 1

ResultStatus = Literal["ok", "failed", "invalid", "declined", "stopped", "unknown"]


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class BaseStep(Stored):
    at: float = Field(default_factory=time.time)


class Attachment(Stored):
    """A document's text, and scaled copies of a photo or of scanned pages. The file itself isn't kept."""

    name: str
    text: str
    warnings: tuple[str, ...] = ()
    pictures: tuple[Picture, ...] = ()
    is_searched: bool = False
    """Whether it was too long to send, so that the model gets only the passages that a search finds."""
    pages: tuple[Page, ...] = ()
    headings: tuple[Heading, ...] = ()

    @property
    def document(self) -> Document:
        return Document(text=self.text, pages=list(self.pages), headings=list(self.headings))


class Origin(Stored):
    """What is known of a turn that another program ran."""

    format: str
    has_time: bool
    """Whether the file says when it was asked. If not, its steps have the time of the import."""
    notes: tuple[str, ...] = ()
    """What the file has that the steps don't show, in sentences."""


class Question(BaseStep):
    """The step that opens a turn. `definition` names the blob of the agent or form that the turn runs under."""

    kind: Literal["question"] = "question"
    text: str
    definition: str
    timezone: str = "UTC"
    attachments: tuple[Attachment, ...] = ()
    origin: Origin | None = None


class Call(Stored):
    """A tool call as the model made it. `id` is ours and pairs it with its result; `wire_id` goes to the provider."""

    id: str
    wire_id: str
    name: str
    arguments: str
    cut_off: bool = False
    extra: Any = None
    """What the provider attached to it, and wants back."""


def new_call_id() -> str:
    """Return nine letters and digits, which is the only form of id that Mistral takes back."""
    return secrets.token_hex(5)[:9]


class Request(Stored):
    """One HTTP request body, stored without repeating the history: see `requests.py`."""

    envelope: str
    new_messages: tuple[str, ...] = ()
    pictures: tuple[str, ...] = ()
    """The blobs of the pictures that it held."""
    ranges: tuple[tuple[int, int], ...]
    sha256: str


class ModelCall(BaseStep):
    """What a model was sent and what came back. Unless `status` is ok, `text` is partial and there are no calls."""

    kind: Literal["model_call"] = "model_call"
    model: str
    status: Literal["ok", "failed", "stopped"]
    requests: tuple[Request, ...] = ()
    text: str = ""
    reasoning: str = ""
    refusal: str = ""
    """The model's words, if the provider marked them as a refusal."""
    problem: str = ""
    """Why it failed."""
    written_calls: str = ""
    """The text that `calls` were read from, if the model wrote them as text instead of making them."""
    calls: tuple[Call, ...] = ()
    finish_reason: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int = 0
    """How many of the input tokens the provider read from its cache."""
    was_request_cut: bool = False
    """The count of input tokens shows that the server read only a part of what it was sent."""
    seconds: float
    """0 if it wasn't timed, as in another program's messages."""
    compute_seconds: float | None = None
    host: str | None = None
    """Where it was sent. None for the built-in model."""
    dollars: Annotated[str, Field(pattern=r"^\d{1,9}(\.\d{1,12})?$")] | None = None
    """The cost, by the public price list of the day. None if that is unknown."""
    has_reasoning_content: bool = False
    reasoning_details: tuple[dict[str, Any], ...] = ()
    """These two say in which form the provider wants its reasoning back."""
    items: tuple[dict[str, Any], ...] = ()
    """What the Responses API needs sent back, in order: encrypted reasoning, messages and the ids of calls."""
    left_out: tuple[str, ...] = ()
    """Settings that the model doesn't take."""
    unsent_pictures: int = 0
    """How many of the prompt's pictures the model wasn't shown."""
    context_tokens: int | None = None
    forgotten_turns: int = 0
    is_context_full: bool = False
    shrunk_to: int | None = None
    """The room that it kept to, after the provider had refused more as too long."""
    summarises: int | None = None
    """Set if the reply is no answer, but a summary of this many of the conversation's first turns."""
    within: str | None = None
    """Set if a tool made this model call for its own work: the id of that tool's call."""
    sub_agent: str = ""
    """In an imported run of several agents, the one that made this call."""


class AppCall(BaseStep):
    """Calls that the app made by itself, before it asked the model."""

    kind: Literal["app_call"] = "app_call"
    calls: tuple[Call, ...]


class ApprovalAsked(BaseStep):
    """A call waits for a person. `sentence` says what it will do, and `reason` why they are asked."""

    kind: Literal["approval_asked"] = "approval_asked"
    call: str
    sentence: str
    reason: str
    untyped: tuple[str, ...] = ()
    """The names of the inputs that would leave Toolglass, though the visitor didn't type them."""
    sites: tuple[str, ...] = ()
    """The hosts of the addresses that the model made up."""
    defaults: str = "{}"
    """What the tool uses for each input that is left out, as JSON."""


class Decision(BaseStep):
    kind: Literal["decision"] = "decision"
    call: str
    is_approved: bool
    arguments: str | None = None
    """The new arguments, if the person edited them."""
    reason: str = ""
    allows_tool: bool = False
    """Whether the tool's later calls in this conversation may run without asking."""


class WhatIf(BaseStep):
    """In a fork, a person gave a call other inputs, or wrote its result, which then follows."""

    kind: Literal["what_if"] = "what_if"
    call: str
    change: Literal["inputs", "result", "failure"]
    arguments: str | None = None


class CallStarted(BaseStep):
    kind: Literal["call_started"] = "call_started"
    call: str


class ToolResult(BaseStep):
    """A call's one ToolMessage. `content` is for the model, `sentence` for people, and `artifact` names a blob."""

    kind: Literal["tool_result"] = "tool_result"
    call: str
    status: ResultStatus
    content: str
    sentence: str
    artifact: str | None = None
    seconds: float | None = None
    shortened_from: int | None = None
    found_addresses: tuple[str, ...] = ()
    """The web addresses that a search found."""
    is_unrecorded: bool = False
    """Whether the model was given more than `content`, which an imported file doesn't have."""


class DirectAnswer(BaseStep):
    """The tools' results end the turn, with no further model call."""

    kind: Literal["direct_answer"] = "direct_answer"
    text: str


class FormCheck(BaseStep):
    """The validation of a reply to a form: either its `values`, as JSON text with exact numbers, or the `problem`."""

    kind: Literal["form_check"] = "form_check"
    values: str | None = None
    problem: str | None = None
    part: tuple[int, int] | None = None
    """The stretch of the text that the model was given. None where it combined the answers for several."""
    saw_pictures: bool = False
    """Whether the model was shown the scan beside its text."""
    chances: dict[str, float] = Field(default_factory=dict)
    """The model's own probability for each field's value, if it reports one."""


class OpinionGiven(BaseStep):
    """The end of a second opinion's log. `opinion` is the answer check's `Opinion`, whose quotations were verified."""

    kind: Literal["opinion"] = "opinion"
    opinion: dict[str, Any]


class Halt(BaseStep):
    """The turn ended without an answer. It can be taken up again."""

    kind: Literal["halt"] = "halt"
    status: Literal["failed", "stopped"]
    message: str
    is_too_long: bool = False


Step = (
    Question
    | ModelCall
    | AppCall
    | ApprovalAsked
    | Decision
    | WhatIf
    | CallStarted
    | ToolResult
    | DirectAnswer
    | FormCheck
    | OpinionGiven
    | Halt
)
_STEP: TypeAdapter[Step] = TypeAdapter(Annotated[Step, Field(discriminator="kind")])


def blobs_of(step: Step) -> list[str]:
    match step:
        case Question():
            return [step.definition, *(picture.blob for each in step.attachments for picture in each.pictures)]
        case ModelCall():
            return [digest for request in step.requests for digest in (request.envelope, *request.pictures)]
        case ToolResult(artifact=str(artifact)):
            return [artifact]
    return []


def to_json(value: Any) -> str:
    """Write ASCII-escaped JSON, so that NUL and lone surrogates break no database."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def dump(step: Step) -> str:
    return to_json({"v": VERSION, "kind": step.kind, **step.model_dump(exclude_defaults=True), "at": step.at})


def load(payload: str) -> Step:
    fields = json.loads(payload)
    if fields.pop("v") > VERSION:
        raise Refusal("This conversation was saved by a newer Toolglass. Upgrade Toolglass to open it.")
    return _STEP.validate_python(fields)
