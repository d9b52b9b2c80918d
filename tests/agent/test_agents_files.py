import base64
import io
import json
from zipfile import ZipFile

import pytest

from tests import samples
from tests.scripted_server import asks, call, says
from tests.support import ask, finish, results, try_tool
from toolglass.agent.agent_files import export_agent, import_agent
from toolglass.agent.blueprint import Blueprint
from toolglass.conversation.definition import Use
from toolglass.conversation.steps import Decision
from toolglass.conversation.timeline import CallEntry, timeline
from toolglass.knowledge.library import Library
from toolglass.refusal import Refusal
from toolglass.sheets.dataset import Layout
from toolglass.storage.visitor_items import VisitorItems
from toolglass.tools.custom.pretend import CannedReply, PretendDesign

ORDERS = [["Order", "Amount", "Note"], ["A1", 10, "x"], ["A2", 20, "y"], ["A3", 40, "z"]]
PEOPLE = [["Name", "City"], ["Ann", "Oslo"], ["Bo", "Rome"]]


@pytest.fixture
def agent(engine, store):
    roster = engine.roster(store)
    orders, people = engine.files.sheet_tools(roster.toolbox, "shop.xlsx", samples.xlsx(Orders=ORDERS, People=PEOPLE))
    policy = engine.files.read_document(store, "policy.md", b"# Shoes\nWithin 30 days.").result()
    tools = {orders.id: Use(hidden_columns=("Note",)), people.id: Use()}
    return roster.find(roster.save(Blueprint(name="Helper", instructions="Help.", tools=tools, documents=[policy.id])))


def total(engine, store, agent):
    tool = engine.roster(store).find(agent.name).tools[1]
    assert "Note" not in json.dumps(tool.definition)
    return try_tool(engine, store, tool, calculate="sum", column="Amount")[1]["rows"][0][0]


def replace_sheets(engine, store, **sheets):
    [workbook] = VisitorItems(store, "workbook").all()
    return engine.files.replace_sheets(engine.toolbox(store), workbook, "new.xlsx", samples.xlsx(**sheets)).result()


def test_an_agent_follows_a_replaced_workbook_whose_sheets_were_renamed_and_moved(engine, store, server, agent):
    server.will(asks(call("shop_Orders", {"calculate": "sum", "column": "Amount"})), says("70"))
    log = ask(engine, store, agent=agent)
    assert replace_sheets(
        engine, store, Stock=[["Item", "Left"], ["Tea", 2], ["Jam", 3]], People=PEOPLE, May=ORDERS[:3]
    ) == ["Stock"]
    assert total(engine, store, agent) == "30"
    assert [each["file"] for each in VisitorItems(store, "workbook").all().values()] == ["new.xlsx"]
    assert log.blob(results(log.turns[0])[0].artifact)["rows"] == [["70"]]


def test_a_workbook_that_lacks_a_sheet_replaces_nothing(engine, store, agent):
    with pytest.raises(Refusal, match="“shop People”, so nothing was replaced"):
        replace_sheets(engine, store, Orders=ORDERS[:3])
    assert total(engine, store, agent) == "70"


def test_an_agent_travels_with_its_files_and_corrections_only_if_that_is_asked_for(engine, store, agent):
    roster, other = engine.roster(store), engine.store("other")
    roster.toolbox.wait_for(roster.toolbox.custom_tools.lay_out(agent.tools[1].id, Layout(left_out=(2,))))
    bare = export_agent(roster, agent)
    assert b"30 days" not in bare
    _, notes = import_agent(engine.roster(other), bare)
    assert "The document “policy.md” isn't here, so the agent is without it." in notes
    assert roster.find(import_agent(roster, bare)[0]).documents == agent.documents
    for _ in range(2):
        name, notes = import_agent(engine.roster(other), export_agent(roster, agent, with_files=True))
        imported = engine.roster(other).find(name)
        assert (notes, total(engine, other, imported)) == ([], "60")
        assert list(imported.documents) == list(Library(other).all().values())
    assert "[Shoes]\nWithin 30 days." in try_tool(engine, other, "search_documents", query="shoes")[0].content


def test_an_export_holds_only_what_the_agent_can_see_and_gives_the_same_rows(engine, store):
    rows = [
        ["Item", "Day", "Price", "Rate", "Zip", "Passphrase"],
        ["Tea", "25/03/2026", "1.200,50 €", "5%", "02134", "quokka"],
        ["Jam", "03/04/2026", "-1,234 €", "0%", "00501", "quokka"],
        ["Oil", "04/04/2026", "#REF!", "10%", "", "quokka"],
        ["Total", "05/04/2026", "100,00 $", "7,5%", "10001", "quokka"],
    ]
    roster, other = engine.roster(store), engine.store("other")
    data = samples.xlsx(Stock=rows, Pay=[["Name", "Salary"], ["quokka", 1], ["Bo", 2]])
    stock, _ = engine.files.sheet_tools(roster.toolbox, "shop.xlsx", data)
    roster.toolbox.wait_for(roster.toolbox.custom_tools.lay_out(stock.id, Layout(kept=(5,))))
    tools = {stock.id: Use(hidden_columns=("Passphrase",))}
    agent = roster.find(roster.save(Blueprint(name="Desk", instructions="Help.", tools=tools)))
    exported = export_agent(roster, agent, with_files=True)
    archive = ZipFile(io.BytesIO(base64.b64decode(json.loads(exported)["workbooks"][0]["base64"])))
    everything = b"".join([exported, *map(archive.read, archive.namelist())])
    assert [word for word in (b"Jam", b"quokka", b"Passphrase", b"Salary") if word in everything] == [b"Jam"]
    imported = engine.roster(other).find(import_agent(engine.roster(other), exported)[0])
    for inputs in ({"calculate": "show_rows"}, {"calculate": "sum", "column": "Price"}):
        before, after = (
            try_tool(engine, owner, each.tools[0], **inputs)[1]["rows"]
            for owner, each in ((store, agent), (other, imported))
        )
        assert before
        assert after == [row[:5] for row in before]


def test_a_missing_sheet_is_not_replaced_by_another_kind_of_tool_with_its_name(engine, store, agent):
    other = engine.roster(engine.store("other"))
    namesake = PretendDesign(name="shop Orders", description="Place orders.", replies=(CannedReply(reply="Placed."),))
    other.toolbox.custom_tools.save(namesake)
    name, notes = import_agent(other, export_agent(engine.roster(store), agent))
    assert other.find(name).tools == ()
    assert "The sheet “shop Orders” isn't here, so the agent is without it." in notes


def test_a_file_that_is_cut_short_is_refused_in_plain_words(engine, store):
    with pytest.raises(Refusal, match=r"readable JSON at line 2\. Export it again\.$"):
        import_agent(engine.roster(store), b'{"version": 1,\n"agent": {"na')


def test_an_import_with_a_damaged_file_leaves_nothing_behind(engine, store, agent):
    file, other = json.loads(export_agent(engine.roster(store), agent, with_files=True)), engine.store("other")
    file["workbooks"].append(file["workbooks"][0] | {"base64": "??"})
    with pytest.raises(Refusal, match="damaged"):
        import_agent(engine.roster(other), json.dumps(file).encode())
    assert [VisitorItems(other, kind).all() for kind in ("agent", "tool", "workbook", "document")] == [{}] * 4


def test_support_has_labelled_samples_and_a_refund_that_asks_first(engine, store, server):
    agent = engine.roster(store).find("support")
    order = {"calculate": "show_rows", "filters": [{"column": "Order ID", "test": "=", "value": 1042}]}
    looking = asks(call("search_documents", {"query": "return postage"}), call("sample_orders", order))
    server.will(looking, asks(call("sample_refund", {"order_id": 1042, "amount": 49})), says("Done."))
    log = ask(engine, store, "Refund order 1042", agent=agent)
    [waiting] = log.turns[0].waiting_calls
    assert log.turns[0].last.reason == "It asks first, as the real tool would."
    log = finish(engine.turns.decide(log, agent, Decision(call=waiting.id, is_approved=True)))
    entries = [each for each in timeline(log, log.turns[0], is_live=False) if isinstance(each, CallEntry)]
    assert [each.caveats for each in entries] == [["Sample data"], ["Sample data"], ["Pretend"]]
    for entry, words in zip(entries, ["costs $6", "Electric kettle", "Refunded $49 for order 1042"], strict=True):
        assert words in entry.result.content
    assert [VisitorItems(store, kind).all() for kind in ("tool", "document", "vectors")] == [{}] * 3
    other = engine.roster(engine.store("other"))
    copy = other.find(import_agent(other, export_agent(engine.roster(store), agent))[0])
    assert (copy.title, copy.tools, copy.documents) == ("Support 2", agent.tools, agent.documents)


def test_a_visitor_can_call_their_own_agent_support(engine, store):
    roster = engine.roster(store)
    own = roster.save(Blueprint(name="Support", instructions="Help."))
    assert (roster.titles()[own], roster.titles()["support"]) == ("Support", "Support (sample)")
    with pytest.raises(Refusal, match="already is an agent"):
        roster.save(Blueprint(name="support", instructions="Help."))
