from starlette.datastructures import Headers
from starlette.responses import Response

from tests.scripted_server import says
from tests.support import ask
from toolglass.conversation.export import as_markdown
from toolglass.server.visitors import PAGE_POLICY, VisitorCookie


def test_markdown_has_nothing_that_a_viewer_would_fetch(engine, store, server):
    fetching = ["![a](b)", "<IMG SRC=a>", "<img/src=a>", "<video src=a>", "<iframe\nsrc=a>", "<p style=a>", "<Style>"]
    harmless = ["List<int>", "1 < 2", "<https://a.example/b>"]
    server.will(says(" ".join(fetching + harmless)))
    text = as_markdown(ask(engine, store)).decode()
    assert [each for each in fetching + harmless if each in text] == harmless


def test_a_download_keeps_its_own_policy_and_a_page_gets_the_usual_one(engine):
    def policies(headers):
        sent = []

        async def send(message):
            sent.append(message)

        scope = {"type": "http", "method": "GET", "path": "/", "scheme": "http", "headers": []}
        engine.runner.submit(VisitorCookie(Response(headers=headers))(scope, None, send)).result()
        return Headers(raw=sent[0]["headers"]).getlist("Content-Security-Policy")

    assert (policies({"Content-Security-Policy": "sandbox"}), policies({})) == (["sandbox"], [PAGE_POLICY])
