import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from tests.scripted_server import Fails, asks, call, says
from tests.support import KEY, ask, finish, make_engine, results, try_tool
from toolglass.agent.blueprint import Blueprint
from toolglass.agent.presets import CHAT, FILES
from toolglass.agent.search_first import searches_first
from toolglass.conversation.definition import Use
from toolglass.conversation.export import as_json
from toolglass.conversation.steps import Attachment
from toolglass.conversation.timeline import timeline
from toolglass.documents.document import Line, document_of
from toolglass.knowledge.embedding import EmbeddingModel
from toolglass.knowledge.encoder import DIMENSIONS
from toolglass.knowledge.found import NOTHING_FOUND, passages_of
from toolglass.knowledge.index import Index, IndexedDocument
from toolglass.knowledge.library import Library
from toolglass.knowledge.questions import query_about
from toolglass.models.builtin.source import cache_folder
from toolglass.refusal import Refusal
from toolglass.review.importers.files import import_file
from toolglass.storage.visitor_items import VisitorItems

POLICY = """# Returns
Shoes may be sent back within 30 days.

# Delivery
Parcels to islands cost 12 euros extra.

# Warranty
Kettles are repaired free of charge for two years.
"""


def add(engine, store, text=POLICY, name="policy.md", replacing=None):
    return engine.files.read_document(store, name, text.encode(), replacing).result()


def search(engine, store, query):
    return passages_of(try_tool(engine, store, "search_documents", query=query)[1])


def found_in(log):
    return passages_of(log.blob(results(log.turns[-1])[0].artifact)).passages


def searching_first(*documents):
    return replace(FILES.with_documents(documents), searches_first=True)


@pytest.mark.parametrize(
    ("wanted", "query"),
    [
        ("Parcels are delivered on Mondays.", "parcel delivery"),
        ("Die Rücksendegebühr beträgt fünf Euro.", "gebuhr"),
        ("Возврат товаров возможен в течение месяца.", "возврата товара"),
        ("退货必须在三十天内完成。", "怎么退货"),
        ("สามารถคืนสินค้าได้ภายในสามสิบวัน", "คืนสินค้า"),
        ("वापसी तीस दिनों में संभव है।", "वापसी"),
        ("يُمكن إرجاع البضائع خلال شهر.", "يمكن"),
    ],
)
def test_words_are_found_in_any_script_and_form(engine, store, wanted, query):
    add(engine, store, f"# One\nKettles are repaired.\n\n# Two\n{wanted}\n\n# Three\n水壶保修两年。")
    found = search(engine, store, query)
    assert (found.passages[0].text, found.passages[0].heading, found.by_meaning) == (wanted, "Two", False)


def test_meaning_is_found_without_shared_words_and_is_stored_until_the_visitor_is_deleted(tmp_path, database_url):
    assert not EmbeddingModel(cache_folder()).needs_download, "Run `python -m tests.prepare` first"
    engine = make_engine(tmp_path, database_url=database_url, search_by_meaning=True)
    store = engine.store("visitor")
    document = add(engine, store)
    engine.files.finish_indexing(store, [document]).result()
    stored_at = VisitorItems(store, "vectors").changed_at(document.version)
    engine.search.forget(store.visitor)
    for query, heading in [("My water boiler broke", "Warranty"), ("鞋子可以退吗", "Returns"), ("Versand", "Delivery")]:
        found = search(engine, store, query)
        assert (found.passages[0].heading, found.by_meaning) == (heading, True)
    assert VisitorItems(store, "vectors").changed_at(document.version) == stored_at > 0
    engine.deletion.delete_everything(store)
    assert (Library(store).all(), VisitorItems(store, "vectors").all()) == ({}, {})
    assert not (engine.search._entries or engine.search._indexes)
    engine.close()


def test_the_values_of_a_thing_only_choose_among_the_passages_that_fit_the_question(engine, store):
    sections = ["North Quay to Long Island, by car", "Gold: changes are free", "Basic: changes cost 9", "Dogs cost 5"]
    add(engine, store, "\n\n".join(f"# Part\n{each}." for each in sections))
    for fare in ("Gold", "Basic"):
        found = search(engine, store, query_about("changes", f"North Quay - Long Island, {fare}, Car"))
        assert found.passages[0].text.startswith(fare)


def test_the_last_places_go_by_meaning_alone():
    texts = ["Early bird.", "Early boat.", "Early bus.", "Early train.", "Early tram.", "Check-in closes.", "Arrive."]
    document = IndexedDocument(document_of([[Line("Part", 1), Line(text)] for text in texts]))
    document.vectors[:, 0] = [0.56, 0.55, 0.54, 0.53, 0.52, 0.6, 0.59]
    encoder = SimpleNamespace(vector=lambda _: np.eye(DIMENSIONS)[0])
    saved = SimpleNamespace(name="a", id="a", version="1", is_sample=False)
    found = Index([document]).best("early", 3, encoder, [saved], more=2)
    assert [each.text for each in found] == [*texts[:3], *texts[5:]]


def test_further_passages_are_kept_only_if_they_fit_and_an_upper_heading_is_said_once(engine, store):
    add(engine, store, "# Terms\n" + "".join(f"## Part {n}\nShoes {n}.\n\n" for n in range(4)))
    found = search(engine, store, "shoes")
    assert [len(found.within(size, 2).passages) for size in (1, 24, 32)] == [2, 3, 4]
    assert found.for_the_model.startswith("[Terms › Part 0]\nShoes 0.\n\n[… › Part 1]\nShoes 1.")


def test_an_agent_searches_only_its_own_documents_and_never_asks(engine, store, server):
    own, _ = add(engine, store), add(engine, store, "Shoes are secret.", "other.txt")
    add(engine, engine.store("another"), "Shoes are theirs.")
    blueprint = Blueprint(name="A", instructions="B", documents=[own.id], tools={"search_documents": Use(True)})
    agent = engine.roster(store).find(engine.roster(store).save(blueprint))
    server.will(asks(call("search_documents", {"query": "shoes"})), says("30 days."))
    [passage] = found_in(ask(engine, store, agent=agent))
    assert POLICY[passage.start : passage.end] == passage.text == "Shoes may be sent back within 30 days."
    assert server.received[-1].messages[-1]["content"].startswith("[Returns]\nShoes may be sent back within 30 days.")
    server.will(asks(call("search_documents", {"query": "zebra"})), says("They don't say."))
    ask(engine, store, agent=agent)
    assert server.received[-1].messages[-1]["content"] == NOTHING_FOUND


def test_the_app_searches_first_as_a_step_of_its_own(engine, store, server):
    agent, log = searching_first(add(engine, store)), None
    server.otherwise = says("Yes.")
    for question in ("Hello!", "What do parcels to islands cost?", "Thanks", "And for members?"):
        log = ask(engine, store, question, log, agent)
    queries = [[json.loads(each.arguments)["query"] for each in turn.calls] for turn in log.turns]
    assert queries == [
        [],
        ["What do parcels to islands cost?"],
        [],
        ["What do parcels to islands cost?\nAnd for members?"],
    ]
    assert [entry.sentence for entry in timeline(log, log.turns[-1], is_live=False)] == [
        "The app searched first. Found 2 passages in policy.md",
        "The model wrote the answer",
    ]
    assert found_in(log)[0].heading == "Delivery"
    assert (len(server.received), server.received[-1].messages[-1]["role"]) == (4, "tool")
    turn = log.turns[-1]
    changed = finish(engine.turns.what_if(log, turn, agent, turn.calls[0], "inputs", '{"query": "kettles"}'))
    assert found_in(changed)[0].heading == "Warranty"
    assert len(import_file(store, as_json(changed))[0].log.turns) == 4


def test_by_default_the_app_searches_first_only_for_the_built_in_model(engine, store):
    agent, builtin = FILES.with_documents([add(engine, store)]), engine.models.builtin
    assert [searches_first(agent, model) for model in (builtin, engine.models.model(store))] == [True, False]
    assert not searches_first(replace(agent, searches_first=False), builtin)


def test_agents_follow_a_replaced_document_and_past_runs_keep_what_they_saw(engine, store, server):
    agent = searching_first(document := add(engine, store))
    server.otherwise = says("Yes.")
    before = ask(engine, store, "Shoes?", agent=agent)
    with pytest.raises(Refusal, match=r"“new\.pdf” can't be used"):
        add(engine, store, "Not a PDF", "new.pdf", document)
    add(engine, store, POLICY.replace("30", "14"), "new.md", document)
    after = ask(engine, store, "Shoes?", agent=agent)
    assert [(each.document, each.text[-8:]) for log in (before, after) for each in found_in(log)] == [
        ("policy.md", "30 days."),
        ("new.md", "14 days."),
    ]


def test_an_attachment_that_is_too_long_is_searched_in_this_and_later_turns(tmp_path, server):
    engine = make_engine(tmp_path, OPENAI_BASE_URL=server.address, OPENAI_API_KEY=KEY, context_tokens=8000)
    store = engine.store("visitor")
    long = Attachment(name="long.txt", text="Nothing of note happens here.\n\n" * 3000 + POLICY)
    server.will(says("Two years."), asks(call("search_documents", {"query": "islands"})), says("12."))
    log = ask(engine, store, "Kettles?", agent=CHAT, attachments=[long, Attachment(name="note.txt", text="Be kind")])
    question, _, result = (each["content"] for each in server.received[0].messages[1:])
    assert ("Be kind" in question, "Nothing of note" in question, "two years" in result) == (True, False, True)
    assert "12 euros" in found_in(ask(engine, store, "What about islands?", log, CHAT))[0].text
    engine.close()


def test_an_attachment_that_the_provider_refused_is_searched_the_next_time(engine, store, server):
    server.will(Fails(400, {"error": {"message": "The prompt is too long"}}), says("Two years."))
    attached = {"agent": CHAT, "attachments": [Attachment(name="policy.md", text=POLICY)]}
    log = ask(engine, store, "Kettles?", ask(engine, store, "Kettles?", **attached), **attached)
    assert found_in(log)[0].heading == "Warranty"


def test_documents_count_against_the_storage_quota(tmp_path):
    engine = make_engine(tmp_path, public_demo=True, visitor_megabytes=1)
    with pytest.raises(Refusal, match="over the 1 MB"):
        add(engine, engine.store("visitor"), "Many words. " * 100_000, "long.txt")
    engine.close()
