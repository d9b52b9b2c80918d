import base64
import io
import json
from decimal import Decimal

import pytest
from PIL import Image

from tests.site import Page
from tests.support import try_tool
from toolglass.refusal import Refusal
from toolglass.storage.visitor_items import VisitorItems
from toolglass.tools.custom.custom_tools import checked_design

SECRET = "Bearer s3cret/planted"
ODD = 'a/../b?c=d&e#f "g" {note} é'


def make(engine, store, kind, secret="", **parts):
    design = checked_design({"kind": kind, "name": "My tool", "description": "Does it", **parts})
    return engine.toolbox(store).custom_tools.save(design, secret=secret)


def test_a_pretend_tool_gives_the_reply_that_fits_and_keeps_its_inputs_rules(engine, store):
    inputs = [
        {"name": "Home town", "required": True},
        {"name": "config", "type": "money", "maximum": "9.5", "default": "2"},
        {"name": "day", "type": "date"},
    ]
    replies = [
        {"reply": '{"idea": 0}'},
        {"when": {"Home town": "oslo", "config": "2.00"}, "reply": "{home town} costs {config}"},
    ]
    tool = make(engine, store, "pretend", inputs=inputs, replies=replies)
    assert try_tool(engine, store, tool, Home_town="OSLO")[0].content == "OSLO costs 2 (pretend)"
    assert try_tool(engine, store, tool, Home_town="Oslo", config=3)[0].content == '{"idea": 0} (pretend)'
    for given in ({}, {"Home_town": "a", "config": Decimal("9.6")}, {"Home_town": "a", "day": "Monday"}):
        assert try_tool(engine, store, tool, **given)[0].status == "invalid"
    with pytest.raises(Refusal, match="already is a tool"):
        make(engine, store, "pretend", name="Calculator", replies=replies[:1])


def test_inputs_stay_data_in_the_path_the_query_the_headers_and_the_body(connected, site):
    engine, store = connected()
    site.pages["*"] = {"ok": True}
    inputs = [{"name": name} for name in ("id", "q", "lang", "note")] + [{"name": "price", "type": "money"}]
    parts = {"address": site.address + "/items/{id}?v=1&q={q}", "headers": {"X-Lang": "{lang}"}, "inputs": inputs}
    tool = make(engine, store, "web_api", method="POST", **parts)
    given = {"id": ODD, "q": ODD, "lang": "en", "note": ODD, "price": Decimal("0.10")}
    assert try_tool(engine, store, tool, **given)[0].content == '{"ok": true}'
    [seen] = site.seen
    assert seen.target.partition("?")[0] == "/items/a%2F..%2Fb%3Fc%3Dd%26e%23f%20%22g%22%20%7Bnote%7D%20%C3%A9"
    assert (seen.query, seen.headers["X-Lang"]) == ({"v": "1", "q": ODD}, "en")
    assert json.loads(seen.body, parse_float=str) == {"note": ODD, "price": "0.10"}
    for wrong in ({"id": ".."}, {"id": ""}, {"lang": "en\r\nX-Admin: 1"}):
        assert try_tool(engine, store, tool, **given | wrong)[0].status == "invalid"
    assert engine.toolbox(store).all()[tool].changes


def test_a_secret_goes_only_to_its_own_host_and_is_never_stored(connected, site, tmp_path):
    engine, store = connected(allowed_hosts=f"{site.host}, localhost")
    site.pages["/a"] = Page(status=302, headers=[("Location", f"http://localhost:{site.server_port}/b")])
    site.pages["/b"] = "You sent s3cret/planted"
    tool = make(engine, store, "web_api", SECRET, address=site.address + "/a", secret_header="X-Key")
    assert try_tool(engine, store, tool)[0].content == "You sent [secret]"
    assert [seen.headers["X-Key"] for seen in site.seen] == [SECRET, None]
    assert not any(b"s3cret" in file.read_bytes() for file in tmp_path.iterdir())
    custom_tools = engine.toolbox(store).custom_tools
    custom_tools.save(
        custom_tools.designs()[tool].model_copy(update={"address": f"http://localhost:{site.server_port}"}), tool
    )
    assert "Enter it again" in try_tool(engine, store, tool)[0].content


def test_a_web_apis_picture_is_shown_and_another_file_is_not_called_empty(connected, site):
    engine, store = connected()
    Image.new("RGB", (8, 8)).save(file := io.BytesIO(), "PNG")
    tool = make(engine, store, "web_api", address=site.address + "/a")
    site.pages["/a"] = Page(body=file.getvalue())
    result, artifact = try_tool(engine, store, tool)
    assert ("a picture" in result.content, base64.b64decode(artifact["base64"])) == (True, file.getvalue())
    site.pages["/a"] = Page(body=bytes(range(256)) * 4)
    assert "a file of" in try_tool(engine, store, tool)[0].content


def test_a_web_api_passes_the_address_guard(connected, site):
    engine, store = connected(allowed_hosts="")
    result, _ = try_tool(engine, store, make(engine, store, "web_api", address=site.address))
    assert ("private network" in result.content, site.seen) == (True, [])


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"address": "https://{host}/a", "inputs": [{"name": "host"}]}, "fixed host"),
        ({"address": "https://a.example{rest}", "inputs": [{"name": "rest"}]}, "fixed host"),
        ({"address": "https://a.example/{id}"}, "isn't the name of an input"),
        ({"address": "https://a.example/{city}", "inputs": [{"name": "City"}, {"name": "city"}]}, "same name"),
        ({"address": "https://a.example/?api_key=123"}, "looks like a secret"),
        ({"address": "https://a.example", "headers": {"Authorization": "Bearer 1"}}, "looks like a secret"),
        ({"address": "https://a.example", "headers": {"Host": "b.example"}}, "can't be a header"),
        ({"address": "https://a.example", "inputs": [{"name": "n", "type": "number", "default": "x"}]}, "default"),
    ],
)
def test_a_web_api_that_could_not_work_safely_is_refused(engine, store, parts, cause):
    with pytest.raises(Refusal, match=cause):
        make(engine, store, "web_api", **parts)


def test_the_secrets_placeholder_is_filled_in_any_case(connected, site):
    engine, store = connected()
    site.pages["*"] = {"ok": True}
    try_tool(engine, store, make(engine, store, "web_api", "planted", address=site.address + "/a?key={SECRET}"))
    assert site.seen[0].query == {"key": "planted"}


def test_a_mistyped_placeholder_is_refused_but_a_saved_tool_that_has_one_still_opens(engine, store):
    parts = {"inputs": [{"name": "city"}], "replies": [{"reply": "Sunny in {ctiy}"}]}
    with pytest.raises(Refusal, match=r"reply 1, \{ctiy\} isn't the name of an input"):
        make(engine, store, "pretend", **parts)
    VisitorItems(store, "tool").put("made-1", {"kind": "pretend", "name": "Old", "description": "Does it", **parts})
    assert [tool.title for tool in engine.toolbox(store).custom_tools.tools()] == ["Old"]


def test_an_address_that_is_too_long_only_with_its_secret_is_refused_without_showing_it(connected, site):
    engine, store = connected()
    address = site.address + "/a?key={secret}"
    tool = make(engine, store, "web_api", "planted" * 30, address=address, inputs=[{"name": "q"}])
    result, _ = try_tool(engine, store, tool, q="x" * 3_900)
    assert "planted" not in result.content + result.sentence
    assert "too long" in result.content
    assert not site.seen


def test_a_redirect_that_cannot_be_followed_is_refused_without_showing_the_secret_in_it(connected, site):
    engine, store = connected()
    site.pages["/a"] = Page(status=302, headers=[("Location", f"ftp://{site.host}/a?key=planted")])
    tool = make(engine, store, "web_api", "planted", address=site.address + "/a?key={secret}")
    result, _ = try_tool(engine, store, tool)
    assert "planted" not in result.content + result.sentence
    assert "isn't a web address" in result.content
