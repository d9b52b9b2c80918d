"""A turn: one question and every step that followed from it."""

from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, Literal, TypeVar

from toolglass.conversation.steps import (
    AppCall,
    ApprovalAsked,
    Call,
    CallStarted,
    Decision,
    DirectAnswer,
    Halt,
    ModelCall,
    Question,
    Step,
    ToolResult,
    WhatIf,
)

TurnStatus = Literal["done", "failed", "stopped", "waiting", "open"]
REQUEST_WAS_CUT = (
    "The model read only a part of what it was sent, because its server dropped the rest. "
    "Give it a larger context, or start a new conversation."
)
ANSWER_WAS_CUT = {
    "length": "The answer was cut off at the model's length limit.",
    "content_filter": "The answer was cut off by the provider's content filter.",
}
AboutACall = TypeVar("AboutACall", ApprovalAsked, Decision, WhatIf, CallStarted, ToolResult)


@dataclass
class Turn:
    question: Question
    steps: dict[int, Step] = field(default_factory=dict)
    """The steps by their place in the log, the question first."""
    model_calls: list[ModelCall] = field(default_factory=list)
    """The model calls that work on the answer, without summaries or tools' own calls."""
    summaries: list[ModelCall] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    as_remembered: Any = field(default=None, compare=False, repr=False)
    """Its messages as later turns send them, once they have been worked out."""
    _about_calls: dict[tuple[str, type], Any] = field(default_factory=dict)

    def add(self, seq: int, step: Step) -> None:
        if step.kind == "model_call" and step.within is None:
            (self.model_calls if step.summarises is None else self.summaries).append(step)
            self.calls += step.calls
        elif step.kind == "app_call":
            self.calls += step.calls
        elif call := getattr(step, "call", None):
            self._about_calls.setdefault((call, type(step)), step)
        self.steps[seq], self.as_remembered = step, None

    @property
    def seq(self) -> int:
        return next(iter(self.steps))

    @property
    def end(self) -> int:
        """The position in the log just after the turn's last step."""
        return next(reversed(self.steps)) + 1

    @property
    def last(self) -> Step:
        return self.steps[next(reversed(self.steps))]

    @property
    def unresolved_calls(self) -> list[Call]:
        return [call for call in self.calls if self.result_of(call) is None]

    @property
    def waiting_calls(self) -> list[Call]:
        asked = (call for call in self.unresolved_calls if self.step_for(call, ApprovalAsked))
        return [call for call in asked if self.step_for(call, Decision) is None]

    @property
    def status(self) -> TurnStatus:
        """The status of an agent's turn. An open turn is either still running or was interrupted."""
        match self.last:
            case Halt(status=status):
                return status
            case ModelCall(status="ok", calls=(), summarises=None, within=None) | DirectAnswer():
                return "done"
        return "waiting" if self.waiting_calls and self.waiting_calls == self.unresolved_calls else "open"

    @property
    def was_too_long(self) -> bool:
        """Whether its question was too long for the model. Such a turn is left out of the history."""
        is_refused = isinstance(self.last, Halt) and self.last.is_too_long
        return is_refused and not any(step.status == "ok" for step in self.model_calls)

    @property
    def was_request_cut(self) -> bool:
        """Whether the model's server silently dropped a part of any of its requests."""
        return any(step.was_request_cut for step in self.model_calls)

    @property
    def answer(self) -> str:
        """The final reply, or as much of it as arrived. A try that brought nothing leaves the one before it."""
        if isinstance(self.last, DirectAnswer):
            return self.last.text
        tries = takewhile(lambda step: not step.calls, reversed(self.model_calls))
        return next((step.text for step in tries if step.text), "")

    def asked_in(self, call: Call) -> ModelCall | AppCall:
        """Return the step that asked for a call."""
        asking = (step for step in reversed(self.steps.values()) if isinstance(step, ModelCall | AppCall))
        return next(step for step in asking if call in step.calls)

    def result_of(self, call: Call) -> ToolResult | None:
        return self.step_for(call, ToolResult)

    def has_started(self, call: Call) -> bool:
        return self.step_for(call, CallStarted) is not None

    def arguments_of(self, call: Call) -> str:
        """Return the arguments that a call runs with: the model's, unless a person has edited them."""
        decision = self.step_for(call, Decision)
        return self.as_asked(call).arguments if decision is None or decision.arguments is None else decision.arguments

    def as_asked(self, call: Call) -> Call:
        """Return a call as the model sees it in the history. A what-if's inputs appear as the model's own."""
        what_if = self.step_for(call, WhatIf)
        return (
            call.model_copy(update={"arguments": what_if.arguments, "cut_off": False})
            if what_if and what_if.arguments
            else call
        )

    def step_for(self, call: Call, kind: type[AboutACall]) -> AboutACall | None:
        """Return the first step of this kind that is about the call."""
        return self._about_calls.get((call.id, kind))
