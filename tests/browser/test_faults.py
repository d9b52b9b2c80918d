from contextlib import closing

import psutil
from playwright.sync_api import expect

from tests.browser.app import App, button, question_box, replies, say, stop_button, wait_until_idle
from tests.scripted_server import HANG_UP, Fails, Pause, asks, call, delta, says
from tests.support import environment, make_engine, wait_until
from toolglass.server.visitors import visitor_of

EMAIL = call("send_email", {"to": "a@example.com", "subject": "Hi", "body": "There"})


def test_a_double_submit_asks_once(page, server):
    server.will([pause := Pause(), *says("Once.")])
    say(page, "Go")
    page.keyboard.press("Enter")
    say(page, "Go")
    expect(page.get_by_text("still being answered")).to_be_visible()
    pause.set()
    expect(replies(page)).to_contain_text("Once.")
    assert len(server.received) == 1


def test_the_value_of_a_control_that_has_gone_does_not_count_again(page, server):
    sent = []

    def record(socket):
        onward = socket.connect_to_server()
        socket.on_message(lambda message: (sent.append((onward, message)), onward.send(message)))

    page.route_web_socket("**/stream", record)
    page.reload()
    server.otherwise = says("Answered.")
    page.get_by_text("What's today's date?").click()
    expect(replies(page)).to_contain_text("Answered.")
    wait_until_idle(page)
    onward, message = next(each for each in sent if b"today" in each[1])
    onward.send(message)
    page.wait_for_timeout(1000)
    say(page, "More")
    expect(page.get_by_label("Chat message from user")).to_have_text(["What's today's date?", "More"])


def test_a_back_off_a_broken_stream_a_full_disk_and_a_lost_key_each_say_so_and_go_on(tmp_path, visit, server):
    with App(tmp_path, environment(tmp_path / "home", server, TOOLGLASS_RETRIES="2")) as app:
        page = visit(app.url + "/chat")
        server.will(Fails(429, {}, [("Retry-After", "2")]), [delta(content="Half of"), HANG_UP], says("Whole."))
        say(page, "First")
        expect(replies(page)).to_contain_text("too many requests. Trying again in")
        expect(replies(page)).to_contain_text("Half of This is only part of an answer.The reply broke off")
        button(page, "Try again").click()
        expect(replies(page)).to_contain_text("Whole.")
        wait_until_idle(page)

        # No file of the app's may grow or change, as on a full disk.
        process = psutil.Process(app.process.pid)
        usual = process.rlimit(psutil.RLIMIT_FSIZE)
        server.will([pause := Pause(), *says("Lost.")], says("Saved."))
        say(page, "Second")
        assert pause.reached.wait(10)
        process.rlimit(psutil.RLIMIT_FSIZE, (1, usual[1]))
        pause.set()
        expect(button(page, "Try again")).to_be_visible()
        say(page, "Third")
        expect(page.get_by_role("alert")).to_contain_text("its disk is full")
        expect(question_box(page)).to_have_value("Third")
        process.rlimit(psutil.RLIMIT_FSIZE, usual)
        button(page, "Try again").click()
        expect(replies(page).last).to_contain_text("Saved.")

        other = make_engine(tmp_path / "home")
        store = other.store(visitor_of({each["name"]: each["value"] for each in page.context.cookies()}))
        other.models.connect(store, other.models.own_endpoint(store, server.address, "mine", "visitors-key"))
        other.close()
        say(page, "Fourth")
        page.get_by_label("Enter your key again", exact=False).fill("visitors-key")
        button(page, "Use this key").click()
        expect(button(page, "Use this key")).to_have_count(0)
        server.will(says("With your key."))
        question_box(page).press("Enter")
        expect(replies(page).last).to_contain_text("With your key.")
        assert (server.received[-1].authorization, server.received[-1].messages[-1]["content"]) == (
            "Bearer visitors-key",
            "Fourth",
        )
    assert not any(words in app.output.read_text() for words in ("visitors-key", "Second", "Lost.", "Third"))


def test_two_processes_share_runs_and_outlive_each_other_and_a_restart_of_the_database(
    tmp_path, visit, server, postgresql
):
    settings = environment(tmp_path / "home", server, TOOLGLASS_DATABASE_URL=postgresql.new_database())
    with App(tmp_path, settings) as first, App(tmp_path, settings) as second:
        here = visit(first.url)
        here.context.unroute_all()
        here.get_by_role("radio", name="Orders").click()
        expect(here.get_by_text("Cancel order 104")).to_be_visible()
        server.will(
            [stopped := Pause()],
            asks(EMAIL),
            [outage := Pause(), *says("Sent.")],
            [killed := Pause()],
            says("Went on."),
        )
        say(here, "Write")
        expect(stop_button(here)).to_be_visible()
        there = here.context.new_page()
        there.goto(here.url.replace(first.url, second.url))
        stop_button(there).click()
        assert stopped.client_left.wait(10)
        button(here, "Try again").click()
        expect(button(here, "Approve")).to_be_visible()
        there.reload()
        button(there, "Approve").click()

        assert outage.reached.wait(10)
        postgresql.stop()
        outage.set()
        assert there.request.get(first.url + "/health").status == 503
        postgresql.start()
        expect(replies(there)).to_contain_text("Sent.")

        here.reload()
        say(here, "More")
        assert killed.reached.wait(10)
        first.process.kill()
        there.reload()
        button(there, "Try again").click()
        expect(replies(there).last).to_contain_text("Went on.")


def test_an_app_that_starts_before_its_database_or_loses_it_for_long_carries_on_with_nothing_lost(
    tmp_path, visit, server, postgresql
):
    url = postgresql.new_database()
    with closing(make_engine(tmp_path / "home", database_url=url)) as other:
        (store := other.store("gone")).set_form("old", "{}")
        postgresql.stop()
        more = {"TOOLGLASS_DATABASE_URL": url, "TOOLGLASS_PUBLIC_DEMO": "true", "TOOLGLASS_RETENTION_DAYS": "0.00001"}
        with App(tmp_path, environment(tmp_path / "home", server, **more)) as app:
            try:
                page = visit(app.url + "/chat")
                expect(page.get_by_role("alert")).to_contain_text("The database is unreachable")
            finally:
                postgresql.start()
            wait_until(lambda: not store.forms())
            server.will(says("One."), says("Two."))
            say(page, "First")
            expect(replies(page)).to_contain_text("One.")
            wait_until_idle(page)
            postgresql.stop()
            try:
                say(page, "Second")
                expect(page.get_by_text("will reload when it is back")).to_be_visible()
                assert page.request.get(f"{app.url}/shared/{'a' * 43}").status == 503
            finally:
                postgresql.start()
            expect(question_box(page)).to_have_value("Second")
            question_box(page).press("Enter")
            expect(replies(page).last).to_contain_text("Two.")


def test_the_session_of_a_visitor_who_has_left_is_dropped_though_nobody_else_comes(tmp_path, visit, server):
    settings = environment(tmp_path / "home", server, STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="1")
    with App(tmp_path, settings) as app:
        page, process = visit(app.url), psutil.Process(app.process.pid)
        expect(question_box(page)).to_be_visible()
        # Each session has an event loop, which holds a pair of local sockets.
        with_it = len(process.net_connections("unix"))
        page.close()
        wait_until(lambda: len(process.net_connections("unix")) < with_it)
