"""One conversation, built up from requests that each repeat the history before them."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from typing import Any

from toolglass.review.importers.json_values import as_text, decoded
from toolglass.review.importers.messages import ImportedCall, Message, TraceSpan, joined, note

Key = tuple[str, ...]


def tidied(messages: list[Message]) -> list[Message]:
    """Join the parts of each reply, and move each result into its call. A result with no call stays where it is."""
    tidy: list[Message] = []
    waiting = OpenCalls()
    reply: Message | None = None
    before_results = _before_results(messages)
    for message in messages:
        if message.role == "assistant":
            waiting.add(message.calls)
            # In a file that leaves the results out, the text after the calls is the answer.
            is_answer = reply and reply.calls and message.text and message not in before_results
            if reply and _continues(reply, message) and not is_answer:
                _extend(reply, message)
                continue
            reply = message
        elif message.role in ("user", "tool"):
            reply = None
            if message.role == "user":
                # Some providers use the same ids in every turn.
                waiting = OpenCalls()
            elif call := waiting.take(message.call_id, message.name):
                call.result = message
                continue
        tidy.append(message)
    return tidy


def _before_results(messages: list[Message]) -> set[Message]:
    """Return the messages that a result follows before the next question."""
    found, has_result = set(), False
    for message in reversed(messages):
        has_result = message.role == "tool" or (has_result and message.role != "user")
        if has_result:
            found.add(message)
    return found


class OpenCalls:
    """Calls that wait for something, to be found by their id, or failing that by their name and inputs."""

    def __init__(self) -> None:
        self._by_key: dict[Key, deque[ImportedCall]] = defaultdict(deque)
        self._taken: set[ImportedCall] = set()

    def add(self, calls: list[ImportedCall]) -> None:
        for call in calls:
            for key in (("id", call.id), call_key(call), ("name", call.name), ("any",)):
                self._by_key[key].append(call)

    def take(self, call_id: str, name: str = "", arguments: str = "") -> ImportedCall | None:
        keys: list[Key] = [call_key(ImportedCall("", name, arguments)), ("name", name)] if name else [("any",)]
        for key in [("id", call_id), *keys] if call_id else keys:
            queue = self._by_key[key]
            while queue and queue[0] in self._taken:
                queue.popleft()
            # A result that has an id can't belong to a call with a different id.
            if queue and (key[0] == "id" or name or not (call_id and queue[0].id)):
                self._taken.add(queue[0])
                return queue.popleft()
        return None


class Transcript:
    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.tools: dict[str, Any] = {}
        """The tools' definitions, by their JSON."""
        self.agent = ""
        self.model = ""
        self.without_result = OpenCalls()
        self.without_span = OpenCalls()
        self._texts: Counter[Key] = Counter()
        self._calls: dict[Key, list[ImportedCall]] = defaultdict(list)
        self._said_in_turn: set[Key] = set()

    @property
    def turn(self) -> list[Message]:
        """The messages after the last question."""
        start = next((at for at in range(len(self.messages), 0, -1) if self.messages[at - 1].role == "user"), 0)
        return self.messages[start:]

    @property
    def last_said(self) -> Message | None:
        """The last question or reply."""
        return next((each for each in reversed(self.messages) if each.role in ("user", "assistant")), None)

    @property
    def answer(self) -> Message | None:
        last = self.last_said
        return last if last and last.role == "assistant" and last.text and not last.calls else None

    def add(self, message: Message) -> None:
        key = text_key(message)
        self._texts[key] += 1
        if message.role == "user":
            self._said_in_turn.clear()
            self.without_result, self.without_span = OpenCalls(), OpenCalls()
        elif message.role in ("system", "aside", "note"):
            if key in self._said_in_turn:
                return
            self._said_in_turn.add(key)
        elif message.role == "tool":
            if call := self.without_result.take(message.call_id, message.name):
                _give_result(call, message)
                return
            self.add(note("The file has a tool's result without its call, so the call's inputs are unknown."))
            call = ImportedCall(message.call_id, message.name or "unnamed", "{}", message)
            message = Message("assistant", calls=[call], is_by_app=True)
        for call in message.calls:
            self._calls[call_key(call)].append(call)
            self._calls["id", call.id, call.name].append(call)
        self.without_result.add([call for call in message.calls if call.result is None])
        self.without_span.add(message.calls)
        self.messages.append(message)

    def has_all(self, messages: list[Message]) -> bool:
        """Say whether every one of these questions, replies and calls is here already."""
        texts = Counter(text_key(each) for each in messages if each.role in ("user", "assistant") and not each.calls)
        calls = (call_key(call) for each in messages for call in each.calls)
        return all(times <= self._texts[key] for key, times in texts.items()) and all(map(self._calls.get, calls))

    def add_history(self, sent: list[Message], *, takes_questions: bool, new_from: int | None = None) -> None:
        """Add what a request has that is new. Unless it `takes_questions`, a new user's message is an inner prompt.

        From the place `new_from` on, a message is new even if the same words were said before.
        """
        seen: Counter[Key] = Counter()
        for at, message in enumerate(sent):
            if message.role == "system":
                continue
            if new_from is not None and at >= new_from:
                self.add(message)
                continue
            if message.calls:
                if new := list(self._new_calls(message.calls, seen)):
                    message.calls = new
                    self.add(message)
                continue
            key = text_key(message)
            seen[key] += 1
            if seen[key] > self._texts[key]:
                if message.role == "user" and not takes_questions:
                    self._texts[key] += 1
                    message.role = "aside"
                self.add(message)
        for message in sent:
            if message.role == "system":
                self.add(message)

    def add_tools(self, span: TraceSpan) -> None:
        self.tools |= {as_text(each): each for each in span.tools}

    def _new_calls(self, calls: list[ImportedCall], seen: Counter[Key]) -> Iterator[ImportedCall]:
        """Yield the calls that aren't known yet. A known one takes the result that the model was sent."""
        for call in calls:
            by_id, by_inputs = ("id", call.id, call.name), call_key(call)
            seen.update([by_id, by_inputs])
            key = by_id if call.id and self._calls[by_id] else by_inputs
            known = self._calls[key]
            twin = known[seen[key] - 1] if seen[key] <= len(known) else None
            if twin is None or (call.id and twin.id and call.id != twin.id):
                yield call
            elif call.result and not twin.is_result_as_sent:
                twin.id = twin.id or call.id
                _give_result(twin, call.result)


def _give_result(call: ImportedCall, sent: Message) -> None:
    """Give a call the result as the model was sent it, and keep what only the tool's span knew."""
    if traced := call.result:
        sent.start, sent.end, sent.artifact = traced.start, traced.end, sent.artifact or traced.artifact
        sent.status = "failed" if traced.status == "failed" else sent.status
    call.result, call.is_result_as_sent = sent, True


def text_key(message: Message) -> Key:
    return message.role, message.call_id, "".join(message.text.split())


def call_key(call: ImportedCall) -> Key:
    """Identify a call by its name and inputs, however their JSON is spaced and ordered."""
    inputs = decoded(call.arguments)
    return "call", call.name, as_text(sorted(inputs.items()) if isinstance(inputs, dict) else inputs)


def _continues(reply: Message, part: Message) -> bool:
    is_whole = reply.usage.input_tokens is not None or reply.error or reply.name != part.name
    return not is_whole and not (reply.is_commentary and part.text and not part.is_commentary)


def _extend(reply: Message, part: Message) -> None:
    reply.text, reply.reasoning = joined(reply.text, part.text), joined(reply.reasoning, part.reasoning)
    reply.refusal, reply.error = joined(reply.refusal, part.refusal), part.error
    reply.is_commentary = reply.is_commentary or part.is_commentary
    reply.calls += part.calls
    reply.usage.fill_from(part.usage)
