from dataclasses import replace

import pytest
import sqlalchemy as sa

from tests.scripted_server import Pause, asks, call, fills, says
from tests.support import KEY, ask, extract, finish, make_engine, results, sheet_agent, try_tool
from toolglass.agent.presets import CHAT, PERSONAL, SHOP
from toolglass.conversation.definition import Use
from toolglass.conversation.log import Log
from toolglass.conversation.steps import Attachment
from toolglass.extraction.forms import REVIEW
from toolglass.extraction.saved_forms import save_form, with_free_name
from toolglass.storage.tables import blobs, metadata
from toolglass.tools.kits.facts import saved_facts


def use(engine, store, server, tool, **arguments):
    server.will(asks(call(tool, arguments)), says("Done."))
    freely = replace(PERSONAL, uses={each.id: Use() for each in PERSONAL.tools})
    return results(ask(engine, store, agent=freely).turns[0])[0]


@pytest.mark.parametrize(
    ("search", "titles"),
    [
        ("STRASSE", ["Die Straße"]),
        ("100% off", ["A sale"]),
        ("0%", ["A sale"]),
        ("_", []),
        ("sale köln", []),
        ("\0", ["A sale", "Die Straße"]),
    ],
)
def test_search_finds_words_of_titles_questions_and_answers_in_any_case(engine, store, server, search, titles):
    server.will(says("In Köln"), says("It is 100% off"), says("100% off"))
    ask(engine, store, "Die Straße", agent=CHAT)
    ask(engine, store, "A sale", agent=CHAT)
    ask(engine, engine.store("another"), "Another's Straße", agent=CHAT)
    assert [listing.title for listing in store.recent("chat", 9, search)] == titles


def test_a_fork_outlives_its_original_and_holds_nothing_of_its_later_turns(engine, store, server):
    search = asks(call("search_products", {"query": "laptop"}))
    server.will(search, says("Two."), asks(call("search_products", {"query": "mouse"})), says("One."), says("Fine."))
    log = ask(engine, store, "And mice?", ask(engine, store, "Laptops?"))
    fork = finish(engine.turns.ask_in_fork(log, log.turns[1], SHOP, "Thanks"))
    assert not log.refresh()
    store.delete(log.id)
    fork = Log.open(store, fork.id)
    assert [(turn.question.text, turn.answer) for turn in fork.turns] == [("Laptops?", "Two."), ("Thanks", "Fine.")]
    assert len(fork.blob(results(fork.turns[0])[0].artifact)) == 2
    assert not any("Wireless Mouse" in row.content for row in store.read(sa.select(blobs)))


def test_facts_last_across_conversations_and_belong_to_one_visitor(engine, store, server):
    other = engine.store("another")
    for fact in ("Has a red car", "Has a red bike", "has a red CAR"):
        use(engine, store, server, "remember", fact=fact)
    assert use(engine, store, server, "recall").content.splitlines()[1:] == ["- “has a red CAR”", "- “Has a red bike”"]
    assert "Nothing has been saved" in use(engine, other, server, "recall").content
    assert use(engine, other, server, "recall", visitor=store.visitor).status == "invalid"
    assert use(engine, other, server, "forget", topic="Has a red bike").status == "failed"
    assert "Give exactly one" in use(engine, store, server, "forget", topic="red").content
    assert use(engine, store, server, "forget", topic="bike").status == "ok"
    assert list(saved_facts(engine.facts, store.visitor).values()) == ["has a red CAR"]


def test_deleting_everything_empties_every_table_even_in_mid_run_and_spares_others(engine, store, server):
    def rows():
        return {table.name: len(store.read(sa.select(table))) for table in metadata.sorted_tables}

    use(engine, engine.store("another"), server, "remember", fact="Theirs")
    before = rows()
    use(engine, store, server, "remember", fact="Mine")
    sheet_agent(engine, store, "a.csv", b"a,b\n1,2")
    try_tool(engine, store, "update_stock", product="mouse", in_stock=1)
    save_form(store, with_free_name(store, REVIEW))
    server.will(fills(pros=["good"]), [pause := Pause()])
    extract(engine, store, REVIEW, {"a.txt": "Good"})
    run = engine.turns.ask(store, CHAT, "Hello")
    assert pause.reached.wait(10)
    engine.deletion.delete_everything(store)
    assert run.ended.wait(10)
    assert rows() == before


def test_what_is_deleted_is_gone_from_the_disk(tmp_path, server):
    def is_on_disk():
        return any(b"quokka" in file.read_bytes() for file in tmp_path.iterdir())

    engine = make_engine(tmp_path, OPENAI_BASE_URL=server.address, OPENAI_API_KEY=KEY)
    store = engine.store("visitor")
    server.will(says("A quokka."))
    log = ask(engine, store, "quokka?", agent=CHAT, attachments=[Attachment(name="a", text="quokka " * 9000)])
    assert is_on_disk()
    store.delete(log.id)
    assert not is_on_disk()
    engine.close()
