import base64
import gzip
import io
import json
import threading
import wave

import pytest
from websockets.sync.server import serve

from tests import samples
from tests.site import SLOW, Page
from tests.support import KEY, try_tool
from toolglass.models.budget import Budget

TAVILY = {"TAVILY_API_KEY": "tvly-test"}
EACH_SERVICE = [
    ("search_web", {"query": "tea"}, TAVILY),
    ("search_web", {"query": "tea"}, {}),
    ("get_forecast", {"city": "Oslo"}, {}),
    ("search_wikipedia", {"query": "tea"}, {}),
    ("get_repository", {"repository": "a/b"}, {}),
    ("read_web_page", None, {}),
    ("generate_image", {"description": "tea"}, {}),
    ("generate_speech", {"text": "tea"}, {}),
]


@pytest.mark.parametrize(("name", "given", "settings"), EACH_SERVICE)
def test_an_error_a_rate_limit_a_huge_an_empty_and_a_slow_reply_each_fail_with_their_cause(
    connected, site, name, given, settings
):
    engine, store = connected(**settings)
    bomb = Page(gzip.compress(b" " * 9_000_000), headers=[("Content-Encoding", "gzip")])
    for page, cause in [
        (Page(status=503), "problem of its own"),
        (Page(status=429, headers=[("Retry-After", "7")]), "too many requests. Try again in 7 seconds"),
        (bomb, "over the limit"),
        (Page(b""), "can't read|is empty|no sound"),
        (SLOW, "didn't answer within"),
    ]:
        if page is SLOW:
            engine, store = connected(patience=0.003, **settings)
        site.pages["*"] = page
        result, _ = try_tool(engine, store, name, **given or {"address": site.address})
        assert result.status == "failed"
        assert any(each in result.content for each in cause.split("|")), result.content


def test_each_visitor_has_a_rate_limit_of_their_own(connected, site):
    engine, store = connected(**TAVILY)
    site.pages["/search"] = {"results": []}
    answers = [try_tool(engine, store, "search_web", query="tea")[0].content for _ in range(21)]
    assert (answers[19], "up to 20 such requests a minute" in answers[20]) == ("The search found nothing.", True)
    assert try_tool(engine, engine.store("other"), "search_web", query="tea")[0].status == "ok"
    assert len(site.seen) == 21


def test_search_uses_tavily_with_a_key_and_says_when_it_is_keyless(connected, site):
    site.pages["/search"] = {
        "results": [{"title": "Tea", "url": "https://tea.example/", "content": "A drink", "score": 1}]
    }
    site.pages[
        "/html/"
    ] = """<div class="result result--ad"><a class="result__a" href="https://ad.example">Buy</a></div>
        <div class="result"><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Ftea.example%2F">Tea</a>
        <a class="result__snippet">A <b>drink</b></a></div>"""
    for settings, title in [(TAVILY, "Web search (Tavily)"), ({}, "Web search (keyless)")]:
        engine, store = connected(**settings)
        assert engine.roster(store).find("research").tool("search_web").title == title
        assert (
            try_tool(engine, store, "search_web", query="tea & milk")[0].content == "Tea\nhttps://tea.example/\nA drink"
        )
    tavily, keyless = site.seen
    assert (tavily.headers["Authorization"], json.loads(tavily.body)["query"]) == ("Bearer tvly-test", "tea & milk")
    assert (keyless.headers["Authorization"], keyless.query) == (None, {"q": "tea & milk"})
    site.pages["/html/"] = Page("Solve this puzzle", 202)
    assert "turned the search down" in try_tool(engine, store, "search_web", query="tea")[0].content


def test_the_forecast_is_for_the_place_in_the_country_that_was_named(connected, site):
    engine, store = connected()
    france = {"name": "Paris", "latitude": 48.9, "longitude": 2.3, "country": "France", "country_code": "FR"}
    texas = {"name": "Paris", "latitude": 33.7, "longitude": -95.6, "admin1": "Texas", "country_code": "US"}
    days = {"time": ["2027-01-01"], "weather_code": [73], "temperature_2m_min": [-2.5], "temperature_2m_max": [3]}
    site.pages["/v1/search"] = {"results": [france, texas]}
    site.pages["/v1/forecast"] = {
        "current": {"temperature_2m": 1.5, "weather_code": 61, "wind_speed_10m": 9},
        "daily": days,
    }
    result, _ = try_tool(engine, store, "get_forecast", city="Paris, USA")
    assert result.content.splitlines()[:2] == [
        "Paris, Texas: 1.5 °C, rain, wind 9 km/h",
        "2027-01-01: -2.5 to 3 °C, snow",
    ]
    assert (site.seen[0].query["name"], site.seen[1].query["latitude"]) == ("Paris", "33.7")
    site.pages["/v1/search"] = {"generationtime_ms": 0.8}
    assert try_tool(engine, store, "get_forecast", city="Nowhere")[0].content == "Open-Meteo knows no place “Nowhere”."


def test_wikipedia_gives_its_best_articles_first(connected, site):
    engine, store = connected()
    pages = [
        {"title": t, "index": n, "extract": f"On {t}", "fullurl": f"https://w.example/{t}"}
        for n, t in [(2, "Leaf"), (1, "Tea")]
    ]
    site.pages["/w/api.php"] = {"query": {"pages": pages}}
    result, rows = try_tool(engine, store, "search_wikipedia", query="tea")
    assert result.content.startswith("Page: Tea\nSummary: On Tea\nAddress: https://w.example/Tea\n\nPage: Leaf")
    site.pages["/w/api.php"] = {"batchcomplete": True}
    assert (len(rows), try_tool(engine, store, "search_wikipedia", query="zzz")[1]) == (2, [])


def test_without_a_contact_all_visitors_together_keep_to_wikipedias_ten_requests_a_minute(connected, site):
    engine, _ = connected()
    site.pages["*"] = {}
    answers = [try_tool(engine, engine.store(f"v{n}"), "search_wikipedia", query="tea")[0] for n in range(11)]
    assert ([each.status for each in answers], len(site.seen)) == (["ok"] * 10 + ["failed"], 10)
    assert "10 requests a minute" in answers[10].content
    assert "TOOLGLASS_WIKIPEDIA_CONTACT" in answers[10].content


@pytest.mark.parametrize("contact", ["operator@example.com", "https://example.com/contact"])
def test_the_operators_contact_goes_only_to_wikipedia_and_lifts_its_limit(connected, site, contact):
    engine, store = connected(wikipedia_contact=contact)
    site.pages["*"] = {}
    assert {try_tool(engine, store, "search_wikipedia", query="tea")[0].status for _ in range(11)} == {"ok"}
    assert site.seen[-1].headers["User-Agent"].endswith(f" ({contact})")
    try_tool(engine, store, "read_web_page", address=site.address + "/page")
    assert (site.seen[-1].target, contact in str(site.seen[-1].headers)) == ("/page", False)


@pytest.mark.parametrize("contact", ["me", "me@example.com\nX-Other: 1", "(me@example.com)", "mé@example.com"])
def test_a_contact_that_is_no_address_is_refused(connected, contact):
    with pytest.raises(ValueError, match="one email address"):
        connected(wikipedia_contact=contact)


def test_a_repository_is_named_in_any_usual_way_and_its_name_stays_in_its_place(connected, site):
    engine, store = connected()
    counts = {"stargazers_count": 1200, "forks_count": 3, "open_issues_count": 0}
    site.pages["/repos/tea/pot.js"] = {
        "full_name": "tea/pot.js",
        "html_url": "https://g.example",
        "license": None,
        **counts,
    }
    for name in ("tea/pot.js", "https://github.com/tea/pot.js.git", "github.com/tea/pot.js/issues"):
        assert "Stars: 1,200" in try_tool(engine, store, "get_repository", repository=name)[0].content
    assert "no public repository" in try_tool(engine, store, "get_repository", repository="tea/cup")[0].content
    for name in ("tea/..", "../user", "tea/pot?x=1"):
        assert try_tool(engine, store, "get_repository", repository=name)[0].status == "invalid"


def test_a_page_is_read_without_its_menus_and_a_pdf_too(connected, site):
    engine, store = connected()
    site.pages["/a"] = Page(status=302, headers=[("Location", "/b")])
    site.pages["/b"] = "<nav>Home</nav><script>x()</script><h1>Tea</h1><p>A <a href='/c'>drink</a></p>"
    site.pages["/c"] = Page(samples.pdf("Total 5"), headers=[("Content-Type", "application/pdf")])
    texts = [try_tool(engine, store, "read_web_page", address=site.address + path)[0].content for path in ("/a", "/c")]
    assert texts == ["# Tea\n\nA drink", "Total 5"]


def test_pictures_and_speech_come_from_the_visitors_provider_and_not_from_the_built_in_model(connected, site):
    engine, store = connected()
    picture = base64.b64encode(samples.picture([], "PNG")).decode()
    site.pages["/images/generations"] = {"data": [{"b64_json": picture}]}
    site.pages["/audio/speech"] = Page(b"ID3", headers=[("Content-Type", "audio/mpeg")])
    assert try_tool(engine, store, "generate_image", description="tea")[1] == {
        "type": "image",
        "mime_type": "image/png",
        "base64": picture,
    }
    assert try_tool(engine, store, "generate_speech", text="tea")[1]["base64"] == "SUQz"
    assert [seen.headers["Authorization"] for seen in site.seen] == [f"Bearer {KEY}"] * 2
    engine.models.choose(store, "builtin")
    assert "Connect a provider" in try_tool(engine, store, "generate_image", description="tea")[0].content


def test_a_realtime_model_speaks_over_a_socket(connected):
    requests = []
    done = {"type": "response.done", "response": {"status": "completed"}}
    sound = {"type": "response.output_audio.delta", "delta": base64.b64encode(bytes(4800)).decode()}
    scripts = [[{"type": "session.created"}, sound, sound, done], [done], [{"type": "error"}], []]

    def answer(socket):
        requests.append((socket.request.path, socket.request.headers["Authorization"], json.loads(socket.recv())))
        for event in scripts.pop(0):
            socket.send(json.dumps(event))
        list(socket)

    with serve(answer, "127.0.0.1", 0, process_request=lambda c, _: None if scripts else c.respond(429, "")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.socket.getsockname()[1]}/v1"
        engine, store = connected(patience=0.02, OPENAI_BASE_URL=address, speech_model="gpt-realtime-2.1-mini")
        with wave.open(
            io.BytesIO(base64.b64decode(try_tool(engine, store, "generate_speech", text="Tea")[1]["base64"]))
        ) as recording:
            assert recording.getnframes() / recording.getframerate() == 0.2
        for cause in ("no sound", "refused the request", "didn't answer within", "too many requests"):
            assert cause in try_tool(engine, store, "generate_speech", text="Tea")[0].content
    path, key, event = requests[0]
    assert (path, key) == ("/v1/realtime?model=gpt-realtime-2.1-mini", f"Bearer {KEY}")
    assert event["response"]["input"][0]["content"][0]["text"] == "Tea"


@pytest.mark.parametrize(
    ("name", "given", "tokens"),
    [("generate_image", {"description": "tea"}, 20_000), ("generate_speech", {"text": "tea"}, 5_000)],
)
def test_a_refused_picture_or_recording_costs_nothing_but_a_doubtful_one_counts(connected, site, name, given, tokens):
    engine, store = connected()
    budget = Budget(store, 50_000, 50_000)
    engine.models.budget = lambda _: budget
    for status, spent in [(400, 0), (429, 0), (504, tokens)]:
        site.pages["*"] = Page(status=status)
        assert (try_tool(engine, store, name, **given)[0].status, budget.left) == ("failed", 50_000 - spent)
