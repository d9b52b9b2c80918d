"""Reading one trace: its question, its model and tool calls, and what it returned."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from toolglass.refusal import Refusal
from toolglass.review.importers import payloads
from toolglass.review.importers.json_values import as_text, decoded, decoded_inputs, pick, pick_text
from toolglass.review.importers.messages import Message, TraceSpan, imported_call, joined, note, with_usage
from toolglass.review.importers.transcript import Transcript, call_key, text_key, tidied
from toolglass.text import shorten

MAX_NESTING = 100
# What comes before the answer in a reply that a program parses, such as “Thought: … Final Answer:”.
LABELLED_ANSWER = re.compile(r"(.*\bAnswer:)\s*", re.DOTALL | re.IGNORECASE)
QUESTIONS = ("question", "query", "input", "user_input", "user_message", "message", "prompt", "task")
ANSWERS = ("answer", "output", "final_output", "response", "result")


class Trace:
    """The spans of one request to an agent, in the order that they started."""

    def __init__(self, spans: list[TraceSpan], ancestors: dict[TraceSpan, list[TraceSpan]]) -> None:
        self.spans, self.ancestors = spans, ancestors
        for span in spans:
            span.sent, span.replies = tidied(span.sent), tidied(span.replies)
            _join_prefill(span)
        self._settle_kinds()
        self.within: dict[TraceSpan | None, list[TraceSpan]] = defaultdict(list)
        for span in spans:
            if span.kind != "other":
                self.within[next((each for each in ancestors[span] if each.kind == "tool"), None)].append(span)
        self.model_calls = [span for span in self.within[None] if span.kind == "model"]
        # These enclose all the work, so their input is what the person asked. The outermost comes first.
        around = set.intersection(*(set(ancestors[span]) for span in self.within[None])) if self.within[None] else spans
        self.outer = sorted((span for span in spans if span in around), key=lambda span: len(ancestors[span]))
        self.asked = next(filter(_has_question, map(_asked_of, self.outer)), [])
        self.opening = self._opening()

    @property
    def endings(self) -> list[str]:
        """The marks by which a later trace shows that it continues this one."""
        last = self.model_calls[-1] if self.model_calls else None
        history = [*last.sent, *last.replies] if last else self.opening
        waiting = [call.id for each in history[-1:] for call in each.calls if call.id and call.result is None]
        response = pick_text(decoded(last.output), "id") if last else ""
        return [*history_marks(history)[-1:], *waiting, *([response] if response else [])]

    @property
    def previous_response(self) -> str:
        """The id of the response that it continues, if the provider keeps the history."""
        return pick_text(decoded(self.model_calls[0].input), "previous_response_id") if self.model_calls else ""

    def add_to(self, transcript: Transcript, new_from: int | None) -> None:
        before = len(transcript.messages)
        transcript.add_history(self.opening, takes_questions=True, new_from=new_from)
        for question in [each for each in transcript.messages[before:] if each.role == "user"][-1:]:
            question.start = next((span.start for span in self.spans if span.start), None)
        transcript.agent = transcript.agent or next(filter(None, map(_agent_name, self.outer)), "")
        self._add_work(transcript, None)
        self._add_outcome(transcript)

    def _settle_kinds(self) -> None:
        """Count once the work that two instrumentations both recorded, and find tools that have plain spans."""
        called = {call.name for span in self.spans for reply in span.replies for call in reply.calls}
        called -= {span.name for span in self.spans if span.kind == "tool"}
        for span in self.spans:
            if span.kind == "other" and span.name in called and span.parent:
                span.kind = "tool"
        for span in self.spans:
            outer = next((each for each in self.ancestors[span] if each.kind != "other"), None)
            if outer and span.kind == outer.kind == "tool" and span.name == outer.name:
                span.kind = "other"
            elif outer and outer.kind == "model" and span.kind != "other":
                (outer if span.kind == "tool" or span.replies or not outer.replies else span).kind = "other"

    def _opening(self) -> list[Message]:
        """Return the history up to the question. A prompt that was built around the question is set beside it."""
        if not self.model_calls:
            # A list of whole runs has no spans inside them, but their output may have every message.
            output = next(filter(None, map(_output_messages, self.outer)), [])
            return output if _has_question(output) else [*self.asked, *output]
        sent = self.model_calls[0].sent
        question = next((each for each in reversed(self.asked) if each.role == "user"), None)
        prompts = [at for at, each in enumerate(sent) if each.role == "user"]
        if question is None:
            return sent
        if same := [at for at in prompts if text_key(sent[at]) == text_key(question)]:
            # Some programs send their instructions, or what they looked up, as more messages from the user.
            start = max((at + 1 for at in range(same[-1]) if sent[at].role == "assistant"), default=0)
            asked = {text_key(each) for each in self.asked}
            own = [each for each in sent[start:] if each.role == "user" and text_key(each) in asked]
            if len(own) > 1 or any(each.role == "assistant" for each in sent[start:]):
                return sent
            others = [
                replace(each, role="aside") if each.role == "user" else each for each in sent[start:] if each not in own
            ]
            return [*sent[:start], *own, *others]
        if not prompts:
            return [*self.asked, *sent]
        return [*sent[: prompts[-1]], question, replace(sent[prompts[-1]], role="aside"), *sent[prompts[-1] + 1 :]]

    def _add_work(self, transcript: Transcript, tool: TraceSpan | None) -> None:
        for span in self.within[tool]:
            transcript.add_tools(span)
            if span.kind == "tool":
                self._add_tool_call(transcript, span)
                continue
            before = len(transcript.messages)
            if span not in self.model_calls[:1]:
                is_between_turns = transcript.answer is not None and not self.asked
                transcript.add_history(span.sent, takes_questions=is_between_turns or not transcript.messages)
            for question in [each for each in transcript.messages[before:] if each.role == "user"][-1:]:
                question.start = span.start
            _add_replies(transcript, span)

    def _add_tool_call(self, transcript: Transcript, span: TraceSpan) -> None:
        result = payloads.read_tool_output(span.output)
        if span.error:
            result.status, result.text = "failed", result.text or span.error
        elif span.output is None:
            result.status = "unrecorded"
        result.start, result.end = span.start, span.end
        inputs = decoded_inputs(span.input)
        if pick(inputs, "args") == [] and isinstance(named := pick(inputs, "kwargs"), dict):
            # A tracing decorator records how the function was called.
            inputs = named
        arguments = as_text(inputs if isinstance(inputs, dict) or inputs is None else {"input": inputs})
        call_id = span.call_id or result.call_id
        call = transcript.without_span.take(call_id, span.name or "unnamed", arguments)
        if call is None:
            call = imported_call(call_id, span.name, arguments)
            transcript.add(Message("assistant", calls=[call], is_by_app=True))
            transcript.without_span.take(call.id, call.name, call.arguments)
        if call.result is None:
            call.result = result
        if self.within[span]:
            inner = Transcript()
            self._add_work(inner, span)
            call.inner = inner.messages
            transcript.tools |= inner.tools

    def _add_outcome(self, transcript: Transcript) -> None:
        """Compare the last reply with what the whole trace returned, which is what the person saw."""
        error = next((span.error for span in self.outer if span.error), "")
        returned = next(filter(None, map(_returned_by, self.outer)), None)
        answer = transcript.answer
        if returned is None:
            if error and not any(each.error for each in transcript.turn[-1:]):
                transcript.add(note(f"The run ended with an error: {shorten(error, 300)}"))
        elif answer is None:
            transcript.add(returned)
        elif text_key(answer)[-1] not in text_key(returned)[-1]:
            # A guard or a title's writer may have been asked after the answer was written.
            if same := [each for each in transcript.turn if text_key(each) == text_key(returned) and not each.calls]:
                transcript.messages.remove(same[-1])
                transcript.messages.append(same[-1])
            elif thought := LABELLED_ANSWER.fullmatch(answer.text.rstrip().removesuffix(returned.text.strip())):
                answer.reasoning, answer.text = joined(answer.reasoning, thought[1]), returned.text
            else:
                said = shorten(returned.text, 300)
                transcript.add(note(f"The answer shown is the model's last reply. The program then returned: {said}"))


def _join_prefill(span: TraceSpan) -> None:
    """Put back the start of a reply that the request wrote for the model, which Anthropic's API allows."""
    if not (span.sent and span.replies):
        return
    start, reply = span.sent[-1], span.replies[0]
    if start.role == reply.role == "assistant" and start.text and reply.text and not start.calls:
        is_mid_sentence = reply.text.startswith(" ") and not start.text.endswith((".", "!", "?"))
        if is_mid_sentence or start.text.endswith(("{", "[", "(")):
            reply.text = span.sent.pop().text + reply.text


def _add_replies(transcript: Transcript, span: TraceSpan) -> None:
    transcript.model = span.usage.model or transcript.model
    replies = with_usage(span.replies, span.usage)
    if not any(each.role == "assistant" for each in replies) and (span.error or span.usage.input_tokens):
        replies = [*replies, Message("assistant", usage=span.usage)]
        replies += [] if span.error else [note("The file doesn't have the content of every reply.")]
    for reply in [each for each in replies if each.role == "assistant"][-1:]:
        reply.start, reply.end, reply.error = span.start, span.end, reply.error or span.error
    for reply in replies:
        transcript.add(reply)


def traces_of(spans: list[TraceSpan]) -> Iterator[Trace]:
    """Group a file's spans into traces, oldest first if they have times."""
    by_id = {(span.trace, span.id): span for span in spans if span.id}
    ancestors: dict[TraceSpan, list[TraceSpan]] = {}
    groups: dict[Any, list[TraceSpan]] = defaultdict(list)
    for span in spans:
        chain = [span]
        while parent := by_id.get((span.trace, chain[-1].parent)):
            chain.append(parent)
            if len(chain) > MAX_NESTING:
                raise Refusal(f"Its spans are nested over {MAX_NESTING} levels deep, or are each other's parents.")
        ancestors[span] = chain[1:]
    is_timed = all(span.start for span in spans if span.kind != "other")
    for span in sorted(spans, key=lambda each: each.start or 0) if is_timed else spans:
        top = [span, *ancestors[span]][-1]
        groups[span.trace or top.parent or top].append(span)
    return (Trace(group, ancestors) for group in groups.values())


def history_marks(messages: list[Message]) -> list[str]:
    """Return a fingerprint of the history up to each question, reply and set of results."""
    history, marks = hashlib.sha256(), []
    for message in messages:
        if message.role in ("user", "assistant"):
            history.update(ascii([call_key(call) for call in message.calls] or text_key(message)).encode())
            marks.append(history.hexdigest())
        if results := [text_key(call.result)[-1] for call in message.calls if call.result]:
            history.update(ascii(results).encode())
            marks.append(history.hexdigest())
    return marks


def _agent_name(span: TraceSpan) -> str:
    return re.sub(r"^invoke_agent\b|\b[0-9a-f-]{32,36}\b", "", span.name).strip()


def _has_question(messages: list[Message]) -> bool:
    return any(each.role == "user" and each.text for each in messages)


def _asked_of(span: TraceSpan) -> list[Message]:
    given = decoded(span.input)
    if span.sent or payloads.has_messages(given) or payloads.has_messages(pick(given, *payloads.HISTORIES)):
        asked = span.sent or tidied(payloads.read_request(given))
        if question := pick(given, "input", "question") if pick(given, "chat_history") else None:
            return [*tidied(payloads.read_items(given["chat_history"], "user")), *payloads.read_items(question, "user")]
        return asked
    question = given if isinstance(given, str) else pick(given, *QUESTIONS, "messages")
    return [Message("user", question)] if isinstance(question, str) and question[:1] not in "{[(<" else []


def _output_messages(span: TraceSpan) -> list[Message]:
    given = decoded(span.output)
    listed = pick(given, "messages") or given
    return span.replies or (tidied(payloads.read_items(listed, "assistant")) if payloads.has_messages(listed) else [])


def _returned_by(span: TraceSpan) -> Message | None:
    if said := [each for each in _output_messages(span) if each.role != "note"]:
        return said[-1] if said[-1].role == "assistant" and said[-1].text and not said[-1].calls else None
    given = decoded(span.output)
    answer = given if isinstance(given, str) else pick(given, *ANSWERS)
    return Message("assistant", answer) if isinstance(answer, str) and answer.strip() else None
