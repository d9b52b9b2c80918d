import json

import pytest

from tests.review.check.conversations import WEATHER
from toolglass.refusal import Refusal
from toolglass.review.importers.files import import_conversation
from toolglass.review.rendering import report
from toolglass.review.story import story_of

ANSWER = {"role": "assistant", "content": [{"type": "text", "text": "Delhi is 15 °C."}]}
MESSAGES = [{"role": "system", "content": "Be brief."}, *WEATHER, ANSWER, {"role": "user", "content": "Thanks"}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("whole", [MESSAGES, {"model": "m", "messages": MESSAGES}])
def test_chat_completions_messages_become_turns_that_are_checked(store, whole, encoding):
    log = import_conversation(store, json.dumps(whole, ensure_ascii=False, indent=1).encode(encoding))
    first, second = log.turns
    assert (first.answer, len(first.calls), second.question.text, second.answer) == ("Delhi is 15 °C.", 2, "Thanks", "")
    assert (log.agent_of(first).instructions, story_of(log, first).finding) == ("Be brief.", "1 thing to check")


@pytest.mark.parametrize(
    ("whole", "words"),
    [
        ([], "isn't a run as Toolglass exports it, or a list"),
        ([ANSWER], "no question"),
        ([WEATHER[0], {"role": "robot"}], "Message 2 doesn't say"),
        ([WEATHER[0], WEATHER[2]], "Message 2 is a tool's result"),
        ([WEATHER[0], {"role": "assistant", "tool_calls": [1]}], "don't fit together"),
        ([WEATHER[0], {"role": "assistant", "content": [{"type": "tool_use"}]}], "Message 2 has a tool's call"),
    ],
)
def test_messages_that_cannot_be_read_are_refused_with_the_cause(store, whole, words):
    with pytest.raises(Refusal, match=words):
        import_conversation(store, json.dumps(whole).encode())


@pytest.mark.parametrize(
    ("data", "words"), [(b"", "is empty"), (b" \r\n", "is empty"), (bytes(range(256)), "a text file")]
)
def test_a_file_without_text_is_refused_with_the_cause(store, data, words):
    with pytest.raises(Refusal, match=words):
        import_conversation(store, data)


def test_what_messages_do_not_record_is_unknown(store):
    log = import_conversation(store, json.dumps(MESSAGES).encode())
    answered, unanswered = (story_of(log, turn) for turn in log.turns)
    facts = answered.facts
    assert (answered.seconds, facts["Outside services"], facts["Sample, pretend or edited"]) == (
        0,
        "Unknown",
        "Unknown",
    )
    assert facts["When"].startswith("Unknown. Imported on")
    assert facts["It took"].startswith("time unknown")
    assert " ms" not in report(answered, []).partition("<body")[2]
    assert unanswered.finding == "No answer to check"
