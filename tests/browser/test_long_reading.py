import re

from playwright.sync_api import expect

from tests.browser.app import button, go_to, question_box, replies, upload, wait_until_idle
from tests.documents.files import scan
from tests.scripted_server import says

PROGRESS = re.compile(r"Reading long\.pdf · file 2 of 2 · page \d+ of 500")


def send(page, question, files):
    given = [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()]
    page.get_by_test_id("stChatInput").locator("input[type=file]").set_input_files(given)
    question_box(page).fill(question)
    page.get_by_test_id("stChatInputSubmitButton").click()


def stop_reading(page):
    page.locator(".st-key-stop-reading button").click()
    expect(page.get_by_text(PROGRESS)).to_have_count(0)


def test_a_long_scan_shows_its_page_and_stopping_keeps_the_rest(page, server):
    files = {"note.txt": b"Hello", "long.pdf": scan(500)}
    send(page, "What is due?", files)
    expect(page.get_by_text(PROGRESS)).to_be_visible()
    stop_reading(page)
    expect(question_box(page)).to_have_value("What is due?")
    expect(button(page, "Remove note.txt")).to_be_visible()

    server.will(says("Nothing"))
    send(page, "And here?", {"short.pdf": scan(1)})
    expect(replies(page)).to_contain_text("Nothing", timeout=90_000)
    assert all(words in str(server.received[0].messages) for words in ("Hello", "Item number 3", "And here?"))

    go_to(page, "Extract")
    upload(page, files)
    expect(page.get_by_text(PROGRESS)).to_be_visible()
    stop_reading(page)
    expect(button(page, "Remove all")).to_be_visible()
    expect(page.get_by_text("note.txt", exact=True).first).to_be_visible()

    button(page, "New form").click()
    sample = {"name": "long.pdf", "mimeType": "application/pdf", "buffer": files["long.pdf"]}
    page.locator(".st-key-sample input[type=file]").set_input_files(sample)
    expect(page.locator(".st-key-sample").get_by_role("button", name="Remove long.pdf")).to_be_visible()
    wait_until_idle(page)
    button(page, "Suggest fields").click()
    stop_reading(page)
    expect(button(page, "Suggest fields")).to_be_visible()
