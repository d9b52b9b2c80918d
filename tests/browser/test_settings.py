from playwright.sync_api import expect

from tests.browser.app import button, go_to, replies, say
from tests.scripted_server import Fails, ScriptedServer, asks, call, says
from tests.support import KEY


def test_a_visitors_model_is_used_once_it_passes_the_test_and_by_nobody_else(app, visit, server):
    own = ScriptedServer()
    own.will(Fails(401, {}), asks(call("get_code", {})), says("From your model"))
    page = visit(app.url + "/settings")
    page.get_by_text("Another model").click()
    page.get_by_role("combobox", name="Provider").click()
    page.get_by_role("option", name="Ollama").click()
    page.get_by_role("textbox", name="Address").fill(own.address)
    button(page, "List its models").click()
    expect(page.get_by_text("It has 1 to choose from")).to_be_visible()
    page.get_by_role("combobox", name="Model name").click()
    page.get_by_role("option", name="mine").click()
    page.get_by_label("Key", exact=True).fill("wrong")
    button(page, "Test and use this model").click()
    expect(page.get_by_role("alert")).to_contain_text("refused this key")
    page.get_by_label("Key", exact=True).fill("visitors-key")
    button(page, "Test and use this model").click()
    expect(page.get_by_text("Connected: mine replied")).to_contain_text("It can call tools")
    go_to(page, "Chat")
    say(page, "Hello")
    expect(replies(page)).to_contain_text("From your model")
    own.close()
    assert [request.authorization for request in own.received] == ["Bearer wrong", *["Bearer visitors-key"] * 2]

    server.will(says("ready"))
    other = visit(app.url + "/settings")
    button(other, "Test the connection").click()
    expect(other.get_by_text("Connected: scripted replied")).to_contain_text("didn't call a tool")
    assert server.received[0].authorization == f"Bearer {KEY}"
    assert KEY not in other.content()
    assert not any(key in app.output.read_text() for key in (KEY, "visitors-key"))
