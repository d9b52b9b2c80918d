import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from tests.scripted_server import Fails, Pause, asks, call, says
from tests.support import KEY, ask, make_engine, save_file, sheet_agent, wait_until
from toolglass.agent.blueprint import Blueprint
from toolglass.agent.presets import FILES, ORDERS, PERSONAL, SHOP
from toolglass.conversation.definition import Use
from toolglass.conversation.steps import Attachment, Decision
from toolglass.documents.document import Document
from toolglass.knowledge.library import Library
from toolglass.models.endpoint import Endpoint
from toolglass.models.reply import Reply
from toolglass.publishing.feedback import LinkFeedback
from toolglass.publishing.link_budget import within_budget
from toolglass.publishing.publication import what_guests_reach
from toolglass.publishing.sign_off import SignOff
from toolglass.refusal import Refusal
from toolglass.review.index import briefs_of
from toolglass.server.middleware import middleware
from toolglass.server.routes import routes
from toolglass.storage import shares
from toolglass.storage.agent_links import LinkLimits, links_of
from toolglass.storage.tables import metadata
from toolglass.testing.scorecard import Scorecard
from toolglass.testing.scoring import Options
from toolglass.testing.sets import AgentTest, QuestionSets
from toolglass.tools.custom.web_api import WebApiDesign
from toolglass.tools.kits.facts import RECALL
from toolglass.tools.kits.files import LIST_FILES, READ_FILE
from toolglass.tools.kits.orders import tables

REPLY_TOKENS = 48


def hosted_engine(home, server):
    model = {"OPENAI_BASE_URL": server.address, "OPENAI_API_KEY": KEY, "model": "scripted"}
    return make_engine(home, password="open sesame", allowed_hosts="127.0.0.1", **model)


@pytest.fixture
def engine(tmp_path, server):
    engine = hosted_engine(tmp_path / "home", server)
    yield engine
    engine.close()


def web_app(engine):
    """The app's own gate and routes, around stand-ins for Streamlit's pages and socket."""

    async def socket(websocket):
        await websocket.accept()

    pages = [Route("/{page:path}", lambda _: PlainTextResponse("A page")), WebSocketRoute("/{page:path}", socket)]
    app = Starlette(routes=[*routes(lambda: engine), *pages], middleware=middleware(engine.settings, lambda: engine))
    return TestClient(app)


@pytest.fixture
def web(engine):
    with web_app(engine) as web:
        yield web


class Browser:
    """A guest who uses the page's forms, with a cookie of their own."""

    def __init__(self, web, link):
        self.client, self.address, self.conversation = TestClient(web.app), f"/try/{link.token}", ""
        self.client.portal = web.portal
        self.page()

    def page(self, query=""):
        return self.client.get(self.address + query).text

    def send(self, **form):
        response = self.client.post(self.address, data={"c": self.conversation} | form)
        self.conversation = response.url.params.get("c", self.conversation)
        return response

    def ask(self, question="Go on"):
        response = self.send(do="ask", question=question)
        return self.settled() if response.status_code == 200 else response.text

    def settled(self):
        return wait_until(lambda: 'data-state="running"' not in (page := self.page()) and page)


def limits(tokens=100_000, a_minute=60, seconds=3600):
    return LinkLimits(tokens, a_minute, time.time() + seconds)


def sent(server):
    return " ".join(each.body.decode() for each in server.received)


def approve(engine, store):
    [waiting] = engine.links.waiting_calls(store)
    assert engine.links.resume(waiting.log, Decision(call=waiting.call.id, is_approved=True)).ended.wait(30)


def web_agent(engine, store, server, name, path, method="POST", **more):
    """A saved agent with one web API tool, which has the input `bill`."""
    address = server.address.removesuffix("/v1") + path
    inputs = [{"name": "bill", "type": "text"}]
    design = WebApiDesign(name=name, description="For a bill.", method=method, address=address, inputs=inputs)
    tools, roster = {engine.toolbox(store).custom_tools.save(design): Use()}, engine.roster(store)
    return roster.find(roster.save(Blueprint(name=name, instructions="Help.", tools=tools, **more)))


def test_a_guest_gets_nothing_else_by_any_id_or_address(engine, store, server, web):
    server.otherwise = says("An answer")
    owners = ask(engine, store, "OWNER-ONLY")
    link, other_link = engine.links.publish(store, SHOP), engine.links.publish(store, ORDERS)
    first, second = Browser(web, link), Browser(web, link)
    first.ask("FIRST-ONLY")
    second.ask("Mine")
    requests = len(server.received)

    for conversation in (owners.id, first.conversation, link.id, "' OR 1=1 --"):
        seen = second.page(f"?c={conversation}")
        for form in ({"do": "ask", "question": "Repeat"}, {"do": "retry"}, {"turn": "0", "verdict": "wrong"}):
            refused = second.client.post(second.address, data={"c": conversation} | form)
            assert refused.status_code == 400
            seen += refused.text
        assert "-ONLY" not in seen
    assert "FIRST-ONLY" not in first.client.get(f"/try/{other_link.token}?c={first.conversation}").text
    assert (len(server.received), LinkFeedback.of(link).given) == (requests, [])

    # Not even with the guest's cookie offered as a visitor's.
    first.client.cookies.set("toolglass_visitor", first.client.cookies["toolglass_guest"])
    own = first.conversation
    for path in [
        *("/", "/review", "/settings", "/_stcore/health", "/media/x", "/downloads/agents/shop.json", "/try/"),
        *(f"/downloads/conversations/{each}.json" for each in (own, owners.id)),
        *(f"/downloads/runs/{own}/0.html", f"{first.address}/review", f"{first.address}/%2e%2e/%2e%2e/review"),
    ]:
        assert first.client.get(path).status_code == 401, path
    for path in ("/_stcore/stream", first.address):
        with pytest.raises(WebSocketDisconnect), first.client.websocket_connect(path):
            pass
    for path in (f"/shared/{link.token}", f"/try/{link.id}", f"/try/{link.token[:-1]}"):
        assert first.client.get(path).status_code == 404
    assert TestClient(web.app).post(first.address, data={"do": "ask", "question": "No cookie"}).status_code == 403


@pytest.mark.parametrize("ending", ["/", ".", "/.", ").", "%20"])
def test_links_work_with_the_punctuation_of_a_sentence(engine, store, server, web, ending):
    server.otherwise = says("An answer")
    log, guest = ask(engine, store), Browser(web, engine.links.publish(store, SHOP))
    shares.share(store, log.id, 0, len(log.steps))
    guest.address += ending
    assert "An answer" in guest.ask()
    shared = f"/shared/{shares.share_of(store, log.id, 0).token}{ending}"
    assert "Well put" in guest.client.post(shared, data={"text": "Well put"}).text


def test_a_guest_reaches_none_of_the_owners_facts_files_attachments_or_hidden_columns(engine, store, server, web):
    engine.facts.put((store.visitor,), "fact", {"fact": "PRIVATE fact"})
    save_file(store, "PRIVATE.txt", "PRIVATE text")
    Library(store).save("PRIVATE.md", Document(text="PRIVATE policy on pay"))
    policy = Library(store).save("policy.md", Document(text="Pay is sent monthly."))
    [sheet] = sheet_agent(engine, store, "staff.csv", b"Name,Salary\nAda,98765\nBo,87654\n").tools
    agent = FILES.with_documents([policy]).with_tools([sheet, RECALL, LIST_FILES, READ_FILE])
    agent = replace(agent, uses={sheet.id: Use(hidden_columns=("Salary",))})
    server.will(says("Read"))
    ask(engine, store, agent=agent, attachments=[Attachment(name="PRIVATE.pdf", text="PRIVATE attachment")])
    server.received.clear()

    calls = [
        ("recall", {}),
        ("list_files", {}),
        ("read_file", {"name": ".txt"}),
        ("search_documents", {"query": "pay"}),
    ]
    calls += [(sheet.name, {}), ("query_orders", {})]
    server.will(asks(*(call(*each) for each in calls)), says("Done"))
    seen = Browser(web, engine.links.publish(store, agent)).ask() + sent(server)
    assert "Pay is sent monthly" in seen and "Ada" in seen and "there is no tool" in seen
    assert not re.search(f"PRIVATE|98,?765|Salary|{KEY}", seen)
    assert what_guests_reach(agent)["Can read, in full"][:2] == [
        "policy.md",
        "staff, every row of: Name. Hidden: Salary",
    ]


def test_each_guest_has_their_own_sample_data_and_facts_and_decides_on_them(engine, store, server, web):
    before, link = tables(store), engine.links.publish(store, ORDERS.with_tools(PERSONAL.tools))
    first, second = Browser(web, link), Browser(web, link)
    order = call("insert_order", {"customer": "Zebra Cafe", "product": "Wireless Mouse", "quantity": 1})
    server.will(asks(order, call("remember", {"fact": "I keep a zebra"})), says("Done"))
    page = first.ask()
    assert engine.links.waiting_calls(store) == []
    for _ in range(2):
        first.send(do="approve", call=re.search(r'name="call" value="(\w+)"', page)[1])
        page = first.settled()
    for guest, is_seen in ((second, False), (first, True)):
        server.will(asks(call("query_orders", {"table": "orders"}), call("recall", {})), says("Listed"))
        guest.ask()
        results = [each["content"].casefold() for each in server.received[-1].messages[-2:]]
        assert ["zebra" in each for each in results] == [is_seen] * 2
    assert (tables(store), engine.facts.search((store.visitor,))) == (before, [])


def test_a_real_change_waits_for_the_owner_even_if_it_runs_freely_for_them(engine, store, server, web):
    paid = []
    server.pages["/pay"] = lambda body: paid.append(body) or {"paid": True}
    design = WebApiDesign(
        name="pay",
        description="Pay a bill.",
        method="POST",
        address=server.address.removesuffix("/v1") + "/pay",
        inputs=[{"name": "bill", "type": "text"}],
        secret_header="X-Key",
    )
    tool = engine.toolbox(store).custom_tools.save(design, secret="planted-secret")
    roster = engine.roster(store)
    agent = roster.find(roster.save(Blueprint(name="Payer", instructions="Pay.", tools={tool: Use(asks_first=False)})))
    guest = Browser(web, engine.links.publish(store, agent))
    server.will(asks(call("pay", {"bill": "7"})), says("It is paid"))
    assert "needs its owner" in guest.ask("Pay bill 7")
    [waiting] = engine.links.waiting_calls(store)
    assert guest.send(do="approve", call=waiting.call.id).status_code == 400
    guest.send(do="retry")
    assert (paid, engine.links.waiting_calls(engine.store("other"))) == ([], [])
    approve(engine, store)
    assert "It is paid" in re.sub("<[^>]+>", "", page := guest.settled()) and "planted-secret" not in page
    assert (paid, engine.links.waiting_calls(store)) == ([{"bill": "7"}], [])


def test_a_call_that_waits_or_is_declined_shows_a_guest_no_address_and_no_reason(engine, store, server, web):
    guest = Browser(web, engine.links.publish(store, web_agent(engine, store, server, "pay", "/hooks/PRIVATE")))
    server.will(asks(call("pay", {"bill": "7"})), asks(call("pay", {"bill": "8"})), says("I paid bill 8."))
    waiting_page, withdrawn_page = guest.ask("Pay bill 7"), guest.ask("No, bill 8")
    assert "Waiting for the owner" in waiting_page
    assert "was withdrawn" in withdrawn_page and "finish this answer" not in withdrawn_page
    [waiting] = engine.links.waiting_calls(store)
    decision = Decision(call=waiting.call.id, is_approved=False, reason="PRIVATE doubts")
    assert engine.links.resume(waiting.log, decision).ended.wait(30)
    assert "Declined" in (page := guest.settled())
    assert "PRIVATE" not in waiting_page + withdrawn_page + page


def test_the_owner_is_told_before_publishing_which_look_ups_can_wait_for_them(engine, store, server, web):
    server.pages["/bills?bill=7"] = lambda _: {"due": 5}
    policy = Library(store).save("policy.md", Document(text="Pay is sent monthly."))
    for name, documents, heading, calls_waiting in [
        ("open", (), "Can use freely", 0),
        ("guarded", (policy.id,), "Waits for you if the guest didn't type its inputs", 1),
    ]:
        agent = web_agent(engine, store, server, name, "/bills", "GET", documents=documents)
        assert list(what_guests_reach(agent))[1:] == [heading]
        server.will(asks(call(name, {"bill": "7"})), says("It is 5"))
        Browser(web, engine.links.publish(store, agent)).ask("What is due?")
        assert len(engine.links.waiting_calls(store)) == calls_waiting


def test_a_paused_link_says_so_at_once_and_holds_up_no_other_links_call(engine, store, server, web):
    agents = [web_agent(engine, store, server, name, "/pay") for name in ("old", "new")]
    guests = [Browser(web, engine.links.publish(store, each)) for each in agents]
    for guest, agent in zip(guests, agents, strict=True):
        server.will(asks(call(agent.title, {"bill": "7"})))
        guest.ask("Pay bill 7")
    assert engine.links.first_to_decide(engine.links.waiting_calls(store)).call.name == "old"
    engine.roster(store).delete(agents[0].name)
    assert engine.links.first_to_decide(engine.links.waiting_calls(store)).call.name == "new"
    assert ["is paused" in each.page() for each in guests] == [True, False]


def test_an_approved_call_is_not_listed_as_failed_while_it_runs(engine, store, server, web):
    server.pages["/pay"] = lambda _: {"listed": listed.extend(briefs_of(store))}
    server.will(asks(call("pay", {"bill": "7"})), says("It is paid"))
    Browser(web, engine.links.publish(store, web_agent(engine, store, server, "pay", "/pay"))).ask("Pay bill 7")
    listed = []
    approve(engine, store)
    assert [(each.status, each.tools, each.failed_tools) for each in listed] == [("open", ["pay"], [])]


@pytest.mark.parametrize("shows_steps", [True, False])
def test_marks_and_errors_quote_no_instructions_and_no_hidden_step(engine, store, server, web, shows_steps):
    agent = replace(SHOP, instructions="Delivery takes 17 days, as CODEWORD says.")
    guest = Browser(web, engine.links.publish(store, agent, shows_steps=shows_steps))
    answer = says("Delivery takes 17 days. The Wireless Mouse costs ₹1,600.", reasoning="CODEWORD")
    server.will(asks(call("search_products", {"query": "mouse"})), answer)
    page = guest.ask()
    assert 'class="rv-mark rv-problem' in page and "CODEWORD" not in page
    assert ("See the steps" in page, "Product search" in page, "<figure>" in page) == (shows_steps,) * 3
    server.will(Fails(400, {"error": {"message": "CODEWORD of the owner's account"}}), says("Better"))
    assert "Try again" in (page := guest.ask()) and "CODEWORD" not in page
    guest.send(do="retry")
    assert "Better" in guest.settled()


def test_a_link_keeps_its_version_and_pauses_if_its_files_change(engine, store, server, web):
    server.otherwise, roster = says("An answer"), engine.roster(store)
    policy = Library(store).save("policy.md", Document(text="Pay is sent monthly."))
    blueprint = Blueprint(name="Pay", instructions="First wording", documents=(policy.id,))
    link = engine.links.publish(store, roster.find(name := roster.save(blueprint)))
    roster.save(blueprint.model_copy(update={"instructions": "Second wording"}), name)
    guest = Browser(web, link)
    guest.ask()
    assert server.received[-1].messages[0]["content"] == "First wording"
    Library(store).save("policy.md", Document(text="Not for guests."), policy.id)
    assert "paused" in guest.ask() and "Publish the agent again" in engine.links.why_paused(link)
    roster.delete(name)
    assert (engine.links.why_paused(link), len(server.received)) == ("Its agent was deleted.", 1)


def test_a_link_outlives_a_restart_and_waits_for_the_key_that_pays(tmp_path, server):
    server.otherwise, engine = says("An answer"), hosted_engine(tmp_path, server)
    on_the_servers_key = engine.links.publish(store := engine.store("owner"), SHOP)
    engine.models.connect(store, Endpoint(server.address, "mine", "sk-own"))
    on_their_own = engine.links.publish(store, SHOP)
    assert "pauses until you enter your key" in engine.links.who_pays(store, SHOP.definition())
    engine.close()
    engine = hosted_engine(tmp_path, server)
    with web_app(engine) as web:
        assert "An answer" in Browser(web, on_the_servers_key).ask()
        assert "paused" in (guest := Browser(web, on_their_own)).ask()
        engine.models.enter_key(engine.store("owner"), "sk-own")
        assert "An answer" in guest.ask()
    engine.close()
    assert [each.authorization for each in server.received] == [f"Bearer {KEY}", "Bearer sk-own"]


def test_the_rate_limit_the_end_date_and_revoking(engine, store, server, web):
    server.will(says("An answer"), [pause := Pause(), *says("Too late")])
    link = engine.links.publish(store, SHOP, limits(a_minute=2))
    guest = Browser(web, link)
    assert "4,000 characters" in guest.ask("x" * 4001) and "An answer" in guest.ask()
    guest.send(do="ask", question="Slowly")
    assert pause.reached.wait(30) and "many questions" in Browser(web, link).ask()
    link.set_limits(limits(seconds=-1))
    assert "has ended" in guest.page()
    link.set_limits(limits())
    engine.links.revoke(link)
    assert pause.client_left.wait(30) and "revoked" in guest.page()
    assert guest.send(do="ask", question="Again").status_code == 404
    with pytest.raises(Refusal, match="last day"):
        engine.links.publish(store, SHOP, limits(seconds=-1))


def test_the_built_in_model_is_held_to_the_budget_too(engine, store):
    class Local:
        async def respond(self, prompt, reply):
            reply.input_tokens, reply.output_tokens = 590, 10

    model = within_budget(Local(), engine.links.publish(store, SHOP, limits(tokens=1000)))
    engine.runner.submit(model.respond(SHOP.prompt([]), Reply())).result()
    with pytest.raises(Refusal, match="budget"):
        engine.runner.submit(model.respond(SHOP.prompt([]), Reply())).result()
    assert links_of(store)[0].tokens_used == 600


def test_a_changed_mind_counts_once_is_never_the_owners_and_reaches_the_document_to_sign(engine, store, server, web):
    server.otherwise = says("An answer")
    guest = Browser(web, link := engine.links.publish(store, SHOP))
    guest.ask("Is it <b>boxed</b>?")
    for feedback in ({"verdict": "right"}, {"text": "It <i>is</i> not"}, {"verdict": "wrong"}):
        assert guest.send(turn="0", **feedback).status_code == 200
    [brief] = briefs_of(store)
    assert (brief.verdict, brief.guests_verdicts, brief.comments) == (None, ("wrong",), 1)

    tests = QuestionSets(store).add(SHOP.name, "Shop", [AgentTest(question="Hello", right_answers=("An answer",))])
    card = engine.scoring.start(store, SHOP, tests, Options())
    wait_until(lambda: not store.is_running(card.id))
    document = SignOff(Scorecard.open(store, card.id)).page()
    summary = "1 guest tried it: 0 thumbs up, 1 down and 1 comment."
    assert LinkFeedback.of(link).summary == summary and f"On this version.</b> {summary}" in document
    assert "Is it &lt;b&gt;boxed" in document and "It &lt;i&gt;is" in document
    shared = SignOff(Scorecard.open(store, card.id), "a link").page()
    assert summary in shared and "boxed" not in shared


def test_a_share_links_guests_count_once_each_and_its_run_is_listed_as_linked(engine, store, server, web):
    server.will(says("An answer"))
    log = ask(engine, store)
    shares.share(store, log.id, 0, len(log.steps))
    address = f"/shared/{shares.share_of(store, log.id, 0).token}"
    for verdicts in (["right", "wrong"], ["wrong"]):
        (client := TestClient(web.app)).portal = web.portal
        client.get(address)
        pages = [client.post(address, data={"verdict": each}).text for each in verdicts]
    assert (pages[-1].count("says a guest"), "Looks right</b>" in pages[-1]) == (2, False)
    [brief] = briefs_of(store)
    assert (brief.verdict, brief.guests_verdicts, brief.has_link) == (None, ("wrong", "wrong"), True)
    shares.revoke(store, log.id, 0)
    assert not next(briefs_of(store)).has_link


def test_deleting_the_owners_data_ends_their_links_and_leaves_nothing_of_their_guests(engine, store, server, web):
    guest = Browser(web, engine.links.publish(store, PERSONAL))
    server.will(asks(call("remember", {"fact": "I keep a zebra"})), says("Saved"))
    guest.send(do="approve", call=re.search(r'name="call" value="(\w+)"', guest.ask("I keep a zebra"))[1])
    guest.settled()
    guest.send(turn="0", text="A fine zebra")

    def tables_in_use():
        return {name for name, table in metadata.tables.items() if store.read(table.select())}

    assert {"facts", "remarks", "agent_links"} <= tables_in_use()
    engine.deletion.delete_everything(store)
    assert tables_in_use() <= {"preferences", "spending"} and "revoked" in guest.page()


def test_thirty_guests_at_once_stay_apart_and_within_the_budget(engine, store, server, web):
    def reply(request):
        last = request.messages[-1]
        if last["role"] == "user":
            return asks(call("count_characters", {"text": last["content"]}))
        return says(" ".join(["Heard", *(each["content"] for each in request.messages if each["role"] == "user")]))

    def converse(number):
        return [guests[number].ask(f"guest{number}x question{turn}") for turn in range(2)][-1]

    server.otherwise, link = reply, engine.links.publish(store, SHOP)
    guests = [Browser(web, link) for _ in range(30)]
    with ThreadPoolExecutor(30) as pool:
        pages = list(pool.map(converse, range(30)))
    for number, page in enumerate(pages):
        assert f"Heard guest{number}x question0 guest{number}x question1" in re.sub("<[^>]+>", "", page)
        assert set(re.findall(r"guest(\d+)x", page)) == {str(number)}
    assert [each.status for each in briefs_of(store)] == ["done"] * 60
    assert links_of(store)[0].tokens_used == REPLY_TOKENS * len(server.received) == REPLY_TOKENS * 120
    server.will(says("The owner can still ask"))
    assert ask(engine, store).turns[-1].status == "done"

    # Each reply now costs more than was set aside for it, so those under way take the link over its budget.
    costly = {"choices": [], "usage": {"prompt_tokens": 1500, "completion_tokens": 500, "total_tokens": 2000}}
    server.otherwise, budget = [*says("Costly")[:-1], costly], 10_000
    server.received.clear()
    link = engine.links.publish(store, SHOP, limits(budget, a_minute=600))
    guests = [Browser(web, link) for _ in range(30)]
    with ThreadPoolExecutor(30) as pool:
        pages = list(pool.map(converse, range(30)))
    least_set_aside = 500 + len(json.dumps(SHOP.tool_definitions)) // 5
    assert 0 < len(server.received) <= budget // least_set_aside
    assert links_of(store)[0].tokens_used == 2000 * len(server.received)
    assert all("Costly" in page or "budget is used up" in page for page in pages)
    assert "budget is used up" in Browser(web, link).ask()
