import re

from playwright.sync_api import expect

from tests.browser.app import box, button, choose_for_agent, download, go_to, replies, say, wait_until_idle
from tests.scripted_server import says

SHEET = "Customer question,Expected answer\n" + "".join(f"What is twice {n}?,{2 * n}\n" for n in range(101, 126))


def doubling(request):
    """It gets the first question wrong, and when it is told to guess, the first three."""
    number = int(re.search(r"\d+", request.messages[-1]["content"])[0])
    is_wrong = number <= (103 if "Guess" in request.messages[0]["content"] else 101)
    return says(f"It is {2 * number + (7 if is_wrong else 0)}.")


def test_questions_are_run_before_and_after_a_change_and_the_document_is_downloaded_in_eight_actions(
    page, server, tmp_path
):
    server.otherwise = doubling
    go_to(page, "Tests")
    sheet = {"name": "questions.csv", "mimeType": "text/csv", "buffer": SHEET.encode()}
    page.locator("[class*='st-key-questions-file'] input[type=file]").set_input_files(sheet)
    button(page, "Run 25 questions").click()
    expect(button(page, "Document to sign")).to_be_visible()
    expect(page.get_by_text("24 of 25 right")).to_be_visible()
    button(page, "Change the instructions").click()
    box(page, "Instructions").fill("Guess.")
    button(page, "Save and run").click()
    expect(page.get_by_text("24 → 22 of 25")).to_be_visible()
    expect(page.get_by_text("0 got better and 2 got worse. That could be chance.")).to_be_visible()
    expect(page.locator("h3:has-text('Got worse (2)') + button")).to_contain_text("What is twice 102?")
    button(page, "Document to sign").click()
    download(page, "Download the document").save_as(file := tmp_path / "to-sign.html")
    with page.context.browser.new_context(offline=True) as context:
        requests = []
        context.on("request", lambda request: requests.append(request.url))
        context.new_page().goto(file.as_uri(), wait_until="networkidle")
        assert requests == [file.as_uri()]
    document = file.read_text("utf-8")
    assert "22 of 25 right" in document and "version 2" in document and document.count("<article") == 25
    assert len(server.received) == 50

    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.set_viewport_size({"width": 390, "height": 760})
    for number in (125, 124):
        button(page, f"What is twice {number}?").click()
        expect(page.locator(".tg-sentence").filter(has_text=str(number))).to_be_in_viewport(ratio=1)
    page.get_by_role("radio", name="Questions").click()
    button(page, "Right answer: 250").click()
    expect(box(page, "Question")).to_be_in_viewport()


def test_an_answer_is_saved_as_a_test_and_one_key_overrules_its_mark(page, server):
    server.otherwise = says("It is 5.")
    say(page, "What is twice 2?")
    expect(replies(page)).to_contain_text("It is 5.")
    wait_until_idle(page)
    button(replies(page), "More").click()
    button(page, "Save as a test").click()
    box(page, "Right answer").fill("4")
    button(page, "Save the test").click()
    button(page, "Run 1 question").click()
    expect(page.get_by_text("0 of 1 right")).to_be_visible()
    expect(button(page, "Mark as right")).to_be_visible()
    wait_until_idle(page)
    page.keyboard.press("m")
    expect(page.get_by_text("1 of 1 right")).to_be_visible()


def test_a_copy_of_an_agent_starts_with_its_questions(page, server):
    server.otherwise = says("It is 4.")
    go_to(page, "Tests")
    box(page, "Or type or paste them, one on each line").fill("What is twice 2? | 4")
    button(page, "Add these").click()
    expect(button(page, "Run 1 question")).to_be_visible()
    go_to(page, "Playground")
    say(page, "Hello")
    expect(replies(page)).to_contain_text("It is 4.")
    choose_for_agent(page, "Copy and change")
    box(page, "Name").fill("My copy")
    button(page, "Save agent").click()
    say(page, "Hello again")
    button(page, "Test this agent").click()
    button(page, "Run 1 question").click()
    expect(page.get_by_text("My copy, version 1, on")).to_be_visible()
