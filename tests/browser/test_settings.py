from playwright.sync_api import expect

from tests.browser.app import App, button, go_to, replies, say
from tests.scripted_server import Fails, ScriptedServer, asks, call, says
from tests.support import KEY, environment


def test_a_visitors_model_is_used_once_it_passes_the_test_and_by_nobody_else(app, visit, server):
    own = ScriptedServer()
    own.will(Fails(401, {}), asks(call("get_code", {})), says("From your model"))
    page = visit(app.url + "/settings")
    page.get_by_text("Another model").click()
    page.get_by_role("combobox", name="Provider").click()
    page.get_by_role("option", name="Ollama").click()
    page.get_by_role("textbox", name="Address").fill(own.address)
    button(page, "List its models").click()
    page.get_by_placeholder("It has 1 to choose from").click()
    page.get_by_role("option", name="mine").click()
    expect(page.get_by_role("textbox", name="Model name")).to_have_value("mine")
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


def test_settings_says_where_the_key_is_and_which_model_answers(tmp_path, visit, server):
    folders = {"XDG_CONFIG_HOME": str(tmp_path / "config"), "HOME": str(tmp_path)}
    settings = environment(tmp_path / "home", server, PYTHON_KEYRING_BACKEND="keyring.backends.null.Keyring", **folders)
    server.will(asks(call("get_code", {})))
    with App(tmp_path, settings) as app:
        page = visit(app.url + "/settings")
        page.get_by_text("Another model").click()
        page.get_by_role("combobox", name="Provider").click()
        page.get_by_role("option", name="Ollama").click()
        page.get_by_role("textbox", name="Address").fill(server.address)
        page.get_by_role("textbox", name="Model name").fill("typed-name")
        page.keyboard.press("Tab")
        page.get_by_label("Key", exact=True).fill("visitors-key")
        button(page, "Test and use this model").click()
        main, remember = page.get_by_test_id("stMain"), page.get_by_text("Remember on this computer")
        expect(main).to_contain_text("Connected: typed-name replied")
        expect(main).to_contain_text("kept only in memory")
        remember.click()
        expect(main).to_contain_text("is saved in the file")
        assert [file.read_text() for file in tmp_path.rglob("toolglass-keys/*")] == ["visitors-key"]
        remember.click()
        expect(main).to_contain_text("kept only in memory")
        assert not list(tmp_path.rglob("toolglass-keys/*"))
        app.kill_and_restart()
        page.reload()
        expect(main).to_contain_text("was lost when Toolglass restarted")
        page.get_by_text("Delete all my data").click()
        page.get_by_role("button", name="Delete everything for good").click()
        expect(main).to_contain_text("This server's model, scripted, answers you now.")
        expect(page.get_by_role("radio", name="This server's model")).to_be_checked()
        expect(main).not_to_contain_text("Your key")
