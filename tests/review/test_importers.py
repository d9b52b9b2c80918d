import json
import re
from pathlib import Path
from typing import Annotated, TypedDict

import pytest
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.load import dumpd
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langchain_core.tracers.context import collect_runs
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph, add_messages
from langgraph.prebuilt import ToolNode, tools_condition

from tests.review import saved_runs as saved
from tests.review.saved_runs import ANSWER, ASKED, ASKING, CHAT, FILES, QUESTION, REPLY, RESULTS, as_file, lines
from toolglass.conversation.export import as_json
from toolglass.refusal import Refusal
from toolglass.review.importers.files import MAX_MEGABYTES, import_file, read_file, read_items
from toolglass.review.rendering import report


def runs(store, whole):
    data = whole if isinstance(whole, bytes) else as_file(whole)
    return [story for _, stories in read_file(store, data, "imported") for story in stories]


def told(story):
    calls = [(each.call.name, json.loads(each.arguments), each.result and each.result.content) for each in story.calls]
    return story.turn.question.text, calls, story.turn.answer


def user(text):
    return {"role": "user", "content": text}


def assistant(content):
    return {"role": "assistant", "content": content}


def span(id, parent, kind, start, **fields):
    return {"id": id, "parent_run_id": parent, "run_type": kind, "start_time": saved.iso(start), **fields}


def asking(id, parent, start, sent, reply):
    return span(id, parent, "llm", start, inputs={"messages": sent}, outputs=saved.completion(reply))


WHOLE_RUN = (QUESTION, [("weather", inputs, result) for _, inputs, result in saved.CALLS], ANSWER)


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_run_and_its_mistake_is_marked(store, name):
    [story] = runs(store, FILES[name])
    assert told(story) == WHOLE_RUN
    assert (story.definition.instructions, story.import_notes) == (saved.SYSTEM, ())
    assert [ANSWER[each.start : each.end] for each in story.check.marks] == ["15 °C"]
    if name in saved.TRACE_FILES:
        assert (story.seconds, story.spending.tokens, story.facts["When"]) == (5, 220, "2025-06-15 15:06 UTC")


def test_other_programs_files_give_their_question_calls_and_answer(store, outside_data):
    for name, expected in json.loads((outside_data / "traces/expected.json").read_text()).items():
        questions, calls, answers = zip(
            *map(told, runs(store, (outside_data / "traces" / name).read_bytes())), strict=True
        )
        assert expected["question"] in questions[0], name
        assert [call[0] for each in calls for call in each] == expected["calls"], name
        assert expected["answer"] in list(filter(None, answers))[-1], name


@pytest.fixture
def graph():
    @tool
    def weather(city: str) -> str:
        """Today's weather"""
        return next(result for _, inputs, result in saved.CALLS if inputs["city"] == city)

    class State(TypedDict):
        messages: Annotated[list, add_messages]

    model = GenericFakeChatModel(messages=iter([saved.MESSAGES[2].model_copy(), AIMessage(ANSWER), AIMessage("Bye")]))
    graph = StateGraph(State)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_node("tools", ToolNode([weather]))
    graph.add_edge(START, "model").add_edge("tools", "model").add_conditional_edges("model", tools_condition)
    return graph


def test_the_manuals_lines_save_a_langgraph_run(store, graph, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/importing.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {"graph": graph.compile(), "question": QUESTION})
    assert list(map(told, runs(store, Path("run.json").read_bytes()))) == [WHOLE_RUN]


def test_a_real_threads_state_history_and_traces_each_give_its_two_turns_once(store, graph):
    compiled, config = graph.compile(InMemorySaver()), {"configurable": {"thread_id": "1"}}
    with collect_runs() as collected:
        for text in (QUESTION, "Thanks"):
            compiled.invoke({"messages": [("user", text)]}, config)
    traces = [run.model_dump() for run in collected.traced_runs]
    for whole in (compiled.get_state(config), list(compiled.get_state_history(config)), traces):
        data = json.dumps(whole, default=lambda each: dumpd(each) if hasattr(each, "content") else str(each))
        assert list(map(told, runs(store, data))) == [WHOLE_RUN, ("Thanks", [], "Bye")]


def test_what_a_file_lacks_is_unknown(store):
    answered, unanswered = runs(store, [*CHAT[:-2], REPLY, user("Thanks")])
    facts = answered.facts
    assert (facts["Outside services"], facts["Sample, pretend or edited"]) == ("Unknown", "Unknown")
    assert facts["When"].startswith("Unknown. Imported on")
    assert facts["It took"] == "time unknown · tokens unknown · cost unknown"
    assert [each.entry.seconds for each in answered.scenes] == [None] * 4
    assert " ms" not in report(answered, []).partition("<body")[2]
    assert (answered.calls[0].sentence, answered.calls[0].status) == ("The file has no result from weather", "unknown")
    assert unanswered.ending == "The file has no answer to this question."


def test_a_tracers_zero_tokens_are_unknown(store):
    run = span("1", None, "llm", 0, inputs={"messages": ASKED}, outputs=REPLY, prompt_tokens=0, total_cost="0")
    assert runs(store, run)[0].spending.in_words == "tokens unknown · cost unknown"


@pytest.mark.parametrize("name", ["langchain dumpd", "langsmith tree"])
def test_a_failed_call_is_shown_as_failed(store, name):
    assert [each.status for each in runs(store, FILES[name])[0].calls] == ["ok", "failed"]


def test_a_failed_model_call_ends_the_turn_with_its_cause(store):
    [story] = runs(store, span("1", None, "llm", 0, inputs={"messages": ASKED}, error="Too many requests"))
    assert (story.turn.status, story.ending) == ("failed", "There is no whole answer. Too many requests")


def test_a_sub_agents_calls_are_steps_and_its_question_is_no_turn(store):
    handing = assistant(None) | {"tool_calls": [{"id": "h", "function": {"name": "expert", "arguments": "{}"}}]}
    outer, inner = [user("Plan my trip"), handing], [*ASKED, ASKING, *RESULTS]
    trace = [
        span("root", None, "chain", 0),
        asking("1", "root", 0, outer[:1], handing),
        span("2", "root", "tool", 1, name="expert", outputs={"output": ANSWER}),
        asking("3", "2", 2, ASKED, ASKING),
        asking("4", "2", 3, inner, REPLY),
        asking("5", "root", 4, [*outer, {"role": "tool", "tool_call_id": "h", "content": ANSWER}], assistant("Go.")),
    ]
    [story] = runs(store, trace)
    assert told(story) == ("Plan my trip", [("expert", {}, ANSWER), *WHOLE_RUN[1]], "Go.")
    assert (story.scenes[2].entry.sentence.endswith("for “expert”"), story.spending.tokens) == (True, 440)


def test_a_prompt_built_around_the_question_is_kept_and_a_later_guard_is_not_the_answer(store):
    trace = [
        span("root", None, "chain", 0, inputs={"question": "How long?"}, outputs={"output": "It is 30 days."}),
        span("1", "root", "retriever", 1, name="policy", inputs={"query": "returns"}, outputs={"output": "30 days"}),
        asking("2", "root", 2, [user("Context: 30 days. How long?")], assistant("It is 30 days.")),
        asking("3", "root", 3, [user("Is this polite?")], assistant("yes")),
    ]
    [story] = runs(store, trace)
    assert told(story) == ("How long?", [("policy", {"query": "returns"}, "30 days")], "It is 30 days.")
    assert [each.text for each in story.turn.question.attachments] == ["Context: 30 days. How long?", "Is this polite?"]


@pytest.mark.parametrize("ends", [[11], [2, 5, 7, 10, 11]])
def test_a_repeated_question_and_a_reused_call_id_stay_apart(store, ends):
    again = [ASKED[1], ASKING, *(each | {"content": "Later"} for each in RESULTS), REPLY]
    log = lines(*({"messages": [*CHAT, *again][:end]} for end in ends))
    first, second = map(told, runs(store, log))
    assert (first, [result for *_, result in second[1]]) == (WHOLE_RUN, ["Later", "Later"])


def test_runs_that_differ_only_in_a_result_stay_apart(store):
    other = [*ASKED, ASKING, RESULTS[0] | {"content": "Zürich: 15 °C"}, RESULTS[1], REPLY]
    assert [len(each.check.marks) for each in runs(store, [CHAT, other])] == [1, 0]


@pytest.mark.parametrize(
    "reply",
    [
        [{"type": "web_search_call", "id": "w", "status": "completed", "action": {"query": "Oz"}}, REPLY],
        [
            assistant(
                [
                    {"type": "server_tool_use", "id": "w", "name": "web_search", "input": {"query": "Oz"}},
                    {"type": "web_search_tool_result", "tool_use_id": "w", "content": [{"title": "Weather"}]},
                    {"type": "text", "text": ANSWER[:10]},
                    {"type": "text", "text": ANSWER[10:15], "citations": [{"cited_text": "15 °C"}]},
                    {"type": "text", "text": ANSWER[15:]},
                ]
            )
        ],
    ],
)
def test_a_providers_own_search_is_a_call_and_what_it_found_unseen_is_not_objected_to(store, reply):
    [story] = runs(store, [*ASKED, *reply])
    [(name, inputs, _)] = told(story)[1]
    assert (name, inputs, story.turn.answer) == ("web_search", {"query": "Oz"}, ANSWER)
    assert (story.check.lines, "not checked" in story.finding) == ([], True)


def test_whatever_is_not_shown_is_named(store):
    picture = user([{"type": "text", "text": "And this?"}, {"type": "image_url", "image_url": {"url": "x"}}])
    messages = [
        assistant("Welcome"),
        picture,
        {"role": "critic", "content": "Hm"},
        {"type": "novel"},
        RESULTS[0],
        REPLY,
    ]
    [story] = runs(store, messages)
    page = report(story, [])
    assert [
        words for words in ("Welcome", "A picture", "critic", "novel", "without its call") if words not in page
    ] == []
    assert story.calls[0].result.content == RESULTS[0]["content"]


def test_numbers_keep_their_digits_and_rows_that_have_a_type_stay_data(store):
    rows = '[{"type": "text", "text": "Hi", "cost": 0.12345678901234567890123}]'
    [story] = runs(store, json.dumps([*ASKED, ASKING, RESULTS[0] | {"content": "ROWS"}]).replace('"ROWS"', rows))
    assert story.calls[0].result.content == rows


def test_a_class_that_the_file_names_is_never_built(store, tmp_path):
    path = ["langchain_community", "chat_message_histories", "file", "FileChatMessageHistory"]
    named = {"lc": 1, "type": "constructor", "id": path, "kwargs": {"file_path": str(tmp_path / "made")}}
    [story] = runs(store, [*dumpd(saved.MESSAGES), named])
    assert ((tmp_path / "made").exists(), len(story.import_notes)) == (False, 1)


def test_many_conversations_import_at_once_and_each_only_once(engine, store):
    chats = [{"messages": [user(text), assistant("Hello"), user("Thanks"), assistant("Bye")]} for text in "ABC"]
    first = import_file(store, as_file(chats[:2]))
    again = import_file(store, lines(*chats).encode("utf-16"))
    assert [each.is_new for each in (*first, *again)] == [True, True, False, False, True]
    assert not import_file(store, as_json(first[0].log))[0].is_new
    assert import_file(engine.store("other"), as_file(chats[0]))[0].is_new
    store.delete(first[0].log.id)
    assert [each.is_new for each in import_file(store, as_file(chats))] == [True, False, False]
    assert len(store.recent("imported", 9)) == 3


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "is empty"),
        (b" \r\n", "is empty"),
        (bytes(range(256)), "isn't a text file. Toolglass reads .*LangSmith"),
        (b"[]", "isn't in a format .* Anthropic .* OpenInference"),
        (b'{"name": "shop", "version": "1.0"}', "isn't in a format"),
        (b'[{"id": 1, "role": "admin", "name": "Ann"}]', "isn't in a format"),
        (b"Question,Answer\nA,B", "isn't readable JSON at line 1. Toolglass reads"),
        (FILES["chat lines"][:-5], "isn't readable JSON at line 6"),
        (b'{"role": "user", "role": "tool"}', "the same name twice"),
        (b"[" * 5_000, "nested over 100"),
        (as_file([REPLY]), "no question"),
        (as_file(saved.otlp([(saved.CHAT_SPAN, 0, 1)])), "recorded without the messages' content"),
        (as_file([span("1", "2", "llm", 0), span("2", "1", "llm", 0)]), "each other's parents"),
        (as_file([[user(str(n))] for n in range(1_001)]), "over 1,000 conversations"),
        (as_file([user("Hi")] * 3_001), "over 3,000 questions"),
        (as_file([user("Hi"), *[ASKING, *RESULTS] * 100]), "over 500 steps"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(store, data, words):
    with pytest.raises(Refusal, match=words):
        import_file(store, data)


def test_our_own_export_of_1500_turns_is_within_the_limits(store):
    [log] = read_items(store, [*ASKED[:1], *CHAT[1:] * 1_500], "imported")
    exported = as_json(log)
    [copy] = read_items(store, [json.loads(exported)], "imported")
    assert (len(copy.turns), copy.steps == log.steps, len(exported) < MAX_MEGABYTES * 10**6) == (1_500, True, True)


def conversations(store, *exchanges):
    requests = [{"request": {"messages": sent}, "response": saved.completion(reply)} for sent, reply in exchanges]
    found = read_file(store, as_file(requests), "imported")
    return [[(each.turn.question.text, len(each.calls), each.turn.answer) for each in stories] for _, stories in found]


@pytest.mark.parametrize(
    "kept",
    [[REPLY], [ASKED[1], REPLY], [user("Here is a summary of the conversation: two cities."), ASKING, *RESULTS, REPLY]],
)
def test_a_trimmed_history_continues_its_conversation_and_a_repeated_question_is_kept(store, kept):
    more, one, two = user("Go on"), assistant("One"), assistant("Two")
    later = [([*kept, more], one), ([one, more], two), ([one, more, two, more], assistant("Three"))]
    assert conversations(store, *saved.EXCHANGES, *later) == [
        [(QUESTION, 2, ANSWER), ("Go on", 0, "One"), ("Go on", 0, "Two"), ("Go on", 0, "Three")]
    ]


def test_conversations_that_only_share_a_reply_stay_apart(store):
    done = assistant("Done")
    assert conversations(store, ([user("A")], done), ([user("B"), done, user("C")], assistant("No"))) == [
        [("A", 0, "Done")],
        [("B", 0, "Done"), ("C", 0, "No")],
    ]


def test_a_request_continues_the_response_that_it_names(store):
    def exchange(id, **more):
        response = {"id": id, "object": "response", "output": [assistant(id)]}
        return {"request": {"model": "m", "input": "Again", **more}, "response": response}

    data = as_file([exchange("a"), exchange("b"), exchange("c", previous_response_id="a")])
    found = read_file(store, data, "imported")
    assert [[each.answer for each in log.turns] for log, _ in found] == [["a", "c"], ["b"]]


def test_a_file_that_leaves_out_the_results_still_has_its_answer(store):
    [story] = runs(store, [*ASKED, ASKING, REPLY])
    assert (len(story.calls), story.turn.answer, story.check.lines) == (2, ANSWER, [])


def test_a_reply_that_the_request_began_is_whole(store):
    begun = [user("Size?"), assistant("{")]
    assert conversations(store, (begun, assistant('"size": 3}'))) == [[("Size?", 0, '{"size": 3}')]]


def test_a_parsed_reply_gives_the_answer_that_the_program_returned(store):
    outer = span("1", None, "chain", 0, inputs={"input": QUESTION}, outputs={"output": "Warm"})
    [story] = runs(store, [outer, asking("2", "1", 1, ASKED, assistant("Thought: easy\nFinal Answer: Warm"))])
    assert (story.turn.answer, story.import_notes) == ("Warm", ())


def test_geminis_results_in_events_reach_calls_of_one_name(store):
    def chat(id, *events):
        listed = [{"name": f"gen_ai.{name}", "attributes": fields} for name, fields in events]
        return {"trace_id": "1", "span_id": id, "attributes": {"gen_ai.operation.name": "chat"}, "events": listed}

    parts = [{"function_call": {"name": "weather", "args": inputs}} for _, inputs, _ in saved.CALLS]
    asked, calling = ("user.message", {"content": QUESTION}), {"role": "model", "content": parts}
    results = [("tool.message", {"role": "user", "id": id, "content": text}) for id, _, text in saved.CALLS]
    first = chat("1", asked, ("choice", {"message": calling, "tool_calls": ASKING["tool_calls"]}))
    second = chat("2", asked, ("assistant.message", calling), *results, ("choice", {"message": REPLY}))
    assert list(map(told, runs(store, [first, second]))) == [WHOLE_RUN]


def test_a_split_data_frame_gives_results_that_were_written_as_parts(store):
    results = [each | {"content": json.dumps([{"type": "text", "text": each["content"]}])} for each in RESULTS]
    columns = ["context.span_id", "span_kind", "attributes.llm.input_messages", "attributes.llm.output_messages"]
    frame = {"columns": columns, "data": [["1", "LLM", [*ASKED, ASKING, *results], [REPLY]]]}
    assert list(map(told, runs(store, frame))) == [WHOLE_RUN]


def test_a_stream_of_several_modes_is_one_run(store):
    [story] = runs(store, [["updates", {"model": {"messages": [REPLY]}}], ["values", {"messages": CHAT}]])
    assert (told(story), story.import_notes) == (WHOLE_RUN, ())


def test_printed_messages_are_told_how_to_be_saved(store):
    with pytest.raises(Refusal, match="Save them with “dumps”"):
        runs(store, json.dumps({"messages": [AIMessage("Hi")]}, default=str).encode())
