import base64
import io

from PIL import Image
from playwright.sync_api import expect

from tests.browser.app import button, go_to, inspector, question_box, replies, say, wait_until_idle
from tests.scripted_server import says

COPY = """async (data) => {
    const bytes = Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0));
    await navigator.clipboard.write([new ClipboardItem({"image/png": new Blob([bytes], {type: "image/png"})})]);
}"""


def test_a_pasted_picture_is_sent_and_shown_in_the_transcript_and_the_inspector(page, server):
    Image.new("RGB", (320, 200), "teal").save(file := io.BytesIO(), "PNG")
    server.will(says("It is teal."))
    go_to(page, "Chat")
    wait_until_idle(page)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    question_box(page).click()
    page.evaluate(COPY, base64.b64encode(file.getvalue()).decode())
    with page.expect_response(lambda response: "upload_file" in response.url):
        page.keyboard.press("ControlOrMeta+V")
    expect(page.get_by_test_id("stChatInputSubmitButton")).to_be_enabled()
    say(page, "Which colour is this?")
    expect(replies(page)).to_contain_text("It is teal.")
    assert server.received[-1].body.count(b"data:image/jpeg;base64,") == 1
    expect(page.locator(".tg-from-user img")).to_have_js_property("naturalWidth", 320)
    wait_until_idle(page)
    button(page, "What it knew").click()
    expect(inspector(page).get_by_alt_text("A picture")).to_have_js_property("naturalWidth", 320)
    inspector(page).get_by_role("tab", name="Raw request").click()
    expect(inspector(page)).to_contain_text("each picture's name in the place of its data")
    expect(inspector(page)).not_to_contain_text("base64")
