import json
import re

from playwright.sync_api import expect

from tests import samples
from tests.browser.app import (
    App,
    button,
    choose_for_agent,
    download,
    go_to,
    inspector,
    question_box,
    replies,
    say,
    wait_until_idle,
)
from tests.scripted_server import Fails, Pause, asks, call, delta, says
from tests.support import environment


def chat(page, server, question, answer):
    server.will(says(answer))
    say(page, question)
    expect(replies(page).last).to_contain_text(answer)
    wait_until_idle(page)


def contents(request):
    return [message["content"] for message in request.messages[1:]]


def test_conversations_stay_apart_and_survive_a_reload_and_a_killed_server(tmp_path, visit, server):
    with App(tmp_path, environment(tmp_path / "home", server)) as app:
        page = visit(app.url + "/chat")
        chat(page, server, "Call me Kit", "Hello Kit")
        button(page, "New conversation").click()
        expect(replies(page)).to_have_count(0)
        chat(page, server, "Something else", "Certainly")
        assert contents(server.received[1]) == ["Something else"]
        page.reload()
        expect(replies(page)).to_contain_text("Certainly")

        pause = Pause()
        server.will([pause], says("Recovered"))
        say(page, "Cut short")
        assert pause.reached.wait(10)
        app.kill_and_restart()
        page.reload()
        expect(replies(page).last).to_contain_text("Toolglass was interrupted")
        button(page, "Try again").click()
        expect(replies(page).last).to_contain_text("Recovered")

        wait_until_idle(page)
        address = page.url
        button(page, "Call me Kit").click()
        expect(replies(page)).to_contain_text(["Hello Kit"])
        expect(page).not_to_have_url(address)
        wait_until_idle(page)
        expect(replies(page)).to_have_count(1)
        chat(page, server, "Who am I?", "You are Kit")
        assert contents(server.received[-1]) == ["Call me Kit", "Hello Kit", "Who am I?"]
        button(page, "What it knew").last.click()
        expect(inspector(page).get_by_role("tab", name="What it was sent")).to_be_visible()
        expect(inspector(page).locator(".tg-message > b")).to_have_text(["System", "Human", "AI", "Human"])


def test_another_browser_sees_none_of_it_even_with_the_link(app, visit, server):
    owner = visit(app.url + "/chat")
    chat(owner, server, "A secret", "Kept")
    stranger = visit(owner.url)
    expect(stranger.get_by_text("That conversation isn't here")).to_be_visible()
    assert "A secret" not in stranger.content()
    assert "toolglass_visitor" not in owner.evaluate("document.cookie")


def test_earlier_turns_are_a_click_away_and_still_remembered(app, visit, server):
    page = visit(app.url + "/chat")
    for number in range(6):
        chat(page, server, f"Question {number}", f"Answer {number}")
    first_reply = replies(page).first.element_handle()
    for number in range(6, 9):
        assert first_reply.evaluate("reply => reply.isConnected"), "A new question built the earlier turns again"
        chat(page, server, f"Question {number}", f"Answer {number}")
    expect(replies(page)).to_have_count(4)
    expect(replies(page).last).to_be_in_viewport()
    assert contents(server.received[-1])[0] == "Question 0"
    button(page, "Show earlier questions").click()
    expect(replies(page)).to_have_count(9)


def test_a_question_past_the_limit_is_refused_and_stays_in_the_box(app, visit, server):
    page, text = visit(app.url + "/chat"), "word " * 4000 + "more"
    say(page, text)
    expect(page.get_by_role("alert")).to_contain_text("the limit is 20,000")
    expect(question_box(page)).to_have_value(text)
    server.will(Fails(400, {"error": {"message": "The prompt is too long"}}))
    say(page, "Too long for the provider")
    expect(replies(page).get_by_role("alert")).to_contain_text("more text than the model can read")
    expect(question_box(page)).to_have_value("Too long for the provider")


def choose_policy(page, name):
    page.get_by_role("combobox", name="It remembers").click()
    page.get_by_role("option", name=name).click()


def test_a_reload_keeps_a_changed_policy_and_every_unreadable_file_is_named(app, visit, server):
    page = visit(app.url + "/chat")
    policy = page.get_by_role("combobox", name="It remembers")
    for name in ("The last few exchanges", "Nothing"):
        expect(page).not_to_have_url(re.compile("settings="))
        choose_policy(page, name)
        expect(page).to_have_url(re.compile("settings="))
        page.reload()
        expect(policy).to_have_value(name)
        chat(page, server, f"With {name}", f"Remembering {name}")
    assert contents(server.received[-1]) == ["With Nothing"]

    files = [{"name": name, "mimeType": "application/pdf", "buffer": b"%PDF-1.4 no"} for name in ("a.pdf", "b.pdf")]
    page.get_by_test_id("stChatInput").locator("input[type=file]").set_input_files(files)
    expect(page.get_by_test_id("stChatInputSubmitButton")).to_be_enabled()
    say(page, "Read these")
    expect(page.get_by_role("alert")).to_contain_text(re.compile("a.pdf.*b.pdf|b.pdf.*a.pdf"))


def test_the_panel_shows_what_is_sent_next_and_one_click_shows_the_answer_without_memory(app, visit, server):
    page = visit(app.url + "/chat")
    chat(page, server, "I am Kit", "Hello Kit")
    chat(page, server, "What is my name?", "It is Kit")
    remembered, forgotten = (inspector(page).locator(f".tg-{kind} .tg-text") for kind in ("message", "forgotten"))
    expect(remembered).to_have_count(5)
    server.will(says("I can't know"))
    button(page, "Ask again without memory").click()
    expect(replies(page).last.locator(".tg-answer")).to_contain_text(["It is Kit", "I can't know"])
    assert contents(server.received[-1]) == ["What is my name?"]

    choose_policy(page, "A summary and the last few")
    page.get_by_role("spinbutton", name="How many").fill("1")
    page.keyboard.press("Enter")
    expect(forgotten).to_have_text(["I am Kit", "Hello Kit"])
    page.get_by_text("Instructions and creativity").click()
    page.get_by_role("textbox", name="Instructions").fill("Speak French.")
    page.get_by_role("radio", name="High").click()
    expect(remembered).to_have_text(["Speak French.", "What is my name?", "It is Kit"])
    server.will(says("The user is Kit."))
    chat(page, server, "And now?", "Bonjour")
    assert (server.received[-1].json["temperature"], server.received[-1].messages[0]["content"]) == (1, "Speak French.")

    page.reload()
    expect(page.get_by_text("I can't know")).to_be_visible()
    expect(remembered.first).to_have_text("Speak French.")
    button(page, "The model summarised the first exchange").click()
    expect(inspector(page)).to_contain_text("User: I am Kit")
    button(page, "What it knew").last.click()
    expect(inspector(page).locator(".tg-message > b")).to_have_text(["System", "Summary", "AI", "Human", "AI", "Human"])
    expect(forgotten).to_have_text(["I am Kit", "Hello Kit"])


def test_editing_and_regenerating_make_forks_and_the_original_stays(app, visit, server):
    page = visit(app.url + "/chat", permissions=["clipboard-read", "clipboard-write"])
    chat(page, server, "First", "One")
    chat(page, server, "Second", "Two costs $5 --> </script>")
    button(replies(page).last, "More").click()
    button(page, "Copy").click()
    expect(button(page, "Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "Two costs $5 --> </script>"
    server.will(says("Deux"), says("Three"))
    button(page, "Regenerate").click()
    expect(replies(page)).to_contain_text(["One", "Deux"])
    wait_until_idle(page)
    button(replies(page).last, "More").click()
    button(page, "Edit").click()
    page.get_by_role("textbox", name="Your question").fill("Third")
    page.get_by_role("button", name="Ask", exact=True).click()
    expect(replies(page)).to_contain_text(["One", "Three"])
    assert contents(server.received[-1]) == ["First", "One", "Third"]
    for answer in ("Deux", "Two costs"):
        button(page, "Open the original").click()
        expect(replies(page).last).to_contain_text(answer)


def test_conversations_are_searched_renamed_downloaded_and_deleted(app, visit, server):
    page = visit(app.url + "/chat")
    listed = page.locator(".tg-listed")
    chat(page, server, "About trains", "They run to ZÜRICH")
    button(page, "New conversation").click()
    chat(page, server, "About boats", "They float")
    chat(page, server, "![x](http://a.example/x.png)", "A picture")
    button(page, "Options").click()
    page.get_by_role("textbox", name="Title").fill("Sailing")
    page.keyboard.press("Enter")
    expect(listed).to_have_text(["Sailing", "About trains"])
    markdown = download(page, "Download as Markdown")
    assert (markdown.suggested_filename, "![x]" in markdown.path().read_text()) == ("Sailing.md", False)
    assert json.loads(download(page, "Download as JSON").path().read_text())["turns"][0]["question"] == "About boats"
    address = page.url
    assert visit(app.url).request.get(markdown.url).status == 404
    page.get_by_text("Delete this conversation").click()
    button(page, "Delete for good").click()
    expect(listed).to_have_text(["About trains"])
    page.goto(address)
    expect(page.get_by_text("That conversation isn't here")).to_be_visible()
    for words, count in [("boats", 0), ("zürich", 1)]:
        page.get_by_role("textbox", name="Search conversations").fill(words)
        expect(listed).to_have_count(count)


def test_documents_are_attached_and_a_bad_one_loses_nothing(app, visit, server):
    page = visit(app.url + "/chat")
    files = {"bill.pdf": samples.pdf("Total 5"), "locked.pdf": samples.locked_pdf()}
    given = [{"name": name, "mimeType": "application/pdf", "buffer": data} for name, data in files.items()]
    page.get_by_test_id("stChatInput").locator("input[type=file]").set_input_files(given)
    question_box(page).fill("How much?")
    page.get_by_test_id("stChatInputSubmitButton").click()
    expect(page.get_by_role("alert")).to_contain_text("“locked.pdf” can't be attached. It is locked")
    expect(question_box(page)).to_have_value("How much?")
    server.will(says("Five"))
    question_box(page).press("Enter")
    expect(replies(page)).to_contain_text("Five")
    assert contents(server.received[0]) == ['<document name="bill.pdf">\nTotal 5\n</document>\n\nHow much?']


def test_code_tables_prices_emoji_and_right_to_left_text_render_while_they_stream(app, visit, server):
    page, pause = visit(app.url + "/chat"), Pause()
    text = "\\(x^2\\)\n\n"
    text += "From $5 to $6 👩‍🔬\n\nمرحبا بالعالم!\n\n- שלום\n\n|a|b|\n|-|-|\n|$1|$2|\n\n```python\nprint('$x$')\n"
    server.will([delta(content=text), pause, *says("```")])
    say(page, "Show me")
    for _ in ("streaming", "finished"):
        reply = replies(page)
        expect(reply.get_by_text("From $5 to $6 👩‍🔬")).to_have_css("direction", "ltr")
        for words in ("مرحبا بالعالم!", "שלום"):
            expect(reply.get_by_text(words)).to_have_css("direction", "rtl")
        expect(reply.get_by_role("cell")).to_have_text(["$1", "$2"])
        expect(reply.locator("math msup")).to_have_text("x2")
        expect(reply.locator("code")).to_have_text("print('$x$')")
        pause.set()
        wait_until_idle(page)


def test_facts_are_shown_and_deleted_and_so_is_everything(page, server):
    page.get_by_role("radio", name="Personal").click()
    expect(inspector(page)).to_contain_text("Recall")
    server.will(asks(call("remember", {"fact": "Likes tea"}), call("remember", {"fact": "Has a cat"})), says("Noted"))
    say(page, "I like tea and have a cat")
    for fact in ("Likes tea", "Has a cat"):
        button(page.locator("[class*='st-key-approval-']").filter(has_text=fact), "Approve").click()
    expect(replies(page)).to_contain_text("Noted")
    choose_for_agent(page, "Memory")
    facts = page.locator(".st-key-facts")
    expect(facts.locator(".tg-text")).to_have_count(2)
    facts.get_by_role("button", name="Delete").first.click()
    expect(facts.locator(".tg-text")).to_have_count(1)
    button(page, "New conversation").click()
    button(page, "New agent").click()
    expect(page).to_have_url(re.compile("draft="))
    draft = page.url
    go_to(page, "Settings")
    page.get_by_text("Delete all my data").click()
    button(page, "Delete everything for good").click()
    expect(page.get_by_text("All your data was deleted")).to_be_visible()
    expect(facts.locator(".tg-text")).to_have_count(0)
    page.goto(draft)
    expect(page.get_by_text("Your history will appear here")).to_be_visible()
    expect(question_box(page)).to_be_visible()


def test_settings_survive_a_look_at_another_conversation_and_follow_another_tab(app, visit, server):
    page = visit(app.url + "/chat")
    chat(page, server, "First", "One")
    other = page.context.new_page()
    other.goto(page.url)
    expect(replies(other)).to_contain_text("One")
    choose_policy(page, "Nothing")
    expect(inspector(page).locator(".tg-forgotten")).to_have_count(2)
    button(page, "New conversation").click()
    expect(replies(page)).to_have_count(0)
    button(page, "First").click()
    expect(replies(page)).to_have_count(1)
    chat(page, server, "Second", "Two")
    chat(other, server, "Third", "Three")
    assert [contents(request) for request in server.received[1:]] == [["Second"], ["Third"]]


def test_an_unsent_question_survives_another_page_and_a_reload_and_a_sent_one_does_not(page, server):
    go_to(page, "Chat")
    expect(page.get_by_role("heading", name="Chat", exact=True)).to_be_visible()
    wait_until_idle(page)
    question_box(page).fill("Half a thought")
    go_to(page, "Review")
    expect(question_box(page)).to_have_count(0)
    go_to(page, "Chat")
    expect(question_box(page)).to_have_value("Half a thought")
    page.reload()
    expect(question_box(page)).to_have_value("Half a thought")
    server.will(says("Go on"))
    question_box(page).press("Enter")
    expect(replies(page)).to_contain_text("Go on")
    page.reload()
    expect(replies(page)).to_contain_text("Go on")
    expect(question_box(page)).to_have_value("")


def test_a_long_answer_is_followed_until_the_reader_scrolls_up(page, server):
    go_to(page, "Chat")
    pause, lines = Pause(), "".join(f"Line {number}\n\n" for number in range(60))
    server.will([delta(content=lines + "Middle"), pause, *says("\n\n" + lines + "End")])
    say(page, "Write a lot")
    expect(middle := page.get_by_text("Middle")).to_be_in_viewport()
    middle.hover()
    page.mouse.wheel(0, -700)
    expect(middle).not_to_be_in_viewport()
    pause.set()
    expect(replies(page)).to_contain_text("End")
    wait_until_idle(page)
    expect(page.get_by_text("End", exact=True)).not_to_be_in_viewport()
